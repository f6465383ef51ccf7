"""Turns what speed.py measured into tables and a plot."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from markdown_table import percent, table
from matplotlib.figure import Figure

Rows = dict[str, Any]

WORDS = {"prespan": "PRE-Span", "aarel": "AARel", "student": "Student", "baseline": "Baseline", "starter": "Starter"}


def label(name: str) -> str:
    return ", ".join(WORDS.get(word, word) for word in name.split())


def _rates(rows: Rows, key: str, title: str) -> str:
    def cells(name: str, row: Rows) -> list[str]:
        speed, runs = row["per_second"], row["runs"]
        spread = f"{min(runs):.1f} to {max(runs):.1f}" if len(runs) > 1 else "one run"
        ratio = speed / rows["baseline"]["per_second"]
        return [label(name), f"{speed:.1f}", spread, f"{ratio:.1f}x", percent(row.get(key)), f"{row['peak_mb']:,}"]

    header = ["Path", "Sentences a second", "Range", "Against the baseline", title, "Peak MB"]
    return table(header, (cells(*item) for item in rows.items()))


def _shares(rows: Rows) -> str:
    header = ["Model", *(f"{row['relations']} relations" for row in next(iter(rows.values())).values())]
    return table(header, ([label(name), *(f"{r['share']:.0%}" for r in own.values())] for name, own in rows.items()))


def _sizes(rows: Rows) -> str:
    return table(
        ["Path", "Input", "Python: texts a second", "Peak MB", "Command: texts a second", "Peak MB"],
        (
            [
                label(name),
                size,
                *(cell for r in ways.values() for cell in (f"{r['per_second']:.1f}", f"{r['peak_mb']:,}")),
            ]
            for name, inputs in rows.items()
            for size, ways in inputs.items()
        ),
    )


def _epochs(rows: Rows) -> str:
    times = {name: (row["ours"]["seconds"], row["padded"]["seconds"]) for name, row in rows.items()}
    return table(
        ["Model", "Seconds an epoch", "In fp32, padded to 100", "Ratio"],
        ([label(name), f"{ours:,}", f"{padded:,}", f"{padded / ours:.1f}x"] for name, (ours, padded) in times.items()),
    )


TABLES: dict[str, Callable[[Rows], str]] = {
    "lists": lambda rows: _rates(rows, "f1", "F1"),
    "single_calls": lambda rows: _rates(rows, "agreement_with_a_list", "Agreement with a list, %"),
    "shares": _shares,
    "epochs": _epochs,
    "start_up": lambda rows: table(["Model", "Seconds"], ([label(name), f"{s:.1f}"] for name, s in rows.items())),
    "sizes": _sizes,
}


def plot(rows: Rows, path: Path) -> None:
    """Speed against F1, with a line through the paths of each model."""
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes, baseline = figure.subplots(), rows["baseline"]["per_second"]
    for model in dict.fromkeys(name.split()[0] for name, row in rows.items() if "f1" in row):
        points = {n: (r["per_second"] / baseline, 100 * r["f1"]) for n, r in rows.items() if n.startswith(model)}
        axes.plot(*zip(*points.values(), strict=True), "o-", label=label(model))
        for name, point in points.items():
            axes.annotate(name.partition(" ")[2] or "default", point, (0, 7), textcoords="offset points", ha="center")
    axes.set(xlabel="Speed against the bare fp32 encoder", ylabel="WebNLG test F1")
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.margins(0.1, 0.2)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=100)
