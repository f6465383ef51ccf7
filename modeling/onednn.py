"""Matrix products for inference on a CPU, on weights that are laid out once for oneDNN."""

from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

_LAYOUT_ROWS = 256  # the number of rows that weights are laid out for; it serves few and many alike
# Kept beside the layers, not in them: oneDNN's tensors can be neither copied nor pickled.
_PACKED: WeakKeyDictionary[nn.Module, tuple[Any, Tensor, Tensor | None]] = WeakKeyDictionary()
_HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def can_pack(values: Tensor, dtype: torch.dtype) -> bool:
    return (
        _HAS_ONEDNN
        and values.is_cpu
        and not (torch.is_grad_enabled() or torch.jit.is_tracing() or torch.compiler.is_compiling())
        and (dtype == torch.float32 or (dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()))
    )


def pad_rows(rows: Tensor, steps: int) -> Tensor:
    """
    A matrix with zero rows added, up to one of `steps` sizes between two powers of two. oneDNN builds and keeps a
    kernel for each shape, which costs time and makes memory grow through a long extraction.
    """
    missing = -len(rows) % max(4, 2 ** len(rows).bit_length() // (2 * steps))
    return torch.cat([rows, rows.new_zeros(missing, rows.shape[1])]) if missing else rows


def packed_linear(rows: Tensor, *layers: nn.Linear, activation: str = "none") -> Tensor:
    """The outputs of linear layers side by side, in the precision of `rows`. Changed weights are laid out anew."""
    tensors = [tensor for layer in layers for tensor in layer._parameters.values() if tensor is not None]
    source = (rows.dtype, [(tensor.data_ptr(), 0 if tensor.is_inference() else tensor._version) for tensor in tensors])
    packed = _PACKED.get(layers[0])
    if packed is None or packed[0] != source:
        weight = torch.cat([layer.weight.to(rows.dtype) for layer in layers])
        bias = None if layers[0].bias is None else torch.cat([layer.bias.to(rows.dtype) for layer in layers])
        packed = _PACKED[layers[0]] = source, torch.ops.mkldnn._reorder_linear_weight(weight, _LAYOUT_ROWS), bias
    return torch.ops.mkldnn._linear_pointwise(rows, packed[1], packed[2], activation, [], "none")


def forget_packed(model: nn.Module) -> None:
    for module in model.modules() if _PACKED else ():
        _PACKED.pop(module, None)


class Linear(nn.Linear):
    """For a head's larger layers: on AMD's CPUs, oneDNN is twice as fast as what `nn.Linear` runs in fp32."""

    def forward(self, input: Tensor) -> Tensor:
        if self.training or not (input.numel() and can_pack(input, input.dtype)):
            return super().forward(input)
        rows = input.flatten(0, -2)
        return packed_linear(pad_rows(rows, steps=4), self)[: len(rows)].unflatten(0, input.shape[:-1])
