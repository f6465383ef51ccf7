"""The span classifier with which both default variants find entities, nested or long."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .configuration_base import TripleExtractionConfig
from .layers import BUCKETS, Classifier, bucket, gelu
from .onednn import Linear
from .outputs import mention_rows
from .spans import Spans, chunks, locate, rank_in_row
from .supervision import RIGHT, WRONG, Gold, span_verdicts

PLAUSIBLE = -3.0  # the logit (5%) above which a candidate goes on to the next stage
CACHED = 1 << 17  # values in a tensor, of which a CPU core's cache holds a few
HARDEST = 64  # in training, the spans of a text that the gradient goes through, besides the gold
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
        self.project = Linear(size, 3 * size)
        self.width = nn.Embedding(BUCKETS, size)
        self.score = Classifier(size, roles)
        self.by_type = nn.Linear(size, len(config.entity_types)) if config.entity_types else None

    def table(self, states: Tensor) -> Tensor:
        """Every vector that a span is made of: widths, first tokens, last tokens, and running sums of the inside."""
        first, last, inside = self.project(states).float().chunk(3, -1)
        running = F.pad(inside, (0, 0, 1, 0)).cumsum(1)
        return torch.cat([self.width.weight.float(), *(part.flatten(0, 1) for part in (first, last, running))])

    def describe(self, table: Tensor, shape: torch.Size, spans: Spans) -> Iterator[Tensor]:
        """`[spans, size]`, in chunks that a CPU's cache holds."""
        tokens = shape.numel()
        start, end = (BUCKETS + spans.row * shape[1] + position for position in (spans.start, spans.end))
        sums = 2 * tokens + spans.row  # each text has one more of them than tokens
        index = torch.stack([start, tokens + end, sums + end + 1, sums + start, bucket(spans.end - spans.start)], 1)
        weights = table.new_ones(index.shape)
        weights[:, 2] = 1 / (spans.end - spans.start + 1)  # the mean of the inside, from its running sums
        weights[:, 3] = -weights[:, 2]
        for part in chunks(len(spans), table.shape[1], CACHED if table.is_cpu and not table.requires_grad else None):
            summed = F.embedding_bag(index[part], table, mode="sum", per_sample_weights=weights[part])
            first, last = (table.index_select(0, index[part, side]) for side in (0, 1))
            yield gelu(summed.addcmul_(first, last)).to(self.score.weight.dtype)

    def forward(self, states: Tensor, spans: Spans) -> Tensor:
        return self._classify(states, spans, self.score)  # [spans, roles]

    def _classify(self, states: Tensor, spans: Spans, layer: nn.Module) -> Tensor:
        table = self.table(states)
        with torch.autocast(states.device.type, enabled=False):
            return torch.cat([layer(part) for part in self.describe(table, states.shape[:2], spans)])

    def hardest(self, states: Tensor, spans: Spans, gold: Gold) -> Spans:
        """The gold spans and each text's likeliest others. The rest add next to nothing to the loss but its cost."""
        with torch.no_grad():
            rank = rank_in_row(spans.row, self(states, spans).amax(1))
        return spans[(rank < HARDEST) | (span_verdicts(spans, gold.entities, gold.entity_verdicts) != WRONG)]

    def mentions(self, states: Tensor, spans: Spans) -> Tensor:
        """The spans with their likeliest types, `[spans, 4]`."""
        if self.by_type is None:
            return mention_rows(spans)
        return mention_rows(spans, self._classify(states, spans, self.by_type).argmax(1))

    def type_loss(self, states: Tensor, spans: Spans, gold: Gold) -> Tensor | float:
        if self.by_type is None:
            return 0.0
        known = (gold.types >= 0) & (gold.entity_verdicts == RIGHT) & (locate(spans.key, gold.entities.key) >= 0)
        logits = self._classify(states, gold.entities[known], self.by_type)
        return F.cross_entropy(logits.float(), gold.types[known], reduction="sum")
