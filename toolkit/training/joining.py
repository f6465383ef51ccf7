"""
Teaches a model that was given single sentences to keep two sentences apart.

Headlines, datelines and list items end without a full stop, so a window of a document often holds more than one
sentence. A model that has never seen that links entities across them.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..processing.processing_base import Features, TripleExtractionProcessor

_POSITIONS = {"labels": (0, 1, 3, 4), "entity_labels": (0, 1)}  # the columns that hold token positions


def join(first: Features, second: Features) -> Features:
    """One window with the words and labels of both."""
    cut = len(first["end_mask"]) - first["end_mask"][::-1].index(1)  # before the closing special tokens
    skip = second["start_mask"].index(1)  # after the opening ones
    joined = {name: first[name][:cut] + second[name][skip:] for name in ("input_ids", "start_mask", "end_mask")}
    for name, columns in _POSITIONS.items():
        moved = [
            [value + (cut - skip) * (column in columns) for column, value in enumerate(row)] for row in second[name]
        ]
        joined[name] = first[name] + moved
    return joined


@dataclass(frozen=True)
class JoiningCollator:
    """Joins the windows of half the batches two by two. The batch keeps its tokens, so this costs next to nothing."""

    processor: TripleExtractionProcessor

    def __call__(self, features: Sequence[Features]) -> dict[str, Any]:
        # The batch decides for itself: a random number would differ after resuming.
        draw = zlib.crc32(repr([window["input_ids"] for window in features]).encode())
        fits = 2 * max(len(window["input_ids"]) for window in features) <= self.processor.max_tokens
        if draw % 2 and fits and len(features) % 2 == 0:
            order = list(features) if draw // 2 % 2 else list(features)[::-1]
            features = [join(*pair) for pair in zip(order[::2], order[1::2], strict=True)]
        return self.processor.collate(features)
