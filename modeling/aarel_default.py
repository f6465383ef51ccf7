"""AARel without its limits: whole spans are tagged, and objects only for a subject's plausible relations."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .agent_attention import DotScore, Fusion
from .configuration_aarel import AARelConfig
from .layers import Classifier, Dropout, Placement, gelu
from .mentions import PLAUSIBLE, SpanClassifier, training_candidates, triple_score
from .onednn import Linear
from .outputs import Decoded, concatenate
from .spans import Spans, Tokens, chunks, enumerate_spans, locate, pick, same_row
from .supervision import Gold, cell_key, multilabel_loss, span_verdicts, verdict_table

SUBJECT, ENTITY = 0, 1  # the span tagger's roles


class RelationRanker(nn.Module):
    """Gives each subject one logit per relation: does it have an object for it in this text?"""

    def __init__(self, config: AARelConfig) -> None:
        super().__init__()
        size = config.head_size
        self.subject = nn.Linear(size, size)
        self.by_relation = Classifier(size, len(config.relations))

    def forward(self, relations: Tensor, described: Tensor, subjects: Spans) -> Tensor:
        query = self.subject(described)
        # Every subject against every text's O_REL in one product: cheaper than copying O_REL for each subject.
        match = F.linear(query, relations.flatten(0, 1)).unflatten(1, relations.shape[:2])
        own = pick(match, torch.arange(len(subjects), device=query.device), subjects.row)
        return own / query.shape[1] ** 0.5 + self.by_relation(gelu(described))  # [subjects, relations]


class ObjectTagger(nn.Module):
    """Eq. 16 to 18 on candidate spans in place of tokens, with products that bind the three together."""

    def __init__(self, config: AARelConfig) -> None:
        super().__init__()
        size = config.head_size
        self.subject = nn.Linear(size, 2 * size)
        self.object = nn.Linear(size, 3 * size)
        self.relation = nn.Linear(size, 2 * size)
        self.placement = Placement(size)
        self.dropout = Dropout(config.head_dropout)
        self.score = nn.Linear(2 * size, 1)
        self.by_relation = nn.Embedding(len(config.relations), 2 * size)

    def forward(
        self, relations: Tensor, described: Tensor, spans: Spans, subject: Tensor, relation: Tensor, objects: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Try each (subject, relation) query on each candidate object of its text. Gives query, object and logit."""
        query, candidate = same_row(spans.row[subject], spans.row[objects])
        owner, target = subject[query], objects[candidate]
        s_term, s_factor = self.subject(described).index_select(0, owner).chunk(2, -1)  # [cells, size] each
        o_term, o_factor, o_match = self.object(described).index_select(0, target).chunk(3, -1)
        asked = self.relation(pick(relations, spans.row[subject], relation))
        r_term, r_match = asked.index_select(0, query).chunk(2, -1)
        fused = gelu(s_term + o_term + r_term + self.placement(spans[owner], spans[target]))  # eq. 16
        features = self.dropout(torch.cat([fused, s_factor * o_factor], -1))
        match = (r_match * o_match).sum(-1) / fused.shape[1] ** 0.5
        own = (features * self.by_relation(relation[query])).sum(-1)  # eq. 17 and 18
        return query, target, self.score(features)[:, 0] + own + match


