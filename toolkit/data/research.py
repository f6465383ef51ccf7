"""Readers for our own layout and for those of research code. Field names arrive in lower case."""

from collections.abc import Mapping
from itertools import accumulate, product
from typing import Any

from ..processing.alignment import Span, distance
from .schema import (
    Example,
    Mention,
    Record,
    by_id,
    integer,
    items,
    mention_of,
    named,
    placed,
    referred,
    text_of,
    triple,
    triple_of,
)


class Tokens:
    """A tokenised text, joined by spaces."""

    def __init__(self, tokens: Any) -> None:
        words = [text_of(token, "a token") for token in items(tokens)]
        self.text = " ".join(words)
        self.starts = list(accumulate((len(word) + 1 for word in words), initial=0))

    def mention(self, first: int, after: int, kind: Any = None) -> Mention:
        if not 0 <= first < after < len(self.starts):
            raise ValueError(f"tokens {first} to {after} are no span of a text of {len(self.starts) - 1} tokens")
        return placed(self.text, self.starts[first], self.starts[after] - 1, kind)


def read_own(record: Record) -> Example:
    text = text_of(record["text"])
    entities = [mention_of(entity, text) for entity in items(record.get("entities"))]
    groups = [[integer(index) for index in items(group)] for group in items(record.get("coreference"))]
    if not all(0 <= i < len(entities) and entities[i]["start"] is not None for group in groups for i in group):
        raise ValueError("coreference must hold the positions, in entities, of mentions that have offsets")
    return Example(text, [triple_of(item, text) for item in items(record["triples"])], entities, groups)


def read_triple_list(record: Record) -> Example:
    return read_own({"text": record["text"], "triples": record["triple_list"]})


def read_copyre(record: Record) -> Example:
    entities = [named(entity["text"], entity.get("label")) for entity in items(record.get("entitymentions"))]
    types = {entity["text"]: entity["type"] for entity in entities}

    def mention(name: Any) -> Mention:
        return named(name, types.get(name))

    facts = [fact for fact in items(record["relationmentions"]) if fact["label"] != "None"]  # "None" marks no relation
    triples = [triple(mention(fact["em1Text"]), fact["label"], mention(fact["em2Text"])) for fact in facts]
    return Example(text_of(record["senttext"]), triples, entities)


def read_tplinker(record: Record) -> Example:
    text = text_of(record["text"])

    def mention(name: Any, span: Any, kind: Any) -> Mention:
        kind = None if kind == "DEFAULT" else kind  # TPLinker's word for no type
        return placed(text, span[0], span[1], kind, name) if span else named(name, kind)

    entities = [mention(e["text"], e.get("char_span"), e.get("type")) for e in items(record.get("entity_list"))]
    types = {(entity["text"], entity["start"]): entity["type"] for entity in entities}

    def role(name: Any, span: Any) -> Mention:
        found = mention(name, span, None)
        return found | {"type": types.get((found["text"], found["start"]))}

    triples = [
        triple(role(f["subject"], f.get("subj_char_span")), f["predicate"], role(f["object"], f.get("obj_char_span")))
        for f in items(record["relation_list"])
    ]
    return Example(text, triples, entities)


def read_duie(record: Record) -> Example:
    """An object of several parts gives a triple for each: `predicate` for `@value`, `predicate_part` for the others."""

    def parts(value: Any) -> Mapping[str, Any]:
        return (
            {part: name for part, name in value.items() if name is not None}
            if isinstance(value, Mapping)
            else {"@value": value}
        )

    triples = []
    for fact in items(record["spo_list"]):
        if not isinstance(fact, Mapping):
            triples.append(triple_of(fact))
            continue
        subject, types = named(fact["subject"], fact.get("subject_type")), parts(fact.get("object_type"))
        for part, name in parts(fact["object"]).items():
            relation = fact["predicate"] if part == "@value" else f"{fact['predicate']}_{part}"
            triples.append(triple(subject, relation, named(name, types.get(part))))
    return Example(text_of(record["text"]), triples)


def read_spert(record: Record) -> Example:
    tokens = Tokens(record["tokens"])
    entities = [
        tokens.mention(integer(e["start"]), integer(e["end"]), e.get("type")) for e in items(record["entities"])
    ]
    table = by_id(enumerate(entities))
    triples = [
        triple(referred(table, r["head"]), r["type"], referred(table, r["tail"])) for r in items(record["relations"])
    ]
    return Example(tokens.text, triples, entities)


def read_dygie(record: Record) -> Example:
    """Token positions count through the document and include their end."""
    tokens = Tokens([token for sentence in items(record["sentences"]) for token in items(sentence)])

    def mention(first: Any, last: Any, kind: Any = None) -> Mention:
        return tokens.mention(integer(first), integer(last) + 1, kind)

    entities = [mention(*entity[:3]) for sentence in items(record.get("ner")) for entity in items(sentence)]
    typed = {(entity["start"], entity["end"]): entity for entity in entities}

    def role(first: Any, last: Any) -> Mention:
        found = mention(first, last)
        return typed.get((found["start"], found["end"]), found)

    facts = [fact for sentence in items(record["relations"]) for fact in items(sentence)]
    return Example(tokens.text, [triple(role(*fact[:2]), fact[4], role(*fact[2:4])) for fact in facts], entities)


def read_docred(record: Record) -> Example:
    """A fact links two groups of mentions. Its triple takes the nearest two, and `coreference` keeps the groups."""
    sentences = [items(sentence) for sentence in items(record["sents"])]
    tokens = Tokens([token for sentence in sentences for token in sentence])
    firsts = list(accumulate(map(len, sentences), initial=0))
    entities: list[Mention] = []
    homes, groups = [], []
    for vertex in map(items, items(record["vertexset"])):
        groups.append(list(range(len(entities), len(entities) + len(vertex))))
        for found in vertex:
            home = integer(found["sent_id"])
            if not 0 <= home < len(sentences):
                raise ValueError(f"a mention is in sentence {home}, which does not exist")
            first, after = (firsts[home] + integer(position) for position in found["pos"])
            entities.append(tokens.mention(first, after, found.get("type")))
            homes.append(home)

    def apart(pair: tuple[int, int]) -> tuple[Any, ...]:
        subject, target = (Span(entities[index]["start"], entities[index]["end"]) for index in pair)
        return abs(homes[pair[0]] - homes[pair[1]]), distance(subject, target)

    triples, table = [], by_id(enumerate(groups))
    for fact in items(record["labels"]):
        head, relation, tail = (
            fact[key] for key in (("h", "r", "t") if "h" in fact else ("head", "relation_id", "tail"))
        )
        subject, target = min(product(referred(table, head), referred(table, tail)), key=apart)
        triples.append(triple(entities[subject], relation, entities[target]))
    return Example(tokens.text, triples, entities, [group for group in groups if len(group) > 1])
