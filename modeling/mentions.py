"""The span classifier with which both default variants find entities, nested or long."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .configuration_base import TripleExtractionConfig
from .layers import BUCKETS, Classifier, bucket, gelu
from .outputs import mention_rows
from .spans import Spans, chunks, locate, rank_in_row
from .supervision import RIGHT, Gold

PLAUSIBLE = -3.0  # the logit (5%) above which a candidate goes on to the next stage
RIVALS = 8  # in training, the wrong but plausible candidates that a text passes on as negatives


def training_candidates(row: Tensor, logits: Tensor, verdicts: Tensor) -> Tensor:
    """A mask of the gold candidates and the model's likeliest others, which the next stage learns to refuse."""
    others = logits.detach().float().masked_fill(verdicts == RIGHT, -torch.inf)
    return (verdicts == RIGHT) | ((rank_in_row(row, others) < RIVALS) & (others > PLAUSIBLE))


def triple_score(subjects: Tensor, objects: Tensor, links: Tensor) -> Tensor:
    """A score from three logits. Links are trained against wrong spans too, so the entities count for half each."""
    return (F.logsigmoid(links.float()) + (F.logsigmoid(subjects.float()) + F.logsigmoid(objects.float())) / 2).exp()


class SpanClassifier(nn.Module):
    """Gives each span one logit per role, from its boundaries, its inside and its width."""

    def __init__(self, config: TripleExtractionConfig, roles: int) -> None:
        super().__init__()
        size = config.head_size
        self.project = nn.Linear(size, 3 * size)
        self.width = nn.Embedding(BUCKETS, size)
        self.score = Classifier(size, roles)
        self.by_type = nn.Linear(size, len(config.entity_types)) if config.entity_types else None

    def describe(self, projected: Tensor, spans: Spans) -> Tensor:
        first, last, inside = projected.chunk(3, -1)
        first, last = spans.at_start(first), spans.at_end(last)
        width = self.width(bucket(spans.end - spans.start)).to(first.dtype)
        return gelu(first + last + first * last + spans.mean(inside) + width)  # [spans, size]

    def forward(self, states: Tensor, spans: Spans) -> Tensor:
        projected = self.project(states)
        parts = chunks(len(spans), states.shape[-1])
        return torch.cat([self.score(self.describe(projected, spans[part])) for part in parts])  # [spans, roles]

    def mentions(self, states: Tensor, spans: Spans) -> Tensor:
        """The spans with their likeliest types, `[spans, 4]`."""
        if self.by_type is None:
            return mention_rows(spans)
        return mention_rows(spans, self.by_type(self.describe(self.project(states), spans)).argmax(1))

    def type_loss(self, states: Tensor, spans: Spans, gold: Gold) -> Tensor | float:
        if self.by_type is None:
            return 0.0
        known = (gold.types >= 0) & (gold.entity_verdicts == RIGHT) & (locate(spans.key, gold.entities.key) >= 0)
        logits = self.by_type(self.describe(self.project(states), gold.entities[known]))
        return F.cross_entropy(logits.float(), gold.types[known], reduction="sum")