class AARelDefaultHead(nn.Module):
    def __init__(self, config: AARelConfig) -> None:
        super().__init__()
        self.config = config
        size = config.head_size
        self.dropout = Dropout(config.head_dropout)
        self.narrow = Linear(config.text_config.hidden_size, size)
        self.fusion = Fusion(config, DotScore)
        self.norm = nn.LayerNorm(size)
        self.span_tagger = SpanClassifier(config, roles=2)
        self.mention = Linear(3 * size, size)
        self.ranker = RelationRanker(config)
        self.object_tagger = ObjectTagger(config)

    def read(self, tokens: Tokens, gold: Gold | None = None) -> tuple[Tensor, Tensor, Spans, Tensor]:
        agent, relations = self.fusion(self.narrow(self.dropout(tokens.states)), tokens.mask)
        agent = self.norm(agent)
        spans = enumerate_spans(tokens, self.config.max_span_words)
        if gold is not None:
            spans = self.span_tagger.hardest(agent, spans, gold)
        return agent, relations, spans, self.span_tagger(agent, spans)

    def loss(self, tokens: Tokens, gold: Gold) -> Tensor:
        agent, relations, spans, logits = self.read(tokens, gold)
        verdicts = torch.stack(
            [
                span_verdicts(spans, gold.subjects, gold.verdicts),
                span_verdicts(spans, gold.entities, gold.entity_verdicts),
            ],
            1,
        )
        loss = self.span_tagger.type_loss(agent, spans, gold)
        for role in (SUBJECT, ENTITY):
            loss = loss + multilabel_loss(logits[:, role, None], verdicts[:, role, None], spans.row)

        roles = torch.stack(
            [training_candidates(spans.row, logits[:, r], verdicts[:, r]) for r in (SUBJECT, ENTITY)], 1
        )
        spans, roles = spans[roles.any(1)], roles[roles.any(1)]
        subjects, objects = roles[:, SUBJECT].nonzero()[:, 0], roles[:, ENTITY].nonzero()[:, 0]
        described = self.mention(spans.outline(agent))
        ranks = self.ranker(relations, described[subjects], spans[subjects])
        gold_subject = locate(spans[subjects].key, gold.subjects.key)
        asked = verdict_table(ranks.shape, gold.verdicts, gold_subject, gold.relations)
        each = torch.arange(len(subjects), device=subjects.device)
        loss = loss + multilabel_loss(ranks, asked, each)

        rows = spans.row[subjects].repeat_interleave(ranks.shape[1])
        chosen = training_candidates(rows, ranks.flatten(), asked.flatten()).view_as(ranks)
        subject, relation = chosen.nonzero(as_tuple=True)
        query, target, links = self.object_tagger(relations, described, spans, subjects[subject], relation, objects)
        links = links + pick(ranks, subject[query], relation[query])
        shape = (*ranks.shape, len(spans))
        gold_cells = cell_key(shape, gold_subject, gold.relations, locate(spans.key, gold.objects.key))
        cell = locate(cell_key(shape, subject[query], relation[query], target), gold_cells)
        tags = verdict_table(links.shape, gold.verdicts, cell)
        return (loss + multilabel_loss(links[:, None], tags[:, None], subject[query])) / len(agent)  # eq. 20

    def decode(self, tokens: Tokens, threshold: float) -> Decoded:
        agent, relations, spans, logits = self.read(tokens)
        plausible = (logits > PLAUSIBLE).any(1)
        spans, logits = spans[plausible], logits[plausible]
        subjects, objects = ((logits[:, role] > PLAUSIBLE).nonzero()[:, 0] for role in (SUBJECT, ENTITY))
        mentions = self.span_tagger.mentions(agent, spans)
        described = self.mention(spans.outline(agent))
        ranks = self.ranker(relations, described[subjects], spans[subjects])

        def tag(subject: Tensor, relation: Tensor) -> tuple[Tensor, ...]:
            query, target, links = self.object_tagger(relations, described, spans, subjects[subject], relation, objects)
            subject, relation = subject[query], relation[query]
            links, owner = links + ranks[subject, relation], subjects[subject]
            scores = triple_score(logits[owner, SUBJECT], logits[target, ENTITY], links)
            keep = (links > PLAUSIBLE) & (scores >= threshold)
            return owner[keep], relation[keep], target[keep], scores[keep]

        left, right = (ranks > PLAUSIBLE).nonzero(as_tuple=True)
        parts = chunks(len(left), int(spans.row.bincount(minlength=1).max()) * agent.shape[-1])
        owner, relation, target, scores = concatenate([tag(left[part], right[part]) for part in parts])
        return Decoded(mentions[owner], relation, mentions[target], scores, mentions[logits[:, ENTITY] > 0])
