"""`remember`: one fact, filed on request."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from ...language.keywords import content_terms
from ...language.records import Act, Record, Standing, voice_of
from ...language.subjects import Subjects, side_by_side, with_subject
from ...language.surroundings import under_headings
from ...language.words import wording
from ...workspace.annotations.ids import Finder
from ...workspace.annotations.links import links_of
from ...workspace.annotations.store import Link
from ...workspace.errors import AccessError, InputError
from ...workspace.layout import Workspace
from ...workspace.notes.blocks import Kind
from ...workspace.notes.conventions import day_note, private_note
from ...workspace.notes.stamps import given_text
from ...workspace.privacy.layers import Layer
from ...workspace.privacy.sessions import Audience, Session
from ...workspace.writing.annotating import change_annotations
from ...workspace.writing.checks import refuse_outside
from ...workspace.writing.drafts import Draft, Outdated
from ...workspace.writing.forgotten import fingerprint
from ...workspace.writing.placing import is_marked, is_under
from ...workspace.writing.plans import Add, Origin, Remove, Report, Skipped, Source, Update
from ...workspace.writing.writer import Writer
from .. import sections
from ..judging.conflicts import checked_files, with_conflicts, with_nearest
from ..judging.known import Novelty, Ruling
from ..judging.lines import Line, entries_of, lines_of
from ..judging.readers import Readers
from .reach import Span, pass_on, reach_of

_ITEMS = ("Today's Items",)
_USER_NOTES = ("Notes",)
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


def _fact(text: str) -> str:
    text = given_text(text)
    if not any(char.isalnum() for char in text):
        raise InputError("there is nothing to remember; give the fact as text")
    return text


def remember(
    writer: Writer,
    readers: Readers,
    text: str,
    to: Destination,
    category: str | None,
    in_doubt: bool,
    cues: Sequence[str] = (),
    outdates: Source | None = None,
) -> Report:
    """File a fact, unless its readers know it already. In MEMORY.md and USER.md it replaces the one that it updates.

    What those two only seem to say already goes to the day's note with the same readers, since the judge can be wrong.
    Outside the main session it goes to the day's note, whatever `to` says. A text marked `<!-- private -->` never
    goes to a shared file. The line at `outdates`, which stays where it is, is marked as outdated by the fact.
    """
    workspace, today = writer.workspace, writer.now.date()
    if writer.session is not Session.MAIN:
        to = Destination.DAILY
    marked = is_marked(text) or is_marked(f"## {category or ''}")
    if in_doubt or (marked and to is not Destination.MEMORY):
        to = Destination.PRIVATE
    text, path = _fact(text), _path(writer, to)
    # A guest must not learn from a verdict what the private note holds.
    unchecked = in_doubt or (to is Destination.PRIVATE and writer.session is not Session.MAIN)
    if not unchecked:
        readers.prepare(path)
    origin = Origin.OTHER if in_doubt else _ORIGINS[writer.session]
    daily = to in (Destination.DAILY, Destination.PRIVATE)
    headings = _ITEMS if daily else _headings(readers, text, to, category)
    with writer:
        if daily:
            add, record = _item(writer, path, text, origin)
        else:
            add, record = filed(workspace, Add(path, text, headings, today, origin))
        finding = Ruling(Novelty.NEW) if unchecked else readers.of([path], [record]).check(record)
        old = _line_at(workspace, outdates) if outdates else None
        if finding.outcome is Novelty.KNOWN:
            changes, skipped = [], [Skipped(text, "already known", finding.sources)]
        elif daily:
            changes, skipped = [add], []
        elif finding.outcome is Novelty.SEEMS_KNOWN:
            changes = _in_the_days_note(writer, add, record)
            skipped = [Skipped(text, f"seems to be in {path} already", finding.sources)]
        else:
            changes, skipped = [replacement(writer, finding, add) or add], []
        draft = writer.draft(changes)
        if writer.session is not Session.MAIN or in_doubt:
            return writer.commit(draft, skipped)
        fact = next(iter(finding.sources), None) if finding.repeats else draft.last_added
        draft.cued += [(fact, tuple(cues))] if fact and cues else []
        draft.outdated += [Outdated(old.place, fact)] if old else []
        reached = [Skipped(old.text, "it is marked as outdated", (old.place,))] if old else []
        if finding.outcome is Novelty.KNOWN and isinstance(fact, Source) and _holds_again(draft, fact):
            reached.append(Skipped(text, "it is no longer marked as outdated", (fact,)))
        report = replace(writer.commit(draft, skipped, recalls=[fingerprint(text)]), reached=tuple(reached))
        return with_nearest(with_conflicts(report, draft), draft)


def _holds_again(draft: Draft, place: Source) -> bool:
    """The owner has said the line anew, so its link goes. Returns whether it had one."""
    entry = Finder(draft.workspace).at(place)
    causes = links_of(draft.workspace).causes(entry.id) if entry else ()
    return bool(change_annotations(draft, Link, lambda link: None if link.old in causes else link))


def _path(writer: Writer, to: Destination) -> str:
    workspace, today = writer.workspace, writer.now.date()
    match to:
        case Destination.MEMORY:
            return workspace.long_term_path()
        case Destination.USER:
            return workspace.root_file("USER.md")
        case Destination.DAILY:
            return day_note(workspace, today, Audience.GROUP if workspace.group else Audience.SHARED)
        case Destination.PRIVATE:
            return private_note(workspace, today)


def _item(writer: Writer, path: str, text: str, origin: Origin | None) -> tuple[Add, Record]:
    """An addition to a daily note, and its record as it will stand."""
    time = f"{writer.now:%H:%M}"
    record = Record(voice=voice_of(origin), standing=Standing.RECORDED, written=writer.now.date()).read(text)
    # Only of what happened does the minute matter. Anything else that is said twice in a day is said once.
    record = replace(record, clock=record.clock or time * (record.act is Act.EVENT))
    return Add(path, f"{time} {text}", _ITEMS, origin=origin), record


def _in_the_days_note(writer: Writer, add: Add, record: Record) -> list[Add]:
    """The addition, with its subject, for today's note that has the same readers. None if it stands there already."""
    target = writer.workspace.note(add.path)
    path = _path(writer, Destination.DAILY if target and target.shared else Destination.PRIVATE)
    item, said = _item(writer, path, with_subject(record, add.text), add.origin)
    lines = lines_of(writer.workspace, path)
    visible = (line for line in lines if not (line.private and target and target.shared))
    return [] if any(wording(line.record.text) == wording(said.text) for line in visible) else [item]


