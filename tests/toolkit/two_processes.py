"""What each of the processes of test_distributed.py runs. Alone, it gives the results to compare with."""

import json
import os
import sys
from pathlib import Path

import torch
from builders import HARD
from transformers import AutoModel, TrainerCallback

from triple_extraction import Recipe, TripleExtractionTrainer, TripleTrainingArguments, train_model
from triple_extraction.training import run

folder, *models = sys.argv[1:]
folder, rank, processes = Path(folder), int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
SETTINGS = {"use_cpu": True, "bf16": False, "per_device_train_batch_size": 4 // processes, "disable_tqdm": True}


class Gradients(TrainerCallback):
    def on_pre_optimizer_step(self, args, state, control, model, **_):
        self.found = {name: weight.grad.clone() for name, weight in model.named_parameters() if weight.requires_grad}


def gradients_and_scores(name):
    model, callback = AutoModel.from_pretrained(name), Gradients()
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    still = {"learning_rate": 0.0, "head_learning_rate": 0.0, "max_grad_norm": 0.0, "max_steps": 2}
    args = TripleTrainingArguments(
        str(folder / "steps"),
        save_strategy="no",
        eval_strategy="no",
        **SETTINGS,
        **still,
        load_best_model_at_end=False,
        join_sentences=False,
    )
    # Labels that the model has not learnt, so that the gradients are large.
    turned = [{**row, "triples": [t | {"relation": "leads"} for t in row["triples"]]} for row in HARD]
    trainer = TripleExtractionTrainer(model, args, turned, callbacks=[callback])
    trainer.train()
    return callback.found, trainer.evaluate([*HARD, *turned[:2]])["eval_recall"]


class Stopped(Exception):
    pass


class StoppingTrainer(TripleExtractionTrainer):
    def training_step(self, *arguments):
        if self.state.global_step == 4:
            raise Stopped
        return super().training_step(*arguments)


def recipe(name):
    training = SETTINGS | {"save_steps": 2, "eval_steps": 2, "join_sentences": False}
    return Recipe(HARD, folder / name, HARD[:3], model=models[0], epochs=3, training=training)


results = [gradients_and_scores(name) for name in models]
if processes > 1:
    finished = []
    run.finish = lambda *arguments, finish=run.finish: finished.append(finish(*arguments))
    train_model(recipe("unbroken"))
    run.TripleExtractionTrainer = StoppingTrainer
    try:
        train_model(recipe("resumed"))
    except Stopped:
        torch.distributed.barrier()
        run.TripleExtractionTrainer = TripleExtractionTrainer
        train_model(recipe("resumed"), resume=True)
    (folder / f"writes-{rank}.json").write_text(json.dumps(len(finished)))
torch.save(results, folder / f"results-{rank}.pt")
