"""Who can see each note, and which rule says so."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from ...workspace.errors import WorkspaceError
from ...workspace.files.text import printable, regular
from ...workspace.layout import Workspace
from ...workspace.notes.front_matter import privacy_of
from ...workspace.privacy.layers import Layer, Note, classify, matches
from ...workspace.privacy.sessions import Session
from ...workspace.secrets.masking import find_secrets, redact
from ...workspace.writing.placing import hidden_lines

_OTHER_FILES = {"AGENTS.md": True, "TOOLS.md": True, "HEARTBEAT.md": False, "active_projects.json": False}
"""Whether each goes into a group's prompt."""


@dataclass(frozen=True)
class Visibility:
    """The main session sees every note. With a `group`, `groups` means that one alone.

    `hidden_lines` counts the lines that marks keep from the groups that see the rest.
    """

    path: str
    layer: Layer
    date: date | None
    groups: bool
    subagents: bool
    reason: str
    group: str | None = None
    hidden_lines: int = 0


@dataclass(frozen=True)
class MaskedSecret:
    """A credential in a note. `text` is its line, masked. `shared` means that groups reach the line.

    It may also be in a file that hosts load beside the notes, such as TOOLS.md. Then `in_note` is false.
    """

    path: str
    line: int
    kind: str
    text: str
    shared: bool
    in_note: bool = True


def _glob_for(globs: tuple[str, ...], workspace: Workspace, note: Note, *, or_did: bool = False) -> str | None:
    folder = workspace.rules.memory_dir
    if not matches(globs, note.path, folder, or_did=or_did):
        return None
    return next((glob for glob in reversed(globs) if matches((glob,), note.path, folder, or_did=or_did)), None)


def _why_private(workspace: Workspace, note: Note) -> str:
    rules = workspace.rules
    if note.outside:
        return "It is in a folder of extra_paths, which memsearch reads for you alone and never edits."
    if note.layer is Layer.LONG_TERM:
        return "Long-term memory is never shown to groups."
    if glob := _glob_for(rules.private_paths, workspace, note, or_did=True):
        return f"private_paths has {glob}"
    if (named := workspace.by_name(note.path)) and named.for_groups:
        return "It is a link to a private note."
    if not ((opened := classify(note.path, rules._replace(shared_paths=("*",)))) and opened.for_groups):
        return "Its folder or its name keeps it private, whatever the settings say."
    if note.layer is Layer.DAILY and not note.plain:
        return "Its name is more than a date, as a saved chat's is, and shared_paths doesn't list it."
    return "It is not a plain daily note, and shared_paths doesn't list it."


def _why_shared(workspace: Workspace, note: Note) -> str:
    if note.group:
        return "It is that group's own note."
    if note.layer is Layer.PROFILE:
        return "Groups read the profile."
    glob = _glob_for(workspace.rules.shared_paths, workspace, note)
    return f"shared_paths has {glob}" if glob else "It is a daily note, named by its date alone."


def visibility_of(workspace: Workspace, note: Note, today: date) -> Visibility:
    def private(reason: str) -> Visibility:
        return Visibility(note.path, note.layer, note.date, groups=False, subagents=False, reason=reason)

    if not note.for_groups:
        return private(_why_private(workspace, note))
    view = workspace.seen_by(note.group)
    seen = view.by_name(note.path) or note
    if not view.sees(Session.GROUP, seen, today):
        return private(f"It is older than group_days, which is {workspace.settings.group_days}.")
    try:
        lines = regular(workspace.read(note.path)).split("\n")
    except WorkspaceError as error:
        return private(f"Nobody sees it: {error}.")
    hidden = len(hidden_lines(lines))
    if hidden and hidden == sum(bool(line.strip()) for line in lines):
        return private("Its front matter makes it private." if privacy_of(lines) else "A private mark hides all of it.")
    subagents = view.sees(Session.SUBAGENT, seen, today)
    return Visibility(
        note.path, note.layer, note.date, True, subagents, _why_shared(workspace, note), note.group, hidden
    )


def masked_secrets(workspace: Workspace, today: date) -> Iterator[MaskedSecret]:
    notes = {note.path: note for note in workspace.notes()}
    others = {workspace.root_file(name): shared for name, shared in _OTHER_FILES.items()}
    for path in notes | others:
        with suppress(WorkspaceError):  # An absent file holds none, and `status` names a note that can't be read.
            text = regular(workspace.read(path))
            if not (kinds := {secret.line: secret.kind for secret in find_secrets(text)}):
                continue
            masked, hidden = printable(redact(text)).split("\n"), hidden_lines(text.split("\n"))
            reached = visibility_of(workspace, notes[path], today).groups if path in notes else others[path]
            for line, kind in kinds.items():
                shared = reached and line - 1 not in hidden
                yield MaskedSecret(path, line, kind, masked[line - 1].strip(), shared, path in notes)
