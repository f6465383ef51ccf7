import json
from pathlib import Path

import pytest
import torch
from builders import CLASSES, HARD, MINILM, SIMPLE, build_model, example, strings_only, without_scores, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from transformers import AutoConfig, Trainer, TrainingArguments, pipeline

from triple_extraction import (
    DataError,
    Recipe,
    TripleExtractionTrainer,
    TripleTrainingArguments,
    load_triples,
    train_model,
)
from triple_extraction.data.schema import triple_of
from triple_extraction.training.joining import join
from triple_extraction.training.sampling import SimilarLengthSampler, hold_out
from triple_extraction.training.threshold import best_threshold


@pytest.mark.parametrize("architecture", CLASSES)
def test_a_real_encoder_fits_hard_examples_with_no_setting_given(architecture, tmp_path):
    train_model(Recipe(train=HARD, output=tmp_path, architecture=architecture, encoder=MINILM))
    found = pipeline("triple-extraction", model=str(tmp_path))([row["text"] for row in HARD])
    assert list(map(without_scores, found)) == [without_scores(row["triples"]) for row in HARD]


@pytest.mark.parametrize("architecture", CLASSES)
def test_the_stock_trainer_works(encoder, architecture, tmp_path):
    model_class, processor_class = CLASSES[architecture]
    train = load_triples(write_jsonl(tmp_path / "train.json", HARD))
    processor = processor_class.from_encoder(encoder, train)
    model = model_class.from_encoder(encoder, processor=processor)
    features = processor.encode_dataset(train)
    trainer = Trainer(
        model=model,
        args=TrainingArguments(tmp_path / "out"),
        train_dataset=features,
        data_collator=processor.collate,
        processing_class=processor,
    )
    before = trainer.evaluate(features)["eval_loss"]
    trainer.train()
    assert trainer.evaluate(features)["eval_loss"] < before
    model.save_pretrained(tmp_path / "out")
    assert pipeline("triple-extraction", model=str(tmp_path / "out")).processor.relations == processor.relations


def rates(trainer):
    by_weight = {
        id(weight): group["lr"] for group in trainer.create_optimizer().param_groups for weight in group["params"]
    }
    found = {}
    for name, weight in trainer.model.named_parameters():
        found.setdefault(".".join(name.split(".")[:2]), set()).add(by_weight.get(id(weight)))
    return found


def test_prespan_paper_follows_table_2(encoder, tmp_path):
    trainer = TripleExtractionTrainer(build_model(encoder, variant="paper"), TripleTrainingArguments(tmp_path), HARD)
    assert rates(trainer) == {
        "encoder.embeddings": {1e-5},
        "encoder.encoder": {1e-5},
        "head.entity": {1e-4},
        "head.relation": {1e-3},
    }
    args, config = trainer.args, trainer.model.config
    assert (args.per_device_train_batch_size, args.num_train_epochs, args.max_grad_norm) == (16, 100, 5)
    assert (config.max_span_words, config.head_dropout, config.num_candidates) == (8, 0.3, 100)


def test_given_settings_win_and_the_encoder_can_be_frozen(encoder, tmp_path):
    args = TripleTrainingArguments(tmp_path, head_learning_rate=0.5, freeze="encoder", num_train_epochs=2)
    trainer = TripleExtractionTrainer(build_model(encoder), args, HARD)
    assert rates(trainer) == {
        "encoder.embeddings": {None},
        "encoder.encoder": {None},
        "head.entity": {0.5},
        "head.relation": {0.5},
    }
    assert (trainer.args.num_train_epochs, args.learning_rate) == (2, None)
    plain = TripleExtractionTrainer(build_model(encoder), TrainingArguments(tmp_path), HARD)
    assert plain.train().global_step == 6


@pytest.fixture
def recipe(encoder, tmp_path):
    def make(name="out", **changes):
        settings = {"train": HARD, "validation": SIMPLE, "encoder": encoder, "epochs": 7, "config": {"head_size": 32}}
        return Recipe(output=tmp_path / name, **settings | changes)

    return make


def interrupted(recipe, monkeypatch, after, **options):
    step = TripleExtractionTrainer.training_step

    def failing(self, *args):
        if self.state.global_step == after:
            raise KeyboardInterrupt
        return step(self, *args)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TripleExtractionTrainer, "training_step", failing)
        train_model(recipe, **options)


