"""Draws the scores by overlap pattern and by number of triples."""

import os
from collections.abc import Mapping
from typing import Any

from ..extras import require

PANELS = {"by_overlap": "Overlap pattern", "by_triple_count": "Triples in the text"}
METRICS = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


def plot_scores(scores: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    """The suffix picks the format: `.png`, `.svg` or `.pdf`."""
    figure = require("matplotlib.figure", "plot").Figure(figsize=(10, 4), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, 2, sharey=True), PANELS.items(), strict=True):
        groups = {name: group for name, group in scores[key].items() if group["gold"]}
        for shift, (metric, label) in enumerate(METRICS.items(), -1):
            places = [place + 0.27 * shift for place in range(len(groups))]
            bars = axes.bar(places, [100 * group[metric] for group in groups.values()], 0.27, label=label)
            axes.bar_label(bars, fmt="%.0f", fontsize=8)
        axes.set_xticks(range(len(groups)), [f"{name}\n{group['texts']} texts" for name, group in groups.items()])
        axes.set(xlabel=title, ylim=(0, 105))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=150)
