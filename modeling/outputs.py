"""What both models return."""

from dataclasses import dataclass

import torch
from torch import Tensor
from transformers.utils import ModelOutput

from .spans import Spans


@dataclass
class TripleExtractionOutput(ModelOutput):
    """
    Token positions include both ends. In training mode with labels, only `loss` is set.

    Args:
        loss: A scalar, when labels were given.
        triples: `[found, 8]`: row in the batch; subject start, end and type; relation; object start, end and type.
            A type is -1 when the model has none.
        scores: `[found]`, from 0 to 1.
        entities: `[found, 4]`: row, start, end and type of each entity, whether or not it is in a triple.
    """

    loss: Tensor | None = None
    triples: Tensor | None = None
    scores: Tensor | None = None
    entities: Tensor | None = None


@dataclass(frozen=True)
class Decoded:
    """A head's answer. Mentions are `[found, 4]`, as `TripleExtractionOutput.entities`."""

    subjects: Tensor
    relations: Tensor
    objects: Tensor
    scores: Tensor
    entities: Tensor


def mention_rows(spans: Spans, types: Tensor | None = None) -> Tensor:
    return torch.stack(
        [spans.row, spans.start, spans.end, torch.full_like(spans.row, -1) if types is None else types], 1
    )


def concatenate(parts: list[tuple[Tensor, ...]]) -> list[Tensor]:
    """Join the results of decoding chunk by chunk."""
    return [torch.cat(column) for column in zip(*parts, strict=True)]
