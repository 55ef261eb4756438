"""Showing the owner an entry's annotations, and removing them."""

from dataclasses import replace

from ...workspace.annotations.ids import Finder, Identified
from ...workspace.annotations.links import links_of
from ...workspace.annotations.store import FOLDER, Cues, Link, shelves_of, stored
from ...workspace.errors import InputError
from ...workspace.layout import Workspace
from ...workspace.notes.stamps import read_stamp
from ...workspace.secrets.masking import redact
from ...workspace.writing.annotating import change_annotations
from ...workspace.writing.plans import Op, Quoted, Report, Source, Written, as_source
from ...workspace.writing.writer import Writer
from .results import AnnotatedEntry


def _text(found: Identified) -> str:
    return read_stamp(redact(found.entry.text)).text


def _named(finder: Finder, place: Source) -> Identified:
    if found := finder.named_by(place):
        return found
    raise InputError(f"there is no entry at {place.path}:{place.line}; give a place as `query` prints it")


def _asked_for(finder: Finder, place: Source | str) -> list[Identified]:
    if isinstance(place, str) and (ids := finder.of(place)):
        return ids.all
    return [_named(finder, as_source(place))]


def annotated_entries(workspace: Workspace, place: Source | str | None) -> list[AnnotatedEntry]:
    """By path and line. An annotation whose entry is reworded or absent isn't listed."""
    finder, links = Finder(workspace), links_of(workspace)
    cues: dict[str, list[str]] = {}
    for each in stored(workspace, Cues, shelves_of(workspace)):
        cues.setdefault(each.at, []).extend(each.cues)
    entries = filter(None, map(finder.find, {*cues, *links.outdated})) if place is None else _asked_for(finder, place)
    listed = []
    for found in entries:
        own, chain = tuple(dict.fromkeys(cues.get(found.id, ()))), links.chain(found.id)
        entry = AnnotatedEntry(found.id, found.note.path, found.entry.start_line, _text(found), found.entry.date, own)
        if chain:
            new = finder.find(chain[-1].new)
            successor = new and Quoted(new.note.path, new.entry.start_line, _text(new))
            entry = replace(entry, outdated=str(chain[0].how), successor=successor)
        listed += [entry] if own or chain else []
    return sorted(listed, key=lambda entry: (entry.path, entry.line))


def unannotate(writer: Writer, place: Source, only: str | None) -> Report:
    """An entry that is outdated as a copy of another holds again only if that one does, so its link goes too."""
    if only not in (None, "cues", "link"):
        raise InputError(f"only is {only!r}; use cues or link")
    workspace = writer.workspace
    with writer:
        found, draft = _named(Finder(workspace), place), writer.draft()
        removed = []
        if only != "link" and change_annotations(draft, Cues, lambda each: None if each.at == found.id else each):
            removed.append("cues")
        causes = links_of(workspace).causes(found.id)
        if only != "cues" and change_annotations(draft, Link, lambda each: None if each.old in causes else each):
            removed.append("link")
        if removed:
            folder, what = workspace.relative(workspace.memory_dir / FOLDER), " and the ".join(removed)
            draft.written.append(Written(Op.REMOVE, folder, f"the {what} of {place.path}:{place.line}", (place,)))
        return writer.commit(draft)
