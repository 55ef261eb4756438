"""What runs when a schedule fires, in cron's bare environment and with nobody watching."""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from ...adapters.openclaw_cron import OpenClawCron
from ...embeddings.cache import cache_dir
from ...workspace.errors import MemsearchError
from ...workspace.jsonfiles import keep_aside, private_folder, read_state, write_state
from ...workspace.sessions import ceiling, require_main
from .notifications import announce
from .runner import Member, Outcome, run_job

JOBS = ("capture", "consolidate", "index", "compress")
DISTILLING = ("consolidate", "compress")
# Not under memory_dir, since a variable that is saved here may be what names that folder.
SETUP_PATH = ".memsearch/.state/schedule.json"
_CARRIED = re.compile(
    r"MEMSEARCH_(?!WORKSPACE$|SESSION$)\w+|OPENCLAW_(?:HOME|PROFILE|STATE_DIR|CONFIG_PATH|WORKSPACE_DIR)"
    r"|HF_(?:HOME|HUB_CACHE|HUB_OFFLINE|ENDPOINT)|XDG_CACHE_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME"
    r"|HOME|PATH|TZ|SSL_CERT_(?:FILE|DIR)|(?i:(?:https?|all|no)_proxy)"
)
_QUEUE_SECONDS = 4 * 3600
_DREAMING_SECONDS = 30 * 60
_POLL_SECONDS = 5


@dataclass(frozen=True)
class Setup:
    """What `schedule install` leaves in a workspace. Variables stay out of the cron line, which gets logged."""

    via: str
    jobs: tuple[str, ...]
    agents: tuple[str, ...]
    config: str | None
    variables: dict[str, str]

    def member(self, root: Path) -> Member:
        return Member(root, self.agents, Path(self.config) if self.config else None)


def carried_variables(env: Mapping[str, str]) -> dict[str, str]:
    """Those that decide what a job does, and that a scheduler would not pass on."""
    return {name: value for name, value in sorted(env.items()) if _CARRIED.fullmatch(name)}


def read_setup(root: Path) -> Setup | None:
    if fields := read_state(root / SETUP_PATH):
        try:
            return TypeAdapter(Setup).validate_python(fields)
        except ValidationError:
            keep_aside(root / SETUP_PATH)
    return None


def save_setup(root: Path, setup: Setup) -> None:
    if read_setup(root) != setup:
        private_folder((root / SETUP_PATH).parent)
        write_state(root / SETUP_PATH, asdict(setup))


def forget_setup(root: Path) -> None:
    (root / SETUP_PATH).unlink(missing_ok=True)


@contextmanager
def _turn() -> Iterator[None]:
    """One scheduled job at a time: every agent's fires at the same minute, and each loads a model."""
    with ExitStack() as held:
        # The queue only spares memory, so a job that can't join it runs all the same.
        with suppress(OSError):
            held.enter_context(FileLock(cache_dir() / "scheduled.lock").acquire(_QUEUE_SECONDS, poll_interval=0.5))
        yield


def _wait_for_dreaming(env: Mapping[str, str]) -> None:
    """Dreaming writes MEMORY.md from what it read at its start, under locks that we can't take."""
    cron = OpenClawCron(env)
    deadline = time.monotonic() + _DREAMING_SECONDS
    # A Gateway that doesn't answer isn't dreaming.
    with suppress(MemsearchError):
        while cron.dreaming_schedule() and cron.is_dreaming() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


def run_scheduled(jobs: Sequence[str], root: Path, *, today: date | None = None) -> list[Outcome]:
    """Run the jobs in order, even past a failure, then notify. The saved variables become this process's own."""
    require_main(ceiling(os.environ), "run scheduled jobs")
    setup = read_setup(root)
    member = setup.member(root) if setup else Member(root)
    if setup:
        os.environ.update(carried_variables(setup.variables))
    # With no daemon, the time limit ends the work itself, and no process outlives the job.
    env = {**os.environ, "MEMSEARCH_DAEMON": "off"}
    outcomes = []
    with _turn():
        for job in jobs:
            if job in DISTILLING:
                _wait_for_dreaming(env)
            outcomes.append(run_job(job, member, env, today=today))
    announce([(member, outcome) for outcome in outcomes], env)
    return outcomes
