"""Finding a model's files, fetching them once, and choosing what runs them."""

import hashlib
import re
import shutil
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..workspace.errors import ModelError
from ..workspace.files.tilde import expanded
from .workers import run_worker

MAX_TOKENS = 256
WEIGHTS = "model.safetensors"


class Pin(NamedTuple):
    """The `commit` to fetch first. Any other will do if its weights have this `sha256`."""

    commit: str
    sha256: str


# The models whose int8 export has been checked against sentence-transformers.
# Indexes and exports know a model by `identity`, so whoever changes its weights must change that too.
KNOWN = {
    "ibm-granite/granite-embedding-97m-multilingual-r2": Pin(
        "d0638e6c9b1f30388df3fd3187951b547c422883", "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be"
    ),
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"
    ),
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": Pin(
        "1427fd652930e4ba29e8149678df786c240d8825", "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4"
    ),
    "cross-encoder/ms-marco-MiniLM-L6-v2": Pin(
        "233902d25c440f23af6f7d6e94d2946bac0bee0a", "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"
    ),
}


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
    return "onnx" if name in KNOWN and not _has_gpu() else "torch"


def _is_whole(folder: Path) -> bool:
    needs = (("*.safetensors", "*.bin"), ("tokenizer.json", "vocab.*", "*.model"), ("config.json", "modules.json"))
    return all(any(any(folder.rglob(pattern)) for pattern in choices) for choices in needs)


@cache
def _sha256(file: Path, changed_at: int) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def has_known_weights(name: str, folder: Path) -> bool:
    file = folder / WEIGHTS
    return file.is_file() and _sha256(file, file.stat().st_mtime_ns) == KNOWN[name].sha256


def repository_of(name: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"


def cached_folder(name: str) -> Path | None:
    """The model's folder, if it is whole on this machine. Never touches the network."""
    if Path(name).is_absolute():
        return Path(name)
    snapshots, latest = repository_of(name) / "snapshots", repository_of(name) / "refs/main"
    if name not in KNOWN:
        return next(filter(_is_whole, [snapshots / latest.read_text().strip()] if latest.is_file() else ()), None)
    if _is_whole(pinned := snapshots / KNOWN[name].commit):
        return pinned
    return next(
        (each for each in sorted(snapshots.glob("*")) if _is_whole(each) and has_known_weights(name, each)), None
    )


def fetch(name: str) -> Path:
    """The model's folder. The first call downloads it, with a progress bar."""
    if folder := cached_folder(name):
        return folder
    failure = run_worker("download", name, shows_progress=True)
    if folder := None if failure else cached_folder(name):
        return folder
    raise ModelError(
        f"can't fetch the model {name} ({failure.cause if failure else 'its weights or its tokenizer are missing'}); "
        "check the name and the network, or set HF_ENDPOINT to a mirror of the hub, or MEMSEARCH_MODEL to a folder "
        "that holds it"
    )
