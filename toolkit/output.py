"""Writes a file whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def refuse_input(output: Path, inputs: Iterable[str]) -> None:
    if output.exists() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise ValueError(f"{output} is also an input. Choose another output.")


@contextmanager
def new_file(path: str | os.PathLike[str], overwrite: bool = False, inputs: Iterable[str] = ()) -> Iterator[Path]:
    """A path to write to, which becomes `path` when the block ends without an error."""
    path = Path(path)
    refuse_input(path, inputs)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file.")
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists. Choose another name, or ask to overwrite it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".writing-", dir=path.parent) as staging:
        yield Path(staging, path.name)
        Path(staging, path.name).replace(path)
