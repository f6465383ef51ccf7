"""The life of a run's output folder: empty, interrupted, finished."""

import json
import shutil
from pathlib import Path
from typing import Any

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


def claim(output: Path, fingerprint: dict[str, str], resume: bool, overwrite: bool, writes: bool) -> str | None:
    """Prepare the folder for a run, and give the checkpoint to continue from. Of several processes, one `writes`."""
    checkpoint = last_checkpoint(output)
    if checkpoint and resume:
        before = json.loads((output / RUNNING).read_bytes()) if (output / RUNNING).exists() else {}
        if changed := [name for name in fingerprint if before.get(name) != fingerprint[name]]:
            raise ValueError(f"The run in {output} cannot be resumed with other settings: {', '.join(changed)}.")
        return checkpoint
    if checkpoint and not overwrite:
        raise FileExistsError(f"{output} holds an interrupted run. Ask to resume it, or to overwrite it.")
    if writes:
        _remove_checkpoints(output)
        output.mkdir(parents=True, exist_ok=True)
        (output / RUNNING).write_text(json.dumps(fingerprint, indent=2), encoding="utf-8")
    return None


def finish(model: Any, result: dict[str, Any], output: Path) -> None:
    """Save the model so that a kill at any moment leaves no half-written one that would load."""
    staging = output / ".saving-model"
    shutil.rmtree(staging, ignore_errors=True)
    model.save_pretrained(staging)
    (staging / RESULT).write_text(json.dumps(result, indent=2), encoding="utf-8")
    (output / FINISHED).unlink(missing_ok=True)
    for path in sorted(staging.iterdir(), key=lambda path: path.name == FINISHED):
        path.replace(output / path.name)
    staging.rmdir()
    (output / RUNNING).unlink()
    _remove_checkpoints(output)


def _remove_checkpoints(output: Path) -> None:
    for path in _checkpoints(output):
        shutil.rmtree(path)
