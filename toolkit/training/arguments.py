"""Training arguments whose defaults follow the model, the amount of data and the hardware."""

import copy
from dataclasses import dataclass
from typing import Any

import torch
from transformers import TrainingArguments

from ..modeling.configuration_base import TripleExtractionConfig
from ..processing.precision import has_native_bf16
from .joining import group_count

FROZEN_PARTS = ("nothing", "word_embeddings", "encoder")
PAPER_SETTINGS: dict[str, dict[str, Any]] = {
    # Table 2. Of its "30 or 100" epochs, we give 100 to corpora of WebNLG's size and 30 to those of NYT's.
    "prespan": {
        "per_device_train_batch_size": 16,
        "learning_rate": 1e-5,
        "head_learning_rate": 1e-4,
        "relation_learning_rate": 1e-3,
        "max_grad_norm": 5.0,
    },
    # The paper gives none of these: see docs/aarel.md.
    "aarel": {
        "per_device_train_batch_size": 6,
        "learning_rate": 1e-5,
        "head_learning_rate": 1e-4,
        "max_grad_norm": 5.0,
    },
}


@dataclass
class TripleTrainingArguments(TrainingArguments):
    """
    `TrainingArguments` in which `TripleExtractionTrainer` fills whatever is left at `None`.

    Args:
        learning_rate: For the encoder.
        head_learning_rate: For the layers above the encoder.
        relation_learning_rate: For PRE-Span's relation module. By default, `head_learning_rate`.
        freeze: `"nothing"`, `"word_embeddings"` or `"encoder"`.
        join_sentences: Also train on two or three windows joined. On by default, except for the `paper` variants.
        overwrite: Allow training into an `output_dir` that holds a finished model.
    """

    num_train_epochs: float | None = None
    per_device_train_batch_size: int | None = None
    learning_rate: float | None = None
    head_learning_rate: float | None = None
    relation_learning_rate: float | None = None
    max_grad_norm: float | None = None
    warmup_steps: float | None = None
    freeze: str | None = None
    join_sentences: bool | None = None
    overwrite: bool = False

    lr_scheduler_type: Any = None
    use_cpu: bool | None = None
    bf16: bool | None = None
    weight_decay: float = 0.01
    train_sampling_strategy: str = "group_by_length"
    eval_strategy: Any = "steps"
    eval_steps: float = 0.1
    save_steps: float = 0.1
    logging_steps: float = 0.1
    save_total_limit: int | None = 1
    load_best_model_at_end: bool = True
    metric_for_best_model: str | None = "f1"
    hub_strategy: Any = "end"

    def __post_init__(self) -> None:
        if self.freeze not in (None, *FROZEN_PARTS):
            raise ValueError(f"freeze must be one of {', '.join(FROZEN_PARTS)}, not {self.freeze!r}.")
        for name in ("num_train_epochs", "per_device_train_batch_size"):
            if getattr(self, name) is not None and not getattr(self, name) > 0:
                raise ValueError(f"{name} must be above 0, not {getattr(self, name)}.")
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        if self.use_cpu is None:
            self.use_cpu = accelerator is None
        if self.bf16 is None:
            device = torch.device("cpu") if self.use_cpu or accelerator is None else accelerator
            self.bf16 = not self.fp16 and has_native_bf16(device)
        # The inherited checks need values for these two.
        warmup, schedule = self.warmup_steps, self.lr_scheduler_type
        self.warmup_steps, self.lr_scheduler_type = warmup or 0, schedule or "linear"
        super().__post_init__()
        self.warmup_steps, self.lr_scheduler_type = warmup, schedule and self.lr_scheduler_type


def default_epochs(windows: int) -> int:
    """Updates grow with the square root of the data: 19 epochs at 900 windows, 8 at 5,000 and 3 at 56,000."""
    return min(80, max(3, round(8 * (5000 / windows) ** 0.5)))


def default_settings(config: TripleExtractionConfig, lengths: list[int], join_within: int) -> dict[str, Any]:
    """For windows of these lengths, of which several may be joined up to `join_within` tokens."""
    windows = len(lengths)
    if config.variant == "paper":
        shared = {"warmup_steps": 0, "lr_scheduler_type": "constant", "freeze": "nothing", "join_sentences": False}
        return {"num_train_epochs": 100 if windows < 20_000 else 30, **shared, **PAPER_SETTINGS[config.model_type]}
    batch_size = 16 if windows >= 2000 else 8 if windows >= 200 else 4
    width = config.text_config.hidden_size
    return {
        "num_train_epochs": default_epochs(windows),
        # A joined row holds several windows, and a batch should hold as many windows either way.
        "per_device_train_batch_size": round(batch_size * group_count(lengths, join_within) / windows),
        "learning_rate": (2e-4 if width <= 512 else 1e-4 if width <= 768 else 3e-5) * (batch_size / 16) ** 0.5,
        "head_learning_rate": 1e-3,
        "max_grad_norm": 1.0,
        "warmup_steps": 0.06,
        "lr_scheduler_type": "linear",
        "freeze": "word_embeddings",
        "join_sentences": True,
    }


def resolve(
    args: TrainingArguments, config: TripleExtractionConfig, lengths: list[int], max_tokens: int
) -> TrainingArguments:
    """A copy of any training arguments with every setting that the trainer reads. What the user set stays."""
    args = copy.copy(args)
    join_within = 0 if getattr(args, "join_sentences", None) is False else max_tokens
    for name, value in (default_settings(config, lengths or [1], join_within) | {"overwrite": False}).items():
        if getattr(args, name, None) is None:
            setattr(args, name, value)
    if getattr(args, "relation_learning_rate", None) is None:
        args.relation_learning_rate = args.head_learning_rate
    return args
