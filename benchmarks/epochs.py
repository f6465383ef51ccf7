"""Seconds per training epoch, scaled up from its first steps, whose batches are drawn at random."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch.nn import functional as F
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

import triple_extraction as te

CLASSES = {
    "prespan": (te.PreSpanForTripleExtraction, te.PreSpanProcessor),
    "aarel": (te.AARelForTripleExtraction, te.AARelProcessor),
}
PADDED_TOKENS = 100  # as in the research code
WARM_UP = 1  # steps


class Clock(TrainerCallback):
    def __init__(self) -> None:
        self.times: list[float] = []

    def on_step_end(self, *_: Any, **__: Any) -> None:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        self.times.append(time.perf_counter())


def epoch_seconds(
    encoder: str, architecture: str, variant: str, file: Path, padded: bool, steps: int, device: str
) -> dict[str, Any]:
    """
    The first `steps` of an epoch with our trainer's defaults; or, if `padded`, of the same model under the stock
    `Trainer` in fp32, with every text padded to 100 tokens.
    """
    model_class, processor_class = CLASSES[architecture]
    rows, clock = list(te.load_triples(file)), Clock()
    processor = processor_class.from_encoder(encoder, rows)
    model = model_class.from_encoder(encoder, processor=processor, variant=variant)
    quiet: Any = {"save_strategy": "no", "eval_strategy": "no", "disable_tqdm": True, "use_cpu": device == "cpu"}

    def pad(features: list[Any]) -> dict[str, torch.Tensor]:
        batch = processor.collate(features)
        missing = max(0, PADDED_TOKENS - batch["input_ids"].shape[1])
        return batch | {name: F.pad(batch[name], (0, missing)) for name in processor.model_input_names}

    with TemporaryDirectory() as folder:
        args = te.TripleTrainingArguments(folder, max_steps=WARM_UP + steps, load_best_model_at_end=False, **quiet)
        if padded:
            stock = TrainingArguments(folder, max_steps=WARM_UP + steps, per_device_train_batch_size=16, **quiet)
            features = processor.encode_dataset(rows)
            trainer = Trainer(model=model, args=stock, train_dataset=features, data_collator=pad, callbacks=[clock])
        else:
            trainer = te.TripleExtractionTrainer(model, args, rows, callbacks=[clock])
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    step = (clock.times[-1] - clock.times[WARM_UP - 1]) / steps
    return {"seconds": round(step * len(trainer.get_train_dataloader())), "timed_steps": steps}
