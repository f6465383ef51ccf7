import pytest
from builders import HARD, facts, strings_only

from triple_extraction import DataError, Recipe, load_pipeline, train_model
from triple_extraction.training import run
from triple_extraction.training.distillation import teacher_examples, variations


def test_a_student_learns_from_unlabelled_text_alone(fitted, encoders, tmp_path):
    (tmp_path / "text.txt").write_text("\n\n".join(row["text"] for row in HARD[:4] * 3), encoding="utf-8")
    fast = {"learning_rate": 5e-3, "head_learning_rate": 5e-3, "freeze": "nothing", "save_strategy": "no"}
    fast |= {"eval_strategy": "no", "load_best_model_at_end": False, "join_sentences": False}
    settings = {"encoder": encoders("roberta"), "epochs": 150, "config": {"head_size": 32}, "training": fast}
    train_model(Recipe(output=tmp_path / "out", teacher=fitted("aarel"), unlabelled=tmp_path / "text.txt", **settings))
    student = load_pipeline(str(tmp_path / "out"))
    assert student.model.config.model_type == "aarel"
    assert [facts(student(row["text"])) for row in HARD[:4]] == [facts(row["triples"]) for row in HARD[:4]]


def test_variations_swap_whole_entities_within_their_role():
    rows = [strings_only(f"{a} saw Adams leave {b}.", (a, "left", b)) for a, b in (("Ada", "Rome"), ("Bo", "Oslo"))]
    assert set(variations(rows * 20, 0)) == {
        f"{a} saw Adams leave {b}." for a in ("Ada", "Bo") for b in ("Rome", "Oslo")
    }
    assert list(variations(rows, 1)) == list(variations(rows, 1))


def test_the_teacher_labels_each_new_window_once(fitted):
    teacher, texts = load_pipeline(fitted()), [row["text"] for row in HARD]
    examples = teacher_examples(teacher, [" ".join(texts * 2)], known=texts[:1])
    assert [(e["text"], facts(e["triples"])) for e in examples] == [(r["text"], facts(r["triples"])) for r in HARD[1:]]
    teacher.processor.has_offsets = False
    assert teacher_examples(teacher, texts[:1], [])[0]["triples"][0]["subject"]["start"] is None


def test_validation_text_never_reaches_the_student(fitted, encoder, tmp_path, monkeypatch):
    (tmp_path / "text.txt").write_text(" ".join(row["text"] for row in HARD), encoding="utf-8")
    seen = []
    real = run.TripleExtractionTrainer
    monkeypatch.setattr(run, "TripleExtractionTrainer", lambda *parts: seen.extend(parts[2]) or real(*parts))
    settings = {"teacher": fitted(), "unlabelled": [tmp_path / "text.txt"], "encoder": encoder, "epochs": 0.1}
    train_model(Recipe(HARD[2:5], tmp_path / "out", HARD[:2], **settings))
    assert {row["text"] for row in seen} & {row["text"] for row in HARD} == {row["text"] for row in HARD[2:]}


def test_text_in_which_the_teacher_finds_nothing_is_refused(fitted, tmp_path):
    (tmp_path / "text.txt").write_text("It rained all day.")
    with pytest.raises(DataError, match="finds no triple"):
        train_model(Recipe(output=tmp_path / "out", teacher=fitted(), unlabelled=tmp_path / "text.txt"))
