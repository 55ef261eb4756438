"""Finding the passage that the owner points at, and changing its very lines."""

from collections.abc import Sequence

from ...workspace.errors import InputError
from ...workspace.layout import Workspace
from ...workspace.secrets.masking import redact
from ...workspace.writing.checks import refuse_outside
from ...workspace.writing.drafts import Draft
from ...workspace.writing.plans import Op, Source, Write, Written
from .passages import Passage, Passages


def passage_at(workspace: Workspace, place: Source) -> tuple[Passages, Passage]:
    note = workspace.note(place.path)
    if note is None or not (workspace.root / place.path).is_file():
        refuse_outside(workspace, place.path)
        raise InputError(f"there is no note {place.path!r}; give a path as `query` prints it")
    passages = Passages(note, workspace.read(note.path))
    return passages, passages.at(place.line)


def as_saved(draft: Draft, path: str, first: int, last: int | None) -> list[str]:
    """Those lines with every character that they have, but for their ends."""
    return [line.rstrip("\r\n") for line in draft.file(path).text.lines[first - 1 : last]]


def note_edit(draft: Draft, path: str, first: int, lines: Sequence[str]) -> None:
    """Check that the note may be edited, and list the edit in the report."""
    draft.checker.check(Write(path, "", "", approved=True))
    draft.written.append(Written(Op.UPDATE, path, redact("\n".join(lines)).strip(), (Source(path, first),)))


def swap_lines(draft: Draft, path: str, first: int, count: int, lines: Sequence[str], *, hide: bool) -> None:
    """Unlike a `Write`, this masks nothing, so that marking a line doesn't cost the secret in it."""
    note_edit(draft, path, first, lines)
    draft.file(path).swap(first - 1, count, tuple(lines), draft.is_shared(path), hide)
