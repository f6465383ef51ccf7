"""Folders that a released version saved must keep giving the same triples. Never regenerate them."""

import json

import pytest
from builders import ROOT
from transformers import pipeline


@pytest.mark.parametrize(
    "expected", sorted((ROOT / "tests" / "saved").glob("*/*.json")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_a_released_folder_gives_the_triples_that_it_gave(expected):
    extract = pipeline("triple-extraction", model=str(expected.with_suffix("")), dtype="float32")
    margin = 0.05 if extract.model.config.exported else 1e-3  # int8 sums differ between CPUs
    for row in json.loads(expected.read_text(encoding="utf-8")):
        assert extract(row["text"]) == [t | {"score": pytest.approx(t["score"], abs=margin)} for t in row["triples"]]
