"""Past plans: listing them, taking one back, and scrubbing text out of them."""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath

from ..annotations.store import is_annotation_file
from ..errors import InputError, WorkspaceError
from ..files.jsonfiles import parse_json
from ..layout import Workspace
from ..notes.blocks import HEADING, heading_of
from ..notes.conventions import is_log
from ..secrets.masking import redact
from .annotating import take_back
from .drafts import Draft, FileDraft
from .journal import KEPT_DAYS, Action, Journal, JournalRecord, Step, diff
from .patches import Hunk, Lines, digest
from .plans import Event, Op, Report, Skipped, Written
from .review_queue import DOUBTS_WAIT, ReviewQueue
from .writer import Writer


def _with_undoers(journal: Journal) -> Iterable[tuple[JournalRecord, int | None]]:
    """Each record, newest first, with the undo that stands against it. An undo that was itself undone doesn't."""
    undoers: dict[int, int] = {}
    for record in journal.records():
        if record.undoes is not None and record.id not in undoers:
            undoers[record.undoes] = record.id
        yield record, undoers.get(record.id)


def events(journal: Journal) -> Iterable[Event]:
    """What was written, newest first."""
    for record, undoer in _with_undoers(journal):
        made = (record.id, record.time, record.command, record.changes, diff(record.steps))
        yield Event(*made, record.undoes, undoer, record.purged, record.reached)


def unknown_id(number: int) -> InputError:
    return InputError(f"there is no change {number}; `memsearch history` lists those of the last {KEPT_DAYS} days")


def _chosen(journal: Journal, number: int | None) -> tuple[JournalRecord, list[Step]]:
    """The record to take back, and the moves made since, oldest first."""
    moves: list[Step] = []
    for record, undoer in _with_undoers(journal):
        if record.id == number or (number is None and undoer is None and record.undoes is None):
            if undoer is not None:
                raise InputError(f"change {number} was taken back by {undoer}; undo {undoer} to have it again")
            if record.purged and not (record.reached or any(change.text for change in record.changes)):
                raise InputError(f"change {record.id} was purged for good; name another from `memsearch history`")
            return record, moves
        moves[:0] = [step for step in record.steps if step.action is Action.MOVE]
    raise InputError("there is nothing to undo") if number is None else unknown_id(number)


def undo(writer: Writer, number: int | None = None) -> Report:
    """Take back a plan, by default the newest that still stands. Whatever was edited since stays as it is."""
    record, moves = _chosen(writer.journal, number)
    reversal = _Reversal(writer.draft(), record.id)
    for step in reversed(record.steps):
        path = step.to or step.path
        for move in moves:
            path = move.to if move.path == path else path
        if step.moves_an_import:
            reversal.draft.move_folder(step.to, step.path)
            reversal.draft.written.append(Written(Op.MOVE, step.to, step.path, to=step.path))
        elif step.action is Action.MOVE:
            reversal.move_back(path, step.path)
            moves = [move for move in moves if move.path != step.path]
        elif is_annotation_file(path):
            take_back(reversal.draft, step)
        else:
            reversal.edit_back(path, step)
    about_annotations = (change for change in record.changes if is_annotation_file(change.path))
    reversal.draft.written += (
        replace(each, op=Op.REMOVE if each.op is Op.ADD else Op.ADD) for each in about_annotations
    )
    _take_back_decisions(reversal.draft, record)
    skipped = reversal.skipped
    return writer.commit(reversal.draft, skipped, undoes=record.id, forgets=record.recalls, recalls=record.forgets)


def _take_back_decisions(draft: Draft, record: JournalRecord) -> None:
    """A proposal that returns has its time to wait again, unless a job has made the same one since."""
    waiting = ReviewQueue.of(draft.workspace).waiting if record.reached else []
    until, keys = draft.checker.today + DOUBTS_WAIT, {each.key for each in waiting}
    draft.restored += (replace(each, until=each.until and until) for each in record.withdraws if each.key not in keys)
    draft.withdrawn += (each for each in waiting if each.id in {restored.id for restored in record.restores})


def _is_scaffold(lines: tuple[str, ...]) -> bool:
    return all(not line.strip() or HEADING.match(line) for line in lines)


def _text(lines: tuple[str, ...]) -> str:
    return redact("\n".join(line.rstrip("\r\n") for line in lines)).strip()


