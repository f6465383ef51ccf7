"""
Score the predictions that a run kept, without its model.

    python benchmarks/rescore.py webnlg-prespan [--data DIR]
"""

import argparse
import json
from pathlib import Path
from typing import Any

import corpora

from triple_extraction import TripleMetric, load_triples


def rescore(name: str, results: Path, data: Path | None) -> dict[str, Any]:
    run = json.loads((results / f"{name}.json").read_bytes())
    test = list(load_triples(corpora.prepare(run["corpus"], data) / "test.json"))
    found: list[list[Any]] = [[] for _ in test]
    for line in (results / "predictions" / f"{name}.jsonl").read_bytes().splitlines():
        row, *cells = json.loads(line)
        subject, target = (
            {"text": test[row]["text"][start:end], "start": start, "end": end, "type": kind}
            for start, end, kind in (cells[:3], cells[4:])
        )
        found[row].append({"subject": subject, "relation": cells[3], "object": target})
    return TripleMetric().compute(predictions=found, references=[row["triples"] for row in test], match=run["match"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="A result in benchmarks/results.")
    parser.add_argument("--data", type=Path, help="A folder with the corpora. By default they are downloaded.")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results"))
    options = parser.parse_args()
    print(json.dumps(rescore(options.name, options.results, options.data), indent=1))


if __name__ == "__main__":
    main()
