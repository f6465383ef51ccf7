"""
Time and memory of `triple-extraction graph` on generated triples, start-up included. Nine in ten are distinct facts.

    python benchmarks/graphs.py
"""

import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import machine
import timing

SIZES = {
    ".csv": (100_000, 1_000_000),
    **dict.fromkeys((".json", ".html", ".graphml"), (20_000, 200_000)),
    **dict.fromkeys((".ttl", ".jsonld"), (2_000, 20_000)),
}
TRIPLES_A_TEXT = 2


def write_triples(path: Path, count: int) -> None:
    rng, line = random.Random(0), ""
    with path.open("w") as file:
        for number in range(count // TRIPLES_A_TEXT):
            if number % 10 != 9:
                names = [f"Entity {rng.randrange(count // 2)}" for _ in range(TRIPLES_A_TEXT + 1)]
                text = f"{names[0]} is known for its ties to {' and also to '.join(names[1:])}, as many have said."
                first, *others = (
                    {"text": name, "start": text.index(name), "end": text.index(name) + len(name), "type": "ORG"}
                    for name in names
                )
                triples = [
                    {
                        "subject": first,
                        "relation": f"relation {rng.randrange(96)}",
                        "object": one,
                        "score": rng.random(),
                    }
                    for one in others
                ]
                line = json.dumps({"text": text, "triples": triples}) + "\n"
            file.write(line)


def main() -> None:
    rows = []
    with TemporaryDirectory() as folder:
        for suffix, sizes in SIZES.items():
            for count in sizes:
                if not (source := Path(folder, f"{count}.jsonl")).exists():
                    write_triples(source, count)
                taken = timing.command("graph", str(source), "--output", f"{folder}/{count}{suffix}")
                rows.append({"suffix": suffix, "triples": count, **taken})
                print(rows[-1], flush=True)
    result = {"commit": machine.commit(), "hardware": machine.hardware(), "rows": rows}
    (Path(__file__).with_name("measurements") / "graph.json").write_text(json.dumps(result, indent=1) + "\n")


if __name__ == "__main__":
    main()
