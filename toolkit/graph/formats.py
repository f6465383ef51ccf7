"""Writes a graph for other programs. Users' text stays text in each format."""

import csv
import json
import re
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..extras import require
from .parts import Edge, Evidence, Node

BASE_IRI = "urn:triple-extraction:"
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?%?", re.ASCII)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>\"{}|\\^`]*")


def _cell(value: Any) -> Any:
    """A spreadsheet shows what follows an apostrophe as text."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def write_csv(nodes: list[Node], edges: list[Edge], path: Path) -> None:
    # Without the byte order mark, Excel does not read UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(["subject", "relation", "object", "subject_type", "object_type", "count", *Evidence.__slots__])
        for edge in edges:
            names = (edge.subject.label, edge.relation, edge.object.label, edge.subject.type, edge.object.type)
            table.writerow(map(_cell, (*names, edge.count, *edge.best.as_dict().values())))


def _node_fields(node: Node) -> dict[str, Any]:
    return {"label": node.label, "type": node.type, "aliases": list(node.aliases)}


def _edge_fields(edge: Edge) -> dict[str, Any]:
    evidence = [place.as_dict() for place in edge.evidence]
    return {"relation": edge.relation, "count": edge.count, "score": edge.score, "evidence": evidence}


def write_json(nodes: list[Node], edges: list[Edge], path: Path) -> None:
    parts = {
        "nodes": ({"id": node.id, **_node_fields(node)} for node in nodes),
        "edges": ({"subject": edge.subject.id, "object": edge.object.id, **_edge_fields(edge)} for edge in edges),
    }
    with path.open("w", encoding="utf-8") as file:
        for opening, (name, records) in zip("{,", parts.items(), strict=True):
            file.write(f'{opening}"{name}": [')
            file.writelines(f"{',' * bool(n)}\n{json.dumps(one, ensure_ascii=False)}" for n, one in enumerate(records))
            file.write("\n]")
        file.write("}\n")


def write_graphml(nodes: list[Node], edges: list[Edge], path: Path) -> None:
    def attributes(fields: dict[str, Any]) -> dict[str, Any]:
        """GraphML has neither lists nor null, and XML no control characters."""
        flat = {k: json.dumps(v, ensure_ascii=False) if isinstance(v, list) else v for k, v in fields.items()}
        return {
            name: _NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", value) if isinstance(value, str) else value
            for name, value in flat.items()
            if value is not None
        }

    networkx = require("networkx", "graph")
    graph = networkx.MultiDiGraph()
    graph.add_nodes_from((f"n{node.id}", attributes(_node_fields(node))) for node in nodes)
    for number, edge in enumerate(edges):
        fields = attributes({"label": edge.relation} | _edge_fields(edge))
        graph.add_edge(f"n{edge.subject.id}", f"n{edge.object.id}", f"e{number}", **fields)
    networkx.write_graphml(graph, path)


def write_rdf(nodes: list[Node], edges: list[Edge], path: Path, base: str) -> None:
    """Each fact as a triple, and as an `rdf:Statement` that holds its count, score and evidence."""
    if not _IRI.fullmatch(base):
        raise ValueError(f"{base!r} cannot begin an IRI. Give one such as https://example.org/graph/")
    rdflib = require("rdflib", "graph")
    rdf, label, literal = rdflib.RDF, rdflib.RDFS.label, rdflib.Literal
    graph, own = rdflib.Graph(), rdflib.Namespace(base)
    graph.bind("graph", own)

    def iri(kind: str, *names: object) -> Any:
        return own[":".join([kind, *(quote(str(name), safe="") for name in names)])]

    def named(kind: str, name: str) -> Any:
        graph.add((iri(kind, name), label, literal(name)))
        return iri(kind, name)

    def describe(thing: Any, fields: dict[str, Any]) -> None:
        for name, value in fields.items():
            if value is not None:
                # Turtle would round a float to seven digits.
                graph.add((thing, own[name], literal(Decimal(repr(value)) if isinstance(value, float) else value)))

    entities = [iri("entity", node.type or "", node.key) for node in nodes]
    for node, entity in zip(nodes, entities, strict=True):
        graph.add((entity, label, literal(node.label)))
        for alias in node.aliases:
            graph.add((entity, rdflib.SKOS.altLabel, literal(alias)))
        if node.type:
            graph.add((entity, rdf.type, named("type", node.type)))
    for number, edge in enumerate(edges):
        fact = entities[edge.subject.id], named("relation", edge.relation), entities[edge.object.id]
        statement = iri("fact", number)
        graph.add(fact)
        for role, value in zip((rdf.type, rdf.subject, rdf.predicate, rdf.object), (rdf.Statement, *fact), strict=True):
            graph.add((statement, role, value))
        describe(statement, {"count": edge.count, "score": edge.score})
        for place, evidence in enumerate(edge.evidence):
            graph.add((iri("evidence", number, place), own.supports, statement))
            describe(iri("evidence", number, place), evidence.as_dict())
    graph.serialize(path, "turtle" if path.suffix.lower() == ".ttl" else "json-ld", encoding="utf-8")
