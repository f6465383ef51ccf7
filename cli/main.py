"""The commands. Each parses its options, calls the public API and prints."""

import dataclasses
import json
import logging
import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

from . import options as o

app = Typer(
    help="Turn text into (subject, relation, object) triples.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _columns(text: str | None, subject: str | None, relation: str | None, target: str | None) -> dict[str, str]:
    return _given(text=text, subject=subject, relation=relation, object=target)


def _would_read(source: Path, output: Path) -> bool:
    if source.is_dir():
        return output.resolve().is_relative_to(source.resolve()) and output.suffix not in (".jsonl", ".json")
    return source.exists() and output.exists() and output.samefile(source)


def _api() -> Any:
    """The package, without transformers' own loading bars."""
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    import triple_extraction

    return triple_extraction


@app.command()
def train(
    train: Annotated[str | None, Option(help="Annotations: a file, a folder or a Hub dataset id.")] = None,
    validation: Annotated[str | None, Option(help="The same. By default, a tenth of the training data.")] = None,
    output: Annotated[str | None, Option(help="The folder for the model.")] = None,
    architecture: Annotated[Literal["prespan", "aarel"] | None, Option(help="Default: prespan.")] = None,
    variant: Annotated[Literal["default", "paper"] | None, Option(help="paper is the model as published.")] = None,
    encoder: Annotated[str | None, Option(help="Default: google-bert/bert-base-cased.")] = None,
    model: Annotated[str | None, Option(help="Continue from this trained model.")] = None,
    epochs: Annotated[float | None, Option(help="By default, from the amount of data.")] = None,
    seed: Annotated[int | None, Option(help="Default: 42.")] = None,
    config: Annotated[Path | None, Option(help="A YAML recipe. Options override it.")] = None,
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
    from . import printing

    api = _api()
    # An encoder's unused pretraining head is no news, and missing weights raise an error.
    logging.getLogger("transformers.modeling_utils").addFilter(lambda record: "LOAD REPORT" not in record.getMessage())
    recipe = api.Recipe() if config is None else api.Recipe.from_yaml(config)
    recipe = dataclasses.replace(
        recipe,
        **_given(train=train, validation=validation, output=output, architecture=architecture, variant=variant),
        **_given(encoder=encoder, model=model, epochs=epochs, seed=seed, device=device, dtype=dtype),
        **_given(batch_size=batch_size, threshold=threshold),
        columns=recipe.columns | _columns(text_column, subject_column, relation_column, object_column),
    )
    result = api.train_model(recipe, resume, overwrite, lambda report: printing.show_report(report, most=10))
    printing.show_training(result, recipe.output)


@app.command()
def evaluate(
    file: Annotated[str, Argument(help="Annotations: a file, a folder or a Hub dataset id.")],
    model: o.Model,
    match: Annotated[
        Literal["exact", "last_word", "span", "typed_span"], Option(help="When two entities are the same.")
    ] = "exact",
    as_json: o.AsJson = False,
    device: o.Device = None,
    dtype: o.Dtype = None,
    batch_size: o.BatchSize = None,
    threshold: o.Threshold = None,
    text_column: o.TextColumn = None,
    subject_column: o.SubjectColumn = None,
    relation_column: o.RelationColumn = None,
    object_column: o.ObjectColumn = None,
) -> None:
    """Score a model against annotations."""
    from . import printing

    api = _api()
    columns = api.Columns(**_columns(text_column, subject_column, relation_column, object_column))
    examples = api.load_triples(file, columns=columns, usual_split="test")
    extractor = api.load_pipeline(
        model, **_given(device=device, dtype=dtype, batch_size=batch_size, threshold=threshold)
    )
    scores = api.evaluate_pipeline(extractor, examples, match, progress=True)
    print(json.dumps(scores, indent=2)) if as_json else printing.show_scores(scores)


@app.command()
def extract(
    model: o.Model,
    files: Annotated[
        list[str] | None, Argument(help="Text, JSONL, CSV or Parquet files, folders of text, or - for standard input.")
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to extract from, in place of files.")] = None,
    output: Annotated[Path | None, Option(help="Write JSON Lines to this file.")] = None,
    format: Annotated[
        Literal["auto", "text", "lines", "json", "csv", "parquet"],
        Option(help="How to read the input. text: a file is a document. lines: each line is."),
    ] = "auto",
    device: o.Device = None,
    dtype: o.Dtype = None,
    batch_size: o.BatchSize = None,
    threshold: o.Threshold = None,
    resume: o.Resume = False,
    overwrite: o.Overwrite = False,
    text_column: o.TextColumn = None,
) -> None:
    """Extract triples: a table at a terminal, and JSON Lines in a pipe or a file."""
    from . import printing

    if text and files:
        raise ValueError("Give either files or --text.")
    if not (text or files) and sys.stdin.isatty():
        raise ValueError("Give files, or --text, or pipe text in.")
    if resume and output is None:
        raise ValueError("--resume needs --output.")
    if output and any(_would_read(Path(file), output) for file in files or []):
        raise ValueError(f"{output} is also an input. Choose another output.")
    api = _api()
    rows = (
        [{"text": one} for one in text] if text else api.read_documents(files or ["-"], text_column or "text", format)
    )
    extractor = api.load_pipeline(
        model, **_given(device=device, dtype=dtype, batch_size=batch_size, threshold=threshold)
    )
    if output is not None:
        count = api.extract_to_file(extractor, rows, output, resume, overwrite, progress=True)
        print(f"Wrote {count} rows to {output}.", file=sys.stderr)
    elif sys.stdout.isatty():
        printing.show_triples(api.extract_rows(extractor, rows))
    else:
        api.write_rows(api.extract_rows(extractor, rows, progress=True), sys.stdout.buffer)


@app.command()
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
    from . import printing

    api = _api()
    columns = api.Columns(**_columns(text_column, subject_column, relation_column, object_column))
    report = api.inspect_triples(*files, columns=columns, **_given(encoder=encoder))
    print(json.dumps(report, indent=2)) if as_json else printing.show_report(report)


def main() -> None:
    try:
        app(prog_name="triple-extraction")
    except (ValueError, OSError) as error:
        if os.environ.get("TRIPLE_EXTRACTION_TRACEBACK"):
            raise
        from .printing import visible

        sys.exit(f"Error: {visible(' '.join(str(error).splitlines()))}")
