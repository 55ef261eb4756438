"""`doctor`: looking over one workspace and all that it depends on."""

import os
import shlex
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

from ...api.daemon.client import call
from ...api.daemon.paths import NoDaemonError
from ...api.memory import Memory
from ...upkeep.checking.heartbeat import measure_health
from ...upkeep.checking.visibility import masked_secrets
from ...workspace.errors import MemsearchError
from ...workspace.files.jsonfiles import is_ignored
from ...workspace.privacy.doubts import doubts, idle_folder_settings
from ...workspace.privacy.sessions import Session
from ...workspace.runs import error_message
from ...workspace.settings import CONFIG_PATH
from ...workspace.syncing import unsettled
from . import job_checks
from .agent_instructions import unconditional_loads
from .distiller_checks import distiller
from .findings import Finding, Level
from .host_checks import host_findings

_LEAST_FREE_BYTES = 200_000_000
_MOST_LINES_NAMED = 10
_FEW_PENDING = 200


def _permissions(memory: Memory) -> Iterator[Finding]:
    def warning(message: str, mode: str, path: Path) -> Finding:
        return Finding("permissions", Level.WARNING, f"{path} {message}", f"chmod {mode} {shlex.quote(str(path))}")

    workspace = memory.workspace
    for path in filter(
        Path.exists, (workspace.root, workspace.memory_dir, workspace.root / workspace.long_term_path())
    ):
        mode = path.stat().st_mode
        if not (os.access(path, os.W_OK) and mode & 0o222):
            yield warning("is read-only, so nothing new can be remembered", "u+w", path)
        elif mode & stat.S_IWOTH:
            yield warning("can be changed by every user of this machine", "o-w", path)
    for folder in workspace.own_folders():
        if folder.stat().st_mode & 0o077:
            yield warning("holds private data and is open to other users", "700", folder)
        if not is_ignored(folder):
            message = f"{folder} holds private data, and its .gitignore was missing or changed, so git may push it"
            remedy = f"it is restored if it can be written; check with: git ls-files {shlex.quote(str(folder))}"
            yield Finding("permissions", Level.WARNING, message, remedy)
    workspace.guard_own_folders()
    if (free := shutil.disk_usage(workspace.root).free) < _LEAST_FREE_BYTES:
        yield Finding("permissions", Level.WARNING, f"the disk has only {free // 10**6} MB free", "free some space")


def _privacy(memory: Memory) -> Iterator[Finding]:
    return (Finding("privacy", Level.WARNING, doubt.message, doubt.remedy) for doubt in doubts(memory.workspace))


def _folders(memory: Memory) -> Iterator[Finding]:
    for doubt in idle_folder_settings(memory.workspace):
        yield Finding("folders", Level.WARNING, doubt.message, doubt.remedy)


def _merges(memory: Memory) -> Iterator[Finding]:
    for note in memory.workspace.notes():
        for conflict in unsettled(memory.workspace, note.path)[:_MOST_LINES_NAMED]:
            yield Finding.of_message("git", Level.WARNING, str(conflict))


def _zone(memory: Memory) -> Iterator[Finding]:
    workspace = memory.workspace
    place = "the timezone setting" if workspace.settings.timezone else "this machine"
    for stated in () if workspace.settings.timezone else workspace.stated_zones():
        if stated.zone:
            place = stated.place
            break
        yield Finding.of_message("zone", Level.WARNING, stated.complaint())
    yield Finding("zone", Level.OK, f"days begin at midnight in {workspace.zone}, by {place}")


def _model(memory: Memory) -> Iterator[Finding]:
    from ...embeddings.encoder import load_encoder

    settings = memory.workspace.settings
    encoder = load_encoder(settings.model, settings.backend)
    if not encoder.prepared:
        message = f"{encoder.name} is not on this machine yet, so the first search will be slow"
        yield Finding("model", Level.WARNING, message, "run `memsearch index`, which fetches it")
        return
    size = encoder.encode(["A short trial."]).shape[1]
    yield Finding("model", Level.OK, f"{encoder.name} runs on {encoder.backend}, with {size} dimensions")


def _index(memory: Memory) -> Iterator[Finding]:
    status = memory.status(session=Session.MAIN)
    for reason in status.skipped.values():
        yield Finding.of_message("index", Level.WARNING, reason)
    # A few are what any write leaves, and the next search adds them unnoticed.
    if status.pending > _FEW_PENDING:
        message = f"{status.pending:,} of {status.chunks:,} entries have no vector yet"
        yield Finding("index", Level.WARNING, message, "run `memsearch index`")
    else:
        yield Finding("index", Level.OK, f"{status.files:,} notes and {status.chunks:,} entries are indexed")


