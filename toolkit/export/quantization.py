"""Turns a trained model into one whose encoder runs in int8."""

import copy
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..modeling.modeling_base import TripleExtractionPreTrainedModel
from ..processing.processing_base import Features
from .runtime import intel_library

INPUTS = ("input_ids", "attention_mask")


class _HiddenStates(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        self.encoder.loss_function = None  # tracing reads every property, and this one would log a warning

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def quantize(model: TripleExtractionPreTrainedModel, windows: Sequence[Features]) -> TripleExtractionPreTrainedModel:
    """A copy with static int8 weights and activations. The ranges are those that `windows` reach."""
    openvino, nncf = intel_library("openvino"), intel_library("nncf")
    nncf.set_log_level(logging.ERROR)
    # Tracing must see padding, or it would leave the mask out.
    padded = model.processor.collate([windows[0], model.processor.encode_window([])])
    with warnings.catch_warnings(action="ignore"):
        graph = openvino.convert_model(
            _HiddenStates(model.encoder).eval(),
            example_input=tuple(padded[name] for name in INPUTS),
            input=[(name, [-1, -1], openvino.Type.i64) for name in INPUTS],
        )
        ids = [np.array([window["input_ids"]]) for window in windows]
        graph = nncf.quantize(
            graph,
            nncf.Dataset([dict(zip(INPUTS, (row, np.ones_like(row)), strict=True)) for row in ids]),
            subset_size=len(ids),
            model_type=nncf.ModelType.TRANSFORMER,
            # Seven-bit weights: with eight, sums overflow on CPUs without VNNI, where the export may be run later.
            advanced_parameters=nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE),
        )
    parts = _serialised(openvino, graph)
    config = copy.deepcopy(model.config)
    config.exported = {name: len(part) for name, part in parts.items()}
    exported = type(model)(config)
    exported.encoder.load_state_dict(parts)
    exported.head.load_state_dict(model.head.state_dict())
    exported.processor = model.processor
    return exported.eval()


def _serialised(openvino: Any, graph: Any) -> dict[str, Tensor]:
    with TemporaryDirectory() as folder:
        openvino.save_model(graph, Path(folder, "encoder.xml"), compress_to_fp16=False)
        files = {"graph": "encoder.xml", "weights": "encoder.bin"}
        return {name: torch.from_numpy(np.fromfile(Path(folder, file), np.uint8)) for name, file in files.items()}
