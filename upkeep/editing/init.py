"""`init`: the files that a workspace starts with. Nothing that exists is overwritten."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ...workspace.errors import InputError, WorkspaceError
from ...workspace.notes.conventions import day_note, writes_chinese
from ...workspace.privacy.sessions import Audience
from ...workspace.writing.plans import Report, Skipped, Write
from ...workspace.writing.writer import Writer

LANGUAGES = ("en", "zh")
_TEMPLATES = Path(__file__).parents[1] / "data" / "templates"
_START, _END = "<!-- memsearch:init:start -->", "<!-- memsearch:init:end -->"
_HAS_BLOCK = re.compile(r"<!--\s*memsearch:init:start")


def _changes(writer: Writer, language: str | None) -> Iterator[Write | Skipped]:
    workspace, today = writer.workspace, writer.now.date()
    memory = workspace.relative(workspace.memory_dir)

    def template(name: str, path: str) -> str:
        chosen = language or ("zh" if writes_chinese(workspace, path) else "en")
        text = (_TEMPLATES / chosen / name).read_text(encoding="utf-8")
        return text.replace("{date}", today.isoformat()).replace("{memory}", memory)

    def new(path: str, text: str) -> Write | Skipped:
        return Skipped(path, "exists") if (workspace.root / path).exists() else Write(path, text)

    note = day_note(workspace, today, Audience.SHARED)
    for name, path in (("MEMORY.md", workspace.long_term_path()), ("USER.md", workspace.root_file("USER.md"))):
        yield new(path, template(name, path))
    yield new(note, template("daily.md", note))
    state = json.dumps({"memsearch_format": 1, "lastChecks": {}}, indent=2) + "\n"
    yield new(workspace.relative(workspace.memory_dir / "heartbeat-state.json"), state)

    for name in ("AGENTS.md", "HEARTBEAT.md"):
        path = workspace.root_file(name)
        block = f"{_START}\n{template(name, note)}{_END}\n"
        try:
            old = workspace.read(path) if (workspace.root / path).exists() else None
        except WorkspaceError as error:
            yield Skipped(path, str(error))
            continue
        if old is None:
            yield Write(path, f"# {name}\n\n{block}")
        elif _HAS_BLOCK.search(old):
            yield Skipped(path, "has its memsearch block")
        else:
            gap = "" if not old or old.endswith("\n\n") else "\n" if old.endswith("\n") else "\n\n"
            yield Write(path, old + gap + block, old)


def init(writer: Writer, language: str | None = None) -> Report:
    """Create what is missing. `language` is `en` or `zh`; by default, that of the notes that are there."""
    if language is not None and language not in LANGUAGES:
        raise InputError(f"there are no templates in {language!r}; use {' or '.join(LANGUAGES)}")
    with writer:
        changes: list[Write] = []
        skipped: list[Skipped] = []
        for item in _changes(writer, language):
            if isinstance(item, Skipped):
                skipped.append(item)
            elif objection := writer.objection(item):
                skipped.append(Skipped(item.path, objection))
            else:
                changes.append(item)
        return writer.apply(changes, skipped)
