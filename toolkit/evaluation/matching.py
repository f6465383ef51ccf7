"""When two triples are the same."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

Mention = Mapping[str, Any]
Triple = Mapping[str, Any]
Triples = Sequence[Triple]

# What identifies a mention under each kind of match, and which field the gold needs for it.
MATCHES: dict[str, tuple[Callable[[Mention], Hashable], tuple[str, ...]]] = {
    "exact": (lambda mention: mention["text"], ()),
    "last_word": (lambda mention: tuple(mention["text"].split()[-1:]), ()),
    "span": (lambda mention: (mention.get("start"), mention.get("end")), ("start",)),
    "typed_span": (lambda mention: (mention.get("start"), mention.get("end"), mention.get("type")), ("start", "type")),
}


def triple_key(triple: Triple, match: str) -> tuple[Hashable, str, Hashable]:
    key = MATCHES[match][0]
    return key(triple["subject"]), triple["relation"], key(triple["object"])


def triple_keys(triples: Triples, match: str) -> set[tuple[Hashable, str, Hashable]]:
    return {triple_key(triple, match) for triple in triples}
