import copy
import json
import sys

import pytest
import torch
from builders import HARD, batch_of, build_model, facts
from transformers import AutoModel, pipeline

from triple_extraction import Recipe, export_model, train_model
from triple_extraction.export import run
from triple_extraction.export.quantization import quantize

TEXTS = [row["text"] for row in HARD]


@pytest.fixture(scope="module", params=["prespan", "aarel"])
def exported(request, fitted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("int8")
    return str(folder), export_model(fitted(request.param), folder, TEXTS * 6)


@pytest.mark.parametrize("dtype", ["auto", "float32"])
def test_an_export_finds_what_its_source_finds(exported, dtype):
    folder, report = exported
    assert report["agreement"] == 1 and report["shared"] == report["source_triples"] >= 20
    extract = pipeline("triple-extraction", model=folder, dtype=dtype)
    expected = [facts(row["triples"]) for row in HARD]
    assert list(map(facts, extract(TEXTS))) == [facts(extract(text)) for text in TEXTS] == expected


def test_an_export_can_be_copied_and_saved_again(exported, tmp_path):
    extract = pipeline("triple-extraction", model=exported[0])
    found = extract(TEXTS)
    copy.deepcopy(extract.model).save_pretrained(tmp_path)
    assert pipeline("triple-extraction", model=str(tmp_path))(TEXTS) == found


def test_an_export_is_neither_trained_nor_exported_again(exported, tmp_path):
    for attempt in (
        lambda: train_model(Recipe(HARD, tmp_path, model=exported[0])),
        lambda: train_model(Recipe(HARD, tmp_path, encoder=exported[0])),
        lambda: export_model(exported[0], tmp_path),
    ):
        with pytest.raises(ValueError, match="int8 export"):
            attempt()


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "modernbert"])
def test_an_encoder_is_exported_for_every_shape_and_with_its_mask(encoders, kind):
    model = build_model(encoders(kind)).eval()
    windows = model.processor.encode_dataset(HARD)
    exported = quantize(model, [{name: w[name] for name in ("input_ids", "start_mask", "end_mask")} for w in windows])
    batch = batch_of(model, HARD)
    with torch.no_grad():
        found, wanted = (one.encode(batch["input_ids"], batch["attention_mask"]) for one in (exported, model))
    assert torch.cosine_similarity(found, wanted, -1)[batch["attention_mask"].bool()].min() > 0.99


def test_an_export_that_disagrees_is_not_saved(fitted, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "quantize", lambda *_: build_model(encoder))
    with pytest.raises(ValueError, match="only 0%"):
        export_model(fitted(), tmp_path / "out", TEXTS * 6)
    assert not (tmp_path / "out").exists()


def test_an_export_replaces_no_model_unasked_and_never_its_source(fitted):
    with pytest.raises(FileExistsError):
        export_model(fitted(), fitted("aarel"))
    with pytest.raises(ValueError, match="made from"):
        export_model(fitted(), fitted(), overwrite=True)
    assert json.loads(AutoModel.from_pretrained(fitted()).config.to_json_string())["exported"] is None


def test_a_missing_library_names_its_extra(exported, monkeypatch):
    monkeypatch.setitem(sys.modules, "openvino", None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install .*\[int8\]"):
        pipeline("triple-extraction", model=exported[0])
