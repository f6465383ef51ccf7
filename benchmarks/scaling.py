"""
Time and memory for one document of growing size, made of a file's texts. Each size runs in a fresh process.

    python benchmarks/scaling.py TEST_FILE [--model DIR]
"""

import argparse
import json

import timing

from triple_extraction import load_pipeline, load_triples

SIZES = (100_000, 1_000_000, 10_000_000)


def measure(model: str | None, passage: str, characters: int) -> dict[str, float]:
    extract, text, triples = load_pipeline(model), (passage * (characters // len(passage) + 1))[:characters], []
    seconds = timing.seconds(lambda: triples.extend(extract(text)))
    return {"characters": characters, "seconds": round(seconds, 1), "triples": len(triples)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--model", help="By default, the starter.")
    options = parser.parse_args()
    passage = " ".join(load_triples(options.file)["text"]) + " "
    for characters in SIZES:
        print(json.dumps(timing.apart(measure, options.model, passage, characters)), flush=True)


if __name__ == "__main__":
    main()
