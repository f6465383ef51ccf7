"""A whole training run: from files to a finished model folder."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from transformers import set_seed

from ..data.inspection import report
from ..data.layouts import Annotations
from ..data.loading import is_hub_id, read_annotations
from ..data.schema import Columns, DataError
from ..extraction.sources import read_documents
from ..modeling.modeling_base import TripleExtractionPreTrainedModel
from ..registration import ARCHITECTURES, DEFAULT_ENCODER, check_device, check_model_folder, load_model, load_pipeline
from .arguments import TripleTrainingArguments, default_epochs
from .distillation import STUDENT_ENCODER, STUDENT_EPOCHS, STUDENT_HEAD_SIZE, teacher_examples, variations
from .folder import claim, finish, last_usable, refuse_finished
from .recipe import Recipe
from .sampling import hold_out
from .trainer import TripleExtractionTrainer

Splits = dict[str, list[Any]]

PRECISIONS = {"auto": {}, "float32": {"bf16": False}, "bfloat16": {"bf16": True}, "float16": {"fp16": True}}


def train_model(
    recipe: Recipe,
    resume: bool = False,
    overwrite: bool = False,
    on_report: Callable[[dict[str, Any]], None] | None = None,
) -> dict[str, Any]:
    """
    Train as `triple-extraction train` and `distill` do. Gives what `training_result.json` records.

    Args:
        resume: Continue from the last checkpoint in the output folder, if it has one.
        overwrite: Replace the model or the interrupted run in the output folder.
        on_report: Called before training with the data's report, as `inspect_triples` gives it.
    """
    if recipe.output is None or (recipe.train is None and not recipe.unlabelled):
        raise ValueError("Training needs `train`, the annotations, and `output`, the folder for the model.")
    output = Path(recipe.output)
    if not overwrite:
        refuse_finished(output, resume)
    args = _arguments(recipe)
    with _settings_of("columns"):
        columns = Columns(**recipe.columns)
    sources = {"train": recipe.train, "validation": recipe.validation}
    files = {split: _annotations(source, columns, split) for split, source in sources.items() if source is not None}
    rows = {split: annotations.rows() for split, annotations in files.items()}
    unlabelled = recipe.unlabelled if isinstance(recipe.unlabelled, list | tuple) else [recipe.unlabelled]
    texts = [row["text"] for row in read_documents(filter(None, unlabelled), columns.text)]
    fingerprint = _fingerprint(recipe, [*rows.values(), *texts])
    with args.main_process_first():
        last = last_usable(output, fingerprint, resume, overwrite)
    if recipe.teacher is not None:
        recipe, rows = _for_student(recipe, rows, texts, args)

    set_seed(recipe.seed)
    model = _continued_model(recipe, rows["train"]) if recipe.model else _new_model(recipe, rows["train"])
    model.processor.refuse_foreign_code(output, model)
    if on_report is not None and args.should_save and files:
        on_report(report(list(files.values()), model.processor))
    trainer = TripleExtractionTrainer(model, args, rows["train"], rows.get("validation"))
    pushes, trainer.args.push_to_hub = args.push_to_hub, False  # only once the model is safe on disk
    if last is None and args.should_save:
        claim(output, fingerprint)
    trainer.accelerator.wait_for_everyone()
    trainer.train(last)
    if recipe.threshold is not None:
        model.config.threshold = recipe.threshold
    scores = None if trainer.eval_dataset is None else trainer.evaluate()
    summary = trainer.summary() | {"metadata": _metadata(recipe), "distilled": recipe.teacher is not None}
    result = {"threshold": model.config.threshold, "validation": scores, "log": trainer.state.log_history}
    result["summary"] = summary
    if args.should_save:
        finish(model, result, output)
        if pushes:
            trainer.upload(output)
    return result


def _annotations(source: Any, columns: Columns, split: str) -> Annotations:
    annotations = read_annotations(source, columns, usual_split=split)
    if not any(example.triples for example in annotations.examples):
        left_out = f"; left out: {annotations.left_out_counts()}" if annotations.left_out else ""
        raise DataError(
            f"{annotations.name}: no triple to learn from in {len(annotations.examples)} examples{left_out}"
        )
    return annotations


def _for_student(
    recipe: Recipe, rows: Splits, texts: list[str], args: TripleTrainingArguments
) -> tuple[Recipe, Splits]:
    """The recipe with a student's defaults, and the data with what the teacher adds. Validation text stays out."""
    teacher = load_pipeline(str(recipe.teacher), str(args.device), recipe.dtype)
    train, validation = rows.get("train", []), rows.get("validation")
    if validation is None and train:
        train, validation = hold_out(train, recipe.seed)
    known = [example["text"] for example in train + (validation or [])]
    train = train + teacher_examples(teacher, chain(texts, variations(train, recipe.seed)), known)
    if not any(example["triples"] for example in train):
        raise DataError(f"{recipe.teacher} finds no triple in the unlabelled text, so there is nothing to learn.")
    if args.num_train_epochs is None:
        args.num_train_epochs = STUDENT_EPOCHS * default_epochs(len(train))
    kept = {name: getattr(teacher.processor, name) for name in ("window_sentences", "has_offsets")}
    recipe = replace(recipe, processor=kept | recipe.processor)
    if recipe.model is None:
        recipe = replace(
            recipe,
            architecture=recipe.architecture or teacher.model.config.model_type,
            encoder=recipe.encoder or STUDENT_ENCODER,
            config={"head_size": STUDENT_HEAD_SIZE} | recipe.config,
        )
    return recipe, {"train": train} | ({} if validation is None else {"validation": validation})


def _metadata(recipe: Recipe) -> dict[str, Any]:
    name = recipe.train.partition(":")[0] if isinstance(recipe.train, str) else ""
    return ({"datasets": [name]} if is_hub_id(name) else {}) | recipe.card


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
    trained = load_model(str(recipe.model), dtype="float32")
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


def _fingerprint(recipe: Recipe, data: list[Any]) -> dict[str, str]:
    """What a resumed run must share with the run that it continues."""
    free = ("train", "validation", "unlabelled", "output", "device", "threshold", "card")
    settings = {name: repr(value) for name, value in vars(recipe).items() if name not in free}
    return settings | {"data": hashlib.sha256(json.dumps(data).encode()).hexdigest()}
