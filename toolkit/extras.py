"""Imports the libraries that only some features need."""

from importlib import import_module
from typing import Any


class MissingExtra(ImportError):
    """A library is missing. The message says how to install it."""


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f'This needs {error.name}, from the `{extra}` extra: pip install "triple-extraction[{extra}]"'
        ) from None
