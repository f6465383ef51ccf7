"""Streams records out of JSON, JSON Lines, CSV, TSV and Parquet, each with the words that say where it is."""

import csv
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product
from pathlib import Path
from typing import Any

from .schema import DataError, plain

Records = Iterator[tuple[str, Any]]

JSON_SUFFIXES, TABLE_SUFFIXES = (".json", ".jsonl", ".ndjson"), (".csv", ".tsv")
DATA_SUFFIXES = (*JSON_SUFFIXES, *TABLE_SUFFIXES, ".parquet")
LINES_BEFORE_HEADER = 20
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_BLANK = re.compile(r"\s*")


def files_in(folder: Path) -> list[Path]:
    """Every file below a folder that is not hidden, in a fixed order."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in paths if not any(part.startswith(".") for part in path.relative_to(folder).parts))


def read_lines(source: Path | int, name: str) -> Iterator[str]:
    """The lines of a UTF-8 file or descriptor, with their line ends as they are."""
    with open(
        source, encoding="utf-8-sig", errors="surrogateescape", newline="", closefd=isinstance(source, Path)
    ) as file:
        for number, line in enumerate(file, 1):
            if _NOT_UTF8.search(line) or "\0" in line:
                raise DataError(f"{name}, line {number}: this is not UTF-8 text. Save the file as UTF-8.")
            yield line


def first_filled(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The first line that is not blank, and all the lines again."""
    seen = []
    for line in lines:
        seen.append(line)
        if line.strip():
            return line.strip(), chain(seen, lines)
    return "", iter(seen)


def is_json_object(line: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(line), dict)
    return False


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        names = [name for name, _ in pairs]
        raise ValueError(f"the field {max(names, key=names.count)!r} occurs twice in one object")
    return record


def _json_values(content: str, name: str, line: int) -> Iterator[tuple[int, Any]]:
    """Each top-level value of a text that starts on this line of its file, with the line on which it starts."""
    decoder, position = json.JSONDecoder(object_pairs_hook=_without_repeats), 0
    content, counted = content.rstrip(), 0
    while position < len(content):
        position = _BLANK.match(content, position).end()  # type: ignore[union-attr]
        line, counted = line + content.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(content, position)
        except json.JSONDecodeError as error:
            line += content.count("\n", position, error.pos)
            raise DataError(f"{name}, line {line}: invalid JSON at column {error.colno}: {error.msg}") from None
        except (ValueError, RecursionError) as error:
            raise DataError(f"{name}, line {line}: {error}") from None
        yield line, value


def json_records(lines: Iterator[str], name: str) -> Records:
    """One object a line, which is streamed; or an array, or objects over several lines each."""
    first, lines = first_filled(lines)
    blocks = enumerate(lines, 1) if is_json_object(first) else [(1, "".join(lines))]
    for start, block in blocks:
        for line, value in _json_values(block, name, start):
            if isinstance(value, list):
                yield from ((f"{name}, record {number}", record) for number, record in enumerate(value, 1))
            else:
                yield f"{name}, line {line}", value


def _find_header(opening: Sequence[str], name: str, required: Collection[str]) -> tuple[int, str]:
    """The index of the line that names the required columns, and the delimiter with which it does."""
    wanted = set(map(plain, required))
    tries = [
        (set(map(plain, cells)), index, delimiter)
        for (index, line), delimiter in product(enumerate(opening), "\t,;|" if name.endswith(".tsv") else ",;\t|")
        for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    ]
    found, index, delimiter = max(tries, key=lambda entry: len(wanted & entry[0]), default=(set(), 0, ""))
    if not wanted <= found:
        raise DataError(
            f"{name}, line {index + 1}: no column is named {', '.join(sorted(wanted - found))} in the header "
            f"{''.join(opening[index : index + 1]).strip()!r:.100}. Rename the columns, or give their names."
        )
    return index, delimiter


def table_records(lines: Iterator[str], name: str, required: Collection[str]) -> Records:
    """The rows below the header. Title lines above it, blank rows and repeats of it are no data."""
    csv.field_size_limit(2**31 - 1)
    opening = list(islice(lines, LINES_BEFORE_HEADER + 1))
    skipped, delimiter = _find_header(opening, name, required)
    spaced = f"{delimiter} " in opening[skipped]
    reader = csv.reader(chain(opening[skipped:], lines), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    where = f"{name}, line {skipped + 1}"
    try:
        written = next(reader)
        header = [cell.strip() or f"column {number}" for number, cell in enumerate(written, 1)]
        if twice := sorted({cell for cell in header if list(map(plain, header)).count(plain(cell)) > 1}):
            raise DataError(f"{where}: the column {twice[0]!r} occurs twice")
        where = f"{name}, line {skipped + reader.line_num + 1}"
        for row in reader:
            if any(cell.strip() for cell in row[len(header) :]):
                raise DataError(
                    f"{where}: {len(row)} cells under {len(header)} columns. Quote cells that hold {delimiter!r}."
                )
            if any(cell.strip() for cell in row) and (row != written or len(header) == 1):
                yield where, dict(zip(header, chain(row, [""] * len(header)), strict=False))
            where = f"{name}, line {skipped + reader.line_num + 1}"
    except csv.Error as error:
        raise DataError(
            f"{where}: a quoted cell is not closed properly ({error}). Double the quotes inside a cell."
        ) from None


def is_parquet(path: Path) -> bool:
    if not path.is_file():  # a pipe cannot be read twice
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def parquet_records(path: Path) -> Records:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(batch_size=256))
            yield from ((f"{path}, row {number}", row) for number, row in enumerate(rows, 1))
    except pa.ArrowException as error:
        raise DataError(f"{path}: this is no readable Parquet file: {error}") from None
