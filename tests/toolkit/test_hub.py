import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import huggingface_hub
import pytest
from builders import HARD, ROOT, build_model, example, facts, write_jsonl
from huggingface_hub import ModelCard
from loopback_hub import TOKEN, Hub
from transformers import AutoModel, AutoProcessor, pipeline

from triple_extraction import Recipe, TripleExtractionTrainer, TripleTrainingArguments, push_model, train_model

LONG_TEXT = " ".join(row["text"] for row in HARD * 8)
WITHOUT_THE_PACKAGE = """
import json, sys
sys.modules.update(dict.fromkeys(["triple_extraction", "datasets", "evaluate"]))
from transformers import AutoModel, AutoProcessor, pipeline

text, again, *names = sys.argv[1:]
found = {}
for name in names:
    found[name] = pipeline("triple-extraction", model=name, trust_remote_code=True, dtype="float32")(text)
    model = AutoModel.from_pretrained(name, trust_remote_code=True)
    processor = AutoProcessor.from_pretrained(name, trust_remote_code=True)
    inputs = processor(text)
    assert len(processor.post_process_triples(model(**inputs), inputs)[0]) == len(found[name])
model.save_pretrained(again)
found["again"] = pipeline("triple-extraction", model=again, trust_remote_code=True, dtype="float32")(text)
print(json.dumps(found))
"""


