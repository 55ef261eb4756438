"""Models run by ONNX Runtime in int8: the fast path on a CPU, with no torch in the process."""

import json
import os
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from ..workspace.errors import ModelError, OutOfMemoryError
from .cache import cache_dir
from .models import fetch, identity
from .workers import NO_MEMORY, first_line, run_worker

EXPORT_VERSION = 1
_TOKENS_PER_BATCH = 160  # So that a layer's activations stay in the processor's cache.
_SPECIAL_TOKENS = 8
_PROVIDERS = ["CPUExecutionProvider"]
_HEAD_START_SECONDS = 0.04
_RETRY_AFTER = 86_400  # seconds
_WORKERS = min(os.cpu_count() or 1, 8)


def export_folder(name: str) -> Path:
    return cache_dir() / "models" / f"{identity(name)}-v{EXPORT_VERSION}"


def load_seconds(name: str) -> float:
    """About how long a model that has been exported takes to load. Most of that is its vocabulary."""
    return 0.4 + (export_folder(name) / "tokenizer.json").stat().st_size / 8e6


def _failure_file(name: str) -> Path:
    return cache_dir() / "models" / f"{identity(name)}.out-of-memory"


def forget_failure(name: str) -> None:
    _failure_file(name).unlink(missing_ok=True)


def _out_of_memory(name: str) -> OutOfMemoryError:
    remedy = "free about 1 GB or add swap, and then run `memsearch index`"
    return OutOfMemoryError(f"memory ran out while {name} was being prepared; {remedy}")


def ensure_export(role: str, name: str, progress: bool = False) -> Path:
    """The folder of the model's export, which the first caller makes. If memory runs out, none tries for a day."""
    folder, failed = export_folder(name), _failure_file(name)
    if folder.is_dir():
        return folder
    fetch(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "export.lock"):
        if folder.is_dir():
            return folder
        if failed.exists() and time.time() - failed.stat().st_mtime < _RETRY_AFTER:
            raise _out_of_memory(name)
        if progress:
            print(f"memsearch: tuning {name} for the CPU; this happens once", file=sys.stderr)
        scratch = folder.parent / "unfinished"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        failure = run_worker("export", role, name, str(scratch))
        if failure and failure.out_of_memory:
            failed.touch()
            raise _out_of_memory(name)
        if failure:
            raise ModelError(f"can't export {name} to ONNX ({failure.cause}); set MEMSEARCH_BACKEND=torch")
        scratch.rename(folder)
    return folder


class _Exported:
    def __init__(self, role: str, name: str) -> None:
        folder = ensure_export(role, name)
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Whole batches side by side use the cores better than one batch split among them.
        options.intra_op_num_threads = 1
        try:
            with ThreadPoolExecutor(1) as pool:
                session = pool.submit(onnxruntime.InferenceSession, folder / "model.onnx", options, _PROVIDERS)
                # The tokenizer holds the interpreter's lock while it loads. The session needs it only at first.
                wait([session], _HEAD_START_SECONDS)
                self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._session = session.result()
            facts = json.loads((folder / "export.json").read_bytes())
            self._prompts: dict[str, str] = facts["prompts"]
            self._max_tokens: int = facts["max_tokens"]
            self._tokenizer.enable_truncation(self._max_tokens)
        except Exception as error:  # Both libraries raise bare exceptions.
            if NO_MEMORY.search(repr(error)):
                raise _out_of_memory(name) from error
            raise ModelError(f"the export of {name} is damaged ({first_line(error)}); delete {folder}") from error
        self._tokenizer.no_padding()
        # ONNX Runtime adds up a batch of one in another order, so mean pooling would differ in its last bit.
        self._one_at_a_time = b"ReduceSum" in (folder / "model.onnx").read_bytes()
        self._inputs = {item.name for item in self._session.get_inputs()}

    def _run(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """A row for each text. Nothing is padded, so no text's row depends on the others."""
        encodings = [self._tokenizer.encode(t) if isinstance(t, str) else self._tokenizer.encode(*t) for t in texts]
        by_length: dict[int, list[int]] = defaultdict(list)
        for place, encoding in enumerate(encodings):
            by_length[len(encoding)].append(place)
        batches = []
        for length, places in sorted(by_length.items(), reverse=True):
            size = 1 if self._one_at_a_time else max(1, _TOKENS_PER_BATCH // length)
            batches += [places[start : start + size] for start in range(0, len(places), size)]

        def run(places: list[int]) -> NDArray[np.float32]:
            feed = {"ids": np.array([encodings[place].ids for place in places])}
            if "types" in self._inputs:
                feed["types"] = np.array([encodings[place].type_ids for place in places])
            return np.asarray(self._session.run(None, feed)[0], np.float32)

        if len(batches) == 1:
            return run(batches[0])
        with ThreadPoolExecutor(_WORKERS) as pool:
            rows = np.concatenate(list(pool.map(run, batches)))
        return rows[np.argsort(np.concatenate(batches))]


class OnnxEmbedder(_Exported):
    def __init__(self, name: str) -> None:
        super().__init__("embedder", name)

    def fits(self, text: str, kind: str) -> bool:
        whole = self._prompts[kind] + text
        if whole.isascii() and len(whole) + _SPECIAL_TOKENS <= self._max_tokens:  # No letter makes two tokens.
            return True
        return not self._tokenizer.encode(whole).overflowing

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def embed(self, texts: Sequence[str], kind: str) -> NDArray[np.float32]:
        return self._run([self._prompts[kind] + text for text in texts])


class OnnxPairScorer(_Exported):
    def __init__(self, name: str) -> None:
        super().__init__("scorer", name)
        self.vocabulary_size = self._tokenizer.get_vocab_size(with_added_tokens=False)

    def score(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        return self._run(pairs)
