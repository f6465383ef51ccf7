"""The program: its commands, and how an error reaches the user."""

import os
import sys

from typer import Typer

from .deploying import export, push
from .printing import visible
from .training import distill, inspect, train
from .using import evaluate, extract, graph

app = Typer(
    help="Turn text into (subject, relation, object) triples.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (extract, graph, inspect, train, evaluate, distill, export, push):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="triple-extraction")
    except (ValueError, OSError, ModuleNotFoundError) as error:
        if os.environ.get("TRIPLE_EXTRACTION_TRACEBACK"):
            raise
        sys.exit(f"Error: {visible(' '.join(str(error).splitlines()))}")
