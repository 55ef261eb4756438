"""The systems under comparison: installing them, and talking to their drivers."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

from agent_memsearch.embeddings.models import fetch, full_name

from .endpoint import endpoint_for

DRIVERS = Path(__file__).parent / "drivers"
_QUIET = {"ANONYMIZED_TELEMETRY": "False", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1"}


@dataclass(frozen=True)
class System:
    """One with `requirements` gets a virtual environment of its own. `served` means that it embeds by our endpoint."""

    label: str
    driver: str
    requirements: tuple[str, ...] = ()
    served: bool = False
    env: Mapping[str, str] = field(default_factory=dict)


# The peer gets the torch release that is installed here, which spares a CPU machine a CUDA build.
_TORCH = f"torch=={version('torch').partition('+')[0]}"
SYSTEMS = {
    "memsearch": System("memsearch", "own.py"),
    "deep": System("memsearch --deep", "own.py", env={"BENCHMARK_DEEP": "1"}),
    "bm25": System("BM25 alone", "bm25.py"),
    "chroma": System("Chroma, 800-character chunks", "plain_chroma.py", served=True),
    "zilliz": System("Zilliz memsearch 0.4.23", "zilliz.py", (_TORCH, "memsearch[local]==0.4.23")),
    "mempalace": System("MemPalace 3.11.0", "palace.py", ("mempalace==3.11.0",), served=True),
}


def python_for(name: str, work: Path) -> Path:
    """The interpreter that runs a system. The first call installs a peer under `work`."""
    requirements = SYSTEMS[name].requirements
    if not requirements:
        return Path(sys.executable)
    folder = work / "environments" / name
    python, installed = folder / "bin/python", folder / "requirements.txt"
    if not installed.exists() or installed.read_text().split() != list(requirements):
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        for requirement in requirements:
            subprocess.run([python, "-m", "pip", "install", "--quiet", requirement], check=True)
        installed.write_text("\n".join(requirements))
    return python


def copy_workspace(source: Path, target: Path) -> Path:
    """A writable copy, with no index in it."""
    shutil.copytree(source, target, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("embeddings"))
    for folder, _, _ in os.walk(target):
        Path(folder).chmod(0o755)
    return target


class Driver:
    """A system that has indexed a workspace. `index_seconds` includes loading its model, unless that is served."""

    def __init__(self, requests: IO[str], answers: IO[str], log: Path) -> None:
        self._requests, self._answers, self._log = requests, answers, log
        self.index_seconds: float = self._answer()["seconds"]

    def _answer(self) -> dict[str, Any]:
        if line := self._answers.readline():
            return json.loads(line)
        raise SystemExit(f"the driver stopped:\n{self._log.read_text(errors='replace')[-2000:]}")

    def search(self, question: str, k: int) -> dict[str, Any]:
        """The `results`, best first, and the `seconds` that they took inside the driver."""
        print(json.dumps({"q": question, "k": k}), file=self._requests, flush=True)
        return self._answer()


@contextmanager
def started(
    name: str, workspace: Path, store: Path, work: Path, model: str, today: str = "", *, timed: bool = True
) -> Iterator[Driver]:
    """Index a workspace, which the system may write to. `store` is its folder and its home.

    Unless the run is `timed`, the endpoint keeps its vectors under `work` and reuses them.
    """
    system = SYSTEMS[name]
    store = store.resolve()
    for folder in (store, work):
        folder.mkdir(parents=True, exist_ok=True)
    env = {**os.environ, **system.env, "BENCHMARK_TODAY": today}
    if system.served:
        env["BENCHMARK_EMBEDDINGS"] = endpoint_for(model, None if timed else work / "vectors.sqlite3")
    if system.requirements:
        env = {key: value for key, value in env.items() if not key.startswith(("MEMSEARCH_", "MEMPAL", "XDG_"))}
        env |= _QUIET | {"HOME": str(store)}
        model = str(fetch(full_name(model)))
    command = [python_for(name, work), DRIVERS / system.driver, workspace.resolve(), store, model]
    log, pipe = store / "driver.log", subprocess.PIPE
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=env, text=True) as process,
    ):
        assert process.stdin and process.stdout
        yield Driver(process.stdin, process.stdout, log)