@pytest.fixture
def hub(monkeypatch, tmp_path):
    server = Hub()
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", server.url)
    monkeypatch.setattr(huggingface_hub.constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", True)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    yield server
    server.shutdown()
    server.server_close()


def close_to(triples):
    return [triple | {"score": pytest.approx(triple["score"], abs=1e-4)} for triple in triples]


def test_folders_and_pushed_models_run_without_the_package(fitted, hub, tmp_path):
    push_model(fitted("aarel"), "tester/model")
    sources = {fitted(): fitted(), fitted("aarel", "paper"): fitted("aarel", "paper"), "tester/model": fitted("aarel")}
    environment = os.environ | {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home")}
    command = [sys.executable, "-c", WITHOUT_THE_PACKAGE, LONG_TEXT, str(tmp_path / "again"), *sources]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, input="")
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    for name, folder in (sources | {"again": fitted("aarel")}).items():
        expected = pipeline("triple-extraction", model=folder, dtype="float32")(LONG_TEXT)
        assert expected and found[name] == close_to(expected)


@pytest.mark.parametrize("trust", [None, True])
def test_with_the_package_no_code_of_the_folder_runs(fitted, tmp_path, trust):
    folder = shutil.copytree(fitted(), tmp_path / "model")
    for path in folder.glob("*.py"):
        path.write_text("raise SystemExit('the folder ran')")
    extract = pipeline("triple-extraction", model=str(folder), trust_remote_code=trust)
    assert facts(extract(HARD[0]["text"])) == facts(HARD[0]["triples"])
    for loader in (AutoModel, AutoProcessor):
        assert type(loader.from_pretrained(folder, trust_remote_code=trust)).__module__.startswith("triple_extraction")
    extract.save_pretrained(tmp_path / "again")
    assert (tmp_path / "again" / "pipeline.py").read_bytes() == (ROOT / "processing" / "pipeline.py").read_bytes()


def test_a_folder_of_the_first_format_gains_its_code_when_saved(tmp_path, fitted):
    AutoModel.from_pretrained(ROOT / "tests" / "saved" / "1" / "prespan-default").save_pretrained(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in Path(fitted()).iterdir()}


@pytest.mark.parametrize("name", ["pipeline.py", "layers.py"])
def test_saving_never_replaces_the_users_own_code(fitted, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(FileExistsError, match=name):
        AutoModel.from_pretrained(fitted()).save_pretrained(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_training_writes_a_card_that_runs_and_gives_nothing_away(fitted, tmp_path):
    odd = example("Brix owns Corda.", ("Brix/ORG", "<b>a|b</b> {{ 1 }}", "Corda/ORG"))
    data, output = write_jsonl(tmp_path / "secret.jsonl", [*HARD, odd]), tmp_path / "out"
    metadata = {"language": "en", "license": "mit", "datasets": "tester/facts"}
    settings = {"learning_rate": 1e-6, "head_learning_rate": 1e-6}
    result = train_model(
        Recipe(str(data), output, str(data), model=fitted(), epochs=1, card=metadata, training=settings)
    )
    card = ModelCard.load(output / "README.md")
    assert (card.data.language, card.data.license, card.data.datasets) == ("en", "mit", ["tester/facts"])
    f1 = next(entry.metric_value for entry in card.data.eval_results if entry.metric_type == "f1")
    assert f1 == round(result["validation"]["eval_f1"], 4) > 0.5
    assert "| born in | 3 | 3 | 100.0 |" in card.text and r"| \<b\>a\|b\</b\> {{ 1 }} | 1 | 1 |" in card.text
    for path in (output / "README.md", *output.glob("*config.json")):
        assert not re.search(f"secret|Königsberg|{re.escape(str(tmp_path.parent))}", path.read_text(encoding="utf-8"))
    names = {}
    exec(re.search("```python\n(.*?)```", card.text, re.DOTALL)[1].replace("path/to/this-model", str(output)), names)
    assert isinstance(names["triples"], list)


def test_a_readme_that_is_not_ours_is_kept(encoder, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    TripleExtractionTrainer(build_model(encoder), TripleTrainingArguments(str(tmp_path)), HARD).save_model()
    assert (tmp_path / "README.md").read_text() == "mine"
    assert "# PRE-Span" in (tmp_path / "MODEL_CARD.md").read_text(encoding="utf-8")
    assert not list(tmp_path.glob("*.bin"))


def model_files(fitted):
    return {path.name for path in Path(fitted()).iterdir()} | {"README.md"}


@pytest.mark.parametrize("public", [False, True])
def test_push_uploads_the_model_alone_in_one_commit(fitted, hub, tmp_path, public):
    folder = shutil.copytree(fitted(), tmp_path / "model")
    (folder / "checkpoint-5").mkdir()
    for name in ("checkpoint-5/optimizer.pt", "train.jsonl", "training_args.bin", "notes.py"):
        (folder / name).write_text("private")
    assert push_model(folder, "model", public) == "tester/model"
    repository = hub.repositories["tester/model"]
    assert (repository["private"], repository["commits"]) == (not public, 1)
    assert set(repository["files"]) == model_files(fitted)
    assert b'model="tester/model"' in repository["files"]["README.md"]
    assert repository["files"]["model.safetensors"] == (folder / "model.safetensors").read_bytes()


def test_a_private_push_never_goes_to_a_public_repository(fitted, hub):
    hub.repositories["tester/model"] = {"private": False, "files": {}, "commits": 0}
    with pytest.raises(ValueError, match="is public"):
        push_model(fitted(), "tester/model")
    assert not hub.repositories["tester/model"]["files"]
    hub.repositories["tester/model"]["private"] = True
    push_model(fitted(), "tester/model")
    assert hub.repositories["tester/model"]["commits"] == 1


@pytest.mark.parametrize(("token", "message"), [("", "no Hub token"), ("hf_wrong", "401"), (TOKEN, "connection")])
def test_a_failed_push_names_its_cause_and_changes_nothing(fitted, hub, monkeypatch, token, message):
    before = {path: path.read_bytes() for path in Path(fitted()).iterdir()}
    monkeypatch.setenv("HF_TOKEN", token)
    hub.drops_commits = True
    with pytest.raises(OSError, match=message):
        push_model(fitted(), "tester/model")
    assert {path: path.read_bytes() for path in Path(fitted()).iterdir()} == before


@pytest.mark.parametrize("way", ["method", "argument", "recipe"])
def test_the_trainer_pushes_a_whole_model_privately(encoder, fitted, hub, tmp_path, way):
    settings = {"hub_model_id": "tester/model", "push_to_hub": way != "method", "save_steps": 1, "eval_steps": 1}
    if way == "recipe":
        train_model(Recipe(HARD, tmp_path, encoder=encoder, epochs=1, training=settings))
    else:
        args = TripleTrainingArguments(str(tmp_path), num_train_epochs=1, **settings)
        trainer = TripleExtractionTrainer(build_model(encoder), args, HARD, HARD)
        trainer.train()
        if way == "method":
            trainer.push_to_hub(language="en")
    repository = hub.repositories["tester/model"]
    assert repository["private"] and repository["commits"] == 1 and set(repository["files"]) == model_files(fitted)
    assert b"| born in | 3 |" in repository["files"]["README.md"]
