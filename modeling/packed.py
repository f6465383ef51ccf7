"""
Inference for BERT and its kin on a CPU, without padding.

The tokens of a batch form one matrix. Attention runs on each stretch of equally long texts, so it needs no mask.
"""

from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .onednn import can_pack, packed_linear, pad_rows

FAMILY = ("bert", "camembert", "roberta", "xlm-roberta")


def packed_states(encoder: Any, input_ids: Tensor, attention_mask: Tensor) -> Tensor | None:
    """The encoder's last hidden states, or None where this path does not apply."""
    config, stored = encoder.config, encoder.dtype
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else stored
    if encoder.training or stored not in (dtype, torch.float32) or not can_pack(input_ids, dtype):
        return None
    if config.model_type not in FAMILY or config.hidden_act != "gelu" or config.is_decoder:
        return None
    layers = [(layer, _linears(layer)) for layer in encoder.encoder.layer]
    if any(type(linear) is not nn.Linear for _, linears in layers for linear in linears):  # adapters, for example
        return None
    if any(module._forward_hooks or module._forward_pre_hooks for module in encoder.modules()):  # they would be skipped
        return None
    real = attention_mask.bool()
    stretches = [(length, len(list(same))) for length, same in groupby(real.sum(1).tolist()) if length]
    with torch.autocast("cpu", enabled=False):
        embedded = encoder.embeddings(input_ids=input_ids)
        rows = pad_rows(embedded[real].to(dtype), steps=16)
        for layer, (query, key, value, mix, widen, narrow) in layers:
            attended = _attend(packed_linear(rows, query, key, value), stretches, config.num_attention_heads)
            rows = layer.attention.output.LayerNorm(packed_linear(attended, mix).add_(rows))
            widened = packed_linear(rows, widen, activation="gelu")
            rows = layer.output.LayerNorm(packed_linear(widened, narrow).add_(rows))
        return embedded.index_put_((real,), rows[: int(real.sum())].to(stored))


def _linears(layer: Any) -> tuple[nn.Linear, ...]:
    own, output = layer.attention.self, layer.attention.output
    return own.query, own.key, own.value, output.dense, layer.intermediate.dense, layer.output.dense


def _attend(projected: Tensor, stretches: list[tuple[int, int]], heads: int) -> Tensor:
    attended, at = projected.new_zeros(len(projected), projected.shape[1] // 3), 0
    for length, count in stretches:
        part = slice(at, at := at + length * count)
        query, key, value = projected[part].view(count, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(query, key, value)
        attended[part].view(count, length, heads, -1).copy_(mixed.transpose(1, 2))
    return attended
