"""Streams records out of JSON, JSON Lines, CSV, TSV and Parquet, each with the words that say where it is."""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product, repeat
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
            if _NOT_UTF8.search(line):
                raise DataError(f"{name}, line {number}: this is not UTF-8 text. Save the file as UTF-8.")
            if "\0" in line:
                raise DataError(f"{name}, line {number}: a NUL byte, as in binary or UTF-16 files. Save it as UTF-8.")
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
            near = content[max(0, error.pos - 15) : error.pos + 15]
            raise DataError(
                f"{name}, line {line}: invalid JSON at column {error.colno}, near {near!r}: {error.msg}"
            ) from None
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


def _rows(lines: Iterable[str], name: str, skipped: int, **dialect: Any) -> Iterator[tuple[str, list[str]]]:
    """The rows that are not blank, each with the line on which it starts."""
    reader, read = csv.reader(lines, strict=True, **dialect), 0
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield f"{name}, line {skipped + read + 1}", row
            read = reader.line_num
    except csv.Error as error:
        cause = f"a quoted cell is not closed properly ({error}). Double the quotes inside a cell."
        raise DataError(f"{name}, line {skipped + read + 1}: {cause}") from None


def table_records(lines: Iterator[str], name: str, required: Collection[str]) -> Records:
    """The rows below the header. Title lines above it, blank rows and repeats of it are no data."""
    csv.field_size_limit(2**31 - 1)
    opening = list(islice(lines, LINES_BEFORE_HEADER + 1))
    skipped, delimiter = _find_header(opening, name, required)
    spaced = f"{delimiter} " in opening[skipped]
    rows = _rows(chain(opening[skipped:], lines), name, skipped, delimiter=delimiter, skipinitialspace=spaced)
    where, written = next(rows)
    names = [plain(cell) for cell in written]
    if twice := [cell for cell, key in zip(written, names, strict=True) if key and names.count(key) > 1]:
        raise DataError(f"{where}: the column {twice[0]!r} occurs twice")
    header = [cell.strip() or f"column {number}" for number, cell in enumerate(written, 1)]
    needed = 1 + max(names.index(plain(column)) for column in required)
    width = max(number for number, key in enumerate(names, 1) if key)
    for where, row in rows:
        if len(row) < needed or any(cell.strip() for cell in row[width:]):
            raise DataError(
                f"{where}: {len(row)} cells under {width} columns. Give every row all its cells, and quote those that "
                f"hold {delimiter!r} or a line break."
            )
        if row != written or width == 1:
            yield where, dict(zip(header[:width], chain(row, repeat("")), strict=False))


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
