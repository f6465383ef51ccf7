"""Chooses the decision threshold on validation data."""

from collections.abc import Sequence

from ..evaluation.matching import Triples
from ..evaluation.scoring import micro_scores

CANDIDATES = [step / 20 for step in range(1, 20)]
NEUTRAL = 0.5


def above(predictions: Sequence[Triples], threshold: float) -> list[Triples]:
    return [[triple for triple in triples if triple["score"] >= threshold] for triples in predictions]


def best_threshold(predictions: Sequence[Triples], references: Sequence[Triples]) -> float:
    """The candidate with the best F1. Leaving 0.5 must gain more than a lucky triple or two would."""
    gold = max(1, sum(map(len, references)))

    def merit(threshold: float) -> float:
        return micro_scores(above(predictions, threshold), references)["f1"] - 4 * abs(threshold - NEUTRAL) / gold

    return max(CANDIDATES, key=merit)
