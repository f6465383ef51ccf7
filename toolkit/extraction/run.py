"""Adds triples to a stream of rows, and writes them as JSON Lines that an interrupted run can continue."""

import json
import math
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from ..data.schema import DataError
from ..progress import character_bar
from .sources import with_field

Rows = Iterable[Mapping[str, Any]]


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
            yield with_field(waiting.popleft(), "triples", triples)
    if failures:
        raise failures[0]


def _json_ready(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, Mapping):
        return {key: _json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_ready(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_rows(rows: Rows, file: BinaryIO) -> int:
    """Write each row at once as a whole line of UTF-8, and count them."""
    count = 0
    for row in rows:
        line = json.dumps(_json_ready(row), ensure_ascii=False, default=str) + "\n"
        file.write(line.encode(errors="backslashreplace"))
        file.flush()
        count += 1
    return count


def _skip_finished(rows: Iterator[Mapping[str, Any]], file: BinaryIO, name: Path) -> None:
    """Pass over the rows that the file holds, and cut off a line that a kill left incomplete."""
    end = 0
    for number, line in enumerate(file, 1):
        if not line.endswith(b"\n") and line.startswith(b"{"):
            break
        row = next(rows, None)
        try:
            done = json.loads(line)
            same = row is not None and done["text"] == row["text"] and "triples" in done
        except (ValueError, KeyError, TypeError):
            same = False
        if not same:
            raise DataError(
                f"{name}, line {number}: this is not the result for document {number} of the input; cannot resume"
            )
        end += len(line)
    file.seek(end)
    file.truncate()


def extract_to_file(
    extractor: Any,
    rows: Rows,
    output: str | os.PathLike[str],
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> int:
    """Write `extract_rows` as JSON Lines, and count the new rows. `resume` goes on after the rows already there."""
    path, remaining = Path(output), iter(rows)
    begun = path.is_file() and path.stat().st_size > 0
    if begun and not (resume or overwrite):
        raise FileExistsError(f"{path} exists. Ask to resume it, or to overwrite it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("r+b") if begun and resume else path.open("wb") as file:
        if begun and resume:
            _skip_finished(remaining, file, path)
        return write_rows(extract_rows(extractor, remaining, progress), file)