def _headings(readers: Readers, text: str, to: Destination, category: str | None) -> tuple[str, ...]:
    if category and category.strip():
        named = sections.NAMED.get(category.strip().lower().removesuffix("s"))
        return named.headings if named else tuple(category.split(" > "))
    section = sections.CONTEXT if readers.modelless else sections.section_for(text, readers.indexes.encoder)
    if to is Destination.USER:
        return ("Preferences",) if section is sections.PREFERENCES else _USER_NOTES
    return section.headings


def filed(workspace: Workspace, add: Add) -> tuple[Add, Record]:
    """An addition to MEMORY.md or USER.md, kept out from under other subjects, and its record as it will stand."""
    note, entries = workspace.note(add.path), entries_of(workspace, add.path, for_its_readers=True)
    if note is None:  # The writer will refuse it, and say why.
        return add, Record().read(add.text)
    outside = sections.other_subjects(note, entries, add.headings)
    paths = (entry.headings for entry in entries if entry.kind is Kind.HEADING and outside.isdisjoint(entry.headings))
    headings = next((path for path in paths if is_under(path, add.headings)), None)
    setting = under_headings(note, headings or ("memory", *add.headings))
    return replace(add, outside=outside), replace(setting, voice=voice_of(add.origin), written=add.day).read(add.text)


def replacement(writer: Writer, finding: Ruling, add: Add) -> Update | None:
    """The update of the line that the new fact replaces, if that stands in the same file and may be changed."""
    old = finding.line
    if finding.outcome is not Novelty.REPLACES or old is None or old.path != add.path:
        return None
    update = Update(old.path, old.number, old.raw, add.text, add.day, add.origin)
    return None if writer.objection(update) else update


def _line_at(workspace: Workspace, place: Source) -> Line:
    refuse_outside(workspace, place.path)
    note, name = workspace.note(place.path), f"{place.path}:{place.line}"
    line = next((line for line in lines_of(workspace, place.path) if line.place == place), None) if note else None
    if line is None:
        raise InputError(f"no entry starts at {name}; give a place as `memsearch conflicts` or `query` prints it")
    return line


def can_be_swapped(workspace: Workspace, place: Source) -> bool:
    """A daily note is a record, and a line may have children, be in a table, or be kept by another tool."""
    note = workspace.note(place.path)
    return _line_at(workspace, place).editable and note is not None and note.layer is not Layer.DAILY


def replace_line(writer: Writer, text: str, place: Source, cues: Sequence[str] = ()) -> Report:
    """Put the fact in place of the line that the owner names. If it stands elsewhere already, only that line goes."""
    workspace, marked, text = writer.workspace, is_marked(text), _fact(text)
    with writer:
        old = _line_at(workspace, place)
        lines = (line for path in checked_files(workspace) for line in lines_of(workspace, path))
        same = [line for line in lines if line.place != place and wording(line.text) == wording(text)]
        change: Update | Remove = Update(old.path, old.number, old.raw, text, writer.now.date(), Origin.OWNER)
        related = not content_terms(old.record.text).isdisjoint(content_terms(text))
        if related and any(side_by_side(old.record, line.record).subjects is not Subjects.DIFFERENT for line in same):
            change = Remove(old.path, old.number, old.raw, sources=(place,), retired=True, successor=same[0].place)
        elif same and not related:
            # Most likely a command from an earlier listing, whose lines have moved.
            raise InputError(
                f"that is known already, and {place.path}:{place.line} is about something else; "
                "run `memsearch conflicts` for the lines as they stand now"
            )
        elif marked and not old.private:
            raise AccessError(f"groups read {old.path}:{old.number}; remember a private fact without --replaces")
        draft, reach = writer.draft([change]), reach_of(workspace, [Span.of(old.path, old.number, old.raw)])
        fact = draft.last_added or same[0].place
        draft.cued.append((fact, tuple(cues)))
        pass_on(draft, reach, text, fact, private=old.private)
        return with_conflicts(writer.commit(draft, recalls=[fingerprint(text)]), draft)
