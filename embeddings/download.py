"""Download a model from the Hugging Face hub or its mirror. workers.py runs this, so its settings touch no caller."""

import logging
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from .models import KNOWN, WEIGHTS, has_known_weights, repository_of
from .workers import give_up

_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*", "*.onnx", "*.h5", "*.ot", "*.msgpack", "*.gguf"]
_STALL_SECONDS = 20


def _give_up_on_a_stall(folder: Path) -> None:
    """Some of the client's requests have no time limit, and it tries the others many times."""
    size, grew_at = 0, time.monotonic()
    while time.monotonic() - grew_at < _STALL_SECONDS:
        time.sleep(0.5)
        with suppress(OSError):
            if (now := sum(file.lstat().st_size for file in folder.rglob("*"))) != size:
                size, grew_at = now, time.monotonic()
    give_up(f"nothing has come from the hub for {_STALL_SECONDS} s")


def _download(name: str, commit: str | None) -> Path:
    """The weights come last, so that an interrupted download never looks whole."""
    download = partial(snapshot_download, name, revision=commit)
    folder = Path(download(ignore_patterns=[*_OTHER_RUNTIMES, "*.safetensors", "*.bin"]))
    download(allow_patterns=["*.safetensors", "*/*.bin"], ignore_patterns=_OTHER_RUNTIMES)
    if not any(folder.glob("*.safetensors")):
        download(allow_patterns="*.bin", ignore_patterns=_OTHER_RUNTIMES)
    return folder


def main(name: str) -> None:
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    constants.HF_HUB_DISABLE_XET = True  # Xet fetches from servers of its own, past any mirror.
    constants.DOWNLOAD_CHUNK_SIZE = 2**16  # So that a slow download is seen to grow.
    threading.Thread(target=_give_up_on_a_stall, args=[repository_of(name)], daemon=True).start()
    if name not in KNOWN:
        _download(name, None)
        return
    try:
        folder = _download(name, KNOWN[name].commit)
    except (HfHubHTTPError, LocalEntryNotFoundError):  # A mirror may have only the latest commit.
        folder = _download(name, None)
    if not has_known_weights(name, folder):
        for file in ((folder / WEIGHTS).resolve(), folder / WEIGHTS):
            file.unlink(missing_ok=True)
        give_up("the hub sent other weights than those that this release was tested with")
