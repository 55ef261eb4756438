"""`forget`: finding every line that states something, and removing it."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from ...indexer.indexes import BOTH
from ...language.words import CJK
from ...workspace.blocks import BULLET, FENCE, Kind, indent_of
from ...workspace.entries import Entry, parse_entries
from ...workspace.errors import InputError, ModelError, WorkspaceError
from ...workspace.forgotten import Forgotten, fingerprint, wording
from ...workspace.history import scrub
from ...workspace.jsonfiles import scratch_of
from ...workspace.layers import Note
from ...workspace.plans import Remove, Report, Skipped, Source
from ...workspace.secrets import redact
from ...workspace.stamps import MAX_CHARACTERS, STAMP, read_stamp
from ...workspace.text import regular, without_comments
from ...workspace.writer import Writer
from ..distilling.checkpoints import state_path
from ..distilling.proposals import Proposal, Proposals
from ..judging.known import Known

_LETTER = rf"[^\W_{CJK}]"
_LABELLED = re.compile(r"\W{0,3}\w[\w ]{0,24}[:：]")


def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", regular(STAMP.sub("", text))).casefold().replace("’", "'")
    return " ".join(re.sub(r"[*`\\]", "", text).replace("&lt;", "<").replace("&gt;", ">").split())


def _whole(phrase: str) -> re.Pattern[str]:
    """The phrase where it isn't part of a longer word: `Ann` is not in `annual`."""
    before = f"(?<!{_LETTER})" if re.match(_LETTER, phrase[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, phrase[-1]) else ""
    return re.compile(before + re.escape(phrase) + after)


class Query:
    """What to forget. A text matches if it holds the phrase; a line also if it holds every word of it."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the text is over the limit of {MAX_CHARACTERS:,} characters; give a part of it")
        self.text = read_stamp(text).text
        phrase = _folded(self.text).rstrip(".!。")
        if not any(char.isalnum() for char in phrase):
            raise InputError("there is nothing to look for; give words of what to forget")
        self._phrase = _whole(phrase)
        self._words = [_whole(word.strip(",;，") or word) for word in phrase.split()]

    def in_text(self, text: str) -> bool:
        return self._phrase.search(_folded(text)) is not None

    def in_line(self, line: str) -> bool:
        folded = _folded(line)
        return all(word.search(folded) for word in self._words)


def _extent(lines: list[str], entry: Entry, number: int) -> range:
    """The least that can go with a line: a child bullet with its own children, a sentence with its wrapped rest."""
    first, last = entry.start_line - 1, entry.end_line

    def wraps(at: int) -> bool:
        return lines[at].lstrip()[:1].islower() and not _LABELLED.match(lines[at].lstrip())

    start, end = number, number + 1
    if entry.kind is Kind.BULLET:
        start = next(at for at in range(number, first - 1, -1) if BULLET.match(lines[at]))
        inside = indent_of(lines[start])
        while end < last and not (BULLET.match(lines[end]) and indent_of(lines[end]) <= inside):
            end += 1
        return range(first, last) if start == first else range(start, end)
    if entry.kind is Kind.PARAGRAPH:
        while start > first and wraps(start):
            start -= 1
        while end < last and wraps(end):
            end += 1
    return range(start, end)


@dataclass(frozen=True)
class _Found:
    """The lines to remove, and their whole entry, which goes instead if they can't go alone."""

    part: Remove
    entry: Remove


def _removal(path: str, lines: list[str], span: range) -> Remove:
    text = "\n".join(lines[span.start : span.stop]).rstrip()
    return Remove(path, span.start + 1, text, sources=(Source(path, span.start + 1),), approved=True)


def _in_note(note: Note, text: str, query: Query, reworded: Collection[Source]) -> Iterator[_Found]:
    lines = regular(text).split("\n")
    loose = {number for number, line in enumerate(lines) if query.in_line(line)}
    for entry in parse_entries(text, private=True):
        whole = range(entry.start_line - 1, entry.end_line)
        hits = [n for n in whole if n in loose and not (entry.kind is Kind.CODE and FENCE.match(lines[n]))]
        spans = [_extent(lines, entry, number) for number in hits]
        spans_lines = len(whole) > 1 and loose.isdisjoint(whole) and query.in_text(entry.text)
        if spans_lines or (not spans and Source(note.path, entry.start_line) in reworded):
            spans = [whole]
        loose.difference_update(whole)
        covered = -1
        for span in sorted(spans, key=lambda span: (span.start, -span.stop)):
            if span.start >= covered:
                covered = span.stop
                yield _Found(_removal(note.path, lines, span), _removal(note.path, lines, whole))
    for number in sorted(loose):  # Front matter, which is no entry.
        removal = _removal(note.path, lines, range(number, number + 1))
        yield _Found(removal, removal)


def _plan(writer: Writer, query: Query, reworded: Collection[Source]) -> tuple[list[Remove], list[Skipped]]:
    removals: dict[tuple[str, int], Remove] = {}
    skipped: list[Skipped] = []
    for note in writer.workspace.notes():
        try:
            text = writer.workspace.read(note.path)
        except WorkspaceError as error:
            skipped.append(Skipped(str(error), "not searched"))
            continue
        for found in _in_note(note, text, query, reworded):
            removal = found.entry if note.shared and "<" in text and writer.objection(found.part) else found.part
            if note.shared and "<" in text and writer.objection(removal):
                shown = without_comments(redact(removal.old))
                skipped.append(Skipped(shown, "it keeps other lines private; edit it by hand", removal.sources))
            else:
                removals[note.path, removal.line] = removal
    return _outermost(list(removals.values())), skipped


def _outermost(removals: list[Remove]) -> list[Remove]:
    kept: list[Remove] = []
    for removal in sorted(removals, key=lambda removal: (removal.path, removal.line)):
        if not (kept and kept[-1].path == removal.path and removal.line <= kept[-1].line + kept[-1].old.count("\n")):
            kept.append(removal)
    return kept


def forget(writer: Writer, known: Known, text: str, only: Collection[Source] | None, purge: bool) -> Report:
    """Remove the lines that hold the text or repeat it in other words; with `only`, just those that start there."""
    query = Query(text)
    known.prepare()
    with writer:
        reworded = {Source(chunk.path, chunk.start_line) for chunk in known.repeats(query.text) if chunk.whole}
        removals, skipped = _plan(writer, query, reworded)
        every_match = only is None or all(removal.sources[0] in only for removal in removals)
        if only is not None:
            removals = [removal for removal in removals if removal.sources[0] in only]
            if missing := set(only) - {removal.sources[0] for removal in removals}:
                place = min(f"{source.path}:{source.line}" for source in missing)
                raise InputError(f"nothing at {place} matches (any more); list the matches again")
        lines = [line for removal in removals for line in removal.old.split("\n")]
        fingerprints = {fingerprint(text) for text in (query.text, *(removal.old for removal in removals))}
        report = writer.commit(writer.draft(removals), skipped, forgets=fingerprints)
        if writer.dry_run:
            return report
        if purge:
            _purge(writer, query if every_match else None, lines)
            Forgotten(writer.workspace).change(fingerprints, ())
        _withdraw_proposals(writer, query if every_match else None, removals)
    if purge:
        with suppress(ModelError):  # The old index is gone by the time the model is needed.
            known.indexes.purge()
        return Report(report.changes, report.skipped, diff=report.diff)
    known.indexes.sync(BOTH)
    return report


def _withdraw_proposals(writer: Writer, query: Query | None, removals: list[Remove]) -> None:
    """Drop what waits for review and would bring the text back, even if it is only one sentence of a removed line."""
    removed = _folded(" ".join(removal.old for removal in removals))

    def doomed(proposal: Proposal) -> bool:
        quoted = bool(proposal.text) and _folded(proposal.text).rstrip(".!。") in removed
        return quoted or (query is not None and query.in_line(f"{proposal.text} {proposal.old or ''}"))

    queue = Proposals.of(writer.workspace)
    queue.waiting = [proposal for proposal in queue.waiting if not doomed(proposal)]
    queue.save(writer.workspace)


def _purge(writer: Writer, query: Query | None, lines: list[str]) -> None:
    """Scrub the removed lines from the journal, and with a `query` also what matches it but left the notes earlier."""
    earlier = (step for record in writer.journal.records() if record.command == "forget" for step in record.steps)
    for hunk in (hunk for step in earlier for hunk in step.hunks):
        if query and query.in_line(" ".join(hunk.removed)):
            lines = [*lines, *hunk.removed]
    wordings = {wording(line) for line in lines if any(map(str.isalnum, line))}

    def doomed(line: str) -> bool:
        # A change's text is journalled without its bullet, so it may open with a time of day.
        same = wording(line) in wordings or wording(f"- {line}") in wordings
        return same or (query is not None and query.in_line(line))

    scrub(writer.journal, doomed)
    # A half-written or damaged review queue may hold the text too.
    queue = state_path(writer.workspace, "proposals.json")
    for copy in (scratch_of(queue), *queue.parent.glob(f"{queue.name}.kept-*")):
        copy.unlink(missing_ok=True)
