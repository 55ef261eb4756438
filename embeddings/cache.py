"""Where what is derived from models is kept."""

import os
from pathlib import Path

from ..workspace.files.tilde import expanded


def cache_dir() -> Path:
    """The user's cache folder for memsearch. It may not exist yet."""
    if named := os.environ.get("MEMSEARCH_CACHE_DIR"):
        return expanded(named)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "memsearch"
