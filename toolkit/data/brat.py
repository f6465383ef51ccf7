"""Reads brat's standoff format: annotations in `name.ann` over the text in `name.txt`."""

from itertools import permutations
from pathlib import Path

from ..processing.alignment import GAP
from .files import read_lines
from .offsets import Mark, place_marks
from .schema import DataError, Example, Mention, named, reading, referred, triple

_OTHER_KINDS = {"E": "event", "A": "attribute", "M": "attribute", "N": "normalisation", "#": "note"}


def _marks(kind_and_spans: str, quoted: str) -> list[Mark]:
    """One mark for each fragment. The quoted text joins the fragments with spaces."""
    kind, _, spans = kind_and_spans.partition(" ")
    fragments = [fragment.split() for fragment in spans.split(";")]
    if any(len(fragment) != 2 for fragment in fragments):
        raise ValueError(f"expected a type, a start and an end, found {kind_and_spans!r:.60}")
    return [Mark(start, end, kind, quoted if quoted and len(fragments) == 1 else None) for start, end in fragments]


def _joined(text: str, fragments: list[Mention], quoted: str) -> Mention:
    """Fragments with only white space between them, as brat makes at a line break, are one ordinary mention."""
    words = [word for fragment in fragments for word in fragment["text"].split()]
    if quoted and words != quoted.split():
        raise ValueError(f"the text at these offsets is {' '.join(words)!r:.60}, not {quoted!r:.60}")
    start, end = fragments[0]["start"], fragments[-1]["end"]
    if text[start:end].split() == words:
        return fragments[0] | {"text": text[start:end], "end": end}
    return named(GAP.join(fragment["text"] for fragment in fragments), fragments[0]["type"])


def read_brat(path: Path) -> Example:
    source = path.with_suffix(".txt")
    if not source.is_file():
        raise DataError(f"{path}: its text, {source.name}, is missing")
    text = "".join(read_lines(source, str(source)))
    # brat counts a byte order mark as a character; one that an editor added later was not counted.
    shifts = (0, 1) if source.read_bytes().startswith(b"\xef\xbb\xbf") else (0,)
    lines = [
        (f"{path}, line {n}", line.strip("\r\n"))
        for n, line in enumerate(read_lines(path, str(path)), 1)
        if line.strip()
    ]
    table: dict[str, Mention] = {}
    example = Example(text, [], where=str(path))
    # Spans first, then events, since a relation may come before what it links.
    for where, line in sorted(lines, key=lambda entry: (entry[1][0] != "T", entry[1][0] != "E")):
        with reading(where):
            key, body, quoted = [*line.split("\t", 2), "", ""][:3]
            if not body.strip() or key[0] not in ("T", "R", "*", *_OTHER_KINDS):
                raise ValueError(f"expected an id such as T1 or R1, a tab and an annotation, found {line!r:.60}")
            if key in table:
                raise ValueError(f"the id {key} is used twice")
            kind, *arguments = body.split()
            if key[0] == "T":
                table[key] = _mention(text, _marks(body, quoted), quoted, shifts)
                example.entities.append(table[key])
            elif key[0] == "*":
                members = [referred(table, member) for member in arguments]
                example.triples += [triple(first, kind, second) for first, second in permutations(members, 2)]
            elif key[0] == "R":
                if len(arguments) != 2:
                    raise ValueError(f"a relation has two arguments, not {len(arguments)}")
                ordered = arguments[::-1] if arguments[0].startswith("Arg2:") else arguments
                first, second = (referred(table, argument.rpartition(":")[2]) for argument in ordered)
                example.triples.append(triple(first, kind, second))
            else:
                if key[0] == "E":
                    table[key] = referred(table, kind.rpartition(":")[2])  # a relation to an event links its trigger
                example.left_out.append(f"brat {_OTHER_KINDS[key[0]]}")
    return example


def _mention(text: str, marks: list[Mark], quoted: str, shifts: tuple[int, ...]) -> Mention:
    shifted = [mark._replace(start=int(mark.start) - shifts[0], end=int(mark.end) - shifts[0]) for mark in marks]
    try:
        return _joined(text, place_marks(text, shifted), quoted)
    except ValueError:
        if not shifts[1:]:
            raise
        return _mention(text, marks, quoted, shifts[1:])
