"""What is worked out once for a model and then kept beside it."""

import hashlib
import io
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from ..workspace.files.jsonfiles import replace_file
from .cache import cache_dir

_FORMAT = 1


def cached_arrays(
    name: str, inputs: Sequence[str], compute: Callable[[], dict[str, np.ndarray]]
) -> dict[str, np.ndarray]:
    """What `compute` gives, read from disk if it has run on the same `inputs` before.

    The file is only a saving: one that is damaged is computed again, and one that can't be written is done without.
    """
    digest = hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:24]
    path = cache_dir() / "fitted" / f"{name}-{_FORMAT}-{digest}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), np.load(io.BytesIO(path.read_bytes())) as saved:
        return dict(saved)
    arrays = compute()
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, packed.getvalue())
    return arrays
