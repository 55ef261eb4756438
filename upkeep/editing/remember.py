"""`remember`: one fact, filed on request."""

import re
from enum import StrEnum

from ...workspace.blocks import Kind
from ...workspace.conventions import day_note, private_note
from ...workspace.errors import InputError
from ...workspace.forgotten import fingerprint
from ...workspace.placing import is_marked
from ...workspace.plans import Add, Origin, Report, Skipped, Update
from ...workspace.sessions import Audience, Session
from ...workspace.stamps import given_text
from ...workspace.writer import Writer
from ..classifying import sections
from ..judging.judge import Verdict
from ..judging.known import Known, Match, statement

_ITEMS = ("Today's Items",)
_USER_NOTES = ("Notes",)
_NEXT_CLAUSE = re.compile(r"[,;.:] +\S|[，；。：、(（]\S|\b(?:and|but|because|since|so|with)\b|因为|并且|和")
_ORIGINS = {Session.MAIN: Origin.OWNER, Session.GROUP: Origin.OTHER, Session.SUBAGENT: Origin.AGENT}


class Destination(StrEnum):
    MEMORY = "memory"
    DAILY = "daily"
    PRIVATE = "private"
    USER = "user"


def parse_destination(name: str) -> Destination:
    try:
        return Destination(name.strip().lower())
    except ValueError:
        raise InputError(f"there is no place {name!r} to remember things in; use {', '.join(Destination)}") from None


def remember(
    writer: Writer, known: Known, text: str, place: Destination, category: str | None, in_doubt: bool
) -> Report:
    """File a fact, unless its readers know it already. In MEMORY.md and USER.md it replaces the one that it updates.

    Outside the main session it goes to the day's note, whatever `place` says. A text marked `<!-- private -->`
    never goes to a shared file.
    """
    workspace, today = writer.workspace, writer.now.date()
    if writer.session is not Session.MAIN:
        place = Destination.DAILY
    if in_doubt or (is_marked(text) and place is not Destination.MEMORY):
        place = Destination.PRIVATE
    text = given_text(text)
    if not any(char.isalnum() for char in text):
        raise InputError("there is nothing to remember; give the fact as text")
    path = {
        Destination.MEMORY: workspace.long_term_path,
        Destination.USER: lambda: workspace.root_file("USER.md"),
        Destination.DAILY: lambda: day_note(workspace, today, Audience.SHARED),
        Destination.PRIVATE: lambda: private_note(workspace, today),
    }[place]()
    # A guest must not learn from a verdict what the private note holds.
    unchecked = in_doubt or (place is Destination.PRIVATE and writer.session is not Session.MAIN)
    if not unchecked:
        known.prepare(path)
    origin = Origin.OTHER if in_doubt else _ORIGINS[writer.session]
    if place in (Destination.DAILY, Destination.PRIVATE):
        change = Add(path, f"{writer.now:%H:%M} {text}", _ITEMS, origin=origin)
    else:
        change = Add(path, text, _headings(known, text, place, category), today, origin)

    with writer:
        match = Match(Verdict.DISTINCT) if unchecked else known.check([text], path)[0]
        if match.verdict is Verdict.DUPLICATE:
            return writer.apply([], [Skipped(text, "already known", match.sources)])
        update = replacement(writer, match, change) if place in (Destination.MEMORY, Destination.USER) else None
        recalls = [fingerprint(text)] if writer.session is Session.MAIN and not in_doubt else []
        return writer.commit(writer.draft([update or change]), recalls=recalls)


def _headings(known: Known, text: str, place: Destination, category: str | None) -> tuple[str, ...]:
    if category and category.strip():
        named = sections.NAMED.get(category.strip().lower().removesuffix("s"))
        return named.headings if named else (category,)
    section = sections.CONTEXT if known.modelless else sections.section_for(text, known.indexes.encoder)
    if place is Destination.USER:
        return ("Preferences",) if section is sections.PREFERENCES else _USER_NOTES
    return section.headings


def replacement(writer: Writer, match: Match, change: Add) -> Update | None:
    """The update of the line that the new fact outdates, if that line says nothing else."""
    old = match.chunk
    if match.verdict is not Verdict.UPDATE or not old or old.path != change.path or old.kind is not Kind.BULLET:
        return None
    note = writer.workspace.note(old.path)
    entry = next((e for e in writer.workspace.entries(note) if e.start_line == old.start_line), None) if note else None
    if not entry or entry.managed or "\n" in entry.text or _says_more(statement(entry.text), change.text):
        return None
    update = Update(old.path, entry.start_line, entry.text, change.text, change.day, change.origin)
    return None if writer.objection(update) else update


def _says_more(old: str, new: str) -> bool:
    return len(old) > 1.5 * len(new) + 10 or len(_NEXT_CLAUSE.findall(old)) > len(_NEXT_CLAUSE.findall(new))
