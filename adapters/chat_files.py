"""Transcripts kept as JSON lines, and where Claude Code, Codex and Gemini CLI keep theirs."""

import io
import json
import logging
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any

import zstandard

from ..workspace.errors import InputError
from ..workspace.files.streams import MAX_TRANSCRIPT_BYTES, read_within
from .agent_homes import claude_home, codex_home, gemini_home
from .chat_records import is_scripted
from .openclaw_config import config_value

log = logging.getLogger("agent_memsearch")

_OPENING_LINES = 200
_TAIL_BYTES = 2_000_000


def _open(path: Path) -> IO[bytes]:
    if path.suffix == ".zst":
        return io.BufferedReader(zstandard.open(path, "rb"))
    return path.open("rb")


def _loads(data: bytes) -> Any:
    """The JSON value, or None if there is none."""
    try:
        return json.loads(data.decode("utf-8-sig"), strict=False)
    except (ValueError, RecursionError):
        return None


def parse_records(data: bytes, name: str) -> list[tuple[int, Any]]:
    """The records of JSON lines or of one JSON list, numbered from 0.

    A last line that is still being written is left for next time. Any other bad line is skipped with a warning.
    """
    whole = _loads(data)
    whole = config_value(whole, "messages") or whole
    if isinstance(whole, list | dict):
        return list(enumerate(whole if isinstance(whole, list) else [whole]))
    lines = [(number, line) for number, line in enumerate(data.splitlines(), 1) if line.strip(b"\xef\xbb\xbf \t")]
    records = [_loads(line) for _, line in lines]
    bad = [number for (number, _), record in zip(lines, records, strict=True) if not isinstance(record, dict)]
    if bad and bad[-1] == lines[-1][0] and data.rstrip(b" ")[-1:] not in b"\r\n" and lines[-1][1].startswith(b"{"):
        bad.pop()
    elif bad and len(bad) == len(lines):
        raise InputError(f'{name} is not JSON lines in UTF-8; write each line like {{"role": "user", "text": "..."}}')
    if bad:
        log.warning("%s: skipped %d line(s) that are not JSON objects in UTF-8, from line %d", name, len(bad), bad[0])
    return list(enumerate(records))


def read_records(path: Path) -> list[tuple[int, Any]]:
    """Of JSON lines that are over the limit only the end is read, since a session may run for months."""
    try:
        with _open(path) as file:
            if path.suffix == ".jsonl" and (excess := path.stat().st_size - MAX_TRANSCRIPT_BYTES) > 0:
                log.warning("%s is very long; read only its last %d MB", path, MAX_TRANSCRIPT_BYTES // 10**6)
                file.seek(excess)
                if not file.readline(MAX_TRANSCRIPT_BYTES // 2).endswith(b"\n"):
                    raise InputError(f"{path} is over the limit, and is not JSON lines; give a part of it")
            return parse_records(read_within(file, str(path), MAX_TRANSCRIPT_BYTES), str(path))
    except zstandard.ZstdError:
        raise InputError(f"{path} is not a whole zstd file; unpack it, or pass another") from None


def last_records(path: Path) -> Iterator[Any]:
    """The records in the tail of a file of JSON lines, latest first. A line that is cut or damaged gives None."""
    tail = b""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
                tail = file.read(_TAIL_BYTES)
    return map(_loads, reversed(tail.split(b"\n")))


def changed_since(paths: Iterator[Path], start: datetime) -> Iterator[Path]:
    for path in sorted(paths):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime >= start.timestamp():
                yield path


def _opening(path: Path) -> Iterator[Any]:
    with suppress(OSError, ValueError, zstandard.ZstdError), _open(path) as file:
        yield from map(_loads, islice(file, _OPENING_LINES))


def is_delegated(path: Path) -> bool:
    """Whether it is a subagent's transcript, whose prompts are the agent's."""
    first = next(_opening(path), None)
    return bool(config_value(first, "payload", "source", "subagent")) or config_value(first, "kind") == "subagent"


def _counts(path: Path, covers: Callable[[Path], bool], openclaws: Collection[Path]) -> bool:
    """Whether the session began in a folder that counts, and is no subagent's or OpenClaw's. Reads only its opening."""
    for record in _opening(path):
        cwd = config_value(record, "cwd") or config_value(record, "payload", "cwd")
        if isinstance(cwd, str):
            with suppress(OSError, ValueError):
                by_openclaw = is_scripted(record) and Path(cwd).resolve() in openclaws
                return not (by_openclaw or is_delegated(path)) and covers(Path(cwd))
    return False


def terminal_sessions(
    covers: Callable[[Path], bool], openclaws: Collection[Path], env: Mapping[str, str], start: datetime
) -> Iterator[Path]:
    """The coding agents' transcripts that began in a folder that counts, and have changed since `start`.

    `openclaws` are the workspaces of OpenClaw's agents. A session that a program started in one is taken for a chat's
    turn, which OpenClaw's own transcript holds with its sender.
    """
    claude, codex = claude_home(env), codex_home(env)
    for paths in (claude.glob("projects/*/*.jsonl"), codex.glob("*sessions/**/rollout-*.jsonl*")):
        yield from (path for path in changed_since(paths, start) if _counts(path, covers, openclaws))
    # Gemini CLI names the project beside its transcripts, and keeps its subagents' in subfolders.
    for marker in sorted(gemini_home(env).glob("tmp/*/.project_root")):
        with suppress(OSError, ValueError):
            if (project := Path(os.fsdecode(marker.read_bytes()).strip())).is_absolute() and covers(project):
                yield from changed_since(marker.parent.glob("chats/session-*.jsonl"), start)
