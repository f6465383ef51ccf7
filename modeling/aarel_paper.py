"""AARel's taggers as published (Wu et al., 2024). docs/aarel.md explains our reading of the equations."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .agent_attention import AdditiveScore, Fusion
from .configuration_aarel import AARelConfig
from .layers import Classifier, Dropout
from .outputs import Decoded, concatenate, mention_rows
from .spans import Spans, Tokens, chunks, locate
from .supervision import RIGHT, TOLERATED, Gold, verdict_table


def nearest_ends(probabilities: Tensor, allowed: Tensor, threshold: float) -> tuple[Spans, Tensor]:
    """Pair each tagged start with the nearest tagged end. Inputs are `[sequences, tokens, 2]`; also gives scores."""
    is_start, is_end = ((probabilities > threshold) & allowed).unbind(-1)
    length = is_end.shape[1]
    next_end = torch.where(is_end, torch.arange(length, device=is_end.device), length).flip(1).cummin(1).values.flip(1)
    row, start = (is_start & (next_end < length)).nonzero(as_tuple=True)
    spans = Spans(row, start, next_end[row, start])
    return spans, torch.minimum(spans.at_start(probabilities)[:, 0], spans.at_end(probabilities)[:, 1])


def tagging_loss(logits: Tensor, allowed: Tensor, spans: Spans, verdicts: Tensor, *index: Tensor) -> Tensor:
    """Eq. 1 and 2: the negative log-likelihood of the start and end tags of the sequences at `index`."""
    tags = torch.stack([verdict_table(logits.shape[:-1], verdicts, *index, at) for at in (spans.start, spans.end)], -1)
    counted = (allowed & (tags != TOLERATED)).float()
    return F.binary_cross_entropy_with_logits(logits.float(), (tags == RIGHT).float(), counted, reduction="sum")


class ObjectTagger(nn.Module):
    def __init__(self, config: AARelConfig) -> None:
        super().__init__()
        size = config.head_size
        # W_h in three blocks, since a linear layer over a concatenation is a sum of projections.
        self.subject = nn.Linear(size, size)
        self.token = nn.Linear(size, size, bias=False)
        self.relation = nn.Linear(size, size, bias=False)
        self.by_relation_start = Classifier(size, len(config.relations))
        self.by_relation_end = Classifier(size, len(config.relations))

    def forward(self, agent: Tensor, relations: Tensor, subjects: Spans) -> Tensor:
        sentence = self.subject(subjects.mean(agent))[:, None] + self.token(agent.index_select(0, subjects.row))
        relations = self.relation(relations.index_select(0, subjects.row))
        weight = torch.stack([self.by_relation_start.weight, self.by_relation_end.weight], -1)
        bias = torch.stack([self.by_relation_start.bias, self.by_relation_end.bias], -1)
        # Eq. 16 gives each subject [relations, tokens, size]. Several of those would overflow a CPU's cache.
        parts = chunks(len(subjects), relations.shape[1] * sentence.shape[1:].numel())
        fused = ((sentence[part, None] + relations[part, :, None]).tanh_() for part in parts)
        return torch.cat([part @ weight for part in fused]) + bias[:, None]  # eq. 17 and 18


class AARelPaperHead(nn.Module):
    def __init__(self, config: AARelConfig) -> None:
        super().__init__()
        self.config = config
        width = config.text_config.hidden_size
        self.dropout = Dropout(config.head_dropout)
        self.narrow = nn.Identity() if width == config.head_size else nn.Linear(width, config.head_size)
        self.fusion = Fusion(config, AdditiveScore)
        self.subject_tagger = Classifier(config.head_size, 2)  # eq. 14 and 15
        self.object_tagger = ObjectTagger(config)

    def read(self, tokens: Tokens) -> tuple[Tensor, Tensor, Tensor]:
        agent, relations = self.fusion(self.narrow(self.dropout(tokens.states)), tokens.mask)
        return agent, relations, torch.stack([tokens.can_start, tokens.can_end], -1)

    def loss(self, tokens: Tokens, gold: Gold) -> Tensor:
        agent, relations, allowed = self.read(tokens)
        subject_loss = tagging_loss(
            self.subject_tagger(agent), allowed, gold.subjects, gold.verdicts, gold.subjects.row
        )
        subjects = gold.subjects[gold.verdicts == RIGHT].unique()
        object_loss = tagging_loss(
            self.object_tagger(agent, relations, subjects),
            allowed[subjects.row, None],
            gold.objects,
            gold.verdicts,
            locate(subjects.key, gold.subjects.key),
            gold.relations,
        )
        return (subject_loss + object_loss) / len(agent)  # eq. 20

    def decode(self, tokens: Tokens, threshold: float) -> Decoded:
        agent, relations, allowed = self.read(tokens)
        probabilities = self.subject_tagger(agent).float().sigmoid()
        all_subjects, all_scores = nearest_ends(probabilities, allowed, self.config.subject_threshold)
        count = relations.shape[1]

        def tag(subjects: Spans, subject_scores: Tensor) -> tuple[Tensor, ...]:
            tags = self.object_tagger(agent, relations, subjects).float().sigmoid().flatten(0, 1)
            found, scores = nearest_ends(
                tags, allowed[subjects.row].repeat_interleave(count, 0), self.config.object_threshold
            )
            owner = found.row // count
            objects = Spans(subjects.row[owner], found.start, found.end)
            scores = torch.minimum(scores, subject_scores[owner])
            columns = mention_rows(subjects[owner]), found.row % count, mention_rows(objects), scores
            return tuple(column[scores >= threshold] for column in columns)

        parts = chunks(len(all_subjects), count * agent[0].numel())
        subjects, relation, objects, scores = concatenate([tag(all_subjects[part], all_scores[part]) for part in parts])
        return Decoded(
            subjects, relation, objects, scores, torch.cat([mention_rows(all_subjects), objects]).unique(dim=0)
        )
