"""Converts the offsets of annotation tools, which count in different ways, to Python characters."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, product
from typing import Any, NamedTuple

from ..processing.words import WORD
from .schema import Mention, integer, placed


class Mark(NamedTuple):
    """A span as a tool gives it."""

    start: Any
    end: Any
    kind: Any = None
    quoted: Any = None


# These are remembered, since brat places the marks of a long text one by one.
@lru_cache(maxsize=1)
def _is_ambiguous(text: str) -> bool:
    return "\r\n" in text or max(text, default="") > "\uffff"


@lru_cache(maxsize=1)
def _word_edges(text: str) -> tuple[set[int], set[int]]:
    words = [word.span() for word in WORD.finditer(text)]
    return {start for start, _ in words}, {end for _, end in words}


@lru_cache(maxsize=4)
def _positions(text: str, utf16: bool, joined_line_ends: bool) -> dict[int, int]:
    """From a tool's offset to ours."""
    widths = (
        0 if joined_line_ends and text[index - 1 : index + 1] == "\r\n" else 2 if utf16 and character > "\uffff" else 1
        for index, character in enumerate(text)
    )
    return {offset: index for index, offset in enumerate(accumulate(widths, initial=0))}


def place_marks(text: str, marks: Sequence[Mark], utf16: bool = False) -> list[Mention]:
    """
    The mentions under the way of counting that fits all the marks of a text.

    Browsers count an emoji as two and may count CRLF as one, while labels imported from Python keep Python's offsets.
    The quoted text decides, or else how many marks fall on word boundaries; the tool's own way (`utf16`) wins a tie.
    """
    if not _is_ambiguous(text):
        return [placed(text, *mark) for mark in marks]
    readings, errors = [], []
    for joined, units in product((False, True), (utf16, not utf16)):
        table = _positions(text, units, joined)
        try:
            offsets = [(integer(mark.start), integer(mark.end)) for mark in marks]
            if missing := [offset for pair in offsets for offset in pair if offset not in table]:
                raise ValueError(f"the offset {missing[0]} is outside the text or inside a character")
            readings.append(
                [placed(text, table[s], table[e], *mark[2:]) for (s, e), mark in zip(offsets, marks, strict=True)]
            )
        except ValueError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    starts, ends = _word_edges(text)
    return max(readings, key=lambda found: sum((m["start"] in starts) + (m["end"] in ends) for m in found))
