"""
Scores of a `paper` PRE-Span model over all candidates, and over those that the paper's down-sampling keeps.

Down-sampling reads the gold labels, so the second score is no result. It shows what that step is worth at test time.

    python benchmarks/down_sampled.py FILE --model DIR
"""

import argparse
import json
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from triple_extraction import TripleMetric, load_pipeline, load_triples

BATCH = 16
Pair = tuple[int, int]


def segment(subject: Pair, target: Pair) -> Pair:
    low, high = min(*subject, *target), max(*subject, *target)
    return (low, high) if subject <= target else (high, low)


def survival(window: Mapping[str, Any], config: Any, rng: random.Random) -> Callable[[Pair, Pair], bool]:
    """Samples a window's candidates. Gives a test of whether a subject, an object and their segment are all kept."""

    def sample(candidates: set[Pair], gold: set[Pair]) -> set[Pair]:
        wrong = sorted(candidates - gold)
        return gold.union(rng.sample(wrong, min(len(wrong), max(0, config.num_candidates - len(gold)))))

    starts, ends = ([at for at, allowed in enumerate(window[mask]) if allowed] for mask in ("start_mask", "end_mask"))
    words = {(start, end): count for n, start in enumerate(starts) for count, end in enumerate(ends[n:], 1)}
    spans = sample(
        {span for span, count in words.items() if count <= config.max_span_words},
        {(start, end) for start, end, *_ in window["entity_labels"]},
    )
    segments = sample(
        {*words, *((end, start) for start, end in words)},
        {segment((row[0], row[1]), (row[3], row[4])) for row in window["labels"]},
    )
    return lambda subject, target: {subject, target} <= spans and segment(subject, target) in segments


@torch.inference_mode()
def score_both_ways(model: Any, rows: Sequence[Mapping[str, Any]]) -> dict[str, dict[str, float]]:
    processor, rng = model.processor, random.Random(0)
    found: dict[str, list[Any]] = {"all": [], "down_sampled": []}
    for at in range(0, len(rows), BATCH):
        part = rows[at : at + BATCH]
        inputs = processor([row["text"] for row in part])
        output = model(**inputs)
        survives = [survival(window, model.config, rng) for window in processor.encode_dataset(part)]
        kept = [n for n, t in enumerate(output.triples.tolist()) if survives[t[0]]((t[1], t[2]), (t[5], t[6]))]
        fewer = {"triples": output.triples[kept], "scores": output.scores[kept], "entities": output.entities}
        found["all"] += processor.post_process_triples(output, inputs)
        found["down_sampled"] += processor.post_process_triples(fewer, inputs)
    references = [row["triples"] for row in rows]
    scores = {name: TripleMetric().compute(predictions=own, references=references) for name, own in found.items()}
    return {
        name: {key: round(100 * own[key], 1) for key in ("precision", "recall", "f1")} for name, own in scores.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    model = load_pipeline(options.model, "cpu", "float32").model
    print(json.dumps(score_both_ways(model, list(load_triples(options.file)))))


if __name__ == "__main__":
    main()
