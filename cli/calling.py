"""What every command needs to call the package."""

from typing import Any


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def columns_given(text: str | None, subject: str | None, relation: str | None, target: str | None) -> dict[str, str]:
    return given(text=text, subject=subject, relation=relation, object=target)


def package() -> Any:
    """The package, without transformers' own loading bars."""
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    import triple_extraction

    return triple_extraction
