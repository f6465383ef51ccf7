"""
F1 on a test file as it is, without the spaces around punctuation, and joined into documents.

    python benchmarks/robustness.py TEST_FILE --model DIR
"""

import argparse
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from triple_extraction import TripleMetric, load_pipeline, load_triples

Row = Mapping[str, Any]
SENTENCES_A_DOCUMENT = 20


def tighten(text: str) -> str:
    """Tokenised text as people write it."""
    return re.sub(r" (?=[.,;:!?%)\]]|'s\b|n't\b)|(?<=[(\[$]) ", "", text)


def tightened(row: Row) -> Row:
    facts = [[tighten(t["subject"]["text"]), t["relation"], tighten(t["object"]["text"])] for t in row["triples"]]
    return {"text": tighten(row["text"]), "triples": facts}


def document(rows: Sequence[Row]) -> Row:
    def moved(mention: Row, by: int) -> Row:
        return (
            mention
            if mention["start"] is None
            else {**mention, "start": mention["start"] + by, "end": mention["end"] + by}
        )

    triples, offset = [], 0
    for row in rows:
        triples += [
            {**t, "subject": moved(t["subject"], offset), "object": moved(t["object"], offset)} for t in row["triples"]
        ]
        offset += len(row["text"]) + 1
    return {"text": " ".join(row["text"] for row in rows), "triples": triples}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    extract, rows = load_pipeline(options.model), list(load_triples(options.file))
    forms = {
        "sentences": rows,
        "tightened": [tightened(row) for row in rows],
        "documents": [
            document(rows[at : at + SENTENCES_A_DOCUMENT]) for at in range(0, len(rows), SENTENCES_A_DOCUMENT)
        ],
    }
    result = {}
    for name, form in forms.items():
        found = extract([row["text"] for row in form])
        scores = TripleMetric().compute(predictions=found, references=[row["triples"] for row in form])
        result[name] = {match: round(100 * row["f1"], 1) for match, row in scores["by_match"].items()}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
