"""Finds an example's annotations in its text and turns them into labels for each window."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, product
from typing import Any, NamedTuple

import regex

from .windows import Window
from .words import Unit

GAP = " … "  # joins the fragments of a discontinuous mention
NOT_IN_TEXT = "not in the text"
DISCONTINUOUS = "discontinuous"
INSIDE_WORD = "starts or ends inside a word"
TOO_FAR = "too far apart"
TOO_LONG = "longer than the span limit"
UNKNOWN_RELATION = "unknown relation"

Mention = Mapping[str, Any]
_GLUED_LEFT = regex.compile(r"(?<=\w[-./]?)")
_GLUED_RIGHT = regex.compile(r"[-./]?\w")


class Span(NamedTuple):
    """Characters `start` to `end`, the end excluded."""

    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True)
class Places:
    """Where a mention could be. `best` may be taught; `every` is never taught as wrong. Or why it is nowhere."""

    best: list[Span]
    every: list[Span]
    fault: str | None = None


@dataclass(frozen=True)
class Loss:
    """An annotation that cannot be learnt: a triple, or an entity that is in no triple."""

    annotation: Mapping[str, Any]
    reason: str


@dataclass
class Labels:
    """One window's labels. A flag is True for what is taught and False for what is merely not punished."""

    triples: dict[tuple[Span, str, Span], bool] = field(default_factory=dict)
    entities: dict[Span, tuple[bool, str | None]] = field(default_factory=dict)


def mentions_of(example: Mapping[str, Any]) -> list[Any]:
    in_triples = [triple[role] for triple in example["triples"] for role in ("subject", "object")]
    return [*(example.get("entities") or []), *in_triples]


def distance(subject: Span, target: Span) -> tuple[bool, int, bool]:
    """Orders pairs of mentions: separate ones first, then the nearest, then the subject first."""
    gap = max(subject.start, target.start) - min(subject.end, target.end)
    return gap < 0, abs(gap), subject > target


class Locator:
    """Finds the mentions of one example on the boundaries of its units."""

    def __init__(self, example: Mapping[str, Any], units: Iterable[Unit]) -> None:
        self.text: str = example["text"]
        spans = sorted({(unit.start, unit.end) for unit in units})
        self.starts, self.ends = [start for start, _ in spans], [end for _, end in spans]
        names = {mention["text"] for mention in mentions_of(example) if mention.get("start") is None}
        self.occurrences = {name: self._search(name) for name in names}
        self.by_name: dict[str, Places] = {}
        self.aliases: dict[Span, list[Span]] = {}
        for group in example.get("coreference") or []:
            members = [example["entities"][index] for index in group]
            snapped = [span for member in members if (span := self._snap(member["start"], member["end"]))]
            for span in snapped:
                self.aliases.setdefault(span, []).extend(snapped)

    def __call__(self, mention: Mention) -> Places:
        if mention.get("start") is not None:
            span = self._snap(mention["start"], mention["end"])
            return Places([span], self.aliases.get(span, [span])) if span else Places([], [], INSIDE_WORD)
        name = mention["text"]
        if name not in self.by_name:
            self.by_name[name] = self._choose(name)
        return self.by_name[name]

    def unit_at(self, offset: int) -> int:
        """How many units start before this offset."""
        return bisect_left(self.starts, offset)

    def width(self, span: Span) -> int:
        return self.unit_at(span.end) - self.unit_at(span.start)

    def _snap(self, start: int, end: int) -> Span | None:
        """The span without the blanks around it, or None when it cuts a unit."""
        first, last = bisect_right(self.ends, start), self.unit_at(end) - 1
        if first > last or self.starts[first] < start or self.ends[last] > end:
            return None
        return Span(self.starts[first], self.ends[last])

    def _search(self, name: str) -> list[Span]:
        spans, start = [], self.text.find(name)
        while start >= 0:
            if span := self._snap(start, start + len(name)):
                spans.append(span)
            start = self.text.find(name, start + 1)
        return spans

    def _choose(self, name: str) -> Places:
        """Prefer whole words ("Al", not "Al-Asad"), then mentions that are not part of a longer entity."""
        spans = self.occurrences[name]
        if not spans:
            return Places([], [], INSIDE_WORD if name in self.text else DISCONTINUOUS if GAP in name else NOT_IN_TEXT)
        longer = [
            span for other, found in self.occurrences.items() if name != other and name in other for span in found
        ]
        flaws = [
            (
                bool(_GLUED_LEFT.match(self.text, span.start) or _GLUED_RIGHT.match(self.text, span.end)),
                any(outer.holds(span) for outer in longer),
            )
            for span in spans
        ]
        fewest = min(flaws)
        return Places([span for span, flaw in zip(spans, flaws, strict=True) if flaw == fewest], spans)


def align(example: Mapping[str, Any], windows: list[Window], max_words: int) -> tuple[list[Labels], list[Loss]]:
    """The labels of each window, and the annotations that cannot be learnt from them."""
    locate = Locator(example, chain(*windows))
    starts, ends = [window[0].start for window in windows], [window[-1].end for window in windows]
    labels, losses = [Labels() for _ in windows], []

    def by_window(spans: list[Span]) -> dict[int, list[Span]]:
        held = defaultdict(list)
        for span in spans:
            for index in range(bisect_left(ends, span.end), bisect_right(starts, span.start)):
                held[index].append(span)
        return held

    def pairs(subjects: list[Span], objects: list[Span]) -> list[tuple[int, Span, Span]]:
        right = by_window(objects)
        return [(i, s, o) for i, left in by_window(subjects).items() for s, o in product(left, right.get(i, []))]

    for mention in mentions_of(example):
        places = locate(mention)
        for taught, spans in ((False, places.every), (True, places.best)):
            for index, held in by_window(spans).items():
                for span in held:
                    was_taught, kind = labels[index].entities.get(span, (False, None))
                    labels[index].entities[span] = (
                        taught or was_taught,
                        kind or (mention.get("type") if taught else None),
                    )

    for triple in example["triples"]:
        subject, target = locate(triple["subject"]), locate(triple["object"])
        every = pairs(subject.every, target.every)
        choices = pairs(subject.best, target.best) or every
        if not choices:
            losses.append(Loss(triple, subject.fault or target.fault or TOO_FAR))
            continue
        nearest = min((choice[1:] for choice in choices), key=lambda pair: distance(*pair))
        if max(map(locate.width, nearest)) > max_words:
            losses.append(Loss(triple, TOO_LONG))
        for index, first, second in every:
            key, taught = (first, triple["relation"], second), (first, second) == nearest
            labels[index].triples[key] = taught or labels[index].triples.get(key, False)
            for span in (first, second) if taught else ():
                labels[index].entities[span] = (True, labels[index].entities[span][1])

    related = {(mention["text"], mention.get("start")) for mention in mentions_of({"triples": example["triples"]})}
    for entity in example.get("entities") or []:
        if (entity["text"], entity.get("start")) not in related and (fault := locate(entity).fault):
            losses.append(Loss(entity, fault))
    return labels, losses
