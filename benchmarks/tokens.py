"""Scores as on a tokenised corpus, where an entity is a run of the given tokens and cannot end inside one."""

import re
from collections.abc import Sequence
from typing import Any

from triple_extraction import TripleMetric


def widened(mention: dict[str, Any], text: str) -> dict[str, Any]:
    """The mention with the whole of each token that it touches."""
    touched = [t for t in re.finditer(r"\S+", text) if t.start() < mention["end"] and mention["start"] < t.end()]
    start, end = touched[0].start(), touched[-1].end()
    return mention | {"text": text[start:end], "start": start, "end": end}


def score_on_tokens(found: Sequence[Any], rows: Sequence[Any]) -> dict[str, Any]:
    predictions = [
        [triple | {side: widened(triple[side], row["text"]) for side in ("subject", "object")} for triple in triples]
        for triples, row in zip(found, rows, strict=True)
    ]
    references = [row["triples"] for row in rows]
    return TripleMetric().compute(predictions=predictions, references=references, match="typed_span")
