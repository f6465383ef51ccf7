"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

_COLUMNS = "Column names"

ModelOrStarter = Annotated[str | None, Option(help="A trained model: a folder or a Hub id. Default: the starter.")]
Train = Annotated[str | None, Option(help="Annotations: a file, a folder or a Hub dataset id.")]
Validation = Annotated[str | None, Option(help="Annotations to choose by. By default, a tenth of the training data.")]
Output = Annotated[str | None, Option(help="The folder for the model.")]
Epochs = Annotated[float | None, Option(help="By default, from the amount of data.")]
Seed = Annotated[int | None, Option(help="Default: 42.")]
Config = Annotated[Path | None, Option(help="A YAML recipe. Options override it.")]
Language = Annotated[str | None, Option(help="For the model card, such as en.")]
License = Annotated[str | None, Option(help="For the model card, such as mit.")]
Device = Annotated[str | None, Option(help="cpu, cuda, cuda:1, mps. By default a GPU, if there is one.")]
Dtype = Annotated[
    Literal["auto", "float32", "bfloat16", "float16"] | None,
    Option(help="The number format. By default bfloat16 where the hardware has it."),
]
BatchSize = Annotated[int | None, Option(min=1, help="Windows per batch. Chosen for you by default.")]
Threshold = Annotated[
    float | None, Option(min=0, max=1, help="The lowest score to keep. By default, chosen on validation data.")
]
Resume = Annotated[bool, Option("--resume", help="Continue an interrupted run.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
TextColumn = Annotated[str | None, Option(help="Default: text.", rich_help_panel=_COLUMNS)]
SubjectColumn = Annotated[str | None, Option(help="Default: subject.", rich_help_panel=_COLUMNS)]
RelationColumn = Annotated[str | None, Option(help="Default: relation.", rich_help_panel=_COLUMNS)]
ObjectColumn = Annotated[str | None, Option(help="Default: object.", rich_help_panel=_COLUMNS)]
