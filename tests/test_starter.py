import json
import os
import subprocess
import sys

import pytest
from builders import ROOT, facts
from transformers import AutoModel, pipeline

from triple_extraction.registration import STARTER


@pytest.fixture(scope="module")
def extract():
    return pipeline("triple-extraction")


def stated(triples):
    return {(t["subject"]["text"], t["relation"], t["object"]["text"]) for t in triples}


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Ada Lovelace was born in London.", ("Ada Lovelace", "place of birth", "London")),
        ("Frankenstein is a novel by Mary Shelley, published in 1818.", ("Frankenstein", "author", "Mary Shelley")),
        ("Bergen is a city in Norway.", ("Bergen", "country", "Norway")),
    ],
)
def test_it_finds_a_plain_fact(extract, text, fact):
    assert fact in stated(extract(text))


def test_it_is_silent_where_no_fact_is_stated(extract):
    texts = [
        "It rained all day.",
        "Please close the door.",
        "Thanks, see you on Monday!",
        "What do you think?",
        "1 2 3",
    ]
    assert extract(texts) == [[]] * len(texts)


def test_the_command_needs_neither_a_model_nor_a_network(extract, tmp_path):
    text = "Ada Lovelace was born in London."
    command = [sys.executable, "-m", "triple_extraction_cli", "extract", "--text", text]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    done = subprocess.run(command, env=offline, cwd=tmp_path, capture_output=True, check=True)
    assert facts(json.loads(done.stdout)["triples"]) == facts(extract(text)) and done.stderr == b""


def test_it_is_small_and_saves_as_a_complete_folder(extract, tmp_path):
    assert sum(path.stat().st_size for path in STARTER.iterdir()) <= 48 * 2**20
    assert (STARTER / "model.safetensors").stat().st_size <= 48_000_000
    assert (STARTER / "README.md").read_bytes() == (ROOT / "model_cards" / "starter.md").read_bytes()
    extract.save_pretrained(tmp_path)
    assert (tmp_path / "pipeline.py").exists() and AutoModel.from_pretrained(tmp_path).config.relations
