"""
Rewrite the tables in the docs from the result files. A table stands between `<!-- name -->` and `<!-- end -->`.

    python benchmarks/report.py
"""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import speed_tables
from markdown_table import percent, table

HERE = Path(__file__).parent
DOCS = HERE.parent / "docs"
PAGES = (DOCS / "benchmarks.md", DOCS / "results.md")


def results() -> dict[str, Any]:
    return {path.stem: json.loads(path.read_bytes()) for path in sorted((HERE / "results").glob("*.json"))}


def overall() -> str:
    def cells(name: str, run: Any) -> list[Any]:
        scores = [*run["test"].values(), run["validation"]["f1"]]
        where = run["hardware"]["gpu"] or f"CPU threads: {run['hardware']['threads']}"
        epochs = run["settings"]["resolved"]["num_train_epochs"]
        return [f"`{name}`", run["match"], *map(percent, scores), epochs, f"{run['minutes']:.0f} ({where})"]

    header = ["Recipe", "Match", "Precision", "Recall", "F1", "Validation F1", "Epochs", "Minutes"]
    return table(header, (cells(*item) for item in results().items()))


def breakdowns() -> str:
    def cells(run: Any) -> list[str]:
        groups = run["by_overlap"] | run["by_triple_count"] | run
        return [percent(groups.get(key, {}).get("f1")) for key in columns]

    columns = ["Normal", "SEO", "EPO", "1", "2", "3", "4", "5+", "entities", "relation_detection"]
    header = ["Recipe", *(name.replace("_", " ").replace("ent", "Ent").replace("rel", "Rel") for name in columns)]
    return table(header, ([f"`{name}`", *cells(run)] for name, run in results().items()))


def further_scores(key: str) -> str:
    scored = {name: run[key] for name, run in results().items() if key in run}
    rows = ([f"`{name}`", *map(percent, scores.values())] for name, scores in scored.items())
    return table(["Recipe", "Precision", "Recall", "F1"], rows)


def not_run() -> str:
    done = {run["recipe"] for run in results().values()}
    return ", ".join(f"`{p.stem}`" for p in sorted((HERE / "recipes").glob("*.yaml")) if p.stem not in done) + "."


def measured(name: str) -> Any:
    return json.loads((HERE / "measurements" / f"{name}.json").read_bytes())


def speed(part: str) -> str:
    return speed_tables.TABLES[part](measured("speed-cpu")[part]["rows"])


def graphs() -> str:
    rows = (
        [f"`{r['suffix']}`", f"{r['triples']:,}", r["seconds"], f"{r['peak_mb']:,}"] for r in measured("graph")["rows"]
    )
    return table(["Format", "Triples", "Seconds", "Peak MB"], rows)


SECTIONS: dict[str, Callable[[], str]] = {
    **{build.__name__: build for build in (overall, breakdowns, not_run, graphs)},
    **{part: partial(further_scores, f"test_{part}") for part in ("documents", "on_tokens")},
    **{part: partial(speed, part) for part in speed_tables.TABLES},
}


def rewritten(page: Path) -> str:
    return re.sub(
        r"<!-- (\w+) -->.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n\n{SECTIONS[found[1]]()}\n\n<!-- end -->",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )


def main() -> None:
    for page in PAGES:
        page.write_text(rewritten(page), encoding="utf-8")
    speed_tables.plot(measured("speed-cpu")["lists"]["rows"], DOCS / "images" / "speed.png")


if __name__ == "__main__":
    main()
