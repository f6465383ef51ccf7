"""
Measure every speed figure, and print the tables. Run it on an idle machine, after the recipes that train the models.

    python benchmarks/speed.py [--data DIR] [--device cuda] [--only PART ...]
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import corpora
import machine
import speed_tables
import timing
from epochs import CLASSES, epoch_seconds

from triple_extraction import export_model, load_triples

Result = dict[str, Any]

ENCODER = "google-bert/bert-base-cased"
SINGLE_CALLS = 100
SMALL = {"WebNLG": 150, "NYT": 100, "documents": 15}  # texts at 1x: about as many tokens in each
FEW_RELATIONS = 24  # as many as NYT has


@dataclass
class Bench:
    models: dict[str, str]
    data: Path | None
    device: str
    repeats: int

    def __post_init__(self) -> None:
        self.folder = corpora.prepare("webnlg", self.data)
        self.train, self.test = (list(load_triples(self.folder / f"{split}.json")) for split in ("train", "test"))
        self.texts = [row["text"] for row in self.test]

    @cached_property
    def paths(self) -> dict[str, str]:
        """Each model's folder, and on a CPU that of its int8 export, which is made when first needed."""
        paths = self.models | {"starter": str(files("triple_extraction") / "starter")}
        if self.device == "cpu":
            for name, model in list(paths.items()):
                exported = paths[f"{name} int8"] = f"runs/{Path(model).name}-int8"
                if not Path(exported, "config.json").exists():
                    sample = [row["text"] for row in self.train] if name in self.models else None
                    timing.apart(export_model, model, exported, sample)
        return paths

    def lists(self) -> Result:
        result = {"baseline": timing.apart(timing.bare_encoder, ENCODER, self.texts, 32, self.repeats, self.device)}
        for name, model in self.paths.items():
            if name in CLASSES:
                result[f"{name} fp32"] = timing.apart(timing.in_lists, model, "float32", self.test, 1, self.device)
            rows = [{"text": text} for text in self.texts] if "starter" in name else self.test  # it has other relations
            result[name] = timing.apart(timing.in_lists, model, "auto", rows, self.repeats, self.device)
        return result

    def single_calls(self) -> Result:
        texts = self.texts[:: len(self.texts) // SINGLE_CALLS][:SINGLE_CALLS]
        return {"baseline": timing.apart(timing.bare_encoder, ENCODER, texts, 1, self.repeats, self.device)} | {
            name: timing.apart(timing.one_by_one, model, texts, self.repeats, self.device)
            for name, model in self.paths.items()
        }

    def shares(self) -> Result:
        counts = Counter(triple["relation"] for row in self.train for triple in row["triples"])
        label_sets = {"few": [name for name, _ in counts.most_common(FEW_RELATIONS)], "all": None}
        return {
            name: {
                key: timing.apart(timing.beside_the_encoder, self.models[name], relations, self.texts, self.device)
                for key, relations in label_sets.items()
            }
            for name in CLASSES
        }

    def sizes(self) -> Result:
        inputs = {
            "WebNLG": [row["text"] for row in self.train],
            "NYT": [row["text"] for row in json.loads(corpora.fetch("NYT/test_triples.json", self.data))],
            "documents": corpora.fetch("Re-DocRED/unlabelled_documents.txt", self.data).decode().splitlines(),
        }
        result: Result = {}
        for name, corpus, times in product(("prespan", "prespan int8", "starter int8"), inputs, (1, 10)):
            if name in self.paths:
                model, texts = self.paths[name], inputs[corpus][: times * SMALL[corpus]]
                rows, repeats = [{"text": text} for text in texts], self.repeats if times == 1 else 1
                result.setdefault(name, {})[f"{len(texts)} {corpus}"] = {
                    "python": timing.apart(timing.in_lists, model, "auto", rows, repeats, self.device),
                    "command": timing.command_line(model, texts, self.device),
                }
        return result

    def start_up(self) -> Result:
        chosen = {name: self.paths[name] for name in ("starter", "prespan", "prespan int8") if name in self.paths}
        return {
            name: median(
                timing.command_line(model, self.texts[:1], self.device)["seconds"] for _ in range(self.repeats)
            )
            for name, model in chosen.items()
        }

    def epochs(self) -> Result:
        file = self.folder / "train.json"
        return {
            f"{architecture} {variant}": {
                key: timing.apart(epoch_seconds, ENCODER, architecture, variant, file, padded, steps, self.device)
                for key, padded, steps in (("ours", False, 24), ("padded", True, 2))
            }
            for architecture, variant in product(CLASSES, ("default", "paper"))
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in CLASSES:
        parser.add_argument(f"--{name}", default=f"runs/webnlg-{name}", help="A model that was trained on WebNLG.")
    parser.add_argument("--student", help="One that was distilled on WebNLG, to measure beside the starter.")
    parser.add_argument("--data", type=Path, help="A folder with the corpora. By default they are downloaded.")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=speed_tables.TABLES, help="Keep the other parts as they are.")
    options = parser.parse_args()
    models = {name: getattr(options, name) for name in (*CLASSES, "student") if getattr(options, name)}
    bench = Bench(models, options.data, options.device, options.repeats)
    path = Path(__file__).with_name("measurements") / f"speed-{options.device}.json"
    path.parent.mkdir(exist_ok=True)
    result = json.loads(path.read_bytes()) if options.only and path.exists() else {}
    for part in options.only or speed_tables.TABLES:
        result[part] = {"commit": machine.commit(), "hardware": machine.hardware(), "rows": getattr(bench, part)()}
        path.write_text(json.dumps(result, indent=1) + "\n")
        print(speed_tables.TABLES[part](result[part]["rows"]), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
