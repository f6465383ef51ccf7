"""Merges mentions into nodes and repeated facts into edges."""

import html
import os
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..data.files import json_records, read_lines
from ..data.schema import DataError, reading, triple_of
from ..output import new_file
from ..processing.words import encodable
from .formats import BASE_IRI, write_csv, write_graphml, write_json, write_rdf
from .page import page
from .parts import Document, Edge, Evidence, Node

SUFFIXES = (".csv", ".graphml", ".html", ".json", ".jsonld", ".ttl")
WHERE = "_where"  # the field in which `read_triple_rows` notes a row's file and line


def normalised(text: str) -> str:
    """Without differences in case, in spacing, and in how accents are composed."""
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())


class KnowledgeGraph:
    """`nodes` and `edges`, in order of first mention. Build it with `build_graph`. In Jupyter it shows as a page."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[str, str | None], Node] = {}
        self._edges: dict[tuple[int, str, int], Edge] = {}

    @property
    def nodes(self) -> list[Node]:
        return list(self._nodes.values())

    @property
    def edges(self) -> list[Edge]:
        return list(self._edges.values())

    def add(self, triple: Mapping[str, Any], score: float | None, document: Document) -> None:
        subject, target = self._node(triple["subject"]), self._node(triple["object"])
        key = (subject.id, triple["relation"], target.id)
        if key not in self._edges:
            self._edges[key] = Edge(subject, triple["relation"], target, [])
        offsets = (triple[side][end] for side in ("subject", "object") for end in ("start", "end"))
        self._edges[key].evidence.append(Evidence(document, score, *offsets))

    def _node(self, mention: Mapping[str, Any]) -> Node:
        text, kind = mention["text"], mention["type"]
        key = (normalised(text), kind)
        if key not in self._nodes:
            self._nodes[key] = Node(len(self._nodes), *key, text)
        node = self._nodes[key]
        if text != node.label and text not in node.aliases:
            node.aliases += (text,)
        return node

    def save(self, path: str | os.PathLike[str], overwrite: bool = False, base_iri: str = BASE_IRI) -> None:
        """The suffix picks the format. `base_iri` begins the IRIs in `.ttl` and `.jsonld`."""
        suffix = graph_suffix(path)
        with new_file(path, overwrite) as file:
            if suffix == ".html":
                file.write_text(page(self.edges), encoding="utf-8")
            elif suffix in (".ttl", ".jsonld"):
                write_rdf(self.nodes, self.edges, file, base_iri)
            else:
                {".csv": write_csv, ".graphml": write_graphml, ".json": write_json}[suffix](
                    self.nodes, self.edges, file
                )

    def __repr__(self) -> str:
        return f"KnowledgeGraph({len(self._nodes)} nodes, {len(self._edges)} edges)"

    def _repr_html_(self) -> str:
        content = html.escape(page(self.edges))
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:640px;border:0" srcdoc="{content}"></iframe>'


def graph_suffix(path: str | os.PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise ValueError(f"The suffix of {path} picks the format: choose from {', '.join(SUFFIXES)}.")
    return suffix


def read_triple_rows(*paths: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """The rows of files that `extract` wrote; `"-"` is standard input."""
    for path in map(str, paths):
        name = "standard input" if path == "-" else path
        for where, record in json_records(read_lines(0 if path == "-" else Path(path), name), name):
            if not isinstance(record, dict):
                raise DataError(f"{where}: expected an object with `text` and `triples`, found {record!r:.60}")
            yield record | {WHERE: where}


def build_graph(
    rows: Iterable[Mapping[str, Any]],
    min_score: float = 0.0,
    relations: Collection[str] | None = None,
    keep_text: bool = True,
) -> KnowledgeGraph:
    """
    Args:
        rows: Each with `triples`, and perhaps `text` and an `id`: from `extract_rows`, `read_triple_rows` or
            `load_triples`. A row without an id is known by its position, from 1.
        min_score: Leaves out the triples that score lower. Those without a score stay.
        relations: Keeps only these.
        keep_text: Only the page needs the texts.
    """
    graph, seen = KnowledgeGraph(), set()
    wanted = None if relations is None else {relations} if isinstance(relations, str) else set(relations)
    for number, row in enumerate(rows, 1):
        with reading(row.get(WHERE, f"row {number}")):
            text, triples, name = row.get("text"), row["triples"], row.get("id")
            if not isinstance(text, str | None) or not isinstance(triples, list | tuple):
                raise ValueError("`text` must be a string, and `triples` a list")
            document = Document(number, number if name is None else _identifier(name), text if keep_text else None)
            for given in triples:
                triple, score = triple_of(given, text), _score(given)
                seen.add(triple["relation"])
                if (score is None or score >= min_score) and (wanted is None or triple["relation"] in wanted):
                    graph.add(triple, score, document)
    if wanted and seen and not wanted & seen:
        raise ValueError(f"No triple has such a relation. They have {', '.join(sorted(seen)):.500}.")
    return graph


def convert_triples(
    files: Sequence[str],
    output: str | os.PathLike[str],
    overwrite: bool = False,
    base_iri: str = BASE_IRI,
    **filters: Any,
) -> KnowledgeGraph:
    """From files of triples to a graph file, as `triple-extraction graph` does. `filters` go to `build_graph`."""
    suffix = graph_suffix(output)
    with new_file(output, overwrite, files) as file:
        graph = build_graph(read_triple_rows(*files), keep_text=suffix == ".html", **filters)
        graph.save(file, base_iri=base_iri)
    return graph


def _identifier(name: object) -> int | str:
    if isinstance(name, float) and name.is_integer():  # as pandas writes a column of ids that has a gap
        return int(name)
    return name if type(name) is int else encodable(str(name))


def _score(triple: Any) -> float | None:
    score = triple.get("score") if isinstance(triple, Mapping) else None
    if score is not None and not (isinstance(score, int | float) and 0 <= score <= 1):
        raise ValueError(f"a score is {score!r:.40}, not a number from 0 to 1")
    return None if score is None else float(score)
