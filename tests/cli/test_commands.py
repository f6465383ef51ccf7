import json
import subprocess
import sys

import pytest
from builders import HARD, SIMPLE, facts, strings_only, write_jsonl

from triple_extraction_cli import printing
from triple_extraction_cli.main import main


@pytest.fixture
def run(monkeypatch, capfd, tmp_path):
    """Runs a command in this process, and gives what it printed. An error is raised as SystemExit with its message."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["triple-extraction", *map(str, arguments)])
        try:
            main()
        except SystemExit as end:
            if end.code:
                raise
        return capfd.readouterr().out

    return command


def test_help_does_not_import_torch():
    for command in ([], ["train"], ["extract"]):
        arguments = [sys.executable, "-X", "importtime", "-m", "triple_extraction_cli", *command, "--help"]
        done = subprocess.run(arguments, capture_output=True, text=True, check=True)
        assert "Usage" in done.stdout
        assert "torch" not in done.stderr and "transformers" not in done.stderr


def test_a_fresh_process_extracts_from_standard_input(fitted):
    arguments = [sys.executable, "-m", "triple_extraction_cli", "extract", "-", "--model", fitted()]
    lines = "".join(json.dumps({"id": n, "text": row["text"]}) + "\n" for n, row in enumerate(HARD))
    done = subprocess.run(arguments, input=lines.encode(), capture_output=True, check=True)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(row["id"], facts(row["triples"])) for row in rows] == [
        (n, facts(row["triples"])) for n, row in enumerate(HARD)
    ]
    assert done.stderr == b""


def test_train_prints_the_summary_then_saves_a_model(run, encoder, tmp_path):
    write_jsonl(tmp_path / "train.jsonl", HARD)
    (tmp_path / "recipe.yaml").write_text("epochs: 50\narchitecture: aarel\nconfig:\n  head_size: 16\n")
    printed = run(
        "train",
        "--train",
        "train.jsonl",
        "--output",
        "out",
        "--encoder",
        encoder,
        "--config",
        "recipe.yaml",
        "--epochs",
        1,
    )
    assert printed.startswith("train.jsonl (triple-extraction)") and "Saved the model in out." in printed
    config = json.loads((tmp_path / "out" / "config.json").read_text())
    assert (config["model_type"], config["head_size"]) == ("aarel", 16)
    assert json.loads((tmp_path / "out" / "training_result.json").read_text())["log"][-1]["epoch"] == 1


def test_evaluate_keeps_unlearnable_gold_in_the_recall(run, fitted, tmp_path):
    write_jsonl(tmp_path / "test.jsonl", [*SIMPLE[:3], strings_only(SIMPLE[3]["text"], ("Bogotá", "unseen", "day"))])
    scores = json.loads(run("evaluate", "test.jsonl", "--model", fitted(), "--json"))
    assert list(scores.items())[:3] == [("precision", 1), ("recall", 0.75), ("f1", pytest.approx(6 / 7))]
    assert run("evaluate", "test.jsonl", "--model", fitted()).endswith("F1 85.7 (exact match, 4 texts)\n")


def test_inspect_lists_what_cannot_be_learnt_and_what_files_share(run, encoder, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [*HARD, strings_only("Ada left.", ("Ada", "born in", "[bold]Rome"))])
    write_jsonl(tmp_path / "b.jsonl", [SIMPLE[0], strings_only("Ada left Rome.", ("Ada", "left", "Rome"))])
    report = json.loads(run("inspect", "a.jsonl", "b.jsonl", "--json", "--encoder", encoder))
    assert list(report.items())[:2] == [("examples", 12), ("triples", 15)]
    assert report["shared_texts"] == [{"files": ["a.jsonl", "b.jsonl"], "texts": 1}]
    assert report["files"][0]["overlap_patterns"] == {"Normal": 6, "SEO": 2, "EPO": 1}
    printed = run("inspect", "a.jsonl", "b.jsonl", "--encoder", encoder)
    assert "a.jsonl, line 10: not in the text: Ada | born in | [bold]Rome" in printed
    assert "b.jsonl, line 2: unknown relation: Ada | left | Rome" in printed


def test_extract_takes_text_and_writes_files(run, fitted, tmp_path):
    row = json.loads(run("extract", "--model", fitted(), "--text", HARD[0]["text"]))
    assert (row["text"], facts(row["triples"])) == (HARD[0]["text"], facts(HARD[0]["triples"]))
    (tmp_path / "in.txt").write_text(HARD[0]["text"])
    run("extract", "in.txt", "--model", fitted(), "--output", "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text()) == row | {"id": "in.txt"}


def test_a_model_is_distilled_exported_scored_and_drawn(run, fitted, encoder, tmp_path):
    write_jsonl(tmp_path / "gold.jsonl", [*HARD, strings_only("Ada left.", ("Ada", "unseen", "left"))])
    student = ["--output", "student", "--encoder", encoder, "--epochs", 1, "--license", "mit"]
    assert "Saved the model in student" in run("distill", "--model", fitted(), "--unlabelled", "gold.jsonl", *student)
    assert "license: mit" in (tmp_path / "student" / "README.md").read_text(encoding="utf-8")

    report = json.loads(run("export", "--model", fitted(), "--output", "int8", "--sample", "gold.jsonl", "--json"))
    assert report["shared"] == report["source_triples"] > 0
    run("evaluate", "gold.jsonl", "--model", "int8", "--errors", "errors.jsonl", "--plot", "scores.png")
    assert '"kind": "missed"' in (tmp_path / "errors.jsonl").read_text(encoding="utf-8")
    assert (tmp_path / "scores.png").read_bytes().startswith(b"\x89PNG")

    run("extract", "gold.jsonl", "--model", "int8", "--output", "triples.jsonl")
    run("graph", "triples.jsonl", "--output", "graph.csv", "--relation", "born in")
    assert '"Ada","born in","London"' in (tmp_path / "graph.csv").read_text(encoding="utf-8")


def test_the_table_shows_markup_and_control_codes_as_text(capfd):
    ends = {"subject": {"text": "[red]:cat:", "type": None}, "object": {"text": "\x1b[2J", "type": "X"}}
    printing.show_triples([{"text": "[/]", "triples": [ends | {"relation": "r", "score": 0.5}]}])
    assert capfd.readouterr().out.split() == [
        "[/]",
        "Subject",
        "Relation",
        "Object",
        "Score",
        "[red]:cat:",
        "r",
        "\\x1b[2J",
        "(X)",
        "0.50",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("inspect bad.jsonl", "bad.jsonl, line 2: invalid JSON"),
        ("inspect missing.jsonl", "missing.jsonl does not exist"),
        ("train --output out", "needs `train`"),
        ("extract --model ./ --text a", "is not a model folder"),
        ("extract --model MODEL --text a --device cuda:7", "is not available"),
        ("extract --model MODEL bad.jsonl --output bad.jsonl --overwrite", "is also an input"),
        ("extract --model MODEL . --output notes.txt --overwrite", "is also an input"),
        ("extract --model ENCODER --text a", "not a trained triple extraction model"),
        ("graph bad.jsonl --output graph.csv", "bad.jsonl, line 2: invalid JSON"),
        ("graph bad.jsonl --output graph.xlsx", "picks the format"),
        ("evaluate notes.txt --model MODEL --errors notes.txt", "notes.txt"),
        ("distill --unlabelled notes.txt --output out", "Give the teacher"),
        ("push . me/model", "is not a model folder"),
    ],
)
def test_mistakes_give_one_line(run, fitted, encoder, tmp_path, arguments, message):
    (tmp_path / "bad.jsonl").write_text('{"text": "a", "triples": []}\n{oops\n')
    (tmp_path / "notes.txt").write_text("a")
    with pytest.raises(SystemExit, match=rf"^Error: .*{message}.*\Z"):
        run(*({"MODEL": fitted(), "ENCODER": encoder}.get(word, word) for word in arguments.split()))
