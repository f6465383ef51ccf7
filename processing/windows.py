"""Cuts a text of any length into overlapping windows at sentence ends, lazily."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import regex
import sentencex

from .words import Unit, UnitSplitter, encodable

Window = list[Unit]

_BLOCK = 8192  # characters given to the sentence splitter at once
_CONTEXT = 256  # characters that it must see on each side of a boundary
# The splitter never cuts inside quotes or brackets, so one left open would swallow many sentences.
_ENCLOSING = str.maketrans(dict.fromkeys("\"'`()[]{}“”‘’«»「」『』（）《》", " "))
# In tokenised text a full stop that stands alone ends a sentence, even after an abbreviation.
_LONE_STOP = regex.compile(r"\s\.\s+(?=\p{Lu})")


def sentence_ends(text: str) -> Iterator[int]:
    """Rising offsets at which the text can be cut. The last is its length."""
    for start in range(0, len(text), _BLOCK):
        left = max(0, start - _CONTEXT)
        block = encodable(text[left : start + _BLOCK + _CONTEXT]).translate(_ENCLOSING)
        found = {sentence["end_index"] for sentence in sentencex.get_sentence_boundaries("en", block)}
        for end in sorted(left + end for end in found.union(stop.end() for stop in _LONE_STOP.finditer(block))):
            if start < end <= start + _BLOCK and end < len(text):
                yield end
    yield len(text)


def token_count(units: list[Unit]) -> int:
    return sum(len(unit.ids) for unit in units)


@dataclass(frozen=True)
class Windower:
    """
    Args:
        split: Gives a text's units.
        tokens: A text up to this length stays whole, and a window of several sentences is no longer.
        sentences: The most sentences in one window of a longer text.
        limit: What the encoder can hold. A single sentence stays whole up to this length.
    """

    split: UnitSplitter
    tokens: int
    sentences: int
    limit: int

    def __call__(self, text: str) -> Iterator[Window]:
        opening = list(islice(self.split(text), self.tokens + 1))
        if token_count(opening) <= self.tokens:
            yield from [opening] if opening else []
            return
        held: list[Window] = []
        for sentence, rest in self._sentences(text):
            size = token_count(sentence)
            if held and not self._has_room(held, size):
                yield list(chain(*held))
                held = held[max(1, len(held) // 2) :]  # the later half is read again
                while held and not self._has_room(held, size):
                    del held[0]
            if size > self.limit:
                yield from self._slide(chain(sentence, rest))
            else:
                held.append(sentence)
        if held:
            yield list(chain(*held))

    def _has_room(self, held: list[Window], size: int) -> bool:
        return len(held) < self.sentences and sum(map(token_count, held)) + size <= self.tokens

    def _sentences(self, text: str) -> Iterator[tuple[Window, Iterator[Unit]]]:
        """Each sentence's units up to just past the encoder's limit, and its remaining ones."""
        units = self.split(text)
        pending = next(units, None)

        def until(end: int) -> Iterator[Unit]:
            nonlocal pending
            while pending is not None and pending.start < end:
                unit, pending = pending, next(units, None)
                yield unit

        for end in sentence_ends(text):
            rest = until(end)
            if sentence := list(islice(rest, self.limit + 1)):
                yield sentence, rest

    def _slide(self, units: Iterator[Unit]) -> Iterator[Window]:
        """Half-overlapping windows over a sentence that the encoder cannot hold."""
        window: Window = []
        size = 0
        for unit in units:
            if window and size + len(unit.ids) > self.tokens:
                yield window
                window = window[max(1, len(window) // 2) :]
                while window and token_count(window) + len(unit.ids) > self.tokens:
                    del window[0]
                size = token_count(window)
            window.append(unit)
            size += len(unit.ids)
        yield window
