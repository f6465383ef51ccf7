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

import result_tables
import speed_tables
from markdown_table import table

HERE = Path(__file__).parent
DOCS = HERE.parent / "docs"
PAGES = (DOCS / "benchmarks.md", DOCS / "results.md")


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
    "graphs": graphs,
    **result_tables.TABLES,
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
