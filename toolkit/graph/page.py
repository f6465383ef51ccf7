"""One HTML page that shows a graph and its texts, and needs no network."""

import heapq
import json
from collections import defaultdict
from importlib.resources import files
from itertools import pairwise
from typing import Any

from ..extras import require
from ..processing.windows import sentence_ends
from .parts import Document, Edge, Evidence, Node

MAX_EDGES = 300  # more cannot be read, and take long to lay out
MAX_EVIDENCE = 5  # sentences an edge
MAX_CHARACTERS = 200_000  # of the texts that are shown whole
_REACH = 500  # characters on each side of a fact in which to look for the ends of its sentence

Marks = dict[tuple[int, int], Node]


def page(edges: list[Edge]) -> str:
    shown = heapq.nlargest(MAX_EDGES, edges, key=lambda edge: (edge.count, edge.best.strength))
    nodes = {node.id: node for edge in shown for node in (edge.subject, edge.object)}
    texts, all_texts = _texts(shown)
    data = {
        "nodes": [{"id": node.id, "label": node.label, "type": node.type} for node in nodes.values()],
        "edges": [_edge(edge) for edge in shown],
        "allEdges": len(edges),
        "texts": texts,
        "allTexts": all_texts,
    }
    library = (files(require("pyvis", "graph")) / "lib" / "vis-9.1.2" / "vis-network.min.js").read_text("utf-8")
    layout, script = ((files(__package__) / name).read_text("utf-8") for name in ("page.html", "page.js"))
    # With no "<" in it, the data can neither close its element nor open another.
    content = json.dumps(data).replace("<", "\\u003c")
    scripts = f'<script id="data" type="application/json">{content}</script><script>{library}</script>'
    return layout.replace("<!-- scripts -->", f"{scripts}<script>{script}</script>")


def _edge(edge: Edge) -> dict[str, Any]:
    strongest = heapq.nlargest(MAX_EVIDENCE, edge.evidence, key=lambda evidence: evidence.strength)
    return {
        "from": edge.subject.id,
        "to": edge.object.id,
        "label": edge.relation,
        "count": edge.count,
        "score": edge.best.strength,
        "evidence": [{"document": str(place.document.id), "parts": _sentence(edge, place)} for place in strongest],
    }


def _marks(edge: Edge, place: Evidence) -> Marks:
    spans = (place.subject_start, place.subject_end, edge.subject), (place.object_start, place.object_end, edge.object)
    return {(start, end): node for start, end, node in spans if start is not None and end is not None}


def _sentence(edge: Edge, place: Evidence) -> list[tuple[str, int | None]]:
    text, marks = place.document.text or "", _marks(edge, place)
    if not marks:
        return [(text[: 2 * _REACH] + "…" * (len(text) > 2 * _REACH), None)]
    first, last = min(start for start, _ in marks), max(end for _, end in marks)
    left = max(0, first - _REACH)
    cuts = [left, *(left + end for end in sentence_ends(text[left : last + _REACH]))]
    start, end = max(cut for cut in cuts if cut <= first), min((cut for cut in cuts if cut >= last), default=0)
    return _parts(text, start, end, marks)


def _parts(text: str, start: int, end: int, marks: Marks) -> list[tuple[str, int | None]]:
    """A stretch of text in pieces, each with the node of the shortest mention over it. JavaScript counts otherwise."""
    cuts = sorted({start, end, *(cut for span in marks for cut in span if start < cut < end)})
    index = {cut: number for number, cut in enumerate(cuts)}
    owners: list[int | None] = [None] * len(cuts)
    for (first, last), node in sorted(marks.items(), key=lambda mark: mark[0][0] - mark[0][1]):
        if first < end:
            low, high = index[first], index[min(last, end)]
            owners[low:high] = [node.id] * (high - low)
    return [(text[low:high], owner) for (low, high), owner in zip(pairwise(cuts), owners, strict=False)]


def _texts(edges: list[Edge]) -> tuple[list[dict[str, Any]], int]:
    """The texts behind these edges, as far as there is room, and how many there are."""
    marks: dict[Document, Marks] = defaultdict(dict)
    for edge in edges:
        for place in edge.evidence:
            if place.document.text:
                marks[place.document].update(_marks(edge, place))
    texts, room = [], MAX_CHARACTERS
    for document in sorted(marks, key=lambda document: document.position):
        if room <= 0:
            break
        text = document.text or ""
        parts = _parts(text, 0, min(room, len(text)), marks[document])
        texts.append({"document": str(document.id), "parts": parts, "cut": len(text) > room})
        room -= len(text)
    return texts, len(marks)
