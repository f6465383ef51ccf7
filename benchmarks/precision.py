"""
For fp32 and bf16: speed, F1, and how far the triples depend on the batch. Also the speed of the bare encoder.

    python benchmarks/precision.py TEST_FILE --model DIR
"""

import argparse
import json
import time
from typing import Any

import torch

from triple_extraction import TripleMetric, load_pipeline, load_triples


def scores_by_place(found: list[list[dict[str, Any]]]) -> dict[tuple[int, str], float]:
    return {(n, json.dumps(t | {"score": None})): t["score"] for n, triples in enumerate(found) for t in triples}


@torch.no_grad()
def bare_encoder_speed(model: Any, texts: list[str]) -> float:
    """Texts a second in fp32, in batches of 32 in file order, padded to the longest."""
    tokenize = model.processor.tokenizer
    batches = [tokenize(texts[at : at + 32], padding=True, return_tensors="pt") for at in range(0, len(texts), 32)]
    started = time.perf_counter()
    for batch in batches:
        model.encoder(**batch)
    return len(texts) / (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    data = load_triples(options.file)
    texts = list(data["text"])
    for dtype in ("auto", "float32"):
        extract = load_pipeline(options.model, device="cpu", dtype=dtype)
        extract(texts[:32])
        started = time.perf_counter()
        found = extract(texts)
        middle = time.perf_counter()
        alone = scores_by_place([extract(text) for text in texts])
        ended, together = time.perf_counter(), scores_by_place(found)
        both = alone.keys() & together.keys()
        result = {
            "dtype": str(extract.autocast_dtype or extract.dtype),
            "texts_a_second": len(texts) / (middle - started),
            "texts_a_second_one_by_one": len(texts) / (ended - middle),
            "f1": TripleMetric().compute(predictions=found, references=list(data["triples"]))["f1"],
            "triples_that_agree": len(both) / len(alone.keys() | together.keys()),
            "largest_score_difference": max(abs(alone[key] - together[key]) for key in both),
        }
        print(json.dumps(result), flush=True)
    print(json.dumps({"bare_encoder_texts_a_second": bare_encoder_speed(extract.model, texts)}))


if __name__ == "__main__":
    main()
