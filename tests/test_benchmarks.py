import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import corpora
import docred
import down_sampled
import pytest
import report
import result_tables
import tokens
import yaml
from builders import HARD, ROOT, SIMPLE
from reproduce import reproduce
from rescore import rescore

from triple_extraction import Recipe, load_pipeline

CONTENT = json.dumps(HARD).encode()
FILES = [f"{split}_triples.json" for split in ("train", "val", "test")]


@pytest.fixture
def pinned(tmp_path, monkeypatch):
    """The folder of a tiny corpus that stands in for WebNLG's public copy."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "public" / corpora.FOLDERS["WebNLG"]
    folder.mkdir(parents=True)
    for name in FILES:
        (folder / name).write_bytes(CONTENT)
        monkeypatch.setitem(corpora.CHECKSUMS, f"WebNLG/{name}", hashlib.sha256(CONTENT).hexdigest())
    return folder


@pytest.fixture
def host(pinned, tmp_path):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "public")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_corpus_is_downloaded_once(pinned, host):
    corpora.prepare("webnlg", host=host)
    (pinned / FILES[0]).unlink()
    assert (corpora.prepare("webnlg", host=host) / "train.json").read_bytes() == CONTENT


def test_a_changed_download_is_refused_and_not_kept(pinned, host):
    (pinned / FILES[0]).write_text("[]")
    with pytest.raises(SystemExit, match="not the pinned file"):
        corpora.prepare("webnlg", host=host)
    assert not list(corpora.PREPARED.rglob(FILES[0]))


def test_a_run_keeps_predictions_that_give_its_score_and_hold_no_text(pinned, fitted, tmp_path):
    splits = {split: f"runs/data/webnlg/{split}.json" for split in ("train", "validation")}
    settings = {"output": "runs/tiny", "model": fitted(), "epochs": 1, "training": {"learning_rate": 1e-6}}
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(splits | settings))
    result = reproduce("./tiny.yaml", pinned.parent, None, tmp_path / "results", tmp_path)
    assert round(rescore("tiny", tmp_path / "results", pinned.parent)["f1"], 4) == result["test"]["f1"] > 0.5
    assert "London" not in (tmp_path / "results" / "predictions" / "tiny.jsonl").read_text()


def test_a_document_counts_a_fact_once_and_by_any_mention():
    def at(sentence, word, name):
        return {"sent_id": sentence, "pos": [word, word + 1], "name": name, "type": "X"}

    def triple(subject, target):
        ends = ({"text": "", "start": start, "end": start + 3} for start in (subject, target))
        return dict(zip(("subject", "object"), ends, strict=True)) | {"relation": "knows"}

    document = {
        "sents": [["Ada", "met", "Bob"], ["She", "met", "Cyd"]],
        "vertexSet": [[at(0, 0, "Ada"), at(1, 0, "She")], [at(0, 2, "Bob")], [at(1, 2, "Cyd")]],
        "labels": [{"h": h, "r": "P1", "t": t} for h, t in ((0, 1), (0, 2), (1, 2))],
    }
    scores = docred.score_documents(lambda _: [triple(0, 8), triple(12, 8), triple(8, 20)], [document], {"P1": "knows"})
    assert (scores["correct"], scores["predicted"], scores["gold"]) == (1, 2, 2)


def test_on_tokens_an_entity_has_the_whole_of_each_token_and_no_more():
    text = "Ada Lee left São Paulo. Bob"

    def triple(*places):
        subject, target = ({"text": text[start:end], "start": start, "end": end, "type": "X"} for start, end in places)
        return {"subject": subject, "relation": "left", "object": target}

    rows = [{"text": text, "triples": [triple((0, 7), (13, 23))]}]
    found = [triple((0, 7), (13, 22)), triple((0, 7), (13, 23)), triple((4, 7), (13, 22))]
    scores = tokens.score_on_tokens([found], rows)
    assert (scores["precision"], scores["recall"]) == (0.5, 1.0)


def test_down_sampling_at_test_time_hides_wrong_triples_and_keeps_right_ones(fitted):
    model = load_pipeline(fitted(variant="paper"), "cpu", "float32").model
    model.config.num_candidates = 1
    assert down_sampled.score_both_ways(model, [SIMPLE[0], SIMPLE[1] | {"triples": []}]) == {
        "all": {"precision": 50.0, "recall": 100.0, "f1": 66.7},
        "down_sampled": {"precision": 100.0, "recall": 100.0, "f1": 100.0},
    }


def test_every_recipe_is_valid_and_has_a_corpus_and_a_folder_of_its_own():
    for path in (ROOT / "benchmarks" / "recipes").iterdir():
        recipe = Recipe.from_yaml(path)
        assert recipe.train.split("/")[-2] in corpora.CORPORA and recipe.output == f"runs/{path.stem}"


def test_our_figures_stand_beside_the_published_ones_of_the_same_experiment(monkeypatch):
    def run(f1):
        scores = {"precision": 0.5, "recall": 0.25, "f1": f1}
        parts = dict.fromkeys(("test", "validation", "entities", "relation_detection"), scores)
        return parts | {
            "by_overlap": {"EPO": {"f1": 0.7}},
            "by_triple_count": {},
            "settings": {"architecture": "prespan"},
        }

    runs = {"ablation-prespan": run(0.8), "ablation-prespan-no-dropout": run(0.82), "webnlg-star-aarel-paper": run(0.6)}
    monkeypatch.setattr(result_tables, "results", lambda: runs)
    assert result_tables.ablations().endswith("no-dropout` | 82.0 | 50.0 | 25.0 | 82.0 | +2.0 | -0.4 |")
    assert {"| F1 | 60.0 | 92.6 |", "| EPO | 70.0 | 96.6 |"} < set(result_tables.papers().splitlines())


def test_further_seeds_give_a_range_and_stay_out_of_the_other_tables(monkeypatch):
    def run(recipe, seed, f1):
        scores = {"precision": 0.5, "recall": 1 - f1, "f1": f1}
        return {"recipe": recipe, "seed": seed, "test": scores, "validation": {"f1": f1 / 2}}

    runs = {"a-seed7": run("a", 7, 0.9), "a": run("a", 42, 0.8), "b": run("b", 42, 0.7)}
    monkeypatch.setattr(result_tables, "every_run", lambda: runs)
    assert list(result_tables.results()) == ["a", "b"]
    assert result_tables.seeds().splitlines()[2:] == [
        "| `a` | 7, 42 | 50.0 to 50.0 | 10.0 to 20.0 | 80.0 to 90.0 | 40.0 to 45.0 |"
    ]


@pytest.mark.parametrize("page", report.PAGES, ids=lambda page: page.name)
def test_the_docs_hold_what_was_measured(page):
    assert page.read_text(encoding="utf-8") == report.rewritten(page)
