"""`log`: one session's entry in the day's note."""

from collections.abc import Mapping

from ...language.markup import plain
from ...language.words import wording
from ...workspace.errors import InputError
from ...workspace.notes.conventions import day_note, localized, private_note, title_key, writes_chinese
from ...workspace.notes.stamps import as_text, given_text, read_stamp
from ...workspace.privacy.sessions import Audience, Session
from ...workspace.writing.placing import is_marked
from ...workspace.writing.plans import Add, Origin, Report, Skipped
from ...workspace.writing.writer import Writer


def log_session(writer: Writer, kind: str, fields: Mapping[str, str], in_doubt: bool) -> Report:
    """Append `## HH:MM - kind` with a bullet for each field that has text. A retry in the same minute adds nothing."""
    workspace, today = writer.workspace, writer.now.date()
    filled = {label: text for label, given in fields.items() if (text := given_text(given))}
    if not filled:
        raise InputError("there is nothing to log; give a request, an action, details or a follow-up")
    main = writer.session is Session.MAIN
    private = in_doubt or any(is_marked(text) for text in (f"## {kind}", *fields.values()))
    audience = (not private and workspace.audience_of(writer.session)) or Audience.PRIVATE
    path = private_note(workspace, today) if private else day_note(workspace, today, audience)
    origin = Origin.OTHER if in_doubt or writer.session is Session.GROUP else Origin.AGENT
    heading = f"{writer.now:%H:%M} - {as_text(given_text(kind))[:80] or 'note'}"

    with writer:
        chinese = writes_chinese(workspace, path)
        texts = [f"**{localized(label, chinese)}:** {text}" for label, text in filled.items()]
        may_check = not in_doubt and (main or not private)
        if may_check and {wording(plain(text)) for text in texts} <= _logged(writer, path, heading):
            return writer.apply([], [Skipped(heading, "already logged")])
        return writer.apply(Add(path, text, (heading,), origin=origin, audience=audience) for text in texts)


def _logged(writer: Writer, path: str, heading: str) -> set[str]:
    """The wordings that the writer's session can see under this heading."""
    note = writer.workspace.note(path)
    if not note or not (writer.workspace.root / path).is_file():
        return set()
    sees_private = writer.session is Session.MAIN and not note.shared
    entries = [
        entry for entry in writer.workspace.entries(note) if entry.headings and (sees_private or not entry.private)
    ]
    return {
        wording(plain(read_stamp(entry.text).text))
        for entry in entries
        if title_key(entry.headings[-1]) == title_key(heading)
    }