@pytest.mark.parametrize(
    ("architecture", "variant", "epochs"),
    [("prespan", "default", 7), ("aarel", "default", 5), ("prespan", "paper", 12)],
)
def test_an_interrupted_run_resumes_to_the_same_weights(recipe, monkeypatch, architecture, variant, epochs):
    whole, broken = (
        recipe(name, architecture=architecture, variant=variant, epochs=epochs) for name in ("whole", "broken")
    )
    train_model(whole)
    interrupted(broken, monkeypatch, after=9)
    (broken.output / "checkpoint-99").mkdir()  # as a kill during saving leaves it
    train_model(broken, resume=True)
    weights = [load_file(run.output / "model.safetensors") for run in (whole, broken)]
    torch.testing.assert_close(*weights, rtol=0, atol=0)
    assert sorted(path.name for path in broken.output.iterdir()) == sorted(path.name for path in whole.output.iterdir())


def test_nothing_is_overwritten_unasked(recipe, monkeypatch):
    interrupted(recipe(), monkeypatch, after=4)
    with pytest.raises(FileExistsError, match="interrupted run"):
        train_model(recipe())
    with pytest.raises(ValueError, match="other settings: seed, data"):
        train_model(recipe(seed=1, train=HARD[:-1]), resume=True)
    train_model(recipe(epochs=1), overwrite=True)
    weights = recipe().output / "model.safetensors"
    before = weights.read_bytes()
    for resume in (False, True):
        with pytest.raises(FileExistsError, match="already holds a model"):
            train_model(recipe(), resume=resume)
    with pytest.raises(FileExistsError):
        TripleExtractionTrainer(build_model(recipe().encoder), TripleTrainingArguments(recipe().output), HARD).train()
    interrupted(recipe(), monkeypatch, after=4, overwrite=True)
    assert weights.read_bytes() == before
    train_model(recipe(), resume=True)
    assert weights.read_bytes() != before


def test_the_best_checkpoint_and_its_threshold_are_saved(recipe, monkeypatch):
    snapshots, scores = [], iter([0.1, 0.9, 0.9, 0.2, 0.0])

    def scripted(*_):
        snapshots.append(trainers[0].model.head.entity.narrow.weight.detach().clone())
        return {"precision": 0, "recall": 0, "f1": next(scores)}

    trainers, start = [], TripleExtractionTrainer.train
    monkeypatch.setattr(
        TripleExtractionTrainer, "train", lambda self, *args: trainers.append(self) or start(self, *args)
    )
    monkeypatch.setattr("triple_extraction.training.trainer.micro_scores", scripted)
    monkeypatch.setattr("triple_extraction.training.trainer.best_threshold", lambda *_: 0.35)
    train_model(recipe(epochs=4, training={"eval_strategy": "epoch", "save_strategy": "epoch"}))
    assert torch.equal(load_file(recipe().output / "model.safetensors")["head.entity.narrow.weight"], snapshots[2])
    assert AutoConfig.from_pretrained(recipe().output).threshold == 0.35


def test_training_continues_from_a_model_on_new_labels(recipe, fitted):
    rows = [*SIMPLE, example("Ada left Paris.", ("Ada/PER", "left", "Paris/LOC"))]
    result = train_model(recipe(train=rows, model=fitted("aarel"), encoder=None, config={}, epochs=1))
    assert AutoConfig.from_pretrained(recipe().output).relations == ["born in", "left", "works at"]
    assert result["validation"]["eval_f1"] == 1
    with pytest.raises(ValueError, match="keeps its architecture"):
        train_model(recipe("other", model=fitted("aarel"), architecture="prespan"))


@pytest.mark.parametrize("rows", [[], [SIMPLE[3]], [strings_only("Ada left.", ("Ada", "left", "Rome"))]])
def test_data_with_nothing_to_learn_is_refused(recipe, rows):
    with pytest.raises(ValueError, match="no triple"):
        train_model(recipe(train=rows))
    assert not recipe().output.exists()


def test_held_out_texts_are_seeded_and_leave_every_relation_in_training():
    rows = [strings_only(f"text {n % 200}", ("a", "common" if n % 200 > 40 else f"rare {n}", "b")) for n in range(400)]
    train, held = hold_out(rows, seed=1)
    assert (train, held) == hold_out(rows, seed=1) != hold_out(rows, seed=2)
    assert len(train) + len(held) == 400 and 20 <= len(held) <= 40
    assert not {row["text"] for row in train} & {row["text"] for row in held}
    assert {row["triples"][0]["relation"] for row in held} == {"common"}
    assert hold_out(rows[:30], seed=1) == (rows[:30], [])


