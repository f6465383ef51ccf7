"""The one shape that all annotations are read into, and the checks on the way in."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ..processing.words import WORD, encodable

Record = Mapping[str, Any]
Mention = dict[str, Any]


class DataError(ValueError):
    """Input that cannot be read. The message names the file, the record and the cause."""


class Skipped(Exception):
    """Raised by a reader for a record that its tool marks as no annotation. The message says why."""


@dataclass(frozen=True)
class Columns:
    """The names of the columns of a table. Case and surrounding spaces do not matter."""

    text: str = "text"
    subject: str = "subject"
    relation: str = "relation"
    object: str = "object"


@dataclass
class Example:
    """A text with its annotations. `left_out` has a reason for each annotation that is no triple or entity."""

    text: str
    triples: list[dict[str, Any]]
    entities: list[Mention] = field(default_factory=list)
    coreference: list[list[int]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    where: str = ""

    def row(self) -> dict[str, Any]:
        return {"text": self.text, "triples": self.triples, "entities": self.entities, "coreference": self.coreference}


@contextmanager
def reading(where: str) -> Iterator[None]:
    """Turn whatever a malformed record raises into one line that says where it is."""
    try:
        yield
    except DataError:
        raise
    except KeyError as error:
        raise DataError(f"{where}: the field {error} is missing") from None
    except ValueError as error:
        raise DataError(f"{where}: {error}") from None
    except (TypeError, AttributeError, IndexError) as error:
        raise DataError(f"{where}: a field has the wrong shape ({error})") from None


def plain(name: object) -> str:
    """A column or field name as it is compared."""
    return str(name).strip().casefold()


def text_of(value: Any, what: str = "the text") -> str:
    if not isinstance(value, str):
        raise ValueError(f"{what} is {value!r:.60}, not a string")
    if not value.isascii() and encodable(value) != value:
        raise ValueError(f"{what} holds half of a character (a lone surrogate): {value!r:.60}")
    return value


def name_of(value: Any, what: str) -> str:
    """An entity string or a label. A number counts as its digits."""
    number = isinstance(value, int | float) and not isinstance(value, bool) and value == value
    name = text_of(str(value) if number else value, what).strip()
    if not name:
        raise ValueError(f"{what} is empty")
    return name


def label_of(value: Any, what: str) -> str:
    """A relation or a type, the same however its accents are stored."""
    return unicodedata.normalize("NFC", name_of(value, what))


def integer(value: Any) -> int:
    if type(value) is int:
        return value
    if isinstance(value, bool) or not str(value).strip().removesuffix(".0").removeprefix("-").isdecimal():
        raise ValueError(f"{value!r:.60} is not a whole number")
    return int(float(value))


def items(value: Any) -> list[Any]:
    """A list field. Arrow-based datasets may give a list of records as a record of lists."""
    if isinstance(value, Mapping) and all(isinstance(column, list) for column in value.values()):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if not isinstance(value, list | tuple | None):
        raise ValueError(f"expected a list, found {value!r:.60}")
    return list(value or [])


def _id(key: Any) -> str:
    return str(key).removesuffix(".0") if isinstance(key, float) else str(key)


def by_id(found: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in found:
        if _id(key) in table:
            raise ValueError(f"the id {key} is used twice")
        table[_id(key)] = value
    return table


def referred(table: Mapping[str, Any], key: Any) -> Any:
    if _id(key) not in table:
        raise ValueError(f"a relation refers to the entity {key}, which does not exist")
    return table[_id(key)]


def named(name: Any, kind: Any = None) -> Mention:
    """A mention known only by its string."""
    kind = None if kind is None or not str(kind).strip() else label_of(kind, "an entity type")
    return {"text": name_of(name, "an entity"), "start": None, "end": None, "type": kind}


def placed(text: str, start: Any, end: Any, kind: Any = None, quoted: Any = None) -> Mention:
    """A mention at character offsets, without the spaces that were selected around it."""
    start, end = integer(start), integer(end)
    if not 0 <= start < end <= len(text):
        raise ValueError(f"the offsets {start} to {end} are no span of a text of {len(text)} characters")
    found = text[start:end]
    if quoted is not None and str(quoted).split() != found.split():
        raise ValueError(
            f"the text from {start} to {end} is {found!r:.60}, not {quoted!r:.60}; correct or remove the offsets"
        )
    start += len(found) - len(found.lstrip())
    return named(found, kind) | {"start": start, "end": start + len(found.strip())}


def as_spelt_in(text: str, name: str) -> str:
    """The name as the text spells it, where the two differ only in white space or in how accents are stored."""
    if name in text:
        return name
    wanted, words = [unicodedata.normalize("NFC", word) for word in WORD.findall(name)], list(WORD.finditer(text))
    present = [unicodedata.normalize("NFC", word[0]) for word in words]
    for index in range(len(words) if wanted else 0):
        if present[index : index + len(wanted)] == wanted:
            return text[words[index].start() : words[index + len(wanted) - 1].end()]
    return name


def mention_of(value: Any, text: str | None = None) -> Mention:
    """A mention in our own layout, or a bare string. With `text`, its offsets are checked."""
    if not isinstance(value, Mapping):
        return named(value)
    if value.get("start") is None and value.get("end") is None:
        return named(value["text"], value.get("type"))
    if text is None:
        return named(value["text"], value.get("type")) | {
            "start": integer(value["start"]),
            "end": integer(value["end"]),
        }
    return placed(text, value["start"], value["end"], value.get("type"), value.get("text"))


def triple(subject: Mention, relation: Any, target: Mention) -> dict[str, Any]:
    return {"subject": subject, "relation": label_of(relation, "a relation"), "object": target}


def triple_of(value: Any, text: str | None = None) -> dict[str, Any]:
    """A triple in our own layout, or `[subject, relation, object]`."""
    parts = [value["subject"], value["relation"], value["object"]] if isinstance(value, Mapping) else value
    if not isinstance(parts, list | tuple) or len(parts) != 3:
        raise ValueError(f"{value!r:.80} is not a subject, a relation and an object")
    return triple(mention_of(parts[0], text), parts[1], mention_of(parts[2], text))
