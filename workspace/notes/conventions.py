"""A workspace's own ways, which what we write follows: where its notes lie, its language and its line ends."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import islice
from pathlib import PurePosixPath

from ..errors import WorkspaceError
from ..files.text import regular, without_comments
from ..layout import Workspace
from ..privacy.groups import GROUPS_FOLDER
from ..privacy.layers import Layer, Note
from ..privacy.sessions import Audience
from ..writing.patches import line_end
from .blocks import Kind

_CHINESE_TITLES = {
    "Long-term memory": "长期记忆",
    "User Preferences": "用户偏好",
    "User Profile": "用户信息",
    "Key Facts": "关键信息",
    "Project Context": "项目背景",
    "Important Decisions": "重要决定",
    "Learned Patterns": "经验总结",
    "Skills Acquired": "已掌握的技能",
    "User": "用户",
    "Preferences": "偏好",
    "Notes": "备注",
    "Sessions": "会话",
    "Active Projects": "进行中的项目",
    "Context for Next Session": "下次会话备忘",
    "Raw Log": "原始记录",
    "Today's Items": "今日事项",
    "Request": "请求",
    "Action": "操作",
    "Details": "详情",
    "Follow-up": "后续",
}
_NOTES_SAMPLED = 5


def _letters(title: str) -> str:
    return re.sub(r"[\W_]+", "", without_comments(regular(title))).casefold()


_ENGLISH_KEYS = {_letters(chinese): _letters(english) for english, chinese in _CHINESE_TITLES.items()}


def title_key(title: str) -> str:
    """Equal for titles that differ in case, punctuation or emoji, and for one of ours and its translation."""
    key = _letters(title) or title.strip()
    return _ENGLISH_KEYS.get(key, key)


def localized(title: str, chinese: bool) -> str:
    return _CHINESE_TITLES.get(title, title) if chinese else title


def _current_notes(workspace: Workspace, shared_only: bool) -> list[Note]:
    """The plain daily notes that are neither archived nor from direct chats, newest first."""
    homes = {workspace.memory_dir / "daily", workspace.memory_dir}

    def current(note: Note) -> bool:
        folder = workspace.root / PurePosixPath(note.path).parent
        at_home = folder in homes or folder.with_name(folder.name.lower()) in homes
        return note.plain and at_home and (note.shared or not shared_only)

    return sorted(filter(current, workspace.notes()), key=lambda note: note.date or date.min, reverse=True)


def day_note(workspace: Workspace, day: date, audience: Audience) -> str:
    """The path of the day's note, existing or not, for text that this audience may read."""
    if audience is Audience.GROUP:
        return workspace.relative(workspace.memory_dir / GROUPS_FOLDER / str(workspace.group) / f"{day}.md")
    if audience is Audience.PRIVATE and workspace.settings.direct_chats == "private":
        return private_note(workspace, day)
    notes = _current_notes(workspace, shared_only=True) or _current_notes(workspace, shared_only=False)
    if existing := next((note for note in notes if note.date == day), None):
        return existing.path
    if notes:
        return PurePosixPath(notes[0].path).with_name(f"{day}.md").as_posix()
    daily = workspace.memory_dir / "daily"
    return workspace.relative((daily if daily.is_dir() else workspace.memory_dir) / f"{day}.md")


def private_note(workspace: Workspace, day: date) -> str:
    """The day's note that no group sees, whatever `direct_chats` says."""
    return workspace.relative(workspace.memory_dir / "private" / f"{day}.md")


def _examples(workspace: Workspace, path: str) -> Iterator[Note]:
    """The notes to take after when writing `path`, best first. A shared file never takes after a private one."""
    target = workspace.note(path)
    private = target is not None and not target.for_groups
    standing = [workspace.root_file("USER.md"), *([workspace.long_term_path()] if private else [])]
    if target and (workspace.root / path).is_file():
        yield replace(target, shared=target.for_groups)
    yield from _current_notes(workspace, shared_only=not private)[:_NOTES_SAMPLED]
    for note in map(workspace.note, standing):
        if note and (private or note.shared) and (workspace.root / note.path).is_file():
            yield note


def _is_chinese(text: str) -> bool | None:
    """None if the text has no words. A Chinese word has about two characters."""
    characters, words = len(re.findall("[\u4e00-\u9fff]", text)), len(re.findall("[A-Za-z]{2,}", text))
    return characters > 2 * words if characters or words else None


def writes_chinese(workspace: Workspace, path: str) -> bool:
    """Whether a heading that we add to `path` should be Chinese: as its headings are, else as its text is."""
    for note in _examples(workspace, path):
        with suppress(WorkspaceError):
            entries = [entry for entry in workspace.entries(note) if not (note.shared and entry.private)]
            for kinds in ({Kind.HEADING}, {Kind.BULLET, Kind.PARAGRAPH}):
                text = without_comments("\n".join(entry.text for entry in entries if entry.kind in kinds))
                if (chinese := _is_chinese(text)) is not None:
                    return chinese
    return False


def usual_line_end(workspace: Workspace, path: str) -> str:
    """The line end for a file that has none yet."""
    for note in islice(_examples(workspace, path), _NOTES_SAMPLED):
        with suppress(OSError), (workspace.root / note.path).open("rb") as file:
            if found := line_end(file.read(4096).decode(errors="replace")):
                return found
    return "\n"


def title_for(note: Note) -> str:
    """The title of a note that we start."""
    if note.layer is Layer.LONG_TERM:
        return "Long-term memory"
    stem = PurePosixPath(note.path).stem
    return "User" if stem.casefold() == "user" else stem


def is_log(path: str) -> bool:
    """Whether it is the note in which the jobs record what they did."""
    return path.casefold().endswith("consolidation-log.md")
