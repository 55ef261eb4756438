"""`forget`: removing every line that states something, and naming each place where it has to stay."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from ...indexer.indexes import WITH_CHATS
from ...language.records import Record
from ...language.words import word_count
from ...workspace.annotations.store import Cues, as_line
from ...workspace.errors import InputError, ModelError, WorkspaceError
from ...workspace.files.text import regular, without_comments
from ...workspace.layout import Workspace
from ...workspace.notes.entries import parse_entries
from ...workspace.notes.stamps import MAX_CHARACTERS, read_stamp
from ...workspace.privacy.layers import Layer
from ...workspace.secrets.masking import MASK, redact
from ...workspace.writing.annotating import change_annotations, drop_annotations
from ...workspace.writing.checks import refuse_outside
from ...workspace.writing.drafts import Draft
from ...workspace.writing.forgotten import Forgotten, fingerprint, traces
from ...workspace.writing.placing import hidden_lines
from ...workspace.writing.plans import Remove, Report, Skipped, Source, Written
from ...workspace.writing.review_queue import Proposal
from ...workspace.writing.writer import Writer
from ..distilling.proposals import Proposals
from ..judging.forgetting import claim_hashes
from ..judging.readers import Readers
from .matching import Match, Query, folded, is_page_about, matches_in, name_of
from .purging import fingerprints_of, kin_of, purge_text
from .reach import Span, reach_of

_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_WORDS_OF_A_SENTENCE = 4


def _removal(path: str, lines: list[str], span: range) -> Remove:
    text = "\n".join(lines[span.start : span.stop]).rstrip()
    return Remove(path, span.start + 1, text, sources=(Source(path, span.start + 1),), approved=True)


def _reworded(readers: Readers, query: Query) -> set[Source]:
    """The entries that say what the query says, and no more. Masked, all passwords read alike, so those don't count."""
    asked, judge = Record().read(redact(query.text)), readers.judge
    lines = readers.neighbours([asked], whole_entries=True) if MASK not in asked.text else []
    said = {line.place: Record(line.record.text) for line in lines}
    return {place for place, other in said.items() if judge.repeats(asked, other) and judge.repeats(other, asked)}


def _plan(writer: Writer, query: Query, reworded: Collection[Source]) -> tuple[list[Remove], list[Skipped]]:
    removals: list[Remove] = []
    skipped: list[Skipped] = []
    for note in writer.workspace.notes(chats=True):
        try:
            text = writer.workspace.read(note.path)
        except WorkspaceError as error:
            skipped.append(Skipped(str(error), "not searched"))
            continue
        lines = regular(text).split("\n")
        filled = [number for number, line in enumerate(lines) if line.strip()]
        if filled and is_page_about(note, text, query):
            matches = [Match(page := range(filled[0], len(lines)), page)]
        else:
            matches = list(matches_in(note, text, query, [at.line for at in reworded if at.path == note.path]))
            if note.layer in (Layer.OTHER, Layer.DAILY) and query.in_line(note.path.replace("/", " ")):
                skipped.append(Skipped(note.path, "its name matches; delete or rename the file by hand"))
        guarded, covered = note.for_groups and bool(hidden_lines(lines)), 0
        for match in sorted(matches, key=lambda match: (match.part.start, bool(match.stay), -match.part.stop)):
            if match.part.start < covered:
                continue
            removal, stay = _removal(note.path, lines, match.part), match.stay
            if not stay and guarded and writer.objection(removal):
                removal = _removal(note.path, lines, match.whole)
                stay = "it keeps other lines private; edit it by hand" if writer.objection(removal) else ""
            if stay:
                skipped.append(Skipped(without_comments(redact(removal.old)), stay, removal.sources))
            else:
                while removals and removals[-1].path == note.path and removals[-1].line >= removal.line:
                    removals.pop()
                removals.append(removal)
                covered = removal.line + removal.old.count("\n")
    return removals, [*skipped, *_elsewhere(writer.workspace, query)]


