"""Small layers that the heads share."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .onednn import Linear, pad_rows
from .spans import Spans, pick

BUCKETS = 20


class Dropout(nn.Dropout):
    """Dropout that draws four decisions from each random number: on a CPU, drawing them is most of its cost."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and input.is_cpu and 0 < self.p < 1):
            return super().forward(input)
        bits = torch.empty(input.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        keep = bits.view(torch.int16)[: input.numel()].view(input.shape) >= round(self.p * 2**16) - 2**15
        return input * keep.to(input.dtype).mul_(1 / (1 - self.p))


class BiLSTM(nn.Module):
    """A bidirectional LSTM that ignores right padding without packing, which would rule out the fused CPU kernel."""

    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(input_size, output_size // 2, batch_first=True)
        self.back = nn.LSTM(input_size, output_size // 2, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        batch, length = mask.shape
        row = torch.arange(batch, device=mask.device).repeat_interleave(length)
        mirror = ((mask.sum(1, keepdim=True) - 1 - torch.arange(length, device=mask.device)) % length).flatten()
        # Under autocast an LSTM crashes on CPUs without native bf16.
        with torch.autocast(states.device.type, enabled=False):
            states = states.to(next(self.parameters()).dtype)
            ahead = self.ahead(states)[0]
            back = self.back(pick(states, row, mirror).view_as(states))[0]
        return torch.cat([ahead, pick(back, row, mirror).view_as(ahead)], -1)


class SelfAttention(nn.Module):
    """Multi-head self-attention (PRE-Span's eq. 1)."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        if size % heads:
            raise ValueError(f"head_size ({size}) must be a multiple of attention_heads ({heads}).")
        self.heads = heads
        self.project = Linear(size, 3 * size, bias=False)
        self.output = Linear(size, size)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        query, key, value = self.project(states).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if query.is_cpu and query.requires_grad:  # the fused kernel's backward pass is slow there
            scores = (query @ key.mT * key.shape[-1] ** -0.5).masked_fill(~mask[:, None, None, :], -torch.inf)
            mixed = scores.softmax(-1).to(value.dtype) @ value
        else:
            mixed = F.scaled_dot_product_attention(query, key, value, mask[:, None, None, :])
        return self.output(mixed.transpose(1, 2).flatten(2))


def gelu(values: Tensor) -> Tensor:
    """GELU for candidates, whose number differs in every batch."""
    return F.gelu(pad_rows(values, steps=2))[: len(values)] if values.is_cpu else F.gelu(values)


def bucket(count: Tensor) -> Tensor:
    """Exact for small counts, logarithmic for large ones."""
    return torch.minimum(count, (3 * count.clamp(min=1).log2() + 0.01).long() + 1).clamp(max=BUCKETS - 1)


class Placement(nn.Module):
    """Embeds where an object lies from its subject: before, after, inside, around or on it, and how far."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.from_start = nn.Embedding(2 * BUCKETS, size)
        self.from_end = nn.Embedding(2 * BUCKETS, size)

    def forward(self, subjects: Spans, objects: Spans) -> Tensor:
        starts, ends = objects.start - subjects.start, objects.end - subjects.end
        return self.from_start(BUCKETS + starts.sign() * bucket(starts.abs())) + self.from_end(
            BUCKETS + ends.sign() * bucket(ends.abs())
        )


class Classifier(nn.Linear):
    """A linear layer that starts out answering no, so that an untrained model returns nothing."""

    initial_bias = -5.0
