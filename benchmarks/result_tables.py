"""The tables of the results page, from the result files and the figures that the papers print."""

import json
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from markdown_table import percent, table

HERE = Path(__file__).parent
PUBLISHED: dict[str, dict[str, float]] = yaml.safe_load((HERE / "published.yaml").read_bytes())
OVERALL = ["Precision", "Recall", "F1"]
PATTERNS = ["Normal", "SEO", "EPO"]
BREAKDOWNS = [*PATTERNS, "1", "2", "3", "4", "5+", "Entities", "Relation detection"]
ABLATION = "ablation-"
SPREADS = {name: ("test", name.lower()) for name in OVERALL} | {"Validation F1": ("validation", "f1")}


def every_run() -> dict[str, Any]:
    return {path.stem: json.loads(path.read_bytes()) for path in sorted((HERE / "results").glob("*.json"))}


def results() -> dict[str, Any]:
    """The run of each recipe with its own seed. A run with another seed has that in its name."""
    return {name: run for name, run in every_run().items() if name == run["recipe"]}


def figures(run: Any, columns: list[str]) -> list[str]:
    """A run's test scores under these headings. Those of a breakdown are its F1."""
    groups = run["by_overlap"] | run["by_triple_count"]
    groups |= {"Entities": run["entities"], "Relation detection": run["relation_detection"]}
    shares = dict(zip(OVERALL, run["test"].values(), strict=True)) | {name: own["f1"] for name, own in groups.items()}
    return [percent(shares.get(column)) for column in columns]


def overall() -> str:
    def cells(name: str, run: Any) -> list[Any]:
        scores = [*figures(run, OVERALL), percent(run["validation"]["f1"])]
        where = run["hardware"]["gpu"] or f"CPU threads: {run['hardware']['threads']}"
        epochs = run["settings"]["resolved"]["num_train_epochs"]
        encoder = Path(run["encoder"] or "").name
        return [f"`{name}`", encoder, run["match"], *scores, epochs, f"{run['minutes']:.0f} ({where})"]

    header = ["Recipe", "Encoder", "Match", *OVERALL, "Validation F1", "Epochs", "Minutes"]
    return table(header, (cells(name, run) for name, run in results().items() if not name.startswith(ABLATION)))


def breakdowns() -> str:
    runs = {name: run for name, run in results().items() if name not in PUBLISHED and not name.startswith(ABLATION)}
    return table(["Recipe", *BREAKDOWNS], ([f"`{name}`", *figures(run, BREAKDOWNS)] for name, run in runs.items()))


def papers() -> str:
    """Each `paper` run in a column beside the published one."""
    names, runs = [*OVERALL, *BREAKDOWNS], results()
    header, columns = [""], [names]
    for name in (name for name in PUBLISHED if name in runs and not name.startswith(ABLATION)):
        header += [f"`{name}`", "Published"]
        columns += [figures(runs[name], names), [str(PUBLISHED[name].get(row, "")) for row in names]]
    return table(header, zip(*columns, strict=True))


def ablations() -> str:
    runs = results()
    ours = {name: 100 * run["test"]["f1"] for name, run in runs.items()}
    theirs = {name: scores["F1"] for name, scores in PUBLISHED.items()}

    def cells(name: str, run: Any) -> list[str]:
        whole = ABLATION + run["settings"]["architecture"]
        changes = [f"{f1[name] - f1[whole]:+.1f}" if name != whole and name in f1 else "" for f1 in (ours, theirs)]
        return [f"`{name}`", percent(run["validation"]["f1"]), *figures(run, OVERALL), *changes]

    header = ["Recipe", "Validation F1", *OVERALL, "Change in F1", "Published change"]
    return table(header, (cells(name, runs[name]) for name in sorted(runs) if name.startswith(ABLATION)))


def recall_by_overlap() -> str:
    runs = {name: run for name, run in results().items() if run["corpus"] == "nyt-star-5k"}
    rows = ([f"`{name}`", *(percent(run["by_overlap"][p]["recall"]) for p in PATTERNS)] for name, run in runs.items())
    return table(["Recall", *PATTERNS], rows)


def seeds() -> str:
    """The lowest and highest scores of each recipe that was run more than once."""
    repeated = defaultdict(list)
    for run in every_run().values():
        repeated[run["recipe"]].append(run)

    def cells(name: str, runs: list[Any]) -> list[str]:
        columns = [[run[part][score] for run in runs] for part, score in SPREADS.values()]
        used = ", ".join(map(str, sorted(run["seed"] for run in runs)))
        return [f"`{name}`", used, *(f"{percent(min(own))} to {percent(max(own))}" for own in columns)]

    return table(["Recipe", "Seeds", *SPREADS], (cells(name, runs) for name, runs in repeated.items() if len(runs) > 1))


def further_scores(key: str) -> str:
    scored = {name: run[key] for name, run in results().items() if key in run}
    rows = ([f"`{name}`", *map(percent, scores.values())] for name, scores in scored.items())
    return table(["Recipe", *OVERALL], rows)


def not_run() -> str:
    done = {run["recipe"] for run in results().values()}
    return ", ".join(f"`{p.stem}`" for p in sorted((HERE / "recipes").glob("*.yaml")) if p.stem not in done) + "."


TABLES: dict[str, Callable[[], str]] = {
    **{build.__name__: build for build in (overall, breakdowns, seeds, papers, ablations, recall_by_overlap, not_run)},
    **{part: partial(further_scores, f"test_{part}") for part in ("documents", "on_tokens")},
}
