"""
Scores of a `paper` PRE-Span model over all candidates, and over those that training's down-sampling keeps.

Down-sampling reads the gold labels, so the second score is no result. It shows what that step is worth at test time.

    python benchmarks/down_sampled.py FILE --model DIR
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from triple_extraction import TripleMetric, load_pipeline, load_triples
from triple_extraction.modeling.prespan_paper import down_sample, enumerate_segments, segments_of
from triple_extraction.modeling.spans import Spans, Tokens, enumerate_spans, locate
from triple_extraction.modeling.supervision import Gold, span_verdicts

BATCH = 16


def survivors(triples: torch.Tensor, batch: dict[str, torch.Tensor], config: Any) -> torch.Tensor:
    """A mask of the triples whose two entities and whose segment are all among the sampled candidates."""
    tokens = Tokens(batch["input_ids"], *(batch[f"{name}_mask"].bool() for name in ("attention", "start", "end")))
    gold = Gold.from_labels(batch["labels"], batch["entity_labels"])

    def sample(candidates: Spans, right: Spans, verdicts: torch.Tensor) -> torch.Tensor:
        return candidates[
            down_sample(candidates, span_verdicts(candidates, right, verdicts), config.num_candidates)
        ].key

    spans = sample(enumerate_spans(tokens, config.max_span_words), gold.entities, gold.entity_verdicts)
    segments = sample(enumerate_segments(tokens), segments_of(gold.subjects, gold.objects), gold.verdicts)
    subjects, objects = Spans(*triples[:, [0, 1, 2]].T), Spans(*triples[:, [0, 5, 6]].T)
    places = (
        locate(spans, subjects.key),
        locate(spans, objects.key),
        locate(segments, segments_of(subjects, objects).key),
    )
    return torch.stack(places).amin(0) >= 0


@torch.inference_mode()
def score_both_ways(model: Any, rows: Sequence[Mapping[str, Any]]) -> dict[str, dict[str, float]]:
    torch.manual_seed(0)
    processor = model.processor
    found: dict[str, list[Any]] = {"all": [], "down_sampled": []}
    for at in range(0, len(rows), BATCH):
        part = rows[at : at + BATCH]
        inputs = processor([row["text"] for row in part])
        output = model(**inputs)
        kept = survivors(output.triples, processor.collate(processor.encode_dataset(part)), model.config)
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
