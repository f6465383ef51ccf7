"""Readers for the JSON exports of Label Studio, doccano and Prodigy. Field names arrive in lower case."""

from typing import Any

from .offsets import Mark, place_marks
from .schema import Example, Record, Skipped, by_id, items, referred, text_of, triple

_DIRECTIONS = {"right": [(0, 1)], "left": [(1, 0)], "bi": [(0, 1), (1, 0)]}


def _task_text(record: Record, regions: list[Any]) -> str:
    """A task's data can have any fields: the labelled one is that which holds what the regions quote."""
    if "text" in record:  # the column that the user named
        return text_of(record["text"])
    if len({region.get("to_name") for region in regions}) > 1:
        raise ValueError("the task has labels on several texts, and an example has one")
    fields = {name: value for name, value in record["data"].items() if isinstance(value, str)}
    quotes = [region["value"].get("text") or "" for region in regions]
    holding = {name: value for name, value in fields.items() if all(quote in value for quote in quotes)} or fields
    for name in (*(region.get("to_name") for region in regions[:1]), "text"):
        if name in holding:
            return text_of(holding[name])
    if len(set(holding.values())) != 1:
        raise ValueError(f"cannot tell which field of data is the text ({', '.join(holding)}): name the text column")
    return text_of(next(iter(holding.values())))


def read_label_studio(record: Record) -> Example:
    given = items(record["annotations"])
    done = [annotation for annotation in given if not annotation.get("was_cancelled")]
    if not done:
        raise Skipped("cancelled task" if given else "task without an annotation")
    chosen = max(reversed(done), key=lambda a: (bool(a.get("ground_truth")), str(a.get("updated_at") or "")))
    left_out = ["cancelled annotation"] * (len(given) - len(done)) + ["other annotation of a task"] * (len(done) - 1)

    results = items(chosen["result"])
    regions: dict[Any, Any] = {}
    for number, result in enumerate(results):
        if (result.get("value") or {}).get("start") is not None:
            # Further controls on a region, such as choices, repeat its id.
            key = result.get("id", number)
            if key not in regions or result["type"] == "labels":
                regions[key] = result
    text = _task_text(record, list(regions.values()))
    values = [region["value"] for region in regions.values()]
    # The quoted text spells a line break as the two characters \n.
    quotes = [v.get("text") if "\\n" in text or not v.get("text") else v["text"].replace("\\n", "\n") for v in values]
    marks = [
        Mark(v["start"], v["end"], next(iter(items(v.get("labels"))), None), q)
        for v, q in zip(values, quotes, strict=True)
    ]
    entities = place_marks(text, marks)
    left_out += ["further type of an entity" for value in values for _ in items(value.get("labels"))[1:]]

    triples, table = [], by_id(zip(regions, entities, strict=True))
    for link in (result for result in results if result["type"] == "relation"):
        ends, direction = (
            [referred(table, link["from_id"]), referred(table, link["to_id"])],
            link.get("direction") or "right",
        )
        if direction not in _DIRECTIONS:
            raise ValueError(f"the direction {direction!r} is none of {', '.join(_DIRECTIONS)}")
        labels = items(link.get("labels"))
        left_out += [] if labels else ["relation without a label"]
        triples += [triple(ends[s], label, ends[o]) for label in labels for s, o in _DIRECTIONS[direction]]
    return Example(text, triples, entities, left_out=left_out)


def read_doccano(record: Record) -> Example:
    text, spans = text_of(record["text"]), items(record["entities"])
    entities = place_marks(text, [Mark(s["start_offset"], s["end_offset"], s.get("label")) for s in spans], utf16=True)
    table = by_id((span["id"], entity) for span, entity in zip(spans, entities, strict=True))
    links = items(record["relations"])
    return Example(
        text, [triple(referred(table, r["from_id"]), r["type"], referred(table, r["to_id"])) for r in links], entities
    )


def read_prodigy(record: Record) -> Example:
    answer = record.get("answer") or "accept"
    if answer != "accept":
        raise Skipped(f"task answered {answer!r}")
    text, spans, links = text_of(record["text"]), items(record.get("spans")), items(record.get("relations"))
    marked = [*spans, *(link[end] for link in links for end in ("head_span", "child_span"))]
    found = place_marks(
        text, [Mark(span["start"], span["end"], span.get("label"), span.get("text")) for span in marked]
    )
    entities, ends = found[: len(spans)], found[len(spans) :]
    triples = [triple(s, link["label"], o) for link, s, o in zip(links, ends[::2], ends[1::2], strict=True)]
    return Example(text, triples, entities)
