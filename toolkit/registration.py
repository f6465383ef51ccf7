"""Makes the models, processors and pipeline known to transformers."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoConfig, AutoModel, AutoProcessor, pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from .export.runtime import Int8Encoder
from .modeling.modeling_aarel import AARelForTripleExtraction
from .modeling.modeling_base import TripleExtractionPreTrainedModel
from .modeling.modeling_prespan import PreSpanForTripleExtraction
from .processing.pipeline import TripleExtractionPipeline
from .processing.processing_aarel import AARelProcessor
from .processing.processing_base import TripleExtractionProcessor
from .processing.processing_prespan import PreSpanProcessor

TASK = "triple-extraction"
STARTER = Path(__file__).with_name("starter")
DEFAULT_ENCODER = "google-bert/bert-base-cased"


class Architecture(NamedTuple):
    model: type[TripleExtractionPreTrainedModel]
    processor: type[TripleExtractionProcessor]


ARCHITECTURES = {
    "prespan": Architecture(PreSpanForTripleExtraction, PreSpanProcessor),
    "aarel": Architecture(AARelForTripleExtraction, AARelProcessor),
}


def register() -> None:
    TripleExtractionPreTrainedModel.exported_encoder = Int8Encoder
    for name, (model, processor) in ARCHITECTURES.items():
        AutoConfig.register(name, model.config_class)
        AutoModel.register(model.config_class, model)
        AutoProcessor.register(model.config_class, processor)
    default = {"model": (str(STARTER), "main")}
    PIPELINE_REGISTRY.register_pipeline(TASK, TripleExtractionPipeline, AutoModel, default, type="text")


def check_model_folder(model: str) -> None:
    """Name the cause before transformers takes a mistyped folder for a Hub repository."""
    path = Path(model)
    looks_local = path.exists() or path.is_absolute() or (len(path.parts) > 1 and path.parent.is_dir())
    if looks_local and not (path / "config.json").is_file():
        raise FileNotFoundError(f"{model} is not a model folder: it has no config.json.")


def check_device(device: str) -> torch.device:
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"The device {device!r} is not available: {str(error).splitlines()[0]}") from error
    return torch.device(device)


def load_model(name: str | os.PathLike[str], **options: Any) -> TripleExtractionPreTrainedModel:
    check_model_folder(os.fspath(name))
    model = AutoModel.from_pretrained(name, trust_remote_code=False, **options)
    if not isinstance(model, TripleExtractionPreTrainedModel):
        raise ValueError(f"{name} is not a trained triple extractor. To start from an encoder, give it as `encoder`.")
    return model


def load_pipeline(
    model: str | None = None, device: str | None = None, dtype: str = "auto", **defaults: Any
) -> TripleExtractionPipeline:
    """`pipeline("triple-extraction", ...)` with short messages for a wrong folder or device. It runs no remote code."""
    model = str(STARTER) if model is None else model
    check_model_folder(model)
    where = None if device is None else check_device(device)
    return pipeline(TASK, model=model, device=where, dtype=dtype, trust_remote_code=False, **defaults)
