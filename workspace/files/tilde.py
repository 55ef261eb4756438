"""Paths as people type them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. An unknown `~name` stays as it is, as in a shell; pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
