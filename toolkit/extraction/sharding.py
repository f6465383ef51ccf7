"""Spreads extraction over the processes that `accelerate launch` started. Only the main one reads and writes."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather_object

from ..registration import load_pipeline

ROUND_TEXTS, ROUND_CHARACTERS = 2048, 500_000  # what a process gets at a time


@contextmanager
def shared_pipeline(model: str | None = None, device: str | None = None, **options: Any) -> Iterator[Any]:
    """
    `load_pipeline` for any number of processes. The main one gets an extractor for `extract_rows` and
    `extract_to_file`. The others work for it until its block ends, and then get None.
    """
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield load_pipeline(model, device, **options)
        return
    if device is not None and ":" in device:
        raise ValueError("Each process takes a device of its own: choose them with CUDA_VISIBLE_DEVICES.")
    state = PartialState(cpu=device == "cpu" or not torch.accelerator.is_available())
    extractor = load_pipeline(model, str(state.device), **options)

    def one_round(shares: list[list[str]] | None) -> list[Any] | None:
        shares = broadcast_object_list([shares])[0]
        return None if shares is None else gather_object(extractor(shares[state.process_index]))

    def extract(texts: Iterable[str], progress: Callable[[int], object] | None = None) -> Iterator[Any]:
        for block in _blocks(texts, state.num_processes):
            shares = _balanced(block, state.num_processes)
            found = one_round([[block[index] for index in share] for share in shares]) or []
            by_index = dict(zip((index for share in shares for index in share), found, strict=True))
            if progress is not None:
                progress(sum(map(len, block)))
            yield from (by_index[index] for index in range(len(block)))

    if state.is_main_process:
        yield extract  # after an error here, the launcher stops the others
        one_round(None)
    else:
        while one_round(None) is not None:
            pass
        yield None
    state.destroy_process_group()


def _blocks(texts: Iterable[str], processes: int) -> Iterator[list[str]]:
    block, size = [], 0
    for text in texts:
        block.append(text)
        size += len(text)
        if len(block) >= processes * ROUND_TEXTS or (size >= processes * ROUND_CHARACTERS and len(block) >= processes):
            yield block
            block, size = [], 0
    if block:
        yield block


def _balanced(block: list[str], processes: int) -> list[list[int]]:
    """Each process's indices: the longest text first, to whichever has the least so far."""
    shares: list[list[int]] = [[] for _ in range(processes)]
    loads = [0] * processes
    for index in sorted(range(len(block)), key=lambda index: -len(block[index])):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += len(block[index]) + 1
    return shares