def _elsewhere(workspace: Workspace, query: Query) -> Iterator[Skipped]:
    """Matches in what we don't edit: AGENTS.md and its like, our state files, `extra_paths` and `exclude_paths`."""
    root, memory = workspace.root, workspace.memory_dir
    files = {*root.glob("*.md"), *root.glob("*.json"), *memory.glob("*.json"), *memory.glob(".state/*.json*")}
    paths = (
        workspace.relative(file) for file in files if not file.name.startswith((Proposals.FILE, f".{Proposals.FILE}"))
    )
    reasons = {path: "not a note" for path in paths if not workspace.by_name(path)}
    scan = workspace.scan(outside=True)
    reasons |= dict.fromkeys(scan.excluded, "in exclude_paths")
    reasons |= {path: "in extra_paths, which are only read" for path, (note, _) in scan.notes.items() if note.outside}
    for path, reason in sorted(reasons.items()):
        with suppress(WorkspaceError):
            text = _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), workspace.read(path))
            numbers = [number for number, line in enumerate(text.split("\n"), 1) if query.in_line(line)]
            masked = redact(text).split("\n") if numbers else []
            for number in numbers:
                yield Skipped(masked[number - 1].strip()[:300], f"{reason}; edit it by hand", (Source(path, number),))


def _chosen(writer: Writer, removals: list[Remove], only: Collection[Source | Written]) -> list[Remove]:
    """A place picks what starts there now. A change from a dry run picks what it showed, wherever that has moved."""
    shown = {removal: change.text for removal, change in zip(removals, writer.draft(removals).written, strict=True)}
    for wanted in only:
        place = wanted if isinstance(wanted, Source) else wanted.sources[0]
        refuse_outside(writer.workspace, place.path)
        same = (
            removal
            for removal, text in shown.items()
            if removal.path == place.path
            and (text == wanted.text if isinstance(wanted, Written) else removal.line == place.line)
        )
        if (nearest := min(same, key=lambda removal: abs(removal.line - place.line), default=None)) is None:
            raise InputError(f"nothing at {place.path}:{place.line} matches (any more); list the matches again")
        del shown[nearest]
    return [removal for removal in removals if removal not in shown]


def _fingerprints(workspace: Workspace, query: Query, removals: list[Remove]) -> Iterator[str]:
    """Those of each removed entry and of its lines that match, with the traces by which their claims are known."""
    for path, alike in groupby(removals, key=lambda removal: removal.path):
        note, hidden = workspace.note(path), hidden_lines(regular(workspace.read(path)).split("\n"))
        for removal in alike:
            lines = removal.old.split("\n")
            marked = any(removal.line - 1 + at in hidden for at in range(len(lines)))
            shared, group = bool(note and note.shared and not marked), note.group if note else None
            matching = [line for line in lines if query.in_line(line)]
            for entry in {removal.old, *matching}:
                claims = claim_hashes(entry, query.in_line) if entry in matching or len(lines) == 1 else ()
                yield fingerprint(entry)
                yield from traces(entry, claims, shared=shared, group=group)


def _spans(removals: Iterable[Remove]) -> list[Span]:
    return [Span.of(removal.path, removal.line, removal.old) for removal in removals]


def _with_relatives(writer: Writer, removals: list[Remove], query: Query | None) -> tuple[list[Remove], list[Skipped]]:
    """The removals, with those of their sources and copies; and the ones among those that have to stay."""
    reach = reach_of(writer.workspace, _spans(removals), query and query.in_line)
    reasons = dict.fromkeys(reach.copies, "")
    reasons |= {tie.source: "its source, which says other things too" * tie.source_says_more for tie in reach.sources}
    removals, skipped = list(removals), []
    for line, reason in reasons.items():
        removal = Remove(line.path, line.number, line.raw, sources=(line.place,), approved=True)
        if not reason and (not line.editable or writer.objection(removal)):
            reason = "its source or its copy, on which other lines depend"
        if reason:
            skipped.append(Skipped(line.text, f"{reason}; edit it by hand", removal.sources))
        else:
            removals.append(removal)
    return sorted(removals, key=lambda removal: (removal.path, removal.line)), skipped


def _remove(
    writer: Writer, draft: Draft, removals: list[Remove], skipped: list[Skipped], query: Query, everywhere: bool
) -> tuple[Report, set[str], list[Cues]]:
    """Carry out the draft of the removals, and take their annotations and proposals with them.

    Returns the report, the fingerprints by which jobs will know the text, and the cues that went.
    """
    workspace, removed = writer.workspace, folded(" ".join(removal.old for removal in removals))
    reach = reach_of(workspace, _spans(removals))

    def quotes_it(proposal: Proposal) -> bool:
        quoted = bool(proposal.text) and folded(proposal.text).rstrip(".!。") in removed
        return quoted or (everywhere and query.in_line(f"{proposal.text} {proposal.old or ''}"))

    draft.withdrawn += (each for each in reach.waiting if each in reach.proposals or quotes_it(each))
    cues = drop_annotations(draft, reach.entries)
    draft.kin += kin_of(reach, cues, writer.journal)
    if everywhere:
        cues += change_annotations(draft, Cues, lambda each: _without(query, each))
    fingerprints = {fingerprint(query.text), *_fingerprints(workspace, query, removals)}
    return writer.commit(draft, skipped, forgets=fingerprints), fingerprints, cues


