"""Describes annotated data: what is in it, and what a model cannot learn from it."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from statistics import median_low
from typing import Any

from ..evaluation.groups import OVERLAP_PATTERNS, TRIPLE_COUNTS, overlap_patterns, triple_count
from ..evaluation.scoring import triple_keys
from ..processing.alignment import mentions_of
from ..processing.processing_base import TripleExtractionProcessor
from ..registration import DEFAULT_ENCODER
from .layouts import Annotations
from .loading import Source, read_annotations
from .schema import Columns


def inspect_triples(*sources: Source, encoder: str = DEFAULT_ENCODER, columns: Columns | None = None) -> dict[str, Any]:
    """
    A report on one or more sources, as a model on `encoder` would see them if it were trained on the first.

    It has the totals `examples`, `triples`, `distinct_triples` and `unlearnable`, then `files` and `shared_texts`.
    """
    files = [read_annotations(source, columns) for source in sources]
    taught = files[0].rows()
    # Data without a single triple still gets its report.
    labels = {} if any(row["triples"] for row in taught) else {"relations": [""]}
    return report(files, TripleExtractionProcessor.from_encoder(encoder, taught, **labels))


def report(files: Sequence[Annotations], processor: TripleExtractionProcessor) -> dict[str, Any]:
    described = [_describe(annotations, processor) for annotations in files]
    texts = [{" ".join(example.text.split()) for example in annotations.examples} for annotations in files]
    return {
        **{total: sum(file[total] for file in described) for total in ("examples", "triples", "distinct_triples")},
        "unlearnable": sum(len(file["unlearnable"]) for file in described),
        "files": described,
        "shared_texts": [
            {"files": [files[i].name, files[j].name], "texts": len(texts[i] & texts[j])}
            for i, j in combinations(range(len(files)), 2)
        ],
    }


def _describe(annotations: Annotations, processor: TripleExtractionProcessor) -> dict[str, Any]:
    examples, windower = annotations.examples, processor.windower()
    windows, unlearnable = [], []
    for example in examples:
        features, losses = processor.encode_example(example.row(), windower)
        windows += [len(window["input_ids"]) for window in features]
        unlearnable += [
            {"where": example.where, "reason": loss.reason, "annotation": loss.annotation} for loss in losses
        ]
    patterns = Counter(pattern for example in examples for pattern in overlap_patterns(example.triples))
    counts = Counter(triple_count(example.triples) for example in examples)
    mentions = [{(m["text"], m["start"], m["type"]) for m in mentions_of(example.row())} for example in examples]
    return {
        "name": annotations.name,
        "layouts": sorted(annotations.layouts),
        "examples": len(examples),
        "triples": sum(len(example.triples) for example in examples),
        "distinct_triples": sum(len(triple_keys(example.triples, "exact")) for example in examples),
        "entities": sum(map(len, mentions)),
        "repeated_texts": len(examples) - len({example.text for example in examples}),
        "windows": len(windows),
        "text_characters": _spread([len(example.text) for example in examples]),
        "window_tokens": _spread(windows),
        "overlap_patterns": {name: patterns[name] for name in OVERLAP_PATTERNS},
        "triple_counts": {name: counts[name] for name in TRIPLE_COUNTS},
        "relations": _by_frequency([triple["relation"] for example in examples for triple in example.triples]),
        "entity_types": _by_frequency([kind for found in mentions for _, _, kind in found if kind]),
        "left_out": dict(annotations.left_out),
        "unlearnable": unlearnable,
    }


def _by_frequency(names: list[str]) -> dict[str, int]:
    return dict(Counter(sorted(names)).most_common())


def _spread(values: list[int]) -> dict[str, int]:
    values = values or [0]
    return {"min": min(values), "median": median_low(values), "max": max(values)}
