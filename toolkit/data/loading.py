"""`load_triples`: from a file, folder, dataset or Hub id to one `datasets.Dataset`."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import datasets
import pyarrow.parquet as pq
from transformers.utils import logging

from .brat import read_brat
from .files import (
    DATA_SUFFIXES,
    JSON_SUFFIXES,
    Records,
    files_in,
    first_filled,
    is_parquet,
    json_records,
    parquet_records,
    read_lines,
    table_records,
)
from .layouts import Annotations
from .schema import Columns, DataError, reading

logger = logging.get_logger("transformers.triple_extraction")

Source = str | os.PathLike[str] | Iterable[Mapping[str, Any]]

_STRING, _INTEGER = datasets.Value("string"), datasets.Value("int64")
MENTION = {"text": _STRING, "start": _INTEGER, "end": _INTEGER, "type": _STRING}
TRIPLE = {"subject": MENTION, "relation": _STRING, "object": MENTION}
FEATURES = {"text": _STRING, "triples": datasets.List(TRIPLE), "entities": datasets.List(MENTION)}

_SPLITS = {"train": "train(ing)?", "validation": "dev(el)?|val(id(ation)?)?", "test": "test(ing)?"}
_JSON_OPENING = re.compile(r'[\[{\s]+("|$)')
_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+")


def load_triples(
    source: Source, split: str | None = None, columns: Columns | None = None, usual_split: str = "train"
) -> datasets.Dataset:
    """
    Read annotations in any layout of docs/formats.md into the columns `text`, `triples` and `entities`.

    Args:
        source: A file, a folder, a Hub dataset id, a `datasets.Dataset` or a list of records.
        split: Which split of a folder or Hub dataset that has several. `"name:split"` says the same.
        columns: The names of a table's columns, where they are not text, subject, relation and object.
        usual_split: The split to take when there are several and none was asked for.
    """
    annotations = read_annotations(source, columns, split, usual_split)
    if annotations.left_out:
        logger.warning(f"{annotations.name}: left out: {annotations.left_out_counts()}.")
    features = dict(FEATURES)
    if any(example.coreference for example in annotations.examples):
        features["coreference"] = datasets.List(datasets.List(_INTEGER))
    table = {name: [getattr(example, name) for example in annotations.examples] for name in features}
    return datasets.Dataset.from_dict(table, features=datasets.Features(features))


def read_annotations(
    source: Source, columns: Columns | None = None, split: str | None = None, usual_split: str = "train"
) -> Annotations:
    """As `load_triples`, but each example knows where it came from."""
    columns = columns or Columns()
    if not isinstance(source, str | os.PathLike):
        return _read_dataset(source, "the dataset", columns, split, usual_split)
    name = os.fspath(source)
    base, _, suffix = name.rpartition(":")
    if base and suffix.isidentifier() and not Path(name).exists():
        name, split = base, suffix
    path = Path(name)
    if (path / "state.json").is_file() or (path / "dataset_dict.json").is_file():
        return _read_dataset(datasets.load_from_disk(name), name, columns, split, usual_split)
    if path.exists():
        annotations = Annotations(os.fspath(source))
        for file in _folder_files(path, split, usual_split, annotations) if path.is_dir() else [path]:
            _read_file(file, columns, annotations)
        return annotations
    if not is_hub_id(name):
        raise FileNotFoundError(f"{name} does not exist.")
    try:
        dataset = datasets.load_dataset(name)
    except (OSError, ValueError, RuntimeError) as error:
        raise DataError(f"{name} is no file or folder, and could not be loaded as a Hub dataset: {error}") from None
    return _read_dataset(dataset, name, columns, split, usual_split)


def is_hub_id(name: str) -> bool:
    path = Path(name)
    return bool(_HUB_ID.fullmatch(name)) and not (
        path.suffix in (*DATA_SUFFIXES, ".ann", ".txt") or path.parent.is_dir()
    )


def _split_of(name: str) -> str | None:
    return next(
        (split for split, words in _SPLITS.items() if re.search(rf"(?<![a-z])({words})(?![a-z])", name.lower())), None
    )


def _choose_split(name: str, available: Iterable[str], split: str | None, usual: str) -> str:
    """Splits are never mixed: test data must not slip into training."""
    names, wanted = sorted(available), split or usual
    alike = [found for found in names if _split_of(found) and _split_of(found) == _split_of(wanted)]
    if wanted in names:
        return wanted
    if split is None and len(names) == 1:
        return names[0]
    if len(alike) != 1:
        raise DataError(f"{name} has no split {wanted!r}. Choose one of {', '.join(names)}, as in {name}:{names[0]}")
    return alike[0]


def _folder_files(folder: Path, split: str | None, usual: str, annotations: Annotations) -> list[Path]:
    found = files_in(folder)
    standoff = [path for path in found if path.suffix == ".ann"]
    files = standoff or [path for path in found if path.suffix.lower() in DATA_SUFFIXES]
    if not files:
        raise DataError(f"{folder} holds no .ann, {', '.join(DATA_SUFFIXES)} file")
    # A brat document's name is its title, so only its folder can name a split.
    splits = {
        path: _split_of(str((path.parent if standoff else path).relative_to(folder))) or "other" for path in files
    }
    chosen = _choose_split(str(folder), set(splits.values()), split, usual)
    taken = {path for path in files if splits[path] == chosen}
    read = taken | {path.with_suffix(".txt") for path in standoff}
    annotations.left_out.update(
        f"file of the split {splits[path]!r}" if path in splits else "file without annotations"
        for path in found
        if path not in read
    )
    return sorted(taken)


def _read_file(path: Path, columns: Columns, annotations: Annotations) -> None:
    if path.suffix in (".ann", ".txt") and path.with_suffix(".ann").is_file():
        annotations.add(read_brat(path.with_suffix(".ann")), "brat")
    elif is_parquet(path):
        with reading(str(path)):
            features = datasets.Features.from_arrow_schema(pq.read_schema(path))
        annotations.read(_with_label_names(parquet_records(path), features), columns)
    else:
        first, lines = first_filled(read_lines(path, str(path)))
        if path.suffix.lower() in JSON_SUFFIXES or _JSON_OPENING.match(first):
            annotations.read(json_records(lines, str(path)), columns)
        elif first:
            annotations.read(table_records(lines, str(path), vars(columns).values()), columns)


def _read_dataset(dataset: Any, name: str, columns: Columns, split: str | None, usual: str) -> Annotations:
    if isinstance(dataset, datasets.DatasetDict | datasets.IterableDatasetDict):
        chosen = _choose_split(name, map(str, dataset), split, usual)
        dataset, name = dataset[chosen], f"{name}:{chosen}"
    if isinstance(dataset, datasets.Dataset):
        dataset = dataset.with_format(None)
    records = ((f"{name}, row {number}", row) for number, row in enumerate(dataset, 1))
    annotations = Annotations(name)
    annotations.read(_with_label_names(records, getattr(dataset, "features", None)), columns)
    return annotations


def _with_label_names(records: Records, features: Any) -> Records:
    """A dataset may store its labels as numbers, and their names beside them."""

    def named(value: Any, feature: Any) -> Any:
        if isinstance(feature, datasets.ClassLabel) and isinstance(value, int):
            return feature.int2str(value) if value >= 0 else None
        if isinstance(feature, Mapping) and isinstance(value, Mapping):
            return {key: named(item, feature.get(key)) for key, item in value.items()}
        if hasattr(feature, "feature") and isinstance(value, list):
            return [named(item, feature.feature) for item in value]
        return value

    return ((where, named(record, features)) for where, record in records)
