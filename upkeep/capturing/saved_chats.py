"""Keeping chats whole, as Markdown: a file for each chat and day.

A comment above each turn holds its hash. By that a turn is saved once, and stays gone after its words are removed.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cache

from ...language.saved_chats import Speaker, bullet_of
from ...workspace.files.text import shortened
from ...workspace.layout import Workspace
from ...workspace.notes.stamps import as_text
from ...workspace.privacy.groups import GROUPS_FOLDER
from ...workspace.privacy.layers import CHATS_FOLDER, chats_folder_of
from ...workspace.privacy.sessions import Session
from ...workspace.writing.drafts import Draft
from ...workspace.writing.placing import is_marked
from ...workspace.writing.plans import Op, Origin, Written
from .dialogue import IsForgotten, Message
from .turns import Chat, Turn

LONGEST_REPLY = 3000
_LONGEST_TITLE = 200
_LARGEST_FILE = 2_000_000  # bytes
_KEY = re.compile(r"<!-- memsearch turn=([0-9a-f]+) -->")
_PEOPLE = {Origin.OWNER: Speaker.OWNER, Origin.OTHER: Speaker.GUEST, None: Speaker.UNKNOWN}


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:10]


def _with_keys(messages: Iterable[Message]) -> Iterator[tuple[str, Message]]:
    """A turn has the same key in whichever transcript it stands. One with no time is known by the turn before it."""
    seen, last = Counter[tuple[str, str]](), dict[str, str]()
    for message in messages:
        turn = message.turn
        said = _hash(turn.time.timestamp() if turn.time else last.get(turn.conversation), turn.from_agent, turn.text)
        seen[turn.conversation, said] += 1
        last[turn.conversation] = turn.text
        yield _hash(said, seen[turn.conversation, said]), message


def _entries(message: Message) -> Iterator[tuple[Speaker, str]]:
    """Each of a person's paragraphs is an entry, so that forgetting one leaves the others."""
    if message.turn.from_agent:
        speaker = Speaker.AGENT_TO_GUEST if message.origin is Origin.OTHER else Speaker.AGENT
        yield speaker, shortened(message.text, LONGEST_REPLY)
    else:
        yield from ((_PEOPLE.get(message.origin, Speaker.UNKNOWN), each) for each in re.split(r"\n\s*\n", message.text))
        yield Speaker.PASTED, message.pasted


@dataclass
class NewTurns:
    """The `lines` to add to one file, which has `size` bytes once it has them. `head` goes first in a new one."""

    head: list[str]
    size: int
    lines: list[str] = field(default_factory=list)
    count: int = 0


class SavedChats:
    """The turns that a workspace has saved. An import goes to files of its own, which are never pruned."""

    def __init__(self, workspace: Workspace, now: datetime, is_forgotten: IsForgotten, *, importing: bool) -> None:
        self.workspace = workspace
        self.now = now
        self._is_forgotten = is_forgotten
        self._importing = importing
        self._files: dict[tuple[str | None, date | None], list[str]] = defaultdict(list)
        scan = workspace.scan()
        for path in sorted([*scan.chats, *scan.excluded]):
            note = workspace.by_name(path)
            will_be_pruned = note and workspace.settings.chat_days and not note.is_imported
            if note and note.is_chat and not (importing and will_be_pruned):
                self._files[chats_folder_of(path), note.date].append(path)
        self._keys_on = cache(self._read_keys)

    def _read_keys(self, folder: str, day: date) -> dict[str, str]:
        """The file that holds each of that day's turns."""
        texts = (
            (path, (self.workspace.root / path).read_text("utf-8", "replace")) for path in self._files[folder, day]
        )
        return {key: path for path, text in texts for key in _KEY.findall(text)}

    def _time(self, turn: Turn) -> datetime:
        return (turn.time or self.now).astimezone(self.workspace.zone)

    def _folder(self, turn: Turn) -> str:
        is_a_groups = turn.chat is Chat.GROUP and turn.group and not is_marked(turn.text)
        home = f"{GROUPS_FOLDER}/{turn.group}" if is_a_groups else "private"
        return self.workspace.relative(self.workspace.memory_dir / home / CHATS_FOLDER)

    def file_with(self, key: str, turn: Turn) -> str | None:
        """The days around count too, in case the time zone has changed."""
        folder, day = self._folder(turn), self._time(turn).date()
        return next(filter(None, (self._keys_on(folder, day + timedelta(n)).get(key) for n in (0, -1, 1))), None)

    def _lines(self, message: Message) -> list[str]:
        turn = message.turn
        name = turn.sender.name if message.origin is Origin.OTHER else ""
        said = ((speaker, text) for speaker, text in _entries(message) if any(map(str.isalnum, text)))
        bullets = (bullet_of(f"{self._time(turn):%H:%M}", speaker, name, text) for speaker, text in said)
        return [line for bullet in bullets if not self._is_forgotten(turn, "\n".join(bullet)) for line in bullet]

    def _head(self, turn: Turn) -> list[str]:
        title = as_text(turn.title[:_LONGEST_TITLE])
        line = f"title: {json.dumps(title, ensure_ascii=False)}"
        is_shown = title and not any(self._is_forgotten(turn, text) for text in (title, line))
        return ["---", line, "---"] if is_shown else []

    def _with_room(self, found: dict[str, NewTurns], stem: str, turn: Turn, part: int = 0) -> tuple[str, NewTurns]:
        path = f"{stem}-{_hash(turn.conversation, part)}.md"
        if path not in found:
            file = self.workspace.root / path
            found[path] = NewTurns(
                self._head(turn), file.stat().st_size if file.exists() and not self._importing else 0
            )
        return (path, found[path]) if found[path].size < _LARGEST_FILE else self._with_room(found, stem, turn, part + 1)

    def new_turns(self, messages: Iterable[Message], is_wanted: Callable[[Turn], bool]) -> dict[str, NewTurns]:
        """What each file is to get. From then on those turns count as saved."""
        found: dict[str, NewTurns] = {}
        for key, message in _with_keys(messages):
            turn = message.turn
            if message.skipped or turn.chat is Chat.SUBAGENT or not is_wanted(turn) or self.file_with(key, turn):
                continue
            if not (lines := self._lines(message)):
                continue
            folder, day = self._folder(turn), self._time(turn).date()
            path, new = self._with_room(found, f"{folder}/{day}", turn)
            new.lines += [f"<!-- memsearch turn={key} -->", *lines]
            new.size += sum(len(line.encode()) for line in lines)
            new.count += 1
            self._keys_on(folder, day)[key] = path
        return {path: new for path, new in found.items() if new.count}


