"""The groups of sentences by which papers break down their scores. They count triples as listed, repeats included."""

from collections.abc import Mapping, Sequence
from typing import Any

OVERLAP_PATTERNS = ("Normal", "SEO", "EPO")
TRIPLE_COUNTS = ("0", "1", "2", "3", "4", "5+")


def overlap_patterns(triples: Sequence[Mapping[str, Any]]) -> list[str]:
    """Normal: no entity twice. SEO: an entity twice among the distinct pairs. EPO: an ordered pair twice."""
    pairs = [(triple["subject"]["text"], triple["object"]["text"]) for triple in triples]
    entities = len({entity for pair in pairs for entity in pair})
    holds = (0 < entities == 2 * len(pairs), entities < 2 * len(set(pairs)), len(set(pairs)) < len(pairs))
    return [pattern for pattern, found in zip(OVERLAP_PATTERNS, holds, strict=True) if found]


def triple_count(triples: Sequence[Mapping[str, Any]]) -> str:
    return TRIPLE_COUNTS[min(len(triples), 5)]
