"""What each conversation has been given already. Only hashes are kept, and losing them costs only a repeat."""

import hashlib
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .results import Result

_KEPT_SECONDS = 7 * 24 * 3600


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _mark(result: Result) -> bytes:
    return _digest(f"{result.text}\n{result.heading}").encode()


class EarlierTurns:
    def __init__(self, audience_folder: Path, name: str) -> None:
        self._file = audience_folder / "conversations" / _digest(name)

    def unseen(self, results: Iterable[Result]) -> list[Result]:
        given = set(self._file.read_bytes().split()) if self._file.exists() else set()
        return [result for result in results if _mark(result) not in given]

    def record(self, results: Iterable[Result]) -> None:
        if not self._file.exists():
            self._file.parent.mkdir(exist_ok=True)
            for other in self._file.parent.iterdir():
                with suppress(FileNotFoundError):
                    if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                        other.unlink()
        with self._file.open("ab") as file:
            file.write(b"".join(_mark(result) + b"\n" for result in results))

    def reset(self) -> None:
        self._file.unlink(missing_ok=True)
