"""PRE-Span as published (Chen et al., 2024). docs/prespan.md explains our reading of the equations."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .configuration_prespan import PreSpanConfig
from .layers import BiLSTM, Dropout, SelfAttention
from .outputs import Decoded, concatenate, mention_rows
from .spans import Spans, Tokens, chunks, enumerate_spans, locate, rank_in_row, same_row
from .supervision import RIGHT, TOLERATED, Gold, span_verdicts, verdict_table


class NoneFirstClassifier(nn.Linear):
    """A linear layer whose output 0 means "nothing here", and wins until it has been trained."""

    initial_first_bias = 5.0


def pool_boundaries(states: Tensor, spans: Spans) -> Tensor:
    """Eq. 4 and 8: max pooling of width 2 along `[start; end]`, which keeps the two apart."""
    return torch.cat([spans.at_start(states), spans.at_end(states)], -1).unflatten(-1, (-1, 2)).amax(-1)


def segments_of(subjects: Spans, objects: Spans) -> Spans:
    """Each pair's outermost boundaries, running from the subject's side to the object's."""
    low, high = torch.minimum(subjects.start, objects.start), torch.maximum(subjects.end, objects.end)
    forwards = subjects.key <= objects.key
    return Spans(subjects.row, torch.where(forwards, low, high), torch.where(forwards, high, low))


def enumerate_segments(tokens: Tokens) -> Spans:
    forwards = (tokens.can_start[:, :, None] & tokens.can_end[:, None, :]).triu()
    return Spans(*(forwards | forwards.mT).nonzero(as_tuple=True))


def down_sample(candidates: Spans, verdicts: Tensor, limit: int) -> Tensor:
    """Section 3.2: a mask of every positive, and of random negatives up to `limit` candidates a text."""
    priority = torch.rand(len(candidates), device=verdicts.device) + (verdicts == RIGHT) - (verdicts == TOLERATED).int()
    return (verdicts == RIGHT) | ((rank_in_row(candidates.row, priority) < limit) & (verdicts != TOLERATED))


class EntityModule(nn.Module):
    def __init__(self, config: PreSpanConfig) -> None:
        super().__init__()
        width = config.text_config.hidden_size
        self.attention = SelfAttention(width, config.attention_heads) if config.use_entity_module else None
        self.lstm = BiLSTM(width, config.head_size) if config.use_entity_module else None
        size = config.head_size if config.use_entity_module else width
        self.by_type = NoneFirstClassifier(size, 1 + max(1, len(config.entity_types)))

    def forward(self, tokens: Tokens, spans: Spans) -> Tensor:
        states = tokens.states
        if self.attention is not None and self.lstm is not None:
            states = self.lstm(self.attention(states, tokens.mask), tokens.mask)  # eq. 1 to 3
        parts = chunks(len(spans), states.shape[-1])
        return torch.cat([self.by_type(pool_boundaries(states, spans[part])) for part in parts])  # eq. 4 and 5


class RelationModule(nn.Module):
    def __init__(self, config: PreSpanConfig) -> None:
        super().__init__()
        width = config.text_config.hidden_size
        self.lstm = BiLSTM(width, config.head_size) if config.use_relation_module else None
        self.feed_forward = nn.Linear(config.head_size, config.head_size) if config.use_relation_module else None
        self.dropout = Dropout(config.head_dropout)
        size = config.head_size if config.use_relation_module else width
        self.by_relation = NoneFirstClassifier(size, 1 + len(config.relations))

    def read(self, tokens: Tokens) -> Tensor:
        if self.lstm is None or self.feed_forward is None:
            return tokens.states
        return self.dropout(self.feed_forward(self.lstm(tokens.states, tokens.mask)).relu())  # eq. 6 and 7

    def forward(self, states: Tensor, segments: Spans) -> Tensor:
        return self.by_relation(pool_boundaries(states, segments))  # eq. 8 and 9


class PreSpanPaperHead(nn.Module):
    def __init__(self, config: PreSpanConfig) -> None:
        super().__init__()
        self.config = config
        self.entity = EntityModule(config)
        self.relation = RelationModule(config)

    def sample(self, candidates: Spans, gold: Spans, verdicts: Tensor, labels: Tensor) -> tuple[Spans, Tensor]:
        """Down-sampled candidates and their classes. Of several labels on one candidate, the last by name is kept."""
        candidates = candidates[
            down_sample(candidates, span_verdicts(candidates, gold, verdicts), self.config.num_candidates)
        ]
        classes = torch.where(verdicts == RIGHT, labels + 1, 0)
        return candidates, verdict_table((len(candidates),), classes, locate(candidates.key, gold.key))

    def loss(self, tokens: Tokens, gold: Gold) -> Tensor:
        # Where the data has types, a mention without one has no class to be taught.
        untyped = (gold.types < 0) & bool(self.config.entity_types)
        spans, types = self.sample(
            enumerate_spans(tokens, self.config.max_span_words),
            gold.entities,
            gold.entity_verdicts.masked_fill(untyped, TOLERATED),
            gold.types.clamp(min=0),
        )
        segments, relations = self.sample(
            enumerate_segments(tokens), segments_of(gold.subjects, gold.objects), gold.verdicts, gold.relations
        )
        entity_loss = F.cross_entropy(self.entity(tokens, spans).float(), types, reduction="sum")  # eq. 10
        logits = self.relation(self.relation.read(tokens), segments)
        relation_loss = F.cross_entropy(logits.float(), relations, reduction="sum")  # eq. 11
        return (entity_loss + relation_loss) / len(tokens.states)  # eq. 12

    def decode(self, tokens: Tokens, threshold: float) -> Decoded:
        """Section 3.6: a pair of entities takes the relation of its segment."""
        spans = enumerate_spans(tokens, self.config.max_span_words)
        classes = self.entity(tokens, spans).argmax(1)
        spans, types = spans[classes > 0], classes[classes > 0] - 1
        mentions = mention_rows(spans, types if self.config.entity_types else None)
        states = self.relation.read(tokens)

        def link(subjects: Tensor, objects: Tensor) -> tuple[Tensor, ...]:
            logits = self.relation(states, segments_of(spans[subjects], spans[objects]))
            scores, classes = logits.float().softmax(1).max(1)
            keep = (classes > 0) & (scores >= threshold)
            return subjects[keep], classes[keep] - 1, objects[keep], scores[keep]

        left, right = same_row(spans.row, spans.row)
        parts = chunks(len(left), states.shape[-1] + len(self.config.relations))
        subjects, relations, objects, scores = concatenate([link(left[part], right[part]) for part in parts])
        return Decoded(mentions[subjects], relations, mentions[objects], scores, mentions)
