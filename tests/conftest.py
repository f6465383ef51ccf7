from functools import cache

import pytest
import torch
from builders import CORPORA, HARD, SIMPLE, build_encoder, build_model, fit
from hypothesis import settings

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)  # tiny tensors gain nothing from more


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    return cache(lambda model_type: build_encoder(model_type, tmp_path_factory.mktemp(model_type)))


@pytest.fixture(scope="session")
def encoder(encoders):
    return encoders("bert")


@pytest.fixture(scope="session")
def fitted(encoder, tmp_path_factory):
    """The folder of a tiny model that knows HARD by heart, or SIMPLE for a `paper` variant."""

    @cache
    def folder(architecture="prespan", variant="default"):
        examples = HARD if variant == "default" else SIMPLE
        path = tmp_path_factory.mktemp(f"{architecture}-{variant}")
        fit(build_model(encoder, architecture, variant, examples), examples).save_pretrained(path)
        return str(path)

    return folder


@pytest.fixture(scope="session")
def corpora():
    if not CORPORA.is_dir():
        pytest.skip("needs the public corpora: see docs/development.md")
    return CORPORA
