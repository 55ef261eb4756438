"""What `schedule install` leaves in a workspace, and how its jobs are known in a scheduler."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from ...adapters.schedulers import KEY_PREFIX
from ...workspace.files.jsonfiles import private_folder
from ...workspace.runs import SETUP_PATH
from ...workspace.state import load_state, save_state
from .runner import Member

JOBS = ("capture", "consolidate", "index", "compress")
JOB_NAMES = {
    "capture": "memsearch_capture",
    "nightly": "memsearch_nightly",
    "compress": "per_agent_compression",
    "missed": "memsearch_missed",
}
_CARRIED = re.compile(
    r"MEMSEARCH_(?!WORKSPACE$|SESSION$)\w+|OPENCLAW_(?:HOME|PROFILE|STATE_DIR|CONFIG_PATH|WORKSPACE_DIR)"
    r"|HF_(?:HOME|HUB_CACHE|HUB_OFFLINE|ENDPOINT)|XDG_CACHE_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME"
    r"|HOME|PATH|TZ|SSL_CERT_(?:FILE|DIR)|(?i:(?:https?|all|no)_proxy)"
)


@dataclass(frozen=True)
class Setup:
    """Variables stay out of the cron line, which gets logged. `login` holds those of the distiller's host.

    `told_of_chats` is false for a schedule that began when no model was sent a saved chat.
    """

    via: str
    jobs: tuple[str, ...]
    agents: tuple[str, ...]
    config: str | None
    variables: dict[str, str]
    login: dict[str, str] = field(default_factory=dict)
    told_of_chats: bool = False

    def member(self, root: Path) -> Member:
        return Member(root, self.agents, Path(self.config) if self.config else None)

    def environment(self) -> dict[str, str]:
        return carried_variables(self.variables) | self.login


def job_key(kind: str, root: Path) -> str:
    return f"{KEY_PREFIX}{kind}:{hashlib.sha256(bytes(root)).hexdigest()[:12]}"


def job_keys(*roots: Path) -> set[str]:
    return {job_key(kind, root) for root in roots for kind in JOB_NAMES}


def carried_variables(env: Mapping[str, str]) -> dict[str, str]:
    """Those that decide what a job does, and that a scheduler would not pass on."""
    return {name: value for name, value in sorted(env.items()) if _CARRIED.fullmatch(name)}


def read_setup(root: Path) -> Setup | None:
    return load_state(Setup, root / SETUP_PATH)


def save_setup(root: Path, setup: Setup) -> None:
    if read_setup(root) != setup:
        private_folder((root / SETUP_PATH).parent)
        save_state(setup, root / SETUP_PATH)


def installed_at(root: Path) -> datetime:
    return datetime.fromtimestamp((root / SETUP_PATH).stat().st_mtime, UTC)


def forget_setup(root: Path) -> None:
    (root / SETUP_PATH).unlink(missing_ok=True)
