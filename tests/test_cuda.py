import pytest
import torch
from builders import DESIGNS, HARD, build_model, facts

from triple_extraction import TripleExtractionTrainer, TripleTrainingArguments, load_pipeline

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
    pytest.mark.parametrize(("architecture", "variant"), DESIGNS),
]


@pytest.mark.parametrize("dtype", ["auto", "float32", "float16"])
def test_a_gpu_finds_what_a_cpu_finds(fitted, architecture, variant, dtype):
    texts = [row["text"] for row in HARD[:4]]
    found, wanted = (load_pipeline(fitted(architecture, variant), *how)(texts) for how in (("cuda", dtype), ("cpu",)))
    assert list(map(facts, found)) == list(map(facts, wanted))


def test_training_on_a_gpu_lowers_the_loss(encoder, architecture, variant, tmp_path):
    args = TripleTrainingArguments(str(tmp_path), num_train_epochs=20, learning_rate=1e-3, head_learning_rate=1e-3)
    trainer = TripleExtractionTrainer(build_model(encoder, architecture, variant), args, HARD, HARD)
    trainer.train()
    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    assert trainer.model.device.type == "cuda" and losses[-1] < losses[0]
