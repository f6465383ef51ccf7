"""Imports the libraries that only some features need."""

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        command = f'pip install "triple-extraction[{extra}]"'
        raise ModuleNotFoundError(f"This needs {error.name}, from the `{extra}` extra: {command}") from None
