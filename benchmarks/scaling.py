"""
Time and memory for one document of growing size, made of a file's texts. Each size runs in a fresh process.

    python benchmarks/scaling.py TEST_FILE --model DIR
"""

import argparse
import json
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from triple_extraction import load_pipeline, load_triples

SIZES = (100_000, 1_000_000, 10_000_000)


def measure(model: str, passage: str, characters: int) -> dict[str, float]:
    extract, text = load_pipeline(model), (passage * (characters // len(passage) + 1))[:characters]
    started = time.perf_counter()
    triples = extract(text)
    seconds = round(time.perf_counter() - started, 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024  # Linux counts kilobytes
    return {"characters": characters, "seconds": seconds, "peak_mb": peak, "triples": len(triples)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    passage = " ".join(load_triples(options.file)["text"]) + " "
    for characters in SIZES:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(json.dumps(process.submit(measure, options.model, passage, characters).result()), flush=True)


if __name__ == "__main__":
    main()
