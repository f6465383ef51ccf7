"""A whole training run: from files to a finished model folder."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from transformers import AutoModel, set_seed

from ..data.inspection import report
from ..data.loading import read_annotations
from ..data.schema import Columns, DataError
from ..modeling.modeling_base import TripleExtractionPreTrainedModel
from ..registration import ARCHITECTURES, DEFAULT_ENCODER, check_device, check_model_folder
from .arguments import TripleTrainingArguments
from .folder import claim, finish, refuse_finished
from .recipe import Recipe
from .trainer import TripleExtractionTrainer

PRECISIONS = {"auto": {}, "float32": {"bf16": False}, "bfloat16": {"bf16": True}, "float16": {"fp16": True}}


def train_model(
    recipe: Recipe,
    resume: bool = False,
    overwrite: bool = False,
    on_report: Callable[[dict[str, Any]], None] | None = None,
) -> dict[str, Any]:
    """
    Train as `triple-extraction train` does. Gives the threshold, the log and the validation scores.

    Args:
        resume: Continue from the last checkpoint in the output folder, if it has one.
        overwrite: Replace the model or the interrupted run in the output folder.
        on_report: Called before training with the data's report, as `inspect_triples` gives it.
    """
    if recipe.train is None or recipe.output is None:
        raise ValueError("Training needs `train`, the annotations, and `output`, the folder for the model.")
    output = Path(recipe.output)
    if not overwrite:
        refuse_finished(output, resume)
    args = _arguments(recipe)
    with _settings_of("columns"):
        columns = Columns(**recipe.columns)
    files = [read_annotations(recipe.train, columns)]
    if recipe.validation is not None:
        files.append(read_annotations(recipe.validation, columns, usual_split="validation"))
    for annotations in files:
        if not any(example.triples for example in annotations.examples):
            left_out = "".join(f"; left out: {reason} ({count})" for reason, count in annotations.left_out.items())
            raise DataError(
                f"{annotations.name}: no triple to learn from in {len(annotations.examples)} examples{left_out}"
            )
    rows = [annotations.rows() for annotations in files]

    set_seed(recipe.seed)
    model = _continued_model(recipe, rows[0]) if recipe.model else _new_model(recipe, rows[0])
    if on_report is not None and args.should_save:
        on_report(report(files, model.processor))
    trainer = TripleExtractionTrainer(model, args, *rows)
    with args.main_process_first():
        checkpoint = claim(output, _fingerprint(recipe, rows), resume, overwrite, args.should_save)
    trainer.train(checkpoint)
    if recipe.threshold is not None:
        model.config.threshold = recipe.threshold
    scores = None if trainer.eval_dataset is None else trainer.evaluate()
    result = {"threshold": model.config.threshold, "validation": scores, "log": trainer.state.log_history}
    if args.should_save:
        finish(model, result, output)
    return result


@contextmanager
def _settings_of(group: str) -> Iterator[None]:
    """A mistyped setting is the user's error, not a crash."""
    try:
        yield
    except TypeError as error:
        raise ValueError(f"In the `{group}` settings: {error}") from error


def _arguments(recipe: Recipe) -> TripleTrainingArguments:
    if recipe.dtype not in PRECISIONS:
        raise ValueError(f"Unknown dtype {recipe.dtype!r}: choose from {', '.join(PRECISIONS)}.")
    device = None if recipe.device is None else check_device(recipe.device)
    if device is not None and device.index:
        raise ValueError("Training uses every visible GPU: choose them with CUDA_VISIBLE_DEVICES.")
    chosen: dict[str, Any] = {
        "num_train_epochs": recipe.epochs,
        "per_device_train_batch_size": recipe.batch_size,
        "use_cpu": None if device is None else device.type == "cpu",
        "output_dir": str(recipe.output),
        "seed": recipe.seed,
        "overwrite": True,  # `claim` guards the folder
        **PRECISIONS[recipe.dtype],
    }
    with _settings_of("training"):
        return TripleTrainingArguments(**recipe.training | {name: v for name, v in chosen.items() if v is not None})


def _new_model(recipe: Recipe, rows: list[dict[str, Any]]) -> TripleExtractionPreTrainedModel:
    name, encoder = recipe.architecture or "prespan", recipe.encoder or DEFAULT_ENCODER
    if name not in ARCHITECTURES:
        raise ValueError(f"Unknown architecture {name!r}: choose from {', '.join(ARCHITECTURES)}.")
    check_model_folder(encoder)
    with _settings_of("processor"):
        processor = ARCHITECTURES[name].processor.from_encoder(encoder, rows, **recipe.processor)
    variant = {} if recipe.variant is None else {"variant": recipe.variant}
    return ARCHITECTURES[name].model.from_encoder(encoder, processor, **recipe.config | variant)


def _continued_model(recipe: Recipe, rows: list[dict[str, Any]]) -> TripleExtractionPreTrainedModel:
    check_model_folder(str(recipe.model))
    trained = AutoModel.from_pretrained(recipe.model, dtype="float32", trust_remote_code=False)
    if not isinstance(trained, TripleExtractionPreTrainedModel):
        raise ValueError(
            f"{recipe.model} is not a trained triple extractor. To start from an encoder, give it as `encoder`."
        )
    kept: dict[str, Any] = {
        "architecture": trained.config.model_type,
        "variant": trained.config.variant,
        "encoder": None,
        "config": {},
    }
    if changed := [name for name, value in kept.items() if getattr(recipe, name) not in (None, value)]:
        raise ValueError(f"Continuing from a trained model keeps its {' and '.join(changed)}: leave that out.")
    with _settings_of("processor"):
        return trained.with_labels(type(trained.processor).from_encoder(recipe.model, rows, **recipe.processor))


def _fingerprint(recipe: Recipe, rows: list[list[dict[str, Any]]]) -> dict[str, str]:
    """What a resumed run must share with the run that it continues."""
    free = ("train", "validation", "output", "device", "threshold")
    settings = {name: repr(value) for name, value in vars(recipe).items() if name not in free}
    return settings | {"data": hashlib.sha256(json.dumps(rows).encode()).hexdigest()}