def _without(query: Query, cues: Cues) -> Cues:
    """Another entry's cues and subject may name what is forgotten."""
    kept = tuple(cue for cue in cues.cues if not query.in_line(cue))
    return Cues(cues.at, kept, "" if query.in_line(cues.subject) else cues.subject)


def _including(matches: list[Remove], named: Remove) -> list[Remove]:
    """The matches and the named lines, with none that lies within another."""
    inner, *spans = _spans([named, *matches])
    if any(span.holds(inner.path, inner.first) and span.last >= inner.last for span in spans):
        return matches
    return [named, *(match for match in matches if not inner.holds(match.path, match.line))]


def forget(
    writer: Writer,
    readers: Readers,
    text: str,
    only: Collection[Source | Written] | None = None,
    purge: bool = False,
    named: Remove | None = None,
) -> Report:
    """Remove the lines that hold the text or repeat it, with their sources and copies; with `only`, just those.

    The `named` lines go whether they match or not.
    """
    query, workspace = Query(text), writer.workspace
    readers.prepare()
    with writer:
        matches, skipped = _plan(writer, query, _reworded(readers, query))
        found, staying = _with_relatives(writer, _including(matches, named) if named else matches, query)
        removals = found if only is None else _chosen(writer, found, only)
        everywhere = len(removals) == len(found)
        draft = writer.draft(removals)
        for note in filter(None, map(workspace.note, {removal.path for removal in removals})):
            if note.layer is Layer.OTHER and query.in_line(name_of(note)):
                draft.delete_if_empty(note.path)
        report, fingerprints, cues = _remove(writer, draft, removals, [*skipped, *staying], query, everywhere)
        if writer.dry_run:
            return report
        if purge:
            lines = [line for removal in removals for line in removal.old.split("\n")]
            purge_text(writer, query if everywhere else None, [*lines, *map(as_line, cues)])
            Forgotten(workspace).change(fingerprints, ())
    if purge:
        with suppress(ModelError):  # The old index is gone by the time the model is needed.
            readers.indexes.purge()
        return replace(report, id=None)
    readers.indexes.sync(WITH_CHATS)
    return report


def _in_chats(workspace: Workspace, removals: list[Remove]) -> dict[Remove, list[str]]:
    """Each turn in which these entries were said word for word, with those. A short phrase may be said of anything."""
    texts = {removal.old: Record().read(removal.old).text[:MAX_CHARACTERS] for removal in removals}
    queries = {entry: Query(text) for entry, text in texts.items() if word_count(text) >= _WORDS_OF_A_SENTENCE}
    edited = {removal.path for removal in removals}
    chats = [note for note in workspace.notes(chats=True) if note.is_chat and note.path not in edited]
    found: dict[Remove, list[str]] = {}
    for note in chats if queries else ():
        with suppress(WorkspaceError):
            found.update(_turns_with(queries, note.path, workspace.read(note.path)))
    return found


def _turns_with(queries: dict[str, Query], path: str, text: str) -> Iterator[tuple[Remove, list[str]]]:
    if not (held := [entry for entry, query in queries.items() if query.in_text(text)]):
        return
    lines = regular(text).split("\n")
    for turn in parse_entries(text, private=True):
        if said := [entry for entry in held if queries[entry].in_text(turn.text)]:
            yield _removal(path, lines, range(turn.start_line - 1, turn.end_line)), said


def forget_exactly(writer: Writer, removal: Remove, text: str) -> Report:
    """Remove these lines, which say `text`, with their sources, copies and chat turns. The caller holds the lock."""
    said = next((line for line in text.split("\n") if any(map(str.isalnum, read_stamp(line).text))), "")
    if not said:
        return writer.apply([removal])
    removals, staying = _with_relatives(writer, [removal], None)
    turns = _in_chats(writer.workspace, removals)
    removals += turns
    draft = writer.draft(removals)
    draft.kin += (fingerprints_of([turn.old, *entries]) for turn, entries in turns.items())
    return _remove(writer, draft, removals, staying, Query(said[:MAX_CHARACTERS]), False)[0]
