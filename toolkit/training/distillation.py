"""The examples that a teacher labels for its student: unlabelled text, and labelled text with other entities in it."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..progress import character_bar

Example = Mapping[str, Any]

STUDENT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STUDENT_HEAD_SIZE = 128  # beside a small encoder, wider heads would take most of the time
STUDENT_EPOCHS = 2  # times the usual number: a small encoder learns more slowly, and an epoch costs less
VARIATIONS = 2  # of each labelled text
SWAP_CHANCE = 0.5


def variations(examples: Sequence[Example], seed: int) -> Iterator[str]:
    """The texts, with some entities replaced by others that are the same side of the same relation."""
    rng, by_role = random.Random(seed), defaultdict(list)
    for example in examples:
        for name, role in _roles(example).items():
            by_role[role].append(name)
    for example in list(examples) * VARIATIONS:
        if roles := _roles(example):
            new = {name: rng.choice(by_role[role]) for name, role in roles.items() if rng.random() < SWAP_CHANCE}
            names = "|".join(map(re.escape, sorted(roles, key=len, reverse=True)))
            parts = re.split(rf"(?<![A-Za-z0-9])({names})(?![A-Za-z0-9])", example["text"])
            parts[1::2] = [new.get(name, name) for name in parts[1::2]]
            yield "".join(parts)


def _roles(example: Example) -> dict[str, tuple[str, str]]:
    return {t[side]["text"]: (t["relation"], side) for t in example["triples"] for side in ("subject", "object")}


def teacher_examples(teacher: Any, texts: Iterable[str], known: Iterable[str]) -> list[dict[str, Any]]:
    """One example for each window that the teacher reads, unless it repeats a `known` text or a window of one."""
    windower = teacher.processor.windower()

    def windows(whole: Iterable[str]) -> dict[str, None]:
        return dict.fromkeys(text[window[0].start : window[-1].end] for text in whole for window in windower(text))

    taken = windows(known)
    fresh = [text for text in windows(texts) if text not in taken]
    with character_bar(True, sum(map(len, fresh))) as bar:
        found = teacher(fresh, return_entities=True, progress=bar.update)
    if not teacher.processor.has_offsets:  # it gives each fact once, and the fact's other mentions are not wrong
        for result in found:
            in_triples = [triple[side] for triple in result["triples"] for side in ("subject", "object")]
            for mention in result["entities"] + in_triples:
                mention["start"] = mention["end"] = None
    return [{"text": text, **result} for text, result in zip(fresh, found, strict=True)]