class _Reversal:
    def __init__(self, draft: Draft, number: int) -> None:
        self.draft = draft
        self.number = number
        self.skipped: list[Skipped] = []

    def move_back(self, path: str, to: str) -> None:
        self.draft.checker.check_move(path, to)
        self.draft.move(path, to)
        self.draft.written.append(Written(Op.MOVE, path, to, to=to))

    def edit_back(self, path: str, step: Step) -> None:
        file = self.draft.file(path)
        data, first = file.data(), len(file.hunks)
        file.whole = step.whole
        untouched = (None if data is None else digest(data)) == step.after
        if untouched and (step.action is Action.DELETE or self._rewinds(file, step)):
            for hunk in reversed(step.hunks):
                file.splice(hunk.at, len(hunk.added), hunk.removed, hunk.hidden)
        elif data is None or step.whole:
            self.skipped.append(Skipped(path, "deleted since" if data is None else "edited since"))
            return
        else:
            for hunk in reversed(step.hunks):
                self._take_back(file, hunk)
            self._check_json(file)
        file.text.unterminated |= digest(replace(file.text, unterminated=True).data()) == step.before
        file.deleted = step.before is None and not file.text.lines
        for hunk in file.hunks[first:]:
            if not _is_scaffold(hunk.removed + hunk.added) and not is_log(path):  # It only records the changes.
                op = Op.UPDATE if hunk.added and hunk.removed else Op.ADD if hunk.added else Op.REMOVE
                self.draft.written.append(Written(op, path, _text(hunk.added or hunk.removed)))

    @staticmethod
    def _rewinds(file: FileDraft, step: Step) -> bool:
        """Whether the hunks, which a purge may have thinned, still lead back to the very bytes of before."""
        text = Lines(list(file.text.lines), file.text.end, file.text.bom)
        for hunk in reversed(step.hunks):
            text.lines[hunk.at : hunk.at + len(hunk.added)] = hunk.removed
        endings = (text, replace(text, unterminated=True))
        return any(digest(ending.data()) == (step.before or digest(b"")) for ending in endings)

    def _take_back(self, file: FileDraft, hunk: Hunk) -> None:
        shared, scaffold = self.draft.is_shared(file.path), _is_scaffold(hunk.added) and not hunk.removed
        if hunk.removed and file.text.has_again(hunk):
            self.skipped += [] if _is_scaffold(hunk.removed) else [Skipped(_text(hunk.removed), "back already")]
            return
        at = file.text.locate(hunk.inverse())
        # With fewer copies than there were, one that has neither of our line's neighbours is someone else's.
        if at is not None and hunk.added and len(file.text.places(hunk.added)) <= hunk.twins:
            at = at if file.text.fit(hunk.inverse(), at) else None
        if at is None and hunk.hidden and shared and not hunk.added:
            at = len(file.text.lines)  # Its section is gone. The draft refuses to put it where groups would see it.
        if at is None and hunk.removed:
            did = "updated it" if hunk.added else "removed a line"
            raise InputError(
                f"{file.path} was edited where change {self.number} {did}; "
                f"`memsearch history {self.number}` shows the old text, to put back by hand"
            )
        if at is None:
            self.skipped += [] if scaffold else [Skipped(_text(hunk.added), "edited or removed since")]
        elif not scaffold or self._is_unused(file, at, hunk.added):
            file.swap(at, len(hunk.added), hunk.removed, shared, hide=hunk.hidden)

    @staticmethod
    def _is_unused(file: FileDraft, at: int, scaffold: tuple[str, ...]) -> bool:
        """Whether nothing has been written since under the headings and blank lines that we added."""
        following = next((line for line in file.text.plain()[at + len(scaffold) :] if line.strip()), None)
        levels = [heading_of(line)[0] for line in scaffold if line.strip()]
        return following is None or bool(HEADING.match(following) and heading_of(following)[0] <= min(levels or [0]))

    def _check_json(self, file: FileDraft) -> None:
        if file.path.casefold().endswith(".json"):
            try:
                parse_json("".join(file.text.lines), file.path)
            except WorkspaceError:
                raise InputError(
                    f"{file.path} has changed too much since change {self.number}; undo the later changes first"
                ) from None


def scrub(journal: Journal, doomed: Callable[[Sequence[str]], Collection[int]]) -> None:
    """Rewrite the journal without the lines whose places `doomed` gives. The caller holds the writers' lock."""

    def spared(lines: Sequence[str]) -> tuple[str, ...]:
        gone = doomed(lines)
        return tuple(line for place, line in enumerate(lines) if place not in gone)

    def tells(*texts: str | None) -> bool:
        return any(doomed(text.split("\n")) for text in texts if text)

    def names(path: str) -> bool:
        return tells(re.sub("[-_]", " ", PurePosixPath(path).stem)) and not (journal.root / path).exists()

    def cleaned(step: Step) -> Step:
        hunks = (replace(hunk, removed=spared(hunk.removed), added=spared(hunk.added)) for hunk in step.hunks)
        return replace(step, hunks=tuple(hunk for hunk in hunks if hunk.removed or hunk.added))

    def blanked(change: Written) -> Written:
        if names(change.path):
            return Written(change.op, "", "")
        return (
            replace(change, text="", heading="", old=None) if tells(change.text, change.heading, change.old) else change
        )

    for record in journal.records():
        steps = [cleaned(step) for step in record.steps if not names(step.path)]
        changes = tuple(map(blanked, record.changes))
        # A proposal may say the same in other words, so none stays in a record that has any of the text.
        proposed = any(tells(each.text, each.old, each.heading) for each in (*record.withdraws, *record.restores))
        if proposed or (steps, changes) != (record.steps, record.changes):
            purged = replace(record, steps=steps, changes=changes, purged=True, withdraws=(), restores=())
            journal.save(purged, journal.path(record))
    # A damaged record can't be edited, or trusted not to hold the text.
    for path in journal.leftovers():
        path.unlink()
    journal.drop_chats()
    journal.prune()


def latest_events(workspace: Workspace, change: int | None, limit: int, before: int | None) -> list[Event]:
    """The one whose id is `change`, or else the newest `limit`. With `before`, only those with a lower id."""
    if limit < 1:
        raise InputError(f"the limit is {limit}; ask for 1 or more")
    earlier = (event for event in events(Journal(workspace)) if before is None or event.id < before)
    wanted = (event for event in earlier if change in (None, event.id))
    found = list(islice(wanted, min(limit, sys.maxsize) if change is None else 1))
    if change is not None and not found:
        raise unknown_id(change)
    return found
