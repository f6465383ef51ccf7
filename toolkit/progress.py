"""The progress bar of extraction. It counts characters, so that it also moves within one long document."""

from typing import Any

from tqdm.auto import tqdm


def character_bar(wanted: bool, total: int | None = None) -> Any:
    """Shown on standard error when it is wanted and that is a terminal."""
    return tqdm(
        total=total, unit=" characters", unit_scale=True, disable=None if wanted else True, delay=1, leave=False
    )