def _take_out(draft: Draft, path: str, key: str) -> None:
    """The turn's comment stays, so that an older copy of the transcript doesn't bring it back."""
    file = draft.file(path)
    starts = [(number, found[1]) for number, line in enumerate(file.text.lines) if (found := _KEY.match(line))]
    for (start, its_key), (end, _) in zip(starts, [*starts[1:], (len(file.text.lines), "")], strict=True):
        if its_key == key and end > start + 1:
            file.splice(start + 1, end - start - 1, [])
            draft.written.append(Written(Op.REMOVE, path, "a turn that was taken back"))
            return


def _prune(draft: Draft, before: date) -> None:
    for path, (note, _) in sorted(draft.workspace.scan().chats.items()):
        if note.date and note.date < before and not note.is_imported:
            file = draft.file(path)
            file.splice(0, len(file.text.lines), [])
            file.deleted = True
            draft.written.append(Written(Op.REMOVE, path, "a chat that is older than chat_days"))


def keep_chats(
    draft: Draft, now: datetime, messages: Sequence[Message], is_new: Callable[[Turn], bool], is_forgotten: IsForgotten
) -> int:
    """Add the new turns to the draft, and return their number. Only the owner's session takes any out."""
    workspace, days = draft.workspace, draft.workspace.settings.chat_days
    oldest = now.date() - timedelta(days) if days else date.min
    saved = SavedChats(workspace, now, is_forgotten, importing=False)

    def is_wanted(turn: Turn) -> bool:
        return is_new(turn) and (turn.time or now).astimezone(workspace.zone).date() >= oldest

    if draft.checker.session is Session.MAIN:
        for key, message in _with_keys(messages):
            if message.retracted and (path := saved.file_with(key, message.turn)):
                _take_out(draft, path, key)
        _prune(draft, oldest)
    added = saved.new_turns(messages, is_wanted) if workspace.settings.keep_chats else {}
    for path, new in added.items():
        file = draft.file(path)
        file.splice(len(file.text.lines), 0, new.lines if file.text.lines else new.head + new.lines)
        draft.written.append(Written(Op.ADD, path, f"turns {new.count}"))
    return sum(new.count for new in added.values())


def without_chats(changes: Iterable[Written]) -> tuple[Written, ...]:
    """A report counts the turns instead, and `history` lists their files."""
    return tuple(change for change in changes if not (change.op is Op.ADD and chats_folder_of(change.path)))


def keeping_of_chats(workspace: Workspace) -> str:
    """What the owner is told when capture is set up."""
    settings, folder = workspace.settings, workspace.relative(workspace.memory_dir / "private" / CHATS_FOLDER)
    if not settings.keep_chats:
        return 'Only the highlights of chats are kept, since "keep_chats" is false.'
    how_long = f"for {settings.chat_days} days" if settings.chat_days else "for good"
    return (
        f"Chats are kept whole, {how_long}, in {folder}/ and each group's folder, out of git. "
        'Set "chat_days" to limit that, or "keep_chats" to false.'
    )
