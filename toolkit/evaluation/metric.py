"""The scores as an `evaluate` module."""

from typing import Any

import datasets
import evaluate

from ..data.loading import TRIPLE
from ..data.schema import triple_of
from .scoring import score_triples

_INPUTS = """
Args:
    predictions: For each text, its triples: as the pipeline returns them, or as [subject, relation, object].
    references: For each text, its gold triples in either form.
    match: "exact" (the default), "last_word", "span" or "typed_span".
    predicted_entities, reference_entities: For each text, mentions to score besides those in its triples.
Returns:
    precision, recall and f1 from 0 to 1, the counts behind them, and the breakdowns by_match, by_overlap,
    by_triple_count, by_relation, entities and relation_detection.
"""


class TripleMetric(evaluate.Metric):
    """
    ```python
    >>> gold = [[["Ada", "born in", "London"], ["Ada", "field", "maths"]]]
    >>> TripleMetric().compute(predictions=[[["Ada", "born in", "London"]]], references=gold)["recall"]
    0.5
    ```
    """

    def __init__(self, **kwargs: Any) -> None:
        kwargs.setdefault("keep_in_memory", kwargs.get("num_process", 1) == 1)
        super().__init__(**kwargs)

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Micro precision, recall and F1 over the distinct triples of each text.",
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features(predictions=datasets.List(TRIPLE), references=datasets.List(TRIPLE)),
        )

    def add(self, *, prediction: Any = None, reference: Any = None, **plural: Any) -> None:
        """Add the triples of one text."""
        self.add_batch(
            predictions=[plural.get("predictions", prediction)], references=[plural.get("references", reference)]
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None) -> None:
        """Add the triples of several texts."""
        predictions, references = (
            [[triple_of(t) for t in text] for text in side] for side in (predictions, references)
        )
        super().add_batch(predictions=predictions, references=references)

    def _enforce_nested_string_type(self, schema: Any, obj: Any) -> None:
        """`triple_of` has checked the types, and the inherited check refuses an entity type of None."""

    def _compute(self, predictions: Any, references: Any, **options: Any) -> dict[str, Any]:
        return score_triples(list(predictions), list(references), **options)
