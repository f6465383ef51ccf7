"""Merges what overlapping windows find in one text."""

from typing import Any


def _place(mention: dict[str, Any]) -> tuple[int, int]:
    return mention["start"], mention["end"]


class Findings:
    """The triples and entities of one text. What is found twice at the same offsets is kept once, at its best score."""

    def __init__(self) -> None:
        self._triples: dict[tuple[tuple[int, int], tuple[int, int], str], dict[str, Any]] = {}
        self._entities: dict[tuple[int, int], dict[str, Any]] = {}

    def add_triple(self, triple: dict[str, Any]) -> None:
        key = (_place(triple["subject"]), _place(triple["object"]), triple["relation"])
        if key not in self._triples or triple["score"] > self._triples[key]["score"]:
            self._triples[key] = triple

    def add_entity(self, entity: dict[str, Any]) -> None:
        self._entities.setdefault(_place(entity), entity)

    def merge(self, other: "Findings") -> None:
        for triple in other._triples.values():
            self.add_triple(triple)
        for entity in other._entities.values():
            self.add_entity(entity)

    @property
    def triples(self) -> list[dict[str, Any]]:
        """In reading order of subject, then object."""
        return [self._triples[key] for key in sorted(self._triples)]

    @property
    def entities(self) -> list[dict[str, Any]]:
        return [self._entities[key] for key in sorted(self._entities)]
