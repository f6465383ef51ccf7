"""PRE-Span without its limits: an ordered pair of spans is scored from all four boundaries, multi-label."""

import torch
from torch import Tensor, nn

from .configuration_prespan import PreSpanConfig
from .layers import BiLSTM, Classifier, Dropout, Placement, SelfAttention, gelu
from .mentions import PLAUSIBLE, SpanClassifier, training_candidates, triple_score
from .onednn import Linear
from .outputs import Decoded, concatenate
from .spans import Spans, Tokens, chunks, enumerate_spans, locate, same_row
from .supervision import Gold, cell_key, multilabel_loss, span_verdicts, verdict_table


class EntityModule(nn.Module):
    """Self-attention and a BiLSTM (eq. 1 to 3), each with a residual connection."""

    def __init__(self, config: PreSpanConfig) -> None:
        super().__init__()
        size = config.head_size
        self.dropout = Dropout(config.head_dropout)
        self.narrow = Linear(config.text_config.hidden_size, size)
        self.attention = SelfAttention(size, config.attention_heads) if config.use_entity_module else None
        self.lstm = BiLSTM(size, size) if config.use_entity_module else None
        self.norm = nn.LayerNorm(size)
        self.classifier = SpanClassifier(config, roles=1)

    def forward(self, tokens: Tokens) -> Tensor:
        states = self.narrow(self.dropout(tokens.states))  # [batch, tokens, size]
        if self.attention is not None and self.lstm is not None:
            states = states + self.attention(states, tokens.mask)
            states = states + self.lstm(states, tokens.mask)
        return self.norm(states)


class PairClassifier(nn.Module):
    """Gives an ordered pair of spans one logit per relation."""

    def __init__(self, config: PreSpanConfig) -> None:
        super().__init__()
        size = config.head_size
        self.roles = Linear(3 * size, 4 * size)
        self.placement = Placement(size)
        self.dropout = Dropout(config.head_dropout)
        self.by_relation = Classifier(2 * size, len(config.relations))

    def describe(self, states: Tensor, spans: Spans) -> Tensor:
        return self.roles(spans.outline(states))

    def forward(self, described: Tensor, spans: Spans, subjects: Tensor, objects: Tensor) -> Tensor:
        as_subject, as_object = described.chunk(2, -1)
        subject_term, subject_factor = as_subject.index_select(0, subjects).chunk(2, -1)  # [pairs, size] each
        object_term, object_factor = as_object.index_select(0, objects).chunk(2, -1)
        joint = gelu(subject_term + object_term + self.placement(spans[subjects], spans[objects]))
        return self.by_relation(self.dropout(torch.cat([joint, subject_factor * object_factor], -1)))


class RelationModule(nn.Module):
    """A BiLSTM and a feed-forward layer (eq. 6 and 7), each with a residual connection."""

    def __init__(self, config: PreSpanConfig) -> None:
        super().__init__()
        size = config.head_size
        self.dropout = Dropout(config.head_dropout)
        self.narrow = Linear(config.text_config.hidden_size, size)
        self.lstm = BiLSTM(size, size) if config.use_relation_module else None
        self.feed_forward = Linear(size, size) if config.use_relation_module else None
        self.norm = nn.LayerNorm(size)
        self.classifier = PairClassifier(config)

    def forward(self, tokens: Tokens) -> Tensor:
        states = self.narrow(self.dropout(tokens.states))
        if self.lstm is not None and self.feed_forward is not None:
            states = states + self.lstm(states, tokens.mask)
            states = states + self.feed_forward(states).relu()
        return self.norm(states)


class PreSpanDefaultHead(nn.Module):
    def __init__(self, config: PreSpanConfig) -> None:
        super().__init__()
        self.config = config
        self.entity = EntityModule(config)
        self.relation = RelationModule(config)

    def loss(self, tokens: Tokens, gold: Gold) -> Tensor:
        states = self.entity(tokens)
        spans = self.entity.classifier.hardest(states, enumerate_spans(tokens, self.config.max_span_words), gold)
        logits = self.entity.classifier(states, spans)
        verdicts = span_verdicts(spans, gold.entities, gold.entity_verdicts)
        entity_loss = multilabel_loss(logits, verdicts[:, None], spans.row)
        entity_loss = entity_loss + self.entity.classifier.type_loss(states, spans, gold)

        spans = spans[training_candidates(spans.row, logits[:, 0], verdicts)]
        subjects, objects = same_row(spans.row, spans.row)
        described = self.relation.classifier.describe(self.relation(tokens), spans)
        links = self.relation.classifier(described, spans, subjects, objects)  # [pairs, relations]
        square = (len(spans), len(spans))
        gold_pairs = cell_key(square, locate(spans.key, gold.subjects.key), locate(spans.key, gold.objects.key))
        pair = locate(cell_key(square, subjects, objects), gold_pairs)
        relation_loss = multilabel_loss(
            links, verdict_table(links.shape, gold.verdicts, pair, gold.relations), subjects
        )
        return (entity_loss + relation_loss) / len(states)  # eq. 12

    def decode(self, tokens: Tokens, threshold: float) -> Decoded:
        states = self.entity(tokens)
        spans = enumerate_spans(tokens, self.config.max_span_words)
        logits = self.entity.classifier(states, spans)[:, 0]
        spans, logits = spans[logits > PLAUSIBLE], logits[logits > PLAUSIBLE]
        mentions = self.entity.classifier.mentions(states, spans)
        described = self.relation.classifier.describe(self.relation(tokens), spans)

        def link(subjects: Tensor, objects: Tensor) -> tuple[Tensor, ...]:
            links = self.relation.classifier(described, spans, subjects, objects)
            pair, relations = (links > PLAUSIBLE).nonzero(as_tuple=True)
            subjects, objects = subjects[pair], objects[pair]
            scores = triple_score(logits[subjects], logits[objects], links[pair, relations])
            return tuple(column[scores >= threshold] for column in (subjects, relations, objects, scores))

        left, right = same_row(spans.row, spans.row)
        parts = chunks(len(left), described.shape[1] + len(self.config.relations))
        subjects, relations, objects, scores = concatenate([link(left[part], right[part]) for part in parts])
        return Decoded(mentions[subjects], relations, mentions[objects], scores, mentions[logits > 0])
