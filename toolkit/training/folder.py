"""The life of a run's output folder: empty, interrupted, finished."""

import json
import shutil
from pathlib import Path
from typing import Any

from ..hub.card import card_name, model_card

FINISHED = "config.json"  # moved in last: a folder that has it holds a whole model
RUNNING = "unfinished_run.json"
RESULT = "training_result.json"


def refuse_finished(output: Path, resuming: bool = False) -> None:
    """Only a run that was allowed to replace the model, and was then interrupted, may go on."""
    if (output / FINISHED).exists() and not (resuming and (output / RUNNING).exists()):
        raise FileExistsError(f"{output} already holds a model. Choose another folder, or ask to overwrite it.")


def _checkpoints(output: Path) -> list[Path]:
    found = [path for path in output.glob("checkpoint-*") if path.name.removeprefix("checkpoint-").isdigit()]
    return sorted(found, key=lambda path: int(path.name.removeprefix("checkpoint-")))


def last_checkpoint(output: Path) -> str | None:
    """The newest checkpoint that was written to its end. The trainer writes its state last."""
    for path in reversed(_checkpoints(output)):
        try:
            json.loads((path / "trainer_state.json").read_bytes())
        except (FileNotFoundError, ValueError):
            continue
        return str(path)
    return None


def last_usable(output: Path, fingerprint: dict[str, str], resume: bool, overwrite: bool) -> str | None:
    """The checkpoint that this run continues from, or None when it may start afresh."""
    checkpoint = last_checkpoint(output)
    if checkpoint and resume:
        before = json.loads((output / RUNNING).read_bytes()) if (output / RUNNING).exists() else {}
        if changed := [name for name in fingerprint if before.get(name, "None") != fingerprint[name]]:
            raise ValueError(f"The run in {output} cannot be resumed with other settings: {', '.join(changed)}.")
        return checkpoint
    if checkpoint and not overwrite:
        raise FileExistsError(f"{output} holds an interrupted run. Ask to resume it, or to overwrite it.")
    return None


def claim(output: Path, fingerprint: dict[str, str]) -> None:
    """Prepare the folder for a fresh run."""
    _remove_checkpoints(output)
    output.mkdir(parents=True, exist_ok=True)
    (output / RUNNING).write_text(json.dumps(fingerprint, indent=2), encoding="utf-8")


def save_whole(model: Any, output: Path, summary: dict[str, Any], files: dict[str, str] | None = None) -> None:
    """Save a model, its card and other `files`, so that a kill at any moment leaves no half of one that would load."""
    staging = output / ".saving-model"
    shutil.rmtree(staging, ignore_errors=True)
    model.save_pretrained(staging)
    for name, content in ({card_name(output): str(model_card(model, summary))} | (files or {})).items():
        (staging / name).write_text(content, encoding="utf-8")
    (output / FINISHED).unlink(missing_ok=True)
    for path in sorted(staging.iterdir(), key=lambda path: path.name == FINISHED):
        path.replace(output / path.name)
    staging.rmdir()


def finish(model: Any, result: dict[str, Any], output: Path) -> None:
    save_whole(model, output, result["summary"], {RESULT: json.dumps(result, indent=2)})
    (output / RUNNING).unlink()
    _remove_checkpoints(output)


def _remove_checkpoints(output: Path) -> None:
    for path in _checkpoints(output):
        shutil.rmtree(path)
