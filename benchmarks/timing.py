"""Times extraction: the bare encoder, the pipeline and the command line."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from copy import copy
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

from triple_extraction import TripleMetric, load_pipeline

WARM_UP = 16  # texts
# Linux counts a parent's memory towards its child's peak, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def apart(job: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    """The result of a job that had a fresh process to itself, with that process's peak memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_with_peak, job, *arguments).result()


def _with_peak(job: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    result = job(*arguments)
    return result | {"peak_mb": int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def rate(work: Callable[[list[str]], object], texts: list[str], repeats: int) -> dict[str, Any]:
    """Texts a second: the median, and each run."""
    work(texts[:WARM_UP])
    runs = [round(len(texts) / seconds(lambda: work(texts)), 2) for _ in range(repeats)]
    return {"per_second": median(runs), "runs": runs}


@torch.no_grad()
def bare_encoder(encoder: str, texts: list[str], batch: int, repeats: int, device: str) -> dict[str, Any]:
    """The baseline: fp32, in file order, padded to the longest of each batch."""
    model = AutoModel.from_pretrained(encoder, dtype=torch.float32).to(device)
    tokenize = AutoTokenizer.from_pretrained(encoder)

    def encode(some: list[str]) -> None:
        for at in range(0, len(some), batch):
            model(**tokenize(some[at : at + batch], padding=True, return_tensors="pt").to(device))

    return rate(encode, texts, repeats)


def in_lists(model: str, dtype: str, rows: list[Any], repeats: int, device: str) -> dict[str, Any]:
    """The pipeline from strings to triples, and its F1 where the rows have gold."""
    extract, found = load_pipeline(model, device, dtype), []
    result = rate(lambda some: found.append(extract(some)), [row["text"] for row in rows], repeats)
    if "triples" in rows[0]:
        scores = TripleMetric().compute(predictions=found[-1], references=[row["triples"] for row in rows])
        result["f1"] = round(scores["f1"], 4)
    return result


def one_by_one(model: str, texts: list[str], repeats: int, device: str) -> dict[str, Any]:
    """One text a call, and the F1 of those triples against a list's."""
    extract, found = load_pipeline(model, device), []
    result = rate(lambda some: found.append([extract(text) for text in some]), texts, repeats)
    scores = TripleMetric().compute(predictions=found[-1], references=extract(texts))
    return result | {"agreement_with_a_list": round(scores["f1"], 4)}


def beside_the_encoder(model: str, relations: list[str] | None, texts: list[str], device: str) -> dict[str, Any]:
    """The share of the pipeline's time that is not the encoder's, perhaps with only some of the model's relations."""
    extract = load_pipeline(model, device)
    if relations is not None:
        processor = copy(extract.processor)
        processor.relations = relations
        extract = type(extract)(extract.model.with_labels(processor).eval(), dtype="auto", device=device)
    encode, spent = extract.model.encode, []

    def timed(*inputs: torch.Tensor) -> torch.Tensor:
        states = []
        spent.append(seconds(lambda: states.append(encode(*inputs))))
        return states[0]

    extract(texts[:WARM_UP])
    extract.model.encode = timed
    whole = seconds(lambda: extract(texts))
    return {"relations": len(extract.processor.relations), "share": round(1 - sum(spent) / whole, 3)}


def command(*arguments: str) -> dict[str, Any]:
    """Time and peak memory of a `triple-extraction` command, start-up included."""
    started = time.perf_counter()
    line = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "triple_extraction_cli", *arguments]
    peak = int(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)
    return {"seconds": round(time.perf_counter() - started, 1), "peak_mb": peak // 1024}


def command_line(model: str, texts: list[str], device: str) -> dict[str, Any]:
    """`extract` from a file to a file."""
    with TemporaryDirectory() as folder:
        source = Path(folder, "texts.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        options = ["--device", device, "--output", f"{folder}/triples.jsonl", "--model", model]
        taken = command("extract", str(source), *options)
    return taken | {"per_second": round(len(texts) / taken["seconds"], 2)}
