"""
Teaches a model to keep unrelated sentences apart.

An annotated text is about one thing, but a window of a document may span a change of topic, or a headline whose end the
splitter cannot see. A model that has never seen that links entities across it.
"""

import random
from functools import reduce
from itertools import cycle, islice, takewhile

from torch.utils.data import Dataset

from ..processing.processing_base import Features

GROUP_SIZES = (1, 2, 1, 3, 1, 2)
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


class JoinedWindows(Dataset[Features]):
    """Training windows. An index may be a tuple of indices, which gives those windows joined."""

    def __init__(self, windows: list[Features]) -> None:
        self.windows = windows

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, index: int | tuple[int, ...]) -> Features:
        return self.windows[index] if isinstance(index, int) else reduce(join, (self.windows[i] for i in index))


def lengths_of(windows: list[Features]) -> list[int]:
    return [len(window["input_ids"]) for window in windows]


def draw_groups(lengths: list[int], max_tokens: int, rng: random.Random) -> list[tuple[int, ...]]:
    """Every window in one group, with other partners each time. The number of groups is always the same."""
    short = [index for index, length in enumerate(lengths) if length * max(GROUP_SIZES) <= max_tokens]
    alone = [(index,) for index, length in enumerate(lengths) if length * max(GROUP_SIZES) > max_tokens]
    shuffled = iter(rng.sample(short, len(short)))
    return [*takewhile(bool, (tuple(islice(shuffled, size)) for size in cycle(GROUP_SIZES))), *alone]


def group_count(lengths: list[int], max_tokens: int) -> int:
    return len(draw_groups(lengths, max_tokens, random.Random(0)))
