"""Names the kind of each error."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from .matching import MATCHES, Mention, Triple, Triples, triple_key


def _overlap(one: Mention, other: Mention) -> bool:
    if one.get("start") is None or other.get("start") is None:
        return one["text"] in other["text"] or other["text"] in one["text"]
    return one["start"] < other["end"] and other["start"] < one["end"]


def _near_misses(match: str) -> dict[str, Callable[[Triple, Triple], bool]]:
    def ends(triple: Triple, under: str = match) -> list[Any]:
        return [MATCHES[under][0](triple[side]) for side in ("subject", "object")]

    def same_relation(found: Triple, gold: Triple) -> bool:
        return found["relation"] == gold["relation"]

    return {
        "reversed": lambda found, gold: same_relation(found, gold) and ends(found) == ends(gold)[::-1],
        "wrong relation": lambda found, gold: ends(found) == ends(gold),
        "wrong type": lambda found, gold: (
            match == "typed_span" and same_relation(found, gold) and ends(found, "span") == ends(gold, "span")
        ),
        "wrong boundary": lambda found, gold: (
            same_relation(found, gold) and all(_overlap(found[side], gold[side]) for side in ("subject", "object"))
        ),
    }


def find_errors(
    predictions: Sequence[Triples], references: Sequence[Triples], match: str = "exact"
) -> Iterator[dict[str, Any]]:
    """
    Each error with its `row` from 1, its `kind`, and the `predicted` and `gold` triple. Every distinct triple that
    costs precision or recall is in exactly one. What pairs with nothing is `spurious` or `missed`.
    """
    tests = _near_misses(match)
    for row, sides in enumerate(zip(predictions, references, strict=True), 1):
        found, gold = ({triple_key(triple, match): triple for triple in side} for side in sides)
        spurious, missed = (
            [t for key, t in found.items() if key not in gold],
            [t for key, t in gold.items() if key not in found],
        )
        pairs: list[tuple[str, Mapping[str, Any] | None, Mapping[str, Any] | None]] = []
        for kind, test in tests.items():
            for wrong in list(spurious):
                if (meant := next((triple for triple in missed if test(wrong, triple)), None)) is not None:
                    spurious.remove(wrong)
                    missed.remove(meant)
                    pairs.append((kind, wrong, meant))
        pairs += [("spurious", triple, None) for triple in spurious] + [("missed", None, triple) for triple in missed]
        yield from ({"row": row, "kind": kind, "predicted": wrong, "gold": meant} for kind, wrong, meant in pairs)
