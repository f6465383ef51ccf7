"""AARel's relation embeddings and agent-like attention layer (eq. 5 to 13)."""

import torch
from torch import Tensor, nn

from .configuration_aarel import AARelConfig
from .onednn import Linear
from .spans import chunks


class DotScore(nn.Module):
    """`[batch, queries, keys]` attention scores as scaled dot products."""

    def __init__(self, config: AARelConfig) -> None:
        super().__init__()
        self.query = Linear(config.head_size, config.attention_size, bias=False)
        self.key = Linear(config.head_size, config.attention_size, bias=False)

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        return self.query(queries) @ self.key(keys).mT / self.key.out_features**0.5


class AdditiveScore(DotScore):
    """Eq. 8, 11 and 12, with a tanh inside: as printed they are linear, and the query cancels in the softmax."""

    def __init__(self, config: AARelConfig) -> None:
        super().__init__(config)
        self.score = nn.Linear(config.attention_size, 1, bias=False)

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        queries, keys = self.query(queries)[:, :, None], self.key(keys)[:, None]
        parts = chunks(queries.shape[1], max(len(queries), len(keys)) * keys[0].numel())
        return torch.cat([self.score((queries[:, part] + keys).tanh())[..., 0] for part in parts], 1)


class AgentAttention(nn.Module):
    def __init__(self, config: AARelConfig, score: type[DotScore]) -> None:
        super().__init__()
        self.token_to_relation = score(config)
        self.relation_to_agent = score(config)
        self.agent_to_token = score(config)
        self.relation_value = nn.Linear(config.head_size, config.head_size, bias=False)
        self.token_value = Linear(config.head_size, config.head_size, bias=False)

    def forward(self, sentence: Tensor, relations: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        def over_tokens(scores: Tensor) -> Tensor:
            return scores.masked_fill(~mask[:, None, :], -torch.inf).softmax(-1)

        weights = self.token_to_relation(sentence, relations).softmax(-1)  # eq. 8 and 9: [batch, tokens, relations]
        agent = sentence + weights @ self.relation_value(relations)  # eq. 10
        to_agent = over_tokens(self.relation_to_agent(relations, agent))  # eq. 11: [batch, relations, tokens]
        to_token = over_tokens(self.agent_to_token(agent, sentence))  # eq. 12: [batch, tokens, tokens]
        return agent, relations + to_agent @ (to_token @ self.token_value(sentence))  # eq. 13


class RelationVectors(nn.Embedding):
    """Embeddings on the scale of the token vectors that they are added to."""

    initial_std = 1.0


class Fusion(nn.Module):
    """Turns H_SEN into A_SEN `[batch, tokens, size]` and O_REL `[batch, relations, size]`."""

    def __init__(self, config: AARelConfig, score: type[DotScore]) -> None:
        super().__init__()
        self.by_relation = RelationVectors(len(config.relations), config.head_size)  # eq. 5
        self.project = nn.Linear(config.head_size, config.head_size)  # eq. 6
        self.attention = AgentAttention(config, score) if config.use_agent_attention else None

    def forward(self, sentence: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        relations = self.project(self.by_relation.weight)[None]  # H_REL
        if self.attention is None:
            return sentence, relations.expand(len(sentence), -1, -1)
        return self.attention(sentence, relations, mask)
