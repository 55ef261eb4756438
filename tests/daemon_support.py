"""A daemon of the test's own, run from a copy of the code that a test may edit and nobody else does."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from support import ROOT

ROOMS = ("workspace", "language", "embeddings", "indexer", "retrieval", "upkeep", "adapters", "api", "hosts", "cli")


def copy_of_the_code(folder):
    for room in ROOMS:
        shutil.copytree(ROOT / room, folder / "agent_memsearch" / room)
    return folder


@contextmanager
def runtime_folder():
    """Short enough for a socket's path. No daemon outlives it."""
    folder = Path(tempfile.mkdtemp(prefix="ms-", dir="/tmp"))
    try:
        yield folder
    finally:
        for pid in daemons(folder):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        shutil.rmtree(folder)


def daemons(folder):
    """The live processes that were started to listen in that folder."""
    listed = subprocess.run(["ps", "-axww", "-o", "pid=,args="], capture_output=True, text=True, errors="replace")
    return [int(line.split()[0]) for line in listed.stdout.splitlines() if f"daemon_process {folder}/" in line]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def bullets(count, word="item"):
    return "".join(f"- {word} {number} of lot {number * 7919 % 1000}\n" for number in range(count))


def configure(root, **settings):
    (root / ".memsearch").mkdir(exist_ok=True)
    (root / ".memsearch/config.json").write_text(json.dumps(settings))
