"""
Train and score named recipes, and write their result files. A stopped run goes on where it was.

    python benchmarks/reproduce.py webnlg-prespan [--data DIR] [--seed N]
"""

import argparse
import dataclasses
import json
from pathlib import Path
from typing import Any

import corpora
import docred
import machine
import tokens
import yaml

from triple_extraction import Recipe, TripleMetric, load_pipeline, load_triples, model_card, train_model

HERE = Path(__file__).parent
BREAKDOWNS = ("by_overlap", "by_triple_count")


def brief(scores: dict[str, Any]) -> dict[str, float]:
    return {name: round(scores[name], 4) for name in ("precision", "recall", "f1")}


def without_text(row: int, triple: dict[str, Any]) -> list[Any]:
    subject, target = (
        [mention[key] for key in ("start", "end", "type")] for mention in (triple["subject"], triple["object"])
    )
    return [row, *subject, triple["relation"], *target]


def train(recipe: Recipe) -> dict[str, Any]:
    """Train unless that is done, and give the record of the run."""
    output = Path(str(recipe.output))
    origin = output.with_name(f"{output.name}.origin.json")
    if not (output / "config.json").exists():
        origin.parent.mkdir(parents=True, exist_ok=True)
        origin.write_text(json.dumps({"commit": machine.commit(), "hardware": machine.hardware()}))
        train_model(recipe, resume=True)
    return json.loads(origin.read_bytes()) | json.loads((output / "training_result.json").read_bytes())


def reproduce(name: str, data: Path | None, seed: int | None, results: Path, cards: Path) -> dict[str, Any]:
    path = HERE / "recipes" / f"{name}.yaml" if "/" not in name else Path(name)
    recipe, name = Recipe.from_yaml(path), path.stem
    if seed not in (None, recipe.seed):
        recipe, name = (
            dataclasses.replace(recipe, seed=seed, output=f"{recipe.output}-seed{seed}"),
            f"{name}-seed{seed}",
        )
    corpus = Path(recipe.train).parent.name
    folder, run = corpora.prepare(corpus, data), train(recipe)
    extract, test = load_pipeline(str(recipe.output)), load_triples(folder / "test.json")
    found = extract(list(test["text"]), return_entities=True)
    scores = TripleMetric().compute(
        predictions=[row["triples"] for row in found],
        references=list(test["triples"]),
        match=corpora.CORPORA[corpus].match,
        predicted_entities=[row["entities"] for row in found],
        reference_entities=list(test["entities"]),
    )
    result = {
        "recipe": path.stem,
        "corpus": corpus,
        "encoder": extract.model.config.base_model,
        "seed": recipe.seed,
        "commit": run["commit"],
        "hardware": run["hardware"],
        "minutes": round(next(entry["train_runtime"] for entry in run["log"] if "train_runtime" in entry) / 60, 1),
        "settings": yaml.safe_load(path.read_bytes()) | {"card": None, "resolved": run["summary"]["settings"]},
        "threshold": run["threshold"],
        "validation": brief(run["summary"]["scores"]["by_match"][scores["match"]]),
        "match": scores["match"],
        "test": brief(scores),
        **{part: brief(scores[part]) for part in ("entities", "relation_detection")},
        **{part: {group: brief(own) for group, own in scores[part].items() if own["texts"]} for part in BREAKDOWNS},
    }
    if scores["match"] == "typed_span":
        result["test_on_tokens"] = brief(tokens.score_on_tokens([row["triples"] for row in found], list(test)))
    if corpus == "re-docred":
        documents, names = (json.loads((folder / f"{file}.json").read_bytes()) for file in ("test_documents", "names"))
        result["test_documents"] = brief(docred.score_documents(extract, documents, names))
    (results / "predictions").mkdir(parents=True, exist_ok=True)
    (results / f"{name}.json").write_text(json.dumps(result, indent=1) + "\n")
    lines = [json.dumps(without_text(n, t)) + "\n" for n, row in enumerate(found) for t in row["triples"]]
    (results / "predictions" / f"{name}.jsonl").write_text("".join(lines))
    summary = run["summary"] | {"scores": scores, "split": "test", "metadata": recipe.card}
    model_card(extract.model, summary).save(cards / f"{name}.md")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="+", help="Names in benchmarks/recipes, or paths.")
    parser.add_argument("--data", type=Path, help="A folder with the corpora. By default they are downloaded.")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--results", type=Path, default=HERE / "results")
    parser.add_argument("--cards", type=Path, default=HERE.parent / "model_cards")
    options = parser.parse_args()
    for name in options.recipes:
        print(name, json.dumps(reproduce(name, options.data, options.seed, options.results, options.cards)["test"]))


if __name__ == "__main__":
    main()
