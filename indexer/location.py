"""Where a workspace's indexes are."""

import hashlib
import os
from pathlib import Path

from ..embeddings.cache import cache_dir
from ..workspace.layout import Workspace
from ..workspace.privacy.layers import INDEX_FOLDER


def index_folder(workspace: Workspace) -> Path:
    """`memory/embeddings`, or a folder in the user's cache if the workspace is read-only."""
    folder = workspace.memory_dir / INDEX_FOLDER
    present = next(path for path in (folder, *folder.parents) if path.exists())
    if os.access(present, os.W_OK) and present.stat().st_mode & 0o222:
        return folder
    return cache_dir() / "indexes" / hashlib.sha256(os.fsencode(workspace.root)).hexdigest()[:16]
