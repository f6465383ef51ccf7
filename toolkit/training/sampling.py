"""Seeded choices of which examples to hold out and how to batch the rest."""

import random
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from torch.utils.data import Sampler

Examples = list[Mapping[str, Any]]

MIN_TEXTS_TO_HOLD_OUT = 50
HELD_OUT_SHARE, MAX_HELD_OUT = 0.1, 1000
BATCHES_SORTED_TOGETHER = 32


def hold_out(examples: Examples, seed: int) -> tuple[Examples, Examples]:
    """Training and validation examples. Copies of one text stay together, and every relation stays in training."""
    texts = list(dict.fromkeys(example["text"] for example in examples))
    if len(texts) < MIN_TEXTS_TO_HOLD_OUT:
        return examples, []
    held = set(random.Random(seed).sample(texts, min(MAX_HELD_OUT, round(HELD_OUT_SHARE * len(texts)))))
    taught = {t["relation"] for example in examples if example["text"] not in held for t in example["triples"]}
    held -= {example["text"] for example in examples if any(t["relation"] not in taught for t in example["triples"])}
    return [e for e in examples if e["text"] not in held], [e for e in examples if e["text"] in held]


class SimilarLengthSampler(Sampler[int]):
    """Batches of similar length in random order. Seed and epoch alone decide it, so a resumed run repeats it."""

    def __init__(self, lengths: list[int], batch_size: int, seed: int) -> None:
        self.lengths, self.batch_size, self.seed, self.epoch = lengths, batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        rng, size = random.Random(f"{self.seed}/{self.epoch}"), self.batch_size
        order = rng.sample(range(len(self)), len(self))
        # Small data is sorted in smaller groups, so that its batches still differ between epochs.
        group = size * max(1, min(BATCHES_SORTED_TOGETHER, len(self) // (4 * size)))
        order = [
            i for at in range(0, len(self), group) for i in sorted(order[at : at + group], key=self.lengths.__getitem__)
        ]
        full = len(self) // size
        batches = [order[index * size : (index + 1) * size] for index in rng.sample(range(full), full)]
        return chain(*batches, order[full * size :])
