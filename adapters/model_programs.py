"""Running a program that asks a language model. The prompt goes in on stdin, since every user can read argv."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from ..workspace.errors import ServiceError

MAX_REPLY_BYTES = 2_000_000


def too_slow(timeout: float) -> ServiceError:
    return ServiceError(f"the language model gave no reply in {timeout:g} s; raise llm_timeout or try again later")


def _feed(stdin: IO[bytes], prompt: str) -> None:
    with suppress(OSError, ValueError), stdin:  # The program needn't read it all.
        stdin.write(prompt.encode(errors="replace"))


def _wait(process: subprocess.Popen[bytes], outputs: Sequence[IO[bytes]], timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.02)
        if any(os.fstat(file.fileno()).st_size > MAX_REPLY_BYTES for file in outputs):
            raise ServiceError("the language model's program printed over the limit of 2 MB; try it by hand")
        if process.returncode is not None:
            return
        if time.monotonic() > deadline:
            raise too_slow(timeout)


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    try:
        return file.read(MAX_REPLY_BYTES).decode()
    except UnicodeError:
        raise ServiceError("the language model's program must read and print UTF-8; check its locale") from None


def run_program(
    argv: Sequence[str | Path], prompt: str, env: Mapping[str, str], folder: Path, timeout: float
) -> subprocess.CompletedProcess[str]:
    """Raises `OSError` if it can't be started, and `ServiceError` if it runs out of time or prints too much."""
    with TemporaryFile() as out, TemporaryFile() as err:
        process = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=out, stderr=err, cwd=folder, env=dict(env), start_new_session=True
        )
        threading.Thread(target=_feed, args=[process.stdin, prompt], daemon=True).start()
        try:
            _wait(process, (out, err), timeout)
        except BaseException:
            with suppress(ProcessLookupError):  # A wrapper script's children would otherwise run on.
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            raise
        return subprocess.CompletedProcess(argv, process.returncode, _read(out), _read(err))
