import csv
import json
import re
import sys

import networkx
import pytest
import rdflib
from builders import AWKWARD, awkward_rows, example, scored, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from triple_extraction import DataError, build_graph, convert_triples

ROWS = [
    scored(example("Paris was born in Paris.", ("Paris/PER", "born in", "Paris./LOC")), 0.4),
    scored(example("Ada  Lovelace saw Paris.", ("Ada  Lovelace/PER", "saw", "Paris/LOC")), 0.6) | {"id": "a.txt"},
    scored(example("So ADA LOVELACE saw Paris.", ("ADA LOVELACE/PER", "saw", "Paris/LOC")), 0.9),
]


def test_mentions_merge_by_text_and_type_and_edges_keep_their_evidence():
    graph = build_graph(ROWS)
    assert [(node.label, node.type, node.aliases) for node in graph.nodes] == [
        ("Paris", "PER", ()),
        ("Paris.", "LOC", ()),
        ("Ada  Lovelace", "PER", ("ADA LOVELACE",)),
        ("Paris", "LOC", ()),
    ]
    edge = graph.edges[1]
    assert (len(graph.edges), edge.count, edge.score) == (2, 2, 0.9)
    assert [list(place.as_dict().values()) for place in edge.evidence] == [
        ["a.txt", 0.6, 0, 13, 18, 23],
        [3, 0.9, 3, 15, 20, 25],
    ]


def test_filters_apply_to_each_triple():
    assert [(edge.relation, edge.count) for edge in build_graph(ROWS, min_score=0.7).edges] == [("saw", 1)]
    assert [node.label for node in build_graph(ROWS, relations=["born in"]).nodes] == ["Paris", "Paris."]
    with pytest.raises(ValueError, match="born in, saw"):
        build_graph(ROWS, relations=["born"])


@given(st.lists(st.lists(st.tuples(*[st.sampled_from(["a", "A", "é", "e\u0301", "b"])] * 3), max_size=4), max_size=4))
def test_every_triple_is_in_one_edge_whatever_the_order(texts):
    def counts(rows):
        edges = build_graph({"triples": triples} for triples in rows).edges
        return {(edge.subject.key, edge.relation, edge.object.key): edge.count for edge in edges}

    assert counts(texts) == counts(texts[::-1]) and sum(counts(texts).values()) == sum(map(len, texts))
    assert {key[0] for key in counts(texts)} <= {"a", "é", "b"}


def saved(tmp_path, suffix, rows=None):
    build_graph(awkward_rows() if rows is None else rows).save(tmp_path / f"graph{suffix}")
    return tmp_path / f"graph{suffix}"


def test_csv_holds_no_formula_and_leaves_numbers_alone(tmp_path):
    with saved(tmp_path, ".csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    guarded = {name: f"'{name}" for name in ("=1+2", "@SUM(A1)", "-2+3", "+cmd")}
    for column in ("subject", "relation", "subject_type", "document"):
        assert [row[column] for row in rows] == [guarded.get(name, name) for name in AWKWARD]
    assert "-5" in AWKWARD and (rows[0]["count"], rows[0]["score"], rows[0]["subject_start"]) == (
        "1",
        "0.123456789",
        "2",
    )


def test_json_loses_nothing(tmp_path):
    graph = json.loads(saved(tmp_path, ".json").read_bytes())
    found = [
        (graph["nodes"][e["subject"]]["label"], e["relation"], e["evidence"][0]["document"]) for e in graph["edges"]
    ]
    assert found == [(name, name, name) for name in AWKWARD]


def test_graphml_reads_back(tmp_path):
    graph = networkx.read_graphml(saved(tmp_path, ".graphml"))
    found = {graph.nodes[start]["label"]: fields for start, _, fields in graph.edges(data=True)}
    assert list(found) == [name.replace("\x07", "\\u0007") for name in AWKWARD]
    assert [json.loads(fields["evidence"])[0]["document"] for fields in found.values()] == AWKWARD


@pytest.mark.parametrize("suffix", [".ttl", ".jsonld"])
def test_rdf_has_valid_iris_and_the_original_labels(tmp_path, suffix):
    graph = rdflib.Graph().parse(saved(tmp_path, suffix))
    query = """SELECT ?s ?r ?document ?score WHERE { ?a ?p ?b . ?a rdfs:label ?s . ?p rdfs:label ?r .
        ?fact rdf:subject ?a ; rdf:predicate ?p ; own:score ?score . ?e own:supports ?fact ; own:document ?document }"""
    found = {
        (*map(str, row[:3]), float(row[3])) for row in graph.query(query, initNs={"own": "urn:triple-extraction:"})
    }
    assert found == {(name, name, name, 0.123456789) for name in AWKWARD}
    iris = {term for triple in graph for term in triple if isinstance(term, rdflib.URIRef)}
    assert all(re.fullmatch(r"([\w.~:/#-]|%[0-9A-F]{2})+", iri, re.ASCII) for iri in iris)


@pytest.mark.parametrize("suffix", [".csv", ".graphml", ".html", ".json", ".jsonld", ".ttl"])
def test_an_empty_graph_is_saved_and_no_file_is_replaced_unasked(tmp_path, suffix):
    before = saved(tmp_path, suffix, [{"text": "Nothing.", "triples": []}]).read_bytes()
    with pytest.raises(FileExistsError):
        saved(tmp_path, suffix)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"text": "a"}, "triples"),
        ({**ROWS[0], "text": "Another text altogether."}, "not 'Paris'"),
        (scored(ROWS[0], "high"), "a score is 'high'"),
        ("text", "expected an object"),
    ],
)
def test_a_bad_row_is_named_and_the_old_output_stays(tmp_path, row, message):
    source, output = write_jsonl(tmp_path / "in.jsonl", [ROWS[0], row]), tmp_path / "out.csv"
    output.write_text("old")
    with pytest.raises(DataError, match=f"in.jsonl, line 2: .*{message}"):
        convert_triples([str(source)], output, overwrite=True)
    assert output.read_text() == "old"


def test_the_input_is_never_the_output(tmp_path):
    source = write_jsonl(tmp_path / "in.json", ROWS)
    with pytest.raises(ValueError, match="also an input"):
        convert_triples([str(source)], source, overwrite=True)


@pytest.mark.parametrize(("suffix", "module"), [(".ttl", "rdflib"), (".graphml", "networkx"), (".html", "pyvis")])
def test_a_missing_library_gives_the_install_command(tmp_path, monkeypatch, suffix, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install .*\[graph\]"):
        saved(tmp_path, suffix)


def test_an_id_that_pandas_wrote_as_a_float_is_the_same_id():
    rows = [{"id": name, "triples": [["a", "r", "b"]]} for name in (7, 7.0, 7.5)]
    assert [str(place.document.id) for place in build_graph(rows).edges[0].evidence] == ["7", "7", "7.5"]
