from collections.abc import Iterator
from itertools import count, islice

import datasets
import pytest
import torch
from builders import CLASSES, DESIGNS, HARD, facts
from transformers import AutoModel, pipeline

from triple_extraction.processing import pipeline as pipeline_module

TEXTS = [row["text"] for row in HARD]
GOLD = [facts(row["triples"]) for row in HARD]


@pytest.fixture(scope="module", params=CLASSES)
def extract(request, fitted):
    return pipeline("triple-extraction", model=fitted(request.param))


def test_one_text_gives_triples_with_offsets_types_and_scores(extract):
    assert extract("Ada was born in London.") == [
        {
            "subject": {"text": "Ada", "start": 0, "end": 3, "type": "PER"},
            "relation": "born in",
            "object": {"text": "London", "start": 16, "end": 22, "type": "LOC"},
            "score": pytest.approx(1, abs=0.1),
        }
    ]


def test_lists_give_lists_and_other_iterables_stream_in_order(extract):
    table = datasets.Dataset.from_dict({"text": TEXTS})
    for inputs in (
        TEXTS,
        tuple(TEXTS),
        iter(TEXTS),
        (text for text in TEXTS),
        table,
        table["text"],
        table.to_pandas(),
        table.to_iterable_dataset(),
    ):
        found = extract(inputs)
        assert isinstance(found, list if isinstance(inputs, list | tuple) else Iterator)
        assert list(map(facts, found)) == GOLD


@pytest.mark.parametrize("text", [TEXTS[0], ""])
def test_an_endless_stream_is_read_lazily(extract, monkeypatch, text):
    monkeypatch.setattr(pipeline_module, "POOL", 4)
    source = count()
    assert len(list(islice(extract(text for _ in source), 6))) == 6
    assert next(source) <= 10


def test_nothing_in_gives_nothing_out(extract):
    assert (extract(""), extract(" \n\u200b"), extract([]), list(extract(iter([])))) == ([], [], [], [])
    assert list(map(facts, extract(["", TEXTS[0], " "]))) == [[], GOLD[0], []]


@pytest.mark.parametrize("wrong", [None, 3, b"bytes", ["nested"], float("nan")])
def test_a_non_string_is_named_by_its_position(extract, wrong):
    with pytest.raises(TypeError, match=f"position 1 is {type(wrong).__name__}"):
        extract([TEXTS[0], wrong])


@pytest.mark.parametrize(
    "noise", ["😀👨‍👩‍👧", "e\u0301\u200b", "[SEP]", "x" * 50_000, "北京是首都" * 200, "\ud83d"], ids=range(6)
)
def test_offsets_are_true_after_awkward_text(extract, noise):
    text = f"{noise}{' It rained all day.' * 9}\r\n\r\nAda was born in London."
    found = extract(text)
    assert (found[-1]["subject"]["start"], found[-1]["object"]["end"]) == (text.index("Ada"), len(text) - 1)
    assert all(
        text[t[role]["start"] : t[role]["end"]] == t[role]["text"] for t in found for role in ("subject", "object")
    )


def test_a_long_document_gives_each_sentence_its_triples_once(extract, monkeypatch):
    monkeypatch.setattr(pipeline_module, "POOL", 50)
    done, text = [], " ".join(TEXTS * 40)
    assert facts(extract(text, progress=done.append)) == sorted(fact for gold in GOLD * 40 for fact in gold)
    assert sum(done) == len(text)


@pytest.mark.parametrize(("architecture", "variant"), DESIGNS)
def test_triples_do_not_depend_on_the_batch(fitted, architecture, variant):
    extract = pipeline("triple-extraction", model=fitted(architecture, variant), dtype="float32", threshold=0.01)
    texts = [*TEXTS, "Ada works at Paris and Curie was born in Sorbonne.", "London was born in Sand"]
    for alone, together in zip([extract(text) for text in texts], extract(texts, batch_size=64), strict=True):
        assert together == [triple | {"score": pytest.approx(triple["score"], abs=1e-4)} for triple in alone]


def test_the_threshold_filters_by_score(extract):
    text = "Anna works at Brix while Ada was born in Corda. Lyon leads France."
    loose = extract(text, threshold=0)
    middle = sorted(triple["score"] for triple in loose)[len(loose) // 2]
    assert extract(text, threshold=middle) == [triple for triple in loose if triple["score"] >= middle] != loose
    with pytest.raises(ValueError, match="between 0 and 1"):
        extract(text, threshold=50)


@pytest.mark.parametrize(
    ("dtype", "native", "used"),
    [
        ("auto", True, torch.bfloat16),
        ("auto", False, torch.float32),
        ("float32", True, torch.float32),
        ("bfloat16", False, torch.bfloat16),
    ],
)
@pytest.mark.parametrize("architecture", CLASSES)
def test_precision_follows_the_hardware_unless_it_is_given(fitted, monkeypatch, architecture, dtype, native, used):
    monkeypatch.setattr(pipeline_module, "has_native_bf16", lambda _: native)
    extract, seen = pipeline("triple-extraction", model=fitted(architecture), dtype=dtype), []
    extract.model.encoder.encoder.layer[0].intermediate.dense.register_forward_hook(
        lambda *call: seen.append(call[2].dtype)
    )
    assert list(map(facts, extract(TEXTS))) == GOLD
    assert set(seen) == {used}


def test_a_model_object_is_left_as_it_was_and_saved_whole(fitted, tmp_path):
    model = AutoModel.from_pretrained(fitted()).train()
    extract = pipeline("triple-extraction", model=model)
    assert extract(TEXTS) == extract(TEXTS)
    assert (model.training, model.dtype) == (True, torch.float32)
    extract.save_pretrained(tmp_path)
    assert pipeline("triple-extraction", model=str(tmp_path))(TEXTS) == extract(TEXTS)


def test_model_and_processor_work_without_the_pipeline(fitted):
    model = AutoModel.from_pretrained(fitted())
    inputs = model.processor(["", *TEXTS]).to(model.device)
    assert list(map(facts, model.processor.post_process_triples(model(**inputs), inputs))) == [[], *GOLD]
    empty = model.processor("")
    assert model.processor.post_process_triples(model(**empty), empty) == [[]]
