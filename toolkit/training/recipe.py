"""Everything that defines a training run, and its YAML form."""

import os
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import yaml

from ..data.schema import DataError


class _Loader(yaml.SafeLoader):
    """Reads 1e-4 as the number that people mean by it. YAML 1.1 wants 1.0e-4."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[\d.]+[eE][-+]?\d+$"), list("0123456789."))


@dataclass(frozen=True)
class Recipe:
    """
    The options of `triple-extraction train` and `distill`, by the same names, and five groups of further settings.

    Args:
        teacher: A trained model, which labels `unlabelled` and variations of `train` for the new model to learn too.
        unlabelled: A source of text or a list of them, as `read_documents` takes.
        columns: For `Columns`.
        processor: For the processor's `from_encoder`.
        config: For the model's config.
        training: For `TripleTrainingArguments`.
        card: The model card's metadata, such as `language`, `license` and `datasets`.
    """

    train: Any = None
    output: str | os.PathLike[str] | None = None
    validation: Any = None
    architecture: str | None = None
    variant: str | None = None
    encoder: str | None = None
    model: str | None = None
    epochs: float | None = None
    batch_size: int | None = None
    seed: int = 42
    device: str | None = None
    dtype: str = "auto"
    threshold: float | None = None
    columns: dict[str, str] = field(default_factory=dict)
    processor: dict[str, Any] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)
    card: dict[str, Any] = field(default_factory=dict)
    teacher: str | None = None
    unlabelled: Any = None

    def __post_init__(self) -> None:
        kinds = {"epochs": int | float, "threshold": int | float, "batch_size": int, "seed": int}
        for name, kind in (kinds | dict.fromkeys(("columns", "processor", "config", "training", "card"), dict)).items():
            if not isinstance(getattr(self, name), kind | None):
                raise ValueError(f"{name} cannot be {getattr(self, name)!r}")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise ValueError(f"threshold must be between 0 and 1, not {self.threshold}")
        if self.unlabelled and self.teacher is None:
            raise ValueError("unlabelled text needs a teacher to label it")

    @classmethod
    def from_yaml(cls, path: str | os.PathLike[str]) -> "Recipe":
        try:
            settings = yaml.load(Path(path).read_bytes(), _Loader) or {}
            if not isinstance(settings, dict):
                raise ValueError("expected settings such as `epochs: 10`")
            settings = {str(name).replace("-", "_"): value for name, value in settings.items() if value is not None}
            known = [setting.name for setting in fields(cls)]
            if unknown := sorted(set(settings) - set(known)):
                raise ValueError(f"unknown setting {', '.join(unknown)}. The settings are {', '.join(known)}")
            return cls(**settings)
        except (yaml.YAMLError, ValueError) as error:
            raise DataError(f"{path}: {' '.join(str(error).split())}") from None
