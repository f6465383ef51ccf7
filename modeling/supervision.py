"""Gold labels, the targets made from them, and the loss of the default variants."""

from dataclasses import dataclass

import torch
from torch import Tensor

from .spans import Spans, locate

# Where two labels meet in one cell, the larger wins. TOLERATED cells take no part in a loss.
WRONG, TOLERATED, RIGHT = 0, 1, 2


@dataclass(frozen=True)
class Gold:
    """A batch's labels, unpadded. A verdict is RIGHT, or TOLERATED for another mention of something right."""

    subjects: Spans
    relations: Tensor
    objects: Spans
    verdicts: Tensor
    entities: Spans
    types: Tensor  # -1 where unknown
    entity_verdicts: Tensor

    @classmethod
    def from_labels(cls, labels: Tensor, entity_labels: Tensor) -> "Gold":
        real, real_entity = labels[..., 0] >= 0, entity_labels[..., 0] >= 0
        row = real.nonzero()[:, 0]
        subject_start, subject_end, relations, object_start, object_end, taught = labels[real].unbind(1)
        start, end, types, entity_taught = entity_labels[real_entity].unbind(1)
        return cls(
            Spans(row, subject_start, subject_end),
            relations,
            Spans(row, object_start, object_end),
            TOLERATED + taught,
            Spans(real_entity.nonzero()[:, 0], start, end),
            types,
            TOLERATED + entity_taught,
        )


def cell_key(shape: tuple[int, ...], *index: Tensor) -> Tensor:
    """Flat positions in a tensor of this shape; -2, which no key equals, where an index is -1."""
    key = torch.zeros_like(index[0])
    for size, position in zip(shape, index, strict=True):
        key = key * size + position
    return torch.where(torch.stack(index).amin(0) >= 0, key, -2)


def verdict_table(shape: tuple[int, ...], verdicts: Tensor, *index: Tensor) -> Tensor:
    """WRONG everywhere but at `index`. Labels with an index of -1 have no candidate and are passed over."""
    key = cell_key(shape, *index)
    table = verdicts.new_full(shape, WRONG)
    table.view(-1).scatter_reduce_(0, key[key >= 0], verdicts[key >= 0], "amax")
    return table


def span_verdicts(spans: Spans, gold: Spans, verdicts: Tensor) -> Tensor:
    return verdict_table((len(spans),), verdicts, locate(spans.key, gold.key))


def multilabel_loss(logits: Tensor, verdicts: Tensor, group: Tensor) -> Tensor:
    """
    `log(1 + Σ e^wrong) + log(1 + Σ e^-right)` within each group, summed over the groups.

    It attends to the worst cells, so that thousands of easy negatives do not drown the few positives.
    `logits` and `verdicts` are `[items, labels]`, and `group` is `[items]`.
    """
    sides = torch.stack([logits, -logits], 1).float()  # [items, 2, labels]
    counted = torch.stack([verdicts == WRONG, verdicts == RIGHT], 1)
    per_item = sides.masked_fill(~counted, -1e4).logsumexp(2)
    index = group[:, None].expand(-1, 2)
    zero = per_item.new_zeros(int(group.max()) + 1 if len(group) else 0, 2)
    peak = zero.scatter_reduce(0, index, per_item.detach(), "amax")
    total = (-peak).exp().index_add(0, group, (per_item - peak[group]).exp())
    return (peak + total.log()).sum()
