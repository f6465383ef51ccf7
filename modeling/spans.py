"""Token spans of a whole batch as flat tensors, so that no head pads or loops over its candidates."""

from dataclasses import dataclass

import torch
from torch import Tensor

POSITIONS = 1 << 20  # above any encoder's length; packs a span into one integer
CHUNK = 1 << 22  # values in the widest tensor of one decoding step


@dataclass(frozen=True)
class Tokens:
    """An encoded batch. Masks are boolean `[batch, tokens]`."""

    states: Tensor  # [batch, tokens, width]
    mask: Tensor
    can_start: Tensor
    can_end: Tensor


@dataclass(frozen=True)
class Spans:
    """Span `i` covers tokens `start[i]` to `end[i]`, both included, of text `row[i]`."""

    row: Tensor
    start: Tensor
    end: Tensor

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, index: Tensor | slice) -> "Spans":
        return Spans(self.row[index], self.start[index], self.end[index])

    @property
    def key(self) -> Tensor:
        """One integer per span, which sorts by row, start and end."""
        return (self.row * POSITIONS + self.start) * POSITIONS + self.end

    def unique(self) -> "Spans":
        key = self.key.unique()
        return Spans(key // POSITIONS**2, key // POSITIONS % POSITIONS, key % POSITIONS)

    def at_start(self, states: Tensor) -> Tensor:
        return pick(states, self.row, self.start)

    def at_end(self, states: Tensor) -> Tensor:
        return pick(states, self.row, self.end)

    def mean(self, states: Tensor) -> Tensor:
        """The average of each span's token vectors."""
        running = states.float().cumsum(1)
        total = self.at_end(running) - self.at_start(running - states)
        return (total / (self.end - self.start + 1)[:, None]).to(states.dtype)

    def outline(self, states: Tensor) -> Tensor:
        """Each span's first, last and average vector, side by side."""
        return torch.cat([self.at_start(states), self.at_end(states), self.mean(states)], -1)


def pick(states: Tensor, row: Tensor, position: Tensor) -> Tensor:
    """`states[row, position]`, with a backward pass that is faster and repeatable on a CPU."""
    return states.flatten(0, 1).index_select(0, row * states.shape[1] + position)


def enumerate_spans(tokens: Tokens, max_words: int | None) -> Spans:
    """Every run of at most `max_words` whole words, sorted by key."""
    word = tokens.can_start.cumsum(1)
    allowed = (tokens.can_start[:, :, None] & tokens.can_end[:, None, :]).triu()
    if max_words is not None:
        allowed &= word[:, None, :] < word[:, :, None] + max_words
    return Spans(*allowed.nonzero(as_tuple=True))


def same_row(left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
    """All index pairs `(i, j)` with `left[i] == right[j]`, in order. `right` is sorted."""
    first = torch.searchsorted(right.contiguous(), left.contiguous())
    count = torch.searchsorted(right.contiguous(), left.contiguous(), right=True) - first
    i = torch.repeat_interleave(count)
    return i, torch.arange(len(i), device=i.device) + (first - count.cumsum(0) + count)[i]


def locate(keys: Tensor, wanted: Tensor) -> Tensor:
    """The index of each wanted value in the sorted `keys`, or -1."""
    index = torch.searchsorted(keys, wanted)
    return torch.where(torch.cat([keys, keys.new_full((1,), -1)])[index] == wanted, index, -1)


def rank_in_row(row: Tensor, scores: Tensor) -> Tensor:
    """0 for the best score of each row, 1 for the next, and so on. `row` is sorted."""
    order = scores.argsort(descending=True, stable=True)
    order = order[row[order].argsort(stable=True)]
    place = torch.arange(len(row), device=row.device) - torch.searchsorted(row.contiguous(), row.contiguous())
    return torch.empty_like(place).scatter_(0, order, place)


def chunks(count: int, width: int, values: int | None = None) -> list[slice]:
    """Slices over `count` items of `width` values each, which bound memory without capping the items. Never empty."""
    step = max(1, min(CHUNK, values or CHUNK) // max(1, width))
    return [slice(start, start + step) for start in range(0, max(1, count), step)]
