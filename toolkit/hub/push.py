"""Uploads a model folder: weights, processor, code and card in one commit, and nothing else that lies in it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError

from ..registration import load_model
from .card import PLACEHOLDER, card_name, model_card


@contextmanager
def _talking_to_hub(repository: str) -> Iterator[None]:
    try:
        yield
    except HfHubHTTPError as error:
        status = error.response.status_code
        hint = " Check that your token is valid and may write there." if status in (401, 403) else ""
        reason = error.server_message or error.response.reason_phrase
        raise OSError(f"The Hub refused {repository} ({status}: {reason}).{hint} The local model is whole.") from error
    except (httpx2.TransportError, RuntimeError) as error:
        raise OSError(f"The connection to the Hub failed: {error}. The local model is whole; try again.") from error


def open_repository(repository: str, public: bool = False, token: str | None = None) -> str:
    """Create the repository if need be, and give its full id. One that is public is used only when that was asked."""
    if not (token or get_token()):
        raise OSError("There is no Hub token. Run `hf auth login`, or set HF_TOKEN.")
    api = HfApi(token=token)
    with _talking_to_hub(repository):
        try:
            return api.create_repo(repository, private=not public).repo_id
        except HfHubHTTPError as error:
            if error.response.status_code not in (403, 409):  # a token may write to a repository, yet not create one
                raise
        repository = api.create_repo(repository, private=not public, exist_ok=True).repo_id
        if not (public or api.model_info(repository).private):
            raise ValueError(f"{repository} exists and is public. Ask for a public push, or choose another name.")
    return repository


def upload_model(folder: Path, repository: str, token: str | None = None, **commit: Any) -> Any:
    """The model is loaded and saved afresh, so what goes up is complete, and holds no checkpoint or data."""
    model, card = load_model(folder), folder / card_name(folder)
    text = card.read_text(encoding="utf-8") if card.is_file() else str(model_card(model, {}))
    with TemporaryDirectory() as staging, _talking_to_hub(repository):
        model.save_pretrained(staging)
        Path(staging, "README.md").write_text(text.replace(PLACEHOLDER, repository), encoding="utf-8")
        return HfApi(token=token).upload_folder(repo_id=repository, folder_path=staging, **commit)


def push_model(folder: str | os.PathLike[str], repository: str, public: bool = False, token: str | None = None) -> str:
    """Upload a model folder as `triple-extraction push` does, and give the repository's id."""
    if not Path(folder, "config.json").is_file():
        raise FileNotFoundError(f"{folder} is not a model folder: it has no config.json.")
    repository = open_repository(repository, public, token)
    upload_model(Path(folder), repository, token, commit_message="Upload triple extractor")
    return repository
