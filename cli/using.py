"""The commands that use a model or its triples: `evaluate`, `extract` and `graph`."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from . import options as o
from . import printing
from .calling import columns_given, given, package


def evaluate(
    file: Annotated[str, Argument(help="Annotations: a file, a folder or a Hub dataset id.")],
    model: o.ModelOrStarter = None,
    match: Annotated[
        Literal["exact", "last_word", "span", "typed_span"], Option(help="When two entities are the same.")
    ] = "exact",
    as_json: o.AsJson = False,
    errors: Annotated[Path | None, Option(help="Write each error and its kind to this JSON Lines file.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the breakdowns into this .png, .svg or .pdf file.")] = None,
    overwrite: o.Overwrite = False,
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
    api = package()
    columns = api.Columns(**columns_given(text_column, subject_column, relation_column, object_column))
    examples = api.load_triples(file, columns=columns, usual_split="test")
    with ExitStack() as outputs:
        errors, plot = (
            path and outputs.enter_context(api.new_file(path, overwrite, [file])) for path in (errors, plot)
        )
        options = given(device=device, dtype=dtype, batch_size=batch_size, threshold=threshold)
        scores = api.evaluate_pipeline(api.load_pipeline(model, **options), examples, match, True, errors is not None)
        if errors is not None:
            with errors.open("wb") as written:
                api.write_rows(scores.pop("errors"), written)
        print(json.dumps(scores, indent=2)) if as_json else printing.show_scores(scores)
        if plot is not None:
            api.plot_scores(scores, plot)


def extract(
    files: Annotated[
        list[str] | None, Argument(help="Text, JSONL, CSV or Parquet files, folders of text, or - for standard input.")
    ] = None,
    model: o.ModelOrStarter = None,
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
    if text and files:
        raise ValueError("Give either files or --text.")
    if not (text or files) and sys.stdin.isatty():
        raise ValueError("Give files, or --text, or pipe text in.")
    if resume and output is None:
        raise ValueError("--resume needs --output.")
    api = package()
    rows = (
        [{"text": one} for one in text] if text else api.read_documents(files or ["-"], text_column or "text", format)
    )
    options = given(device=device, dtype=dtype, batch_size=batch_size, threshold=threshold)
    with api.shared_pipeline(model, **options) as extractor:
        if extractor is None:
            return
        if output is not None:
            count = api.extract_to_file(extractor, rows, output, resume, overwrite, progress=True)
            print(f"Wrote {count} rows to {output}.", file=sys.stderr)
        elif sys.stdout.isatty():
            printing.show_triples(api.extract_rows(extractor, rows))
        else:
            api.write_rows(api.extract_rows(extractor, rows, progress=True), sys.stdout.buffer)


def graph(
    files: Annotated[list[str], Argument(help="JSON Lines from `extract`, or - for standard input.")],
    output: Annotated[Path, Option(help="A .html, .graphml, .ttl, .jsonld, .json or .csv file.", show_default=False)],
    min_score: Annotated[
        float, Option("--threshold", "--min-score", min=0, max=1, help="The lowest score to keep.")
    ] = 0.0,
    relation: Annotated[list[str] | None, Option(help="Keep only this relation. May be repeated.")] = None,
    base_iri: Annotated[str | None, Option(help="What the IRIs in .ttl and .jsonld begin with.")] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Merge triples into a knowledge graph, and save it or make a page of it."""
    options = given(min_score=min_score, relations=relation, base_iri=base_iri)
    merged = package().convert_triples(files, output, overwrite, **options)
    print(f"Wrote {len(merged.nodes)} nodes and {len(merged.edges)} edges to {output}.", file=sys.stderr)
