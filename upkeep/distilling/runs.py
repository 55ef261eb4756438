"""One run of `consolidate`, from the choice of notes to the checkpoint."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta

from ...embeddings.encoder import Encoder
from ...workspace.annotations.store import keep_for_good
from ...workspace.secrets.masking import redact
from ...workspace.syncing import merge_by_union, unsettled
from ...workspace.writing.archive import archive_path
from ...workspace.writing.drafts import Draft
from ...workspace.writing.forgotten import fingerprint
from ...workspace.writing.plans import Add, Change, Move, Op, Remove, Report, Skipped, Update
from ...workspace.writing.review_queue import Proposal
from ...workspace.writing.writer import Writer
from ..judging.conflicts import with_conflicts
from ..judging.copies import Copies
from .archiving import relink
from .briefs import briefs
from .checkpoints import ConsolidationState
from .consolidation_log import log_entry, log_path
from .dated_notes import as_dated
from .distillers import Distiller
from .filing import file_candidates
from .limits import fit
from .links import follow_move
from .material import Candidate, Job, Material
from .proposals import Proposals
from .results import Distillation
from .retiring import retire_outdated


def _op(candidate: Candidate) -> Op:
    return Op.ADD if candidate.replaces is None else Op.UPDATE if candidate.text else Op.REMOVE


class Consolidation:
    """Promotes what lasts from recent notes. `compress` and `flush` are this with another choice of notes.

    `writer` is not yet entered. `again` reconsiders what earlier runs dealt with, and `since` reads further back.
    `with_chats` reads the owner's turns in captured chats too, as only a language model can.
    """

    job = Job.CONSOLIDATE
    status = "CONSOLIDATION_COMPLETE"

    def __init__(self, writer: Writer, again: bool = False, since: date | None = None) -> None:
        self.writer = writer
        self.workspace = writer.workspace
        self.today = writer.now.date()
        self.again = again
        self.since = since
        self.with_chats = False

    def gather(self) -> Material:
        material = Material(self.workspace, self.job, self.today, self.again)
        state = ConsolidationState.of(self.workspace)
        since = min(material.recent, state.last_run.date() if state.last_run else date.max, self.since or date.max)
        for _, (found, status) in sorted(self.workspace.scan().notes.items()):
            note = as_dated(self.workspace, found)
            if self.with_chats and found.is_chat and not found.is_imported and since <= (found.date or date.min):
                material.read(found)
            if note is None or note.date is None:
                continue
            if since <= note.date <= self.today or note.path in state.unread:
                material.read(note)
            elif date.fromtimestamp(status.st_mtime) >= since - timedelta(1):
                # A note may run on for days, or have the wrong year in its name. Its headings then tell.
                material.read(note, since)
        return material

    def moves(self) -> tuple[dict[str, str], list[str]]:
        """Where notes are to go, and notices about those that stay."""
        return {}, []

    def is_logged(self, did_anything: bool) -> bool:
        """The first run of a day is logged even if it was idle."""
        last = ConsolidationState.of(self.workspace).last_run
        return did_anything or last is None or last.date() != self.today

    def checkpoint(self, material: Material, moves: Mapping[str, str]) -> None:
        state = ConsolidationState(last_run=self.writer.now, unread=sorted(material.unread))
        state.save(self.workspace)

    def brief(self) -> str:
        """The instructions, the files and the notes, for an agent that will plan the job."""
        # The plan is checked against the notes that its own command reads, so that needs the same flags.
        material = self.gather()
        command = f"memsearch {self.job}" + f" --since {self.since}" * bool(self.since) + " --again" * self.again
        for brief in briefs(material, shared=False):
            how = f"Save your reply to a file, and run: {command} --plan FILE --partial"
            return f"{how}\n\n{brief.instructions}\n\n{brief.data}\n"
        return f'There are no new notes. To finish, give {{"changes": []}} to: {command} --plan -\n'

    def _heading(self, candidate: Candidate) -> str:
        in_memory = candidate.path == self.workspace.long_term_path()
        return (in_memory and candidate.memory_heading) or candidate.heading

    def change(self, candidate: Candidate, material: Material) -> Change:
        path, text, old, sources = candidate.path, candidate.text, candidate.replaces, candidate.sources
        # Filing lets an edit of these files through only if the owner's setting does.
        approved = path in material.character_files
        if old is None:
            heading = self._heading(candidate)
            outside = material.outside(path, heading)
            return Add(path, text, (heading,), candidate.day, outside=outside, sources=sources, approved=approved)
        if text:
            update = Update(path, old.number, old.raw, text, candidate.day, extends=candidate.extends)
            return replace(update, sources=sources, approved=approved)
        cause = next(iter(sources), None)
        return Remove(path, old.number, old.raw, retired=True, successor=cause, sources=sources, approved=approved)

    def _proposal(self, offer: Candidate, material: Material) -> Proposal:
        old = redact(offer.replaces.raw) if offer.replaces else None
        change = (
            _op(offer),
            offer.path,
            offer.text,
            old,
            self._heading(offer),
            offer.day if offer.statements else None,
            offer.sources,
        )
        shown_to_groups = offer.private and offer.path != material.memory
        return Proposal(0, *change, shown_to_groups, offer.doubt, round(offer.chance, 3)).anchored(material.finder)

    def draft(self, material: Material, changes: list[Change], moves: Mapping[str, str]) -> Draft:
        draft = self.writer.draft(changes)
        for path in (*material.targets, archive_path(self.workspace)) if moves else ():
            relink(draft, path, moves)
        return draft

    def commit(self, draft: Draft, skipped: list[Skipped]) -> Report:
        return self.writer.commit(draft, skipped)

    def run(self, distiller: Distiller, encoder: Encoder) -> Distillation:
        distiller.prepare(self.gather())
        with self.writer:
            return self.apply(distiller, encoder)

    def apply(self, distiller: Distiller, encoder: Encoder) -> Distillation:
        """Distil and write, with the writer entered. Everything that changes a note is one journalled plan.

        So that a run which is killed at any point is completed by the next, the proposals are saved before that plan,
        and the ledger and the checkpoint after it.
        """
        writer, workspace = self.writer, self.workspace
        if self.job is not Job.FLUSH and not writer.dry_run:
            keep_for_good(workspace, Copies(workspace).unrecorded())
        material = self.gather()
        checked = distiller.distil(material)
        filed = file_candidates(material, checked.candidates, encoder)
        filed.offered += checked.removals
        if self.job is not Job.FLUSH:
            retire_outdated(material, filed)
        moves, staying = self.moves()
        changes = [self.change(candidate, material) for candidate in filed.accepted]
        fitted = fit(material, changes, lambda changes: self.draft(material, changes, moves))
        draft = self.draft(material, fitted.changes, moves)
        queue = Proposals.of(workspace)
        queue.prune(self.today, {source for candidate in filed.accepted for source in candidate.sources})
        offered = queue.offer((self._proposal(offer, material) for offer in filed.offered), self.today)

        done = Counter(map(_op, filed.accepted))
        counts = {"notes": len(material.notes), "added": done[Op.ADD], "updated": done[Op.UPDATE]}
        counts |= {"removed": done[Op.REMOVE], "archived": fitted.archived, "moved": len(moves)}
        counts |= {"proposed": len(filed.offered)}
        if not writer.dry_run and self.is_logged(bool(fitted.changes or moves or filed.offered)):
            draft.include(log_entry(workspace, writer.now, f"{self.job} ({distiller.name})", counts, filed.accepted))
            draft.written.pop()  # The log records the changes, and is not one of them.
        for path, to in moves.items():
            draft.include(Move(path, to))
            follow_move(draft, path, to)

        if not writer.dry_run:
            queue.save(workspace)
        placed = {candidate.text for candidate in (*filed.accepted, *filed.offered)}
        draft.reached += (refiled := [each for each in checked.refiled if each.text in placed])
        report = with_conflicts(self.commit(draft, [*checked.refused, *filed.skipped]), draft)
        if not writer.dry_run:
            for section, statement in checked.passed_over:
                material.ledger.settle(section, [fingerprint(statement.entry)], statement.date)
            material.ledger.save()
            merge_by_union(workspace, log_path(workspace), archive_path(workspace))
            self.checkpoint(material, moves)

        in_conflict = (str(conflict) for path in material.targets for conflict in unsettled(workspace, path))
        warnings = (*material.unread.values(), *in_conflict)
        notices = [*warnings, *fitted.notices, *staying]
        if checked.refused:
            notices.append(f"the plan had unsupported changes, which were left out: {len(checked.refused)}")
        if refiled:
            notices.append(f"the plan had headings that didn't fit their entries, and were replaced: {len(refiled)}")
        if report.conflicts and not writer.dry_run:
            notices.append(
                f"new entries may disagree with older ones: {len(report.conflicts)}; see `memsearch conflicts`"
            )
        outcome = {"counts": counts, "notices": tuple(notices), "status": None if writer.dry_run else self.status}
        return Distillation(**vars(report), proposals=offered, warnings=warnings, **outcome)
