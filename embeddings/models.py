"""Finding a model's files, fetching them once, and choosing what runs them."""

import hashlib
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from ..workspace.errors import ModelError
from ..workspace.files.tilde import expanded

MAX_TOKENS = 256

# The models whose int8 export has been checked against sentence-transformers, each with the commit that is fetched.
# Indexes and exports know a model by `identity`, so whoever moves a commit must make that change too.
_TUNED = {
    "ibm-granite/granite-embedding-97m-multilingual-r2": "d0638e6c9b1f30388df3fd3187951b547c422883",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*", "*.onnx", "*.h5", "*.ot", "*.msgpack", "*.gguf"]


def full_name(model: str) -> str:
    """A folder's absolute path, or a name on the Hugging Face hub with its owner."""
    folder = expanded(model)
    if folder.is_dir():
        return str(folder.resolve())
    if model.startswith(("/", ".", "~")):
        raise ModelError(f"the model folder {model} does not exist; check MEMSEARCH_MODEL and the config file")
    return model if "/" in model else f"sentence-transformers/{model}"


def identity(name: str) -> str:
    """A short name, safe in a path, that changes when a folder's weights do."""
    files = sorted(Path(name).iterdir()) if Path(name).is_absolute() else []
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    digest = hashlib.sha256(repr((name, stamps)).encode()).hexdigest()[:12]
    return f"{re.sub(r'[^A-Za-z0-9.-]', '_', Path(name).name)[:60]}-{digest}"


@cache
def _has_gpu() -> bool:
    """Whether torch could use an NVIDIA card, judged without the seconds that importing it takes."""
    if shutil.which("nvidia-smi") is None:
        return False
    from importlib.metadata import version

    return not version("torch").endswith("+cpu")


def choose_backend(name: str, backend: str) -> str:
    if backend != "auto":
        return backend
    return "onnx" if name in _TUNED and not _has_gpu() else "torch"


def _is_whole(folder: Path) -> bool:
    needs = (("*.safetensors", "*.bin"), ("tokenizer.json", "vocab.*", "*.model"), ("config.json", "modules.json"))
    return all(any(any(folder.rglob(pattern)) for pattern in choices) for choices in needs)


def cached_folder(name: str) -> Path | None:
    """The model's folder, if it is whole on this machine. Never touches the network.

    The pinned commit comes first, then whichever was downloaded under the model's name alone.
    """
    if Path(name).is_absolute():
        return Path(name)
    from huggingface_hub import constants

    repository = Path(constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"
    latest = repository / "refs/main"
    commits = (_TUNED.get(name), latest.read_text().strip() if latest.is_file() else None)
    return next(filter(_is_whole, (repository / "snapshots" / commit for commit in commits if commit)), None)


@contextmanager
def _silenced(logger: str) -> Iterator[None]:
    log = logging.getLogger(logger)
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        log.setLevel(level)


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]


def fetch(name: str) -> Path:
    """The model's folder. The first call downloads it, with a progress bar."""
    if folder := cached_folder(name):
        return folder
    from huggingface_hub import snapshot_download

    download = partial(snapshot_download, name, revision=_TUNED.get(name))
    try:
        with _silenced("huggingface_hub"):
            # The weights come last, so that an interrupted download never looks whole.
            folder = Path(download(ignore_patterns=[*_OTHER_RUNTIMES, "*.safetensors", "*.bin"]))
            download(allow_patterns=["*.safetensors", "*/*.bin"], ignore_patterns=_OTHER_RUNTIMES)
            if not any(folder.glob("*.safetensors")):
                download(allow_patterns="*.bin", ignore_patterns=_OTHER_RUNTIMES)
        if not _is_whole(folder):
            raise FileNotFoundError("its weights or its tokenizer are missing")
        return folder
    except Exception as error:  # The hub's errors, its HTTP client's and the disk's share no base.
        raise ModelError(
            f"can't fetch the model {name} ({first_line(error)}); check the name and the network, "
            "or set HF_ENDPOINT to a mirror of the hub, or MEMSEARCH_MODEL to a folder that holds it"
        ) from error
