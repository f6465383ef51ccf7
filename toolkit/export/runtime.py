"""Runs an exported encoder on OpenVINO."""

import os
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

from ..extras import require
from ..modeling.configuration_base import TripleExtractionConfig

# Kept beside the encoders, not in them: compiled models can be neither copied nor pickled.
_COMPILED: WeakKeyDictionary[nn.Module, dict[str, Any]] = WeakKeyDictionary()


def intel_library(name: str) -> Any:
    """OpenVINO or NNCF, which report their use to Intel unless they are told not to."""
    os.environ.setdefault("OPENVINO_TELEMETRY_OPTOUT", "1")
    return require(name, "int8")


class Int8Encoder(nn.Module):
    """Holds OpenVINO's graph and weights as bytes, so that they are saved and loaded like any other tensor."""

    graph: Tensor
    weights: Tensor

    def __init__(self, config: TripleExtractionConfig) -> None:
        super().__init__()
        intel_library("openvino")
        for name, size in (config.exported or {}).items():
            self.register_buffer(name, torch.empty(size, dtype=torch.uint8))

    def _compiled(self, precision: str) -> Any:
        compiled = _COMPILED.setdefault(self, {})
        if precision not in compiled:
            openvino = intel_library("openvino")
            core, weights = openvino.Core(), openvino.Tensor(self.weights.cpu().numpy())
            settings = {
                "INFERENCE_PRECISION_HINT": precision,
                "INFERENCE_NUM_THREADS": torch.get_num_threads(),
                "ENABLE_CPU_PINNING": False,  # several processes would be pinned to the same cores
            }
            model = core.read_model(self.graph.cpu().numpy().tobytes(), weights)
            compiled[precision] = core.compile_model(model, "CPU", settings)
        return compiled[precision]

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """What is not int8 runs in bf16 under autocast, and else in fp32."""
        reduced = torch.is_autocast_enabled("cpu") and torch.get_autocast_dtype("cpu") == torch.bfloat16
        longest = int(attention_mask.sum(1).max())
        inputs = [
            tensor[:, : longest + longest % 2].contiguous().cpu().numpy() for tensor in (input_ids, attention_mask)
        ]
        request = self._compiled(
            "bf16" if reduced else "f32"
        ).create_infer_request()  # one a call: threads may share us
        states = torch.from_numpy(request.infer(inputs, share_inputs=True)[0])
        return nn.functional.pad(states, (0, 0, 0, input_ids.shape[1] - states.shape[1])).to(input_ids.device)
