"""memory/consolidation-log.md: what each run did, with the text of whatever it replaced or removed."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from ...workspace.layout import Workspace
from ...workspace.notes.stamps import as_text
from ...workspace.privacy.mark_spellings import MARK
from ...workspace.writing.plans import Write
from .material import Candidate

_TOP = "<!-- private -->\n"


def log_path(workspace: Workspace) -> str:
    return workspace.relative(workspace.memory_dir / "consolidation-log.md")


def _losses(candidates: Iterable[Candidate]) -> list[str]:
    lines = []
    for candidate in candidates:
        if old := candidate.replaces:
            lines.append(f"- {'Replaced in' if candidate.text else 'Removed from'} {old.path}: {as_text(old.text)}")
            lines += [f"  - With: {as_text(candidate.text)}"] if candidate.text else []
    return lines


def log_entry(
    workspace: Workspace, now: datetime, title: str, counts: Mapping[str, int], candidates: Iterable[Candidate]
) -> Write:
    """The log with one more section. It is a managed block, so nothing in it is promoted or outranks a note."""
    path = log_path(workspace)
    old = workspace.read(path) if (workspace.root / path).exists() else None
    text = "# Consolidation log\n" if old is None else old.removesuffix("\n") + "\n" if old else ""
    note = workspace.note(path)
    if old is None or (note and note.shared and not MARK.match(text)):
        text = _TOP + text
    summary = ", ".join(f"{name} {count}" for name, count in counts.items())
    section = [f"## {now:%Y-%m-%d %H:%M} {title}", f"- {summary.capitalize()}.", *_losses(candidates)]
    return Write(path, "\n".join([text, "<!-- memsearch:log:start -->", *section, "<!-- memsearch:log:end -->\n"]), old)
