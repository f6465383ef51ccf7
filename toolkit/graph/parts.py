"""What a knowledge graph is made of."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True, eq=False)
class Document:
    position: int
    id: int | str
    text: str | None


@dataclass(slots=True, eq=False)
class Node:
    """Mentions with the same normalised text and type. `label` is the first spelling, and `aliases` are the others."""

    id: int
    key: str
    type: str | None
    label: str
    aliases: tuple[str, ...] = ()


@dataclass(slots=True)
class Evidence:
    """One place where a fact is stated."""

    document: Document
    score: float | None
    subject_start: int | None
    subject_end: int | None
    object_start: int | None
    object_end: int | None

    @property
    def strength(self) -> float:
        """An annotation has no score, and counts as certain."""
        return 1.0 if self.score is None else self.score

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__} | {"document": self.document.id}


@dataclass(slots=True, eq=False)
class Edge:
    subject: Node
    relation: str
    object: Node
    evidence: list[Evidence]

    @property
    def count(self) -> int:
        return len(self.evidence)

    @property
    def best(self) -> Evidence:
        return max(self.evidence, key=lambda evidence: evidence.strength)

    @property
    def score(self) -> float | None:
        return self.best.score
