"""Seeded choices of which examples to hold out and how to batch the rest."""

import random
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from torch.utils.data import Sampler
from transformers import TrainerCallback

from .joining import draw_groups, group_count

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


class SimilarLengthSampler(Sampler[tuple[int, ...]]):
    """
    Groups of windows for `JoinedWindows`, in batches of similar length, in random order. Seed and epoch alone decide
    it, so a resumed run repeats it. A group is one window, unless `join_within` gives the tokens that several may fill.
    """

    def __init__(self, lengths: list[int], batch_size: int, seed: int, join_within: int = 0) -> None:
        self.lengths, self.batch_size, self.seed, self.join_within = lengths, batch_size, seed, join_within
        self.epoch = 0
        self.count = group_count(lengths, join_within)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        rng, size = random.Random(f"{self.seed}/{self.epoch}"), self.batch_size
        groups = rng.sample(draw_groups(self.lengths, self.join_within, rng), self.count)
        # Small data is sorted in shorter stretches, so that its batches still differ between epochs.
        stretch = size * max(1, min(BATCHES_SORTED_TOGETHER, self.count // (4 * size)))
        for at in range(0, self.count, stretch):
            groups[at : at + stretch] = sorted(groups[at : at + stretch], key=lambda g: sum(self.lengths[i] for i in g))
        full = self.count // size
        batches = [groups[index * size : (index + 1) * size] for index in rng.sample(range(full), full)]
        return chain(*batches, groups[full * size :])


class TellEpoch(TrainerCallback):
    """When several processes resume within an epoch, accelerate no longer reaches the sampler to tell it which."""

    def on_epoch_begin(self, args: Any, state: Any, control: Any, train_dataloader: Any, **_: Any) -> None:
        train_dataloader.set_epoch(int(state.epoch or 0))