def _daemon(memory: Memory) -> Iterator[Finding]:
    if not memory.workspace.settings.daemon:
        yield Finding("daemon", Level.OK, "switched off, so each command loads the model itself")
        return
    # Starting it is the only way to learn whether it can start.
    try:
        status = call({"op": "daemon"}, memory.env, start=True)["result"]
    except NoDaemonError as error:
        message = f"the daemon can't run ({error}), so each command loads the model itself"
        yield Finding("daemon", Level.WARNING, message, "mend that, or set MEMSEARCH_DAEMON=off")
    else:
        yield Finding("daemon", Level.OK, f"running as process {status['pid']}")


def _secrets(memory: Memory) -> Iterator[Finding]:
    workspace = memory.workspace
    for path, found in groupby(masked_secrets(workspace, memory.today()), lambda secret: secret.path):
        places = [f"line {secret.line} ({secret.kind})" for secret in found]
        more = f" and {len(places) - _MOST_LINES_NAMED} more" if places[_MOST_LINES_NAMED:] else ""
        message = f"{path} holds secrets: {', '.join(places[:_MOST_LINES_NAMED])}{more}"
        remedy = "delete them from the file and replace them at their source; agents that open it see them"
        yield Finding("secrets", Level.WARNING, message, remedy)
    config, url = workspace.root / CONFIG_PATH, workspace.settings.notify_url
    if url and (workspace.root / ".git").exists() and config.is_file() and url in workspace.read(CONFIG_PATH):
        remedy = "keep the file out of git, or set MEMSEARCH_NOTIFY_URL instead and run `memsearch schedule install`"
        yield Finding("secrets", Level.WARNING, f"{CONFIG_PATH} holds the webhook's URL, in a git repository", remedy)


def _instructions(memory: Memory) -> Iterator[Finding]:
    path = memory.workspace.root_file("AGENTS.md")
    text = memory.workspace.read(path) if (memory.workspace.root / path).exists() else ""
    for line in unconditional_loads(text):
        message = f"{path}:{line} has the agent load MEMORY.md in every kind of session, groups included"
        yield Finding("instructions", Level.WARNING, message, "add to that line: only in the main session")


def _size(memory: Memory) -> Iterator[Finding]:
    health = measure_health(memory.workspace, memory.now())
    if health.oversize:
        remedy = "run `memsearch consolidate`, or move lines of your own to a note; the host cuts off the rest"
        yield Finding("size", Level.WARNING, f"MEMORY.md has {health.memory_size()}", remedy)
    else:
        yield Finding("size", Level.OK, f"MEMORY.md has {health.memory_size()}")


# Each check, and what to say when it finds nothing. Permissions go first, since opening the index mends some.
_CHECKS: dict[str, tuple[Callable[[Memory], Iterable[Finding]], str]] = {
    "permissions": (_permissions, "memory can be written, and our own folders are private"),
    "privacy": (_privacy, "every private mark and glob can be read for certain"),
    "folders": (_folders, "no entry of extra_paths or exclude_paths is without effect"),
    "git": (_merges, "no note has the marks of a conflict"),
    "zone": (_zone, ""),
    "model": (_model, ""),
    "index": (_index, ""),
    "daemon": (_daemon, ""),
    "size": (_size, ""),
    "distiller": (distiller, ""),
    "schedule": (job_checks.schedule, ""),
    "jobs": (job_checks.failed_runs, "no background job has run yet"),
    "hosts": (host_findings, ""),
    "secrets": (_secrets, "no secrets were found in the notes"),
    "instructions": (_instructions, "nothing in AGENTS.md loads MEMORY.md in groups"),
}


def diagnose(memory: Memory) -> list[Finding]:
    """Every check's findings. A check that fails is itself a finding, and the others still run."""
    memory.require_main("run doctor")
    findings: list[Finding] = []
    for name, (check, all_well) in _CHECKS.items():
        found: list[Finding] = []
        try:
            found.extend(check(memory))
        except (MemsearchError, OSError) as error:
            found.append(Finding.of_message(name, Level.ERROR, error_message(error)))
        findings += found or [Finding(name, Level.OK, all_well)]
    return findings
