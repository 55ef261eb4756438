"""Finding past chats in a zip, a folder or a file, and reading them one at a time. Nothing is unpacked to the disk."""

import io
import json
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile, is_zipfile

from ..upkeep.capturing.turns import Turn
from ..workspace.errors import InputError, MemsearchError
from ..workspace.files.text import shortened
from ..workspace.layout import Workspace
from .agent_homes import claude_home, codex_home, gemini_home
from .agents import configured_agents
from .chat_exports import title_of, turns_in_export
from .chat_files import is_delegated, read_records
from .chat_records import turns_of
from .openclaw_chats import STORE_NAME, is_store, is_transcript, listed_conversation, read_store, stores_of
from .transcripts import unproven

MOST_UNPACKED = 2 * 10**9
_LARGEST_CHAT = 64 * 10**6  # characters
_READ_AT_ONCE = 2**20
_CONVERSATIONS = re.compile(r"(?:.*/)?conversations[^/]*\.(json|zip)", re.IGNORECASE)
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_LIST_OF_CHATS = re.compile(r'\s*(?:\{\s*"conversations"\s*:\s*)?\[')
_DAMAGE = (ValueError, RecursionError, BadZipFile, zlib.error, EOFError, OSError)
_NO_CHATS = (
    "{} holds no chats; give a ChatGPT or Claude export that has conversations.json, or a host's transcripts. "
    "If you were sent a manifest, first download the zip of conversations that it names"
)


class _Part(NamedTuple):
    """One JSON file of an export."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]


def _items(stream: IO[bytes]) -> Iterator[Any]:
    """Those of a JSON list, with little more than one in memory at a time."""
    reader, decoder = io.TextIOWrapper(stream, "utf-8-sig", "replace"), json.JSONDecoder(strict=False)
    text = reader.read(_READ_AT_ONCE)
    if not (opening := _LIST_OF_CHATS.match(text)):
        raise ValueError("it is no JSON list in UTF-8")
    at = opening.end()
    while (gap := _BETWEEN_ITEMS.match(text, at)) and not text.startswith("]", gap.end()):
        try:
            item, at = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError:
            text, at = text[at:], 0
            if len(text) > _LARGEST_CHAT:
                raise ValueError(f"a chat is damaged, or over the limit of {_LARGEST_CHAT // 10**6} MB") from None
            if not (more := reader.read(max(len(text), _READ_AT_ONCE))):
                raise ValueError("it is cut off or damaged") from None
            text += more
        else:
            yield item


def _within_limit(parts: list[_Part], name: object) -> list[_Part]:
    if sum(part.size for part in parts) > MOST_UNPACKED:
        raise InputError(f"the chats in {name} unpack to over the limit of {MOST_UNPACKED // 10**9} GB; give a part")
    return parts


def _in_zip(source: Path | IO[bytes], name: str, stack: ExitStack) -> Iterator[_Part]:
    """An export of the whole account holds the export of its chats, as a zip in the zip."""
    archive = stack.enter_context(ZipFile(source))
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        found = _CONVERSATIONS.fullmatch(member.filename)
        part = _Part(f"{member.filename} in {name}", member.file_size, partial(archive.open, member))
        if found and found[1].lower() == "json":
            yield part
        elif found and isinstance(source, Path):
            yield from _in_zip(stack.enter_context(part.open()), part.name, stack)


class PastChats:
    """Iterating gives the turns of each chat. `damaged` then names what had to be skipped."""

    def __init__(self, path: Path, workspace: Workspace, env: Mapping[str, str], now: datetime) -> None:
        if not path.exists():
            raise InputError(f"there is nothing at {path}; give an export's zip or folder, or a host's transcripts")
        self._path, self._workspace, self._env, self._now = path, workspace, env, now
        self.damaged: list[str] = []

    def _parts_of(self, file: Path, stack: ExitStack) -> list[_Part]:
        if file.suffix.lower() != ".zip" and not is_zipfile(file):
            return [_Part(str(file), file.stat().st_size, lambda: file.open("rb"))]
        try:
            return list(_in_zip(file, str(file), stack))
        except (*_DAMAGE, RuntimeError):  # The last is for a password, or an unknown way of packing.
            raise InputError(f"{file} is not a whole zip without a password; download or unpack it again") from None

    def _in_export(self, part: _Part) -> Iterator[list[Turn]]:
        number = 0
        try:
            with part.open() as stream:
                for number, chat in enumerate(_items(stream), 1):
                    try:
                        yield turns_in_export(chat, self._now)
                    except ValueError as error:
                        self.damaged.append(
                            f"chat {number} ({shortened(title_of(chat), 60)!r}) of {part.name}: {error}"
                        )
        except (*_DAMAGE, RuntimeError) as error:
            self.damaged.append(f"{part.name}{f' after chat {number}' * bool(number)}: {error}")

    def _in_transcript(self, file: Path) -> Iterator[list[Turn]]:
        try:
            if is_store(file):
                turns = unproven(read_store(file, self._now), self._workspace, self._env)
            else:
                records = [] if is_delegated(file) else read_records(file)
                turns = turns_of(records, str(file), self._now, listed_conversation(file))
        except (MemsearchError, OSError) as error:
            self.damaged.append(str(error))
        else:
            yield from (list(chat) for _, chat in groupby(turns, key=lambda turn: turn.conversation))

    def _chats(self) -> Iterator[list[Turn]]:
        path = self._path
        files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
        transcripts = [file for file in files if file.name == STORE_NAME or is_transcript(file)]
        if path.is_dir():
            exports = [
                file for file in files if _CONVERSATIONS.fullmatch(file.name) or file.match(f"{path.name}/*.zip")
            ]
        else:
            exports, transcripts = ([], files) if transcripts or is_store(path) else (files, [])
        with ExitStack() as stack:
            for part in _within_limit([part for file in exports for part in self._parts_of(file, stack)], path):
                yield from self._in_export(part)
        for file in transcripts:
            yield from self._in_transcript(file)

    def __iter__(self) -> Iterator[list[Turn]]:
        found = False
        for turns in filter(None, self._chats()):
            found = True
            yield turns
        if not found:
            cause = f" (skipped {self.damaged[0]})" if self.damaged else ""
            raise InputError(_NO_CHATS.format(f"{self._path}{cause}"))


def folders_of_transcripts(env: Mapping[str, str], workspace: Path | None) -> list[Path]:
    """Where this user's hosts have past chats: the coding agents, and the workspace's own OpenClaw agents."""
    folders = (claude_home(env) / "projects", codex_home(env) / "sessions", gemini_home(env) / "tmp")
    agents = (agent for agent in configured_agents(env) if agent.workspace.resolve() == workspace)
    stores = [store for agent in agents for store in stores_of(agent, env)]
    return [*(folder for folder in folders if any(folder.rglob("*.jsonl*"))), *stores]
