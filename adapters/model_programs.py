"""Running a program that asks a language model. The prompt goes in on stdin, since every user can read argv."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ..workspace.errors import ServiceError


def too_slow(timeout: float) -> ServiceError:
    return ServiceError(f"the language model gave no reply in {timeout:g} s; raise llm_timeout or try again later")


def run_program(
    argv: Sequence[str | Path], prompt: str, env: Mapping[str, str], folder: Path, timeout: float
) -> subprocess.CompletedProcess[str]:
    """Raises `OSError` if it can't be started, and `ServiceError` if it runs out of time."""
    with subprocess.Popen(
        argv,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=folder,
        env=dict(env),
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        try:
            printed, said = process.communicate(prompt, timeout)
        except BaseException as error:
            # A wrapper script's children would otherwise run on, and hold the pipes open.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            if isinstance(error, subprocess.TimeoutExpired):
                raise too_slow(timeout) from None
            if isinstance(error, UnicodeError):
                raise ServiceError("the language model's program must read and print UTF-8; check its locale") from None
            raise
    return subprocess.CompletedProcess(argv, process.returncode, printed, said)
