"""The commands that make a model: `inspect`, `train` and `distill`."""

import dataclasses
import json
import logging
import os
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from . import options as o
from . import printing
from .calling import columns_given, given, package


def inspect(
    files: Annotated[list[str], Argument(help="Annotations. With several, the first counts as the training data.")],
    encoder: Annotated[str | None, Option(help="Whose tokenizer measures the texts. Default: as in train.")] = None,
    as_json: o.AsJson = False,
    text_column: o.TextColumn = None,
    subject_column: o.SubjectColumn = None,
    relation_column: o.RelationColumn = None,
    object_column: o.ObjectColumn = None,
) -> None:
    """Describe annotations, and list those that cannot be learnt."""
    api = package()
    columns = api.Columns(**columns_given(text_column, subject_column, relation_column, object_column))
    report = api.inspect_triples(*files, columns=columns, **given(encoder=encoder))
    print(json.dumps(report, indent=2)) if as_json else printing.show_report(report)


def train(
    train: o.Train = None,
    validation: o.Validation = None,
    output: o.Output = None,
    architecture: Annotated[Literal["prespan", "aarel"] | None, Option(help="Default: prespan.")] = None,
    variant: Annotated[Literal["default", "paper"] | None, Option(help="paper is the model as published.")] = None,
    encoder: Annotated[str | None, Option(help="Default: google-bert/bert-base-cased.")] = None,
    model: Annotated[str | None, Option(help="Continue from this trained model.")] = None,
    epochs: o.Epochs = None,
    seed: o.Seed = None,
    config: o.Config = None,
    language: o.Language = None,
    license: o.License = None,
    device: o.Device = None,
    dtype: o.Dtype = None,
    batch_size: o.BatchSize = None,
    threshold: o.Threshold = None,
    resume: o.Resume = False,
    overwrite: o.Overwrite = False,
    text_column: o.TextColumn = None,
    subject_column: o.SubjectColumn = None,
    relation_column: o.RelationColumn = None,
    object_column: o.ObjectColumn = None,
) -> None:
    """Train a model on your annotations."""
    _run(**locals())


def distill(
    teacher: Annotated[str | None, Option("--model", "--teacher", help="The trained model to learn from.")] = None,
    train: o.Train = None,
    unlabelled: Annotated[
        list[str] | None, Option("--unlabelled", "--unlabeled", help="Text, as `extract` reads it. May be repeated.")
    ] = None,
    validation: o.Validation = None,
    output: o.Output = None,
    architecture: Annotated[Literal["prespan", "aarel"] | None, Option(help="Default: the teacher's.")] = None,
    encoder: Annotated[str | None, Option(help="Default: sentence-transformers/all-MiniLM-L6-v2.")] = None,
    epochs: o.Epochs = None,
    seed: o.Seed = None,
    config: o.Config = None,
    language: o.Language = None,
    license: o.License = None,
    device: o.Device = None,
    dtype: o.Dtype = None,
    batch_size: o.BatchSize = None,
    threshold: o.Threshold = None,
    resume: o.Resume = False,
    overwrite: o.Overwrite = False,
    text_column: o.TextColumn = None,
    subject_column: o.SubjectColumn = None,
    relation_column: o.RelationColumn = None,
    object_column: o.ObjectColumn = None,
) -> None:
    """Train a small, fast student from a teacher, on annotations, unlabelled text or both."""
    _run(**locals(), needs_teacher=True)


def _run(config: Path | None, resume: bool, overwrite: bool, needs_teacher: bool = False, **options: Any) -> None:
    api = package()
    # An encoder's unused pretraining head is no news, and missing weights raise an error.
    logging.getLogger("transformers.modeling_utils").addFilter(lambda record: "LOAD REPORT" not in record.getMessage())
    recipe = api.Recipe() if config is None else api.Recipe.from_yaml(config)
    columns = columns_given(*(options.pop(f"{name}_column") for name in ("text", "subject", "relation", "object")))
    card = given(language=options.pop("language"), license=options.pop("license"))
    if needs_teacher and not (options["teacher"] or recipe.teacher):
        raise ValueError("Give the teacher as --model.")
    recipe = dataclasses.replace(recipe, **given(**options), columns=recipe.columns | columns, card=recipe.card | card)
    result = api.train_model(recipe, resume, overwrite, lambda report: printing.show_report(report, most=10))
    if os.environ.get("RANK", "0") == "0":
        printing.show_training(result, recipe.output)
