"""The commands that pass a model on: `export` and `push`."""

import json
import sys
from contextlib import redirect_stdout
from typing import Annotated

from typer import Argument, Option

from . import options as o
from . import printing
from .calling import package


def export(
    model: Annotated[str, Option(help="A trained model: a folder or a Hub id.", show_default=False)],
    output: Annotated[str, Option(help="The folder for the int8 model.", show_default=False)],
    sample: Annotated[
        list[str] | None, Option(help="Text like yours, as `extract` reads it. By default, general sentences.")
    ] = None,
    min_agreement: Annotated[float, Option(min=0, max=1, help="Save nothing that agrees less with its source.")] = 0.8,
    as_json: o.AsJson = False,
    overwrite: o.Overwrite = False,
    text_column: o.TextColumn = None,
) -> None:
    """Make an int8 copy of a model for CPUs, and report how far the two agree."""
    api = package()
    texts = (row["text"] for row in api.read_documents(sample, text_column or "text")) if sample else None
    with redirect_stdout(sys.stderr):  # NNCF's progress bars
        report = api.export_model(model, output, texts, overwrite, min_agreement)
    print(json.dumps(report, indent=2)) if as_json else printing.show_export(report, output)


def push(
    folder: Annotated[str, Argument(help="A model folder.")],
    repository: Annotated[str, Argument(help="Its name on the Hub, such as my-name/my-model.")],
    public: Annotated[bool, Option("--public", help="Create a public repository, or write to one.")] = False,
) -> None:
    """Upload a model and its card to the Hub, privately unless you say otherwise."""
    print(f"Pushed {folder} to {package().push_model(folder, repository, public)}.")
