"""Reports for a person at a terminal. Users' text is never taken for markup or control codes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

Report = Mapping[str, Any]

console = Console(markup=False, highlight=False, emoji=False)


def visible(value: object) -> str:
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], str(value))


def _say(line: str, style: str | None = None) -> None:
    console.print(visible(line), style=style, soft_wrap=True)


def _table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(*(Column(name, overflow="fold") for name in header), box=None, header_style="bold")
    for row in rows:
        table.add_row(*(Text(visible(cell)) for cell in row))
    console.print(table)
    console.print()


def _counts(counts: Mapping[str, int], most: int | None = None) -> str:
    shown = [f"{name} {count}" for name, count in counts.items()][:most]
    return ", ".join(shown + [f"and {len(counts) - len(shown)} more"] * (len(shown) < len(counts))) or "none"


def _annotation(item: Report) -> str:
    if "relation" not in item:
        return str(item["text"])
    return f"{item['subject']['text']} | {item['relation']} | {item['object']['text']}"


def show_report(report: Report, most: int | None = None) -> None:
    """`most` shortens the lists of relations and of unlearnable annotations."""
    for file in report["files"]:
        lost = file["unlearnable"]
        _say(f"{file['name']} ({', '.join(file['layouts']) or 'empty'})", "bold")
        lines = {
            "Examples": f"{file['examples']}, in {file['windows']} windows; {file['repeated_texts']} repeat a text",
            "Triples": f"{file['triples']}, {file['distinct_triples']} distinct; {file['entities']} entities",
            "Characters a text": _counts(file["text_characters"]),
            "Tokens a window": _counts(file["window_tokens"]),
            "Overlap patterns": _counts(file["overlap_patterns"]),
            "Texts by triples": _counts({f"{name}:": count for name, count in file["triple_counts"].items()}),
            f"Relations ({len(file['relations'])})": _counts(file["relations"], most),
            "Entity types": _counts(file["entity_types"], most),
            "Left out": _counts(file["left_out"]),
            "Cannot be learnt": _counts(Counter(item["reason"] for item in lost)),
        }
        for name, value in lines.items():
            _say(f"  {name:<18} {value}")
        for item in lost[:most]:
            _say(f"    {item['where']}: {item['reason']}: {_annotation(item['annotation'])}")
        if len(lost[:most]) < len(lost):
            _say("    `triple-extraction inspect` lists them all.")
    for shared in report["shared_texts"]:
        _say(f"Texts in both {' and '.join(shared['files'])}: {shared['texts']}")


def show_training(result: Report, output: str) -> None:
    scores = result["validation"]
    quality = (
        "There was too little data to hold any out"
        if scores is None
        else f"Validation F1 {100 * scores['eval_f1']:.1f}"
    )
    _say(f"Saved the model in {output}. {quality}; the threshold is {result['threshold']:g}.")


def show_export(report: Report, output: str) -> None:
    counts = f"{report['source_triples']} triples from the source, {report['export_triples']} from the export"
    _say(f"Saved the export in {output}. On {report['windows']} sample windows: {counts}, {report['shared']} shared.")
    if report["agreement"] is None:
        _say("That is too few to measure their agreement. Give text like yours as --sample.")
    else:
        _say(f"Agreement {100 * report['agreement']:.1f}%.")


def show_scores(scores: Report) -> None:
    groups = {
        "Relation": scores["by_relation"],
        "Triples a text": scores["by_triple_count"],
        "Overlap": scores["by_overlap"],
        "Part": {"entities": scores["entities"], "relation detection": scores["relation_detection"]},
        "Match": scores["by_match"],
    }
    for title, rows in groups.items():
        cells = [
            [name, *(f"{100 * row[key]:.1f}" for key in ("precision", "recall", "f1")), row["gold"]]
            for name, row in rows.items()
            if row["texts"]
        ]
        _table([title, "Precision", "Recall", "F1", "Gold"], cells)
    _say(f"F1 {100 * scores['f1']:.1f} ({scores['match']} match, {scores['texts']} texts)", "bold")


def show_triples(rows: Iterable[Report]) -> None:
    def entity(mention: Report) -> str:
        return mention["text"] + (f" ({mention['type']})" if mention["type"] else "")

    for row in rows:
        _say(str(row["id"]) if "id" in row else row["text"][:200] + "…" * (len(row["text"]) > 200), "dim")
        cells = [
            [entity(t["subject"]), t["relation"], entity(t["object"]), f"{t['score']:.2f}"] for t in row["triples"]
        ]
        _table(["Subject", "Relation", "Object", "Score"], cells) if cells else _say(" No triples.")
