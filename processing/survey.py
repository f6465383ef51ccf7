"""Reads a processor's settings off its training data."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .alignment import INSIDE_WORD, Locator, mentions_of
from .windows import sentence_ends, token_count
from .words import UnitSplitter

MIN_WINDOW, MAX_WINDOW = 32, 384  # tokens
MIN_SPAN_WORDS = 16
INSIDE_WORD_SHARE = 0.005  # of the mentions; above it, entities may start and end at any word piece


def survey(examples: list[Mapping[str, Any]], tokenizer: Any, limit: int, split_words: bool = False) -> dict[str, Any]:
    split = UnitSplitter(tokenizer, limit, split_words)
    lengths, sentences, longest, mentions, inside = [], [], 0, 0, 0
    for example in examples:
        units = list(split(example["text"]))
        lengths.append(token_count(units))
        locate = Locator(example, units)
        sentences.append(len({locate.unit_at(end) for end in sentence_ends(example["text"])} - {0}))
        for places in map(locate, mentions_of(example)):
            mentions += 1
            inside += places.fault == INSIDE_WORD
            for span in places.best[:1]:
                longest = max(longest, locate.width(span))
    if not split_words and inside > INSIDE_WORD_SHARE * mentions:
        return survey(examples, tokenizer, limit, split_words=True)
    # Weighted by length, so that neither a few false sentence ends nor many short texts beside documents decide it.
    usual = np.quantile(sentences, 0.8, weights=lengths, method="inverted_cdf") if any(lengths) else 1
    return {
        "relations": _names(triple["relation"] for example in examples for triple in example["triples"]),
        "entity_types": _names(mention.get("type") for example in examples for mention in mentions_of(example)),
        "window_tokens": min(max([MIN_WINDOW, *lengths]), MAX_WINDOW, limit),
        "window_sentences": int(usual),
        "max_span_words": max(MIN_SPAN_WORDS, 2 * longest),
        "split_words": split_words,
        "has_offsets": any(t["subject"].get("start") is not None for example in examples for t in example["triples"]),
    }


def _names(labels: Iterable[str | None]) -> list[str]:
    return sorted({label for label in labels if label is not None})
