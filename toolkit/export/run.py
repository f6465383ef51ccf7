"""A whole export: from a model folder to an int8 one, with a measure of how far the two agree."""

import json
import os
import random
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from ..evaluation.scoring import micro_scores
from ..processing.pipeline import TripleExtractionPipeline
from ..registration import load_model
from ..training.folder import RESULT, refuse_finished, save_whole
from .quantization import quantize
from .runtime import intel_library

SAMPLE = Path(__file__).with_name("sample.txt")
READ_WINDOWS, CALIBRATION_WINDOWS, COMPARED_WINDOWS = 10_000, 64, 500
ENOUGH_TRIPLES = 20  # fewer say too little about agreement


def export_model(
    model: str | os.PathLike[str],
    output: str | os.PathLike[str],
    sample: Iterable[str] | None = None,
    overwrite: bool = False,
    min_agreement: float = 0.8,
) -> dict[str, Any]:
    """
    Save an int8 copy of a model. Gives `agreement`, the F1 of its triples against its source's, and the counts.

    Args:
        sample: Text like that which the model will read. Some windows of it set the ranges of the int8 numbers, and
            others measure the agreement. By default, general sentences that come with the package.
        min_agreement: Below this, nothing is saved.
    """
    output = Path(output)
    if Path(model).resolve() == output.resolve():
        raise ValueError("An export cannot replace the model that it is made from. Choose another folder.")
    if not overwrite:
        refuse_finished(output)
    intel_library("nncf")
    source = load_model(model, dtype="float32")
    source.config.require_trainable()
    source.processor.refuse_foreign_code(output, source)
    windower = source.processor.windower()
    texts = SAMPLE.read_text(encoding="utf-8").splitlines() if sample is None else sample
    windows = list(islice(((text, window) for text in texts for window in windower(text)), READ_WINDOWS))
    if len(windows) < 2:
        raise ValueError("The sample needs two texts at least, and a hundred or more serve better.")
    random.Random(0).shuffle(windows)
    cut = min(CALIBRATION_WINDOWS, len(windows) // 2)
    exported = quantize(source, [source.processor.encode_window(window) for _, window in windows[:cut]])

    compared = [text[window[0].start : window[-1].end] for text, window in windows[cut : cut + COMPARED_WINDOWS]]
    found = [TripleExtractionPipeline(one, dtype="auto", device="cpu")(compared) for one in (exported, source)]
    scores = micro_scores(*found)
    measured = max(scores["gold"], scores["predicted"]) >= ENOUGH_TRIPLES
    if measured and scores["f1"] < min_agreement:
        raise ValueError(
            f"In int8 this model agrees with its source on only {scores['f1']:.0%} of the sample's triples, so it was "
            "not saved. Give a sample of your own text, or lower the least agreement."
        )
    record = Path(model, RESULT)
    summary = json.loads(record.read_bytes()).get("summary", {}) if record.is_file() else {}
    save_whole(exported, output, summary | {"scores": None})  # those are the source's
    counts = {"source_triples": scores["gold"], "export_triples": scores["predicted"], "shared": scores["correct"]}
    return {"agreement": scores["f1"] if measured else None, "windows": len(compared), **counts}
