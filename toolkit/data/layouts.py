"""Recognises the layout of each record, and reads a stream of records into examples."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..processing.alignment import mentions_of
from . import research, tools
from .files import Records
from .schema import (
    Columns,
    DataError,
    Example,
    Record,
    Skipped,
    as_spelt_in,
    mention_of,
    plain,
    reading,
    text_of,
    triple,
)


def read_row(record: Record) -> Example:
    """One triple, or none when its three cells are empty."""
    cells = {name: value for name, value in record.items() if str(value).strip() and value == value}  # not NaN
    text = text_of(record["text"])
    if cells.get("subject_start") is None and cells.get("object_start") is None:
        text = text.strip()
    empty = [part for part in ("subject", "relation", "object") if cells.get(part) is None]
    if len(empty) == 3:
        return Example(text, [])
    if empty or not text.strip():
        raise ValueError(f"the {(*empty, 'text')[0]} is empty")

    def mention(role: str) -> dict[str, Any]:
        return mention_of(
            {"text": cells[role]} | {key: cells.get(f"{role}_{key}") for key in ("start", "end", "type")}, text
        )

    return Example(text, [triple(mention("subject"), cells["relation"], mention("object"))])


class Layout(NamedTuple):
    name: str
    fields: set[str]
    read: Callable[[Record], Example]


TABLE = Layout("table", {"subject", "relation", "object"}, read_row)
# The first layout whose fields a record has is its layout.
LAYOUTS = [
    Layout("triple-extraction", {"triples"}, research.read_own),
    Layout("CasRel", {"triple_list"}, research.read_triple_list),
    Layout("CopyRE", {"relationmentions"}, research.read_copyre),
    Layout("TPLinker", {"relation_list"}, research.read_tplinker),
    Layout("DuIE", {"spo_list"}, research.read_duie),
    Layout("DocRED", {"vertexset", "sents"}, research.read_docred),
    Layout("DyGIE", {"sentences", "relations"}, research.read_dygie),
    Layout("Label Studio", {"data", "annotations"}, tools.read_label_studio),
    TABLE,
    Layout("Prodigy", {"answer", "_task_hash"}, tools.read_prodigy),
    Layout("Prodigy", {"spans", "relations"}, tools.read_prodigy),
    Layout("SpERT", {"tokens", "entities", "relations"}, research.read_spert),
    Layout("doccano", {"entities", "relations"}, tools.read_doccano),
    Layout("Prodigy", {"answer", "relations"}, tools.read_prodigy),
    Layout("Prodigy", {"answer", "spans"}, tools.read_prodigy),
]


@dataclass
class Annotations:
    """What was read from one source. `left_out` counts, by reason, what was there but is no triple or entity."""

    name: str
    examples: list[Example] = field(default_factory=list)
    layouts: set[str] = field(default_factory=set)
    left_out: Counter[str] = field(default_factory=Counter)
    _tabled: dict[str, Example] = field(default_factory=dict)

    def add(self, example: Example, layout: str) -> None:
        self.layouts.add(layout)
        self.left_out.update(example.left_out)
        for mention in mentions_of(example.row()):
            if mention["start"] is None:
                mention["text"] = as_spelt_in(example.text, mention["text"])
        first = self._tabled.setdefault(example.text, example) if layout == TABLE.name else example
        if first is example:
            self.examples.append(example)
        else:
            first.triples += example.triples

    def read(self, records: Records, columns: Columns) -> None:
        for where, raw in records:
            if not isinstance(raw, Mapping):
                raise DataError(f"{where}: expected an object with a text and its triples, found {raw!r:.60}")
            record = _fields(raw, columns)
            layout = next((layout for layout in LAYOUTS if layout.fields <= record.keys()), None)
            if layout is None:
                raise DataError(
                    f"{where}: no known layout has the fields {', '.join(map(str, raw)):.200}. The simplest has "
                    "text and triples, with an empty list for a text that states nothing."
                )
            try:
                with reading(where):
                    example = layout.read(record)
            except Skipped as reason:
                self.left_out[str(reason)] += 1
            else:
                example.where = where
                self.add(example, layout.name)

    def left_out_counts(self) -> str:
        return ", ".join(f"{reason} ({count})" for reason, count in self.left_out.items())

    def rows(self) -> list[dict[str, Any]]:
        return [example.row() for example in self.examples]


def _fields(raw: Record, columns: Columns) -> dict[str, Any]:
    """The record under lower-case names, with the user's columns under ours."""
    record = {plain(name): value for name, value in raw.items()}
    # Label Studio keeps a task's columns under `data`.
    nested = record["data"] if columns.text != "text" and isinstance(record.get("data"), Mapping) else {}
    known = {plain(name): value for name, value in nested.items()} | record
    return record | {ours: known[plain(theirs)] for ours, theirs in vars(columns).items() if plain(theirs) in known}