@given(st.lists(st.integers(1, 99), max_size=300), st.integers(1, 9), st.integers(0, 300))
def test_the_sampler_gives_each_window_once_in_groups_that_fit(lengths, size, limit):
    groups = list(sampler := SimilarLengthSampler(lengths, size, 0, limit))
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    assert len(groups) == len(sampler)
    assert all(len(group) == 1 or sum(lengths[index] for index in group) <= limit for group in groups)


def test_batches_have_little_padding_and_differ_between_epochs():
    lengths = [10 + n % 90 for n in range(4000)]
    sampler = SimilarLengthSampler(lengths, 16, 0)
    order = list(sampler)
    assert sum(16 * max(lengths[i] for (i,) in order[at : at + 16]) for at in range(0, 4000, 16)) < 1.05 * sum(lengths)
    sampler.set_epoch(1)
    assert list(sampler) != order


def test_the_threshold_moves_on_evidence_and_not_on_one_triple():
    right, wrong = triple_of(["a", "r", "b"]), triple_of(["a", "r", "c"])
    found = [[right | {"score": 0.27}, wrong | {"score": 0.12}]]
    assert best_threshold(found * 100, [[right]] * 100) == 0.25
    assert best_threshold(found + [[right | {"score": 0.99}]] * 20, [[right]] * 21) == 0.5


def test_recipes_read_numbers_and_refuse_mistakes(tmp_path, recipe):
    path = Path(tmp_path, "recipe.yaml")
    path.write_text("batch-size: 8\ntraining:\n  learning_rate: 1e-4\n")
    assert Recipe.from_yaml(path) == Recipe(batch_size=8, training={"learning_rate": 0.0001})
    for content, cause in [
        ("epoch: 3", "unknown setting epoch"),
        ("epochs: many", "epochs cannot be"),
        ("a: [", "line 1"),
    ]:
        path.write_text(content)
        with pytest.raises(DataError, match=rf"recipe\.yaml: .*{cause}"):
            Recipe.from_yaml(path)
    with pytest.raises(ValueError, match="learning_rat"):
        train_model(recipe(training={"learning_rat": 1}))


def test_the_result_file_records_the_validation_scores(recipe):
    result = train_model(recipe(epochs=1, threshold=0.3))
    assert json.loads((recipe().output / "training_result.json").read_text()) == result
    assert (result["threshold"], result["validation"]["eval_f1"]) == (0.3, 0)


def test_joining_two_windows_equals_encoding_the_joined_text(encoder):
    processor = build_model(encoder).processor
    both = example(
        f"{HARD[0]['text']} {HARD[2]['text']}",
        ("Ada/PER", "born in", "London/LOC"),
        ("Curie/PER", "works at", "Sorbonne/ORG"),
    )
    processor.window_tokens = 100
    first, second, expected = processor.encode_dataset([HARD[0], HARD[2], both])
    assert join(first, second) == expected


@pytest.mark.parametrize(
    ("sentences", "settings", "batch_size", "largest_group"),
    [(1, {}, 5, 3), (2, {}, 5, 3), (2, {"join_sentences": False}, 8, 1), (10, {}, 8, 1)],
)
def test_short_texts_are_joined_and_a_batch_holds_as_many_either_way(
    encoder, tmp_path, sentences, settings, batch_size, largest_group
):
    rows = [example(" ".join([HARD[0]["text"]] * sentences), ("Ada/PER", "born in", "London/LOC"))] * 200
    args = TripleTrainingArguments(tmp_path, **settings)
    trainer = TripleExtractionTrainer(build_model(encoder, examples=rows), args, rows, rows[:1])
    groups = list(trainer._get_train_sampler())
    assert sorted(index for group in groups for index in group) == list(range(200))
    assert (trainer.args.per_device_train_batch_size, max(map(len, groups))) == (batch_size, largest_group)


def test_entities_beyond_the_papers_span_limit_are_reported(recipe):
    reports = []
    train_model(recipe(variant="paper", epochs=1), on_report=reports.append)
    assert [lost["reason"] for lost in reports[0]["files"][0]["unlearnable"]] == ["longer than the span limit"]
