"""Micro precision, recall and F1 over the distinct triples of each text."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..progress import character_bar
from .errors import find_errors
from .groups import OVERLAP_PATTERNS, TRIPLE_COUNTS, overlap_patterns, triple_count
from .matching import MATCHES, Mention, Triples, triple_keys


@dataclass
class Tally:
    texts: int = 0
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def add(self, predicted: set[Any], gold: set[Any]) -> None:
        self.texts += 1
        self.correct += len(predicted & gold)
        self.predicted += len(predicted)
        self.gold += len(gold)

    def scores(self) -> dict[str, Any]:
        return {
            "precision": self.correct / max(1, self.predicted),
            "recall": self.correct / max(1, self.gold),
            "f1": 2 * self.correct / max(1, self.predicted + self.gold),
            **vars(self),
        }


def micro_scores(predictions: Sequence[Triples], references: Sequence[Triples], match: str = "exact") -> dict[str, Any]:
    tally = Tally()
    for predicted, gold in zip(predictions, references, strict=True):
        tally.add(triple_keys(predicted, match), triple_keys(gold, match))
    return tally.scores()


def _mentions(triples: Triples) -> list[Mention]:
    return [triple[role] for triple in triples for role in ("subject", "object")]


def _segments(triple: Mapping[str, Any]) -> list[Hashable]:
    """Relation, direction and outermost words: one such segment, or both that are possible without offsets."""
    subject, target = triple["subject"], triple["object"]

    def segment(first: Mention, last: Mention, forwards: bool) -> Hashable:
        return triple["relation"], forwards, *first["text"].split()[:1], *last["text"].split()[-1:]

    if subject.get("start") is None or target.get("start") is None:
        return [segment(subject, target, True), segment(target, subject, False)]
    return [segment(subject, target, True) if subject["start"] <= target["start"] else segment(target, subject, False)]


def score_triples(
    predictions: Sequence[Triples],
    references: Sequence[Triples],
    match: str = "exact",
    predicted_entities: Sequence[Sequence[Mention]] | None = None,
    reference_entities: Sequence[Sequence[Mention]] | None = None,
) -> dict[str, Any]:
    """Scores under `match`, then their breakdowns. docs/evaluation.md defines each."""
    if match not in MATCHES:
        raise ValueError(f"Unknown match {match!r}: choose from {', '.join(MATCHES)}.")
    gold_mentions = [mention for gold in references for mention in _mentions(gold)]
    possible = [
        name
        for name, (_, needs) in MATCHES.items()
        if all(mention.get(field) is not None for field in needs for mention in gold_mentions)
    ]
    if match not in possible:
        needs = "offsets and a type" if "type" in MATCHES[match][1] else "offsets"
        raise ValueError(f"Matching by {match} needs {needs} on every gold subject and object.")

    by_overlap = {name: Tally() for name in OVERLAP_PATTERNS}
    by_count = {name: Tally() for name in TRIPLE_COUNTS}
    by_relation: dict[str, Tally] = defaultdict(Tally)
    entities, detection = Tally(), Tally()
    for index, (predicted, gold) in enumerate(zip(predictions, references, strict=True)):
        found, wanted = triple_keys(predicted, match), triple_keys(gold, match)
        for tally in (by_count[triple_count(gold)], *(by_overlap[name] for name in overlap_patterns(gold))):
            tally.add(found, wanted)
        for relation in {key[1] for key in found | wanted}:
            by_relation[relation].add(*({key for key in keys if key[1] == relation} for keys in (found, wanted)))
        sides = ((predicted, predicted_entities), (gold, reference_entities))
        mentions = [[*_mentions(triples), *(extra[index] if extra else [])] for triples, extra in sides]
        entities.add(*(set(map(MATCHES[match][0], side)) for side in mentions))
        segments = {_segments(triple)[0] for triple in predicted}
        detection.add(segments, {next((s for s in both if s in segments), both[0]) for both in map(_segments, gold)})

    by_match = {name: micro_scores(predictions, references, name) for name in possible}
    return {
        **by_match[match],
        "match": match,
        "by_match": by_match,
        "by_overlap": {name: tally.scores() for name, tally in by_overlap.items()},
        "by_triple_count": {name: tally.scores() for name, tally in by_count.items()},
        "by_relation": {name: by_relation[name].scores() for name in sorted(by_relation)},
        "entities": entities.scores(),
        "relation_detection": detection.scores(),
    }


def evaluate_pipeline(
    extractor: Any,
    examples: Iterable[Mapping[str, Any]],
    match: str = "exact",
    progress: bool = False,
    errors: bool = False,
) -> dict[str, Any]:
    """
    Run a pipeline over `load_triples` examples and score it against all their gold, learnable or not.
    `errors` adds what `find_errors` gives, each with its text, under that key.
    """
    rows = list(examples)
    if not rows:
        raise ValueError("There are no examples to evaluate on.")
    texts = [row["text"] for row in rows]
    with character_bar(progress, sum(map(len, texts))) as bar:
        found = extractor(texts, return_entities=True, progress=bar.update)
    sides = [result["triples"] for result in found], [row["triples"] for row in rows]
    entities = [result["entities"] for result in found], [row.get("entities") or [] for row in rows]
    scores = score_triples(*sides, match, *entities)
    if errors:
        scores["errors"] = [error | {"text": texts[error["row"] - 1]} for error in find_errors(*sides, match)]
    return scores
