"""Streams documents out of files, folders and standard input."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from transformers.utils import logging

from ..data.files import (
    JSON_SUFFIXES,
    TABLE_SUFFIXES,
    Records,
    files_in,
    first_filled,
    is_json_object,
    is_parquet,
    json_records,
    parquet_records,
    read_lines,
    table_records,
)
from ..data.schema import DataError, plain

logger = logging.get_logger("transformers.triple_extraction")

FORMATS = ("auto", "text", "lines", "json", "csv", "parquet")
TEXT_SUFFIXES = (".txt", ".text", ".md")
STDIN = "-"


def read_documents(
    sources: Iterable[str | os.PathLike[str]], text_column: str = "text", format: str = "auto"
) -> "Documents":
    """
    One row for each document, with its `text` and every other field that it came with.

    Args:
        sources: Files, folders of text files, or `"-"` for standard input.
        text_column: The field that holds the text, in JSON, CSV and Parquet.
        format: `"auto"` goes by the suffix. A text file is one document; with `"lines"`, each of its lines is.
    """
    if format not in FORMATS:
        raise ValueError(f"Unknown format {format!r}: choose from {', '.join(FORMATS)}.")
    names = [name for source in sources for name in _expand(os.fspath(source))]
    rows = (_row(where, record, text_column) for name in names for where, record in _records(name, text_column, format))
    return Documents(names, rows)


@dataclass(frozen=True)
class Documents(Iterator[dict[str, Any]]):
    """A stream of rows that knows its files, so that none of them is taken for the output."""

    files: list[str]
    rows: Iterator[dict[str, Any]]

    def __next__(self) -> dict[str, Any]:
        return next(self.rows)


def _expand(source: str) -> list[str]:
    path = Path(source)
    if source != STDIN and not path.exists():
        raise FileNotFoundError(f"{source} does not exist.")
    if source == STDIN or not path.is_dir():
        return [source]
    found = files_in(path)
    texts = [str(file) for file in found if file.suffix.lower() in TEXT_SUFFIXES]
    if not texts:
        raise DataError(f"{source} holds no {', '.join(TEXT_SUFFIXES)} file. Name other files one by one.")
    if others := [file.name for file in found if file.suffix.lower() not in TEXT_SUFFIXES]:
        logger.warning(
            f"{source}: not read, as they are not {', '.join(TEXT_SUFFIXES)}: {len(others)} files such as {others[0]}."
        )
    return texts


def _records(source: str, text_column: str, format: str) -> Records:
    path, suffix = Path(source), Path(source).suffix.lower()
    if format == "parquet" or (format == "auto" and (suffix == ".parquet" or is_parquet(path))):
        yield from parquet_records(path)
        return
    name = "standard input" if source == STDIN else source
    first, lines = first_filled(read_lines(sys.stdin.fileno() if source == STDIN else path, name))
    if format == "auto":
        format = (
            "json"
            if suffix in JSON_SUFFIXES or is_json_object(first)
            else "csv"
            if suffix in TABLE_SUFFIXES
            else "text"
        )
    if format == "json":
        yield from json_records(lines, name)
    elif format == "csv":
        yield from table_records(lines, name, [text_column]) if first else []
    elif format == "lines":
        yield from (
            (name, {"id": f"{source}:{n}", text_column: line.rstrip("\r\n")}) for n, line in enumerate(lines, 1)
        )
    else:
        yield name, {"id": source, text_column: "".join(lines)}


def _row(where: str, record: Any, text_column: str) -> dict[str, Any]:
    record = {text_column: record} if isinstance(record, str) else record
    if not isinstance(record, Mapping):
        raise DataError(f"{where}: expected an object with a text, found {record!r:.60}")
    key = (
        text_column
        if text_column in record
        else next((name for name in record if plain(name) == plain(text_column)), None)
    )
    if key is None:
        raise DataError(
            f"{where}: no field is named {text_column} among {', '.join(record):.200}. Name the text column."
        )
    if not isinstance(record[key], str):
        raise DataError(f"{where}: {key} is {record[key]!r:.60}, not a string")
    return {**set_aside({name: v for name, v in record.items() if name != key}, "text"), "text": record[key]}


def set_aside(row: Mapping[str, Any], *reserved: str) -> dict[str, Any]:
    """The row with each field of a reserved name kept as `input_<name>`."""
    kept = {}
    for name, value in row.items():
        if plain(name) in reserved:
            while name in row or name in kept:
                name = f"input_{name}"
        kept[name] = value
    return kept
