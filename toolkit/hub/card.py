"""Writes a model card from a model and the summary of its training."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

LIBRARY = "transformers"
TAG = "triple-extraction"
PLACEHOLDER = "path/to/this-model"  # `upload_model` puts the repository's id in its place
_TEMPLATE = Path(__file__).with_name("card.jinja")
_MARK = "<!-- Written by triple-extraction. -->"
_ARCHITECTURES = {"prespan": "PRE-Span", "aarel": "AARel"}


def card_name(folder: Path) -> str:
    """README.md, unless the folder has one that is not a card of ours."""
    readme = folder / "README.md"
    return "MODEL_CARD.md" if readme.exists() and _MARK.encode() not in readme.read_bytes() else readme.name


def _cell(value: object) -> str:
    """Users' labels stay text in a Markdown table."""
    return re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", " ".join(str(value).split()))


def model_card(model: Any, summary: Mapping[str, Any]) -> ModelCard:
    """
    Args:
        summary: As `TripleExtractionTrainer.summary` gives it; every key may be missing. `metadata` adds to the
            card's header, but for its `description`, which opens the text. `split` names what `scores` were taken on.
    """
    metadata = dict(summary.get("metadata") or {})
    description, scores, split = metadata.pop("description", None), summary.get("scores"), summary.get("split")
    datasets, tags = (_listed(metadata.pop(name, None)) for name in ("datasets", "tags"))
    results = [
        EvalResult(
            task_type=TAG,
            task_name="Triple extraction",
            dataset_type=datasets[0] if datasets else "unknown",
            dataset_name=datasets[0] if datasets else "Own annotations",
            dataset_split=split or "validation",
            metric_type=metric,
            metric_value=round(scores[metric], 4),
        )
        for metric in ("precision", "recall", "f1")
        if scores
    ]
    header = {
        "library_name": LIBRARY,
        "base_model": model.config.base_model,
        "license": "unknown",
        "model_name": f"{_ARCHITECTURES[model.config.model_type]} triple extractor",
    } | metadata
    data = ModelCardData(
        datasets=datasets or None,
        tags=list(dict.fromkeys([TAG, "relation-extraction", "knowledge-graph", *tags])),
        eval_results=results or None,
        **header,
    )
    return ModelCard.from_template(
        data,
        template_str=_TEMPLATE.read_text(encoding="utf-8"),
        title=header["model_name"],
        architecture=_ARCHITECTURES[model.config.model_type],
        description=description,
        config=model.config,
        processor=model.processor,
        summary=summary,
        cell=_cell,
        mark=_MARK,
        placeholder=PLACEHOLDER,
    )


def _listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value or [])
