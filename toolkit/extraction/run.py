"""Adds triples to a stream of rows, and writes them as JSON Lines that an interrupted run can continue."""

import json
import math
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from ..data.schema import DataError
from ..output import refuse_input
from ..progress import character_bar
from .sources import Documents, set_aside

Rows = Iterable[Mapping[str, Any]]


def _with_triples(row: Mapping[str, Any], triples: list[Any]) -> dict[str, Any]:
    """The result is training data, so the input's own fields give way to the names of the schema."""
    return set_aside(row, "triples", "entities", "coreference") | {"triples": triples}


def extract_rows(extractor: Any, rows: Rows, progress: bool = False) -> Iterator[dict[str, Any]]:
    """Each row with its `triples`, in order. If a row cannot be read, those before it still come first."""
    waiting: deque[Mapping[str, Any]] = deque()
    failures: list[Exception] = []

    def texts() -> Iterator[str]:
        try:
            for row in rows:
                waiting.append(row)
                yield row["text"]
        except (DataError, OSError) as error:
            failures.append(error)

    with character_bar(progress) as bar:
        for triples in extractor(texts(), progress=bar.update):
            yield _with_triples(waiting.popleft(), triples)
    if failures:
        raise failures[0]


def _json_ready(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, Mapping):
        return {key: _json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_ready(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _line(row: Mapping[str, Any]) -> bytes:
    return json.dumps(_json_ready(row), ensure_ascii=False, default=str).encode(errors="backslashreplace") + b"\n"


def write_rows(rows: Rows, file: BinaryIO) -> int:
    """Write each row at once as a whole line of UTF-8, and count them."""
    count = 0
    for row in rows:
        file.write(_line(row))
        file.flush()
        count += 1
    return count


def _unfinished(rows: Rows, file: BinaryIO, name: Path) -> Rows:
    """The rows after those that the file holds. A line that a kill left incomplete is cut off."""
    rows, end = iter(rows), 0
    for number, line in enumerate(file, 1):
        row = next(rows, None)
        opening = b"" if row is None else _line(_with_triples(row, [])).removesuffix(b"]}\n")
        if row is None or not (line.startswith(opening) or opening.startswith(line)):
            raise DataError(f"{name}, line {number}: this is not the result for document {number}; cannot resume")
        if not line.endswith(b"\n"):
            file.seek(end)
            file.truncate()
            return chain([row], rows)
        end += len(line)
    return rows


def extract_to_file(
    extractor: Any,
    rows: Rows,
    output: str | os.PathLike[str],
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> int:
    """Write `extract_rows` as JSON Lines, and count the new rows. `resume` goes on after the rows already there."""
    path = Path(output)
    if isinstance(rows, Documents):
        refuse_input(path, rows.files)
    begun = path.is_file() and path.stat().st_size > 0
    if begun and not (resume or overwrite):
        raise FileExistsError(f"{path} exists. Ask to resume it, or to overwrite it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("r+b") if begun and resume else path.open("wb") as file:
        remaining = _unfinished(rows, file, path) if begun and resume else rows
        return write_rows(extract_rows(extractor, remaining, progress), file)
