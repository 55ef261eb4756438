"""One run of `consolidate` or `compress`, from the choice of notes to the checkpoint."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta

from ...embeddings.encoder import Encoder
from ...workspace.drafts import Draft
from ...workspace.layers import Layer, Note
from ...workspace.patches import digest
from ...workspace.plans import Add, Change, Move, Op, Remove, Update
from ...workspace.secrets import redact
from ...workspace.writer import Writer
from ..judging.conflicts import with_conflicts
from .archiving import destination, is_current, pointed_to, relink
from .briefs import briefs
from .checkpoints import CompressionState, ConsolidationState, compression_path, load, save, state_path
from .consolidation_log import log_entry
from .distillers import Distiller
from .domains import domain_of
from .filing import file_candidates
from .limits import archive_path, fit
from .material import Candidate, Job, Material
from .proposals import Proposal, Proposals
from .results import Distillation


def _op(candidate: Candidate) -> Op:
    return Op.ADD if candidate.replaces is None else Op.UPDATE if candidate.text else Op.REMOVE


class _Run:
    """What the two jobs share. `writer` is not yet entered. `again` reconsiders what earlier runs dealt with."""

    job: Job
    status: str

    def __init__(self, writer: Writer, again: bool = False) -> None:
        self.writer = writer
        self.workspace = writer.workspace
        self.today = writer.now.date()
        self.recent = self.today - timedelta(self.workspace.settings.recent_days)
        self.again = again

    def gather(self) -> Material:
        raise NotImplementedError

    def heading(self, candidate: Candidate) -> str:
        raise NotImplementedError

    def checkpoint(self, material: Material, moves: Mapping[str, str]) -> None:
        raise NotImplementedError

    def moves(self) -> tuple[dict[str, str], list[str]]:
        """Where notes are to go, and notices about those that stay."""
        return {}, []

    def logs_idle_run(self) -> bool:
        return False

    def brief(self) -> str:
        """The instructions, the files and the notes, for an agent that will plan the job."""
        material = self.gather()
        for brief in briefs(material, shared=False, domain=domain_of(material)):
            how = f"Save your reply to a file, and run: memsearch {self.job} --plan FILE"
            return f"{how}\n\n{brief.instructions}\n\n{brief.data}\n"
        return f'There are no new notes. To finish, give {{"changes": []}} to: memsearch {self.job} --plan -\n'

    def _change(self, candidate: Candidate, material: Material) -> Change:
        path, text, old, sources = candidate.path, candidate.text, candidate.replaces, candidate.sources
        # Filing lets an edit of these files through only if the owner's setting does.
        approved = path in material.character_files
        if old is None:
            heading = self.heading(candidate)
            outside = material.outside(path, heading)
            return Add(path, text, (heading,), candidate.day, outside=outside, sources=sources, approved=approved)
        if text:
            return Update(path, old.number, old.raw, text, candidate.day, sources=sources, approved=approved)
        return Remove(path, old.number, old.raw, sources=sources, approved=approved)

    def _proposal(self, offer: Candidate) -> Proposal:
        old = redact(offer.replaces.raw) if offer.replaces else None
        heading = self.heading(offer)
        return Proposal(0, _op(offer), offer.path, offer.text, old, heading, offer.day, offer.sources, offer.private)

    def _draft(self, material: Material, changes: list[Change], moves: Mapping[str, str]) -> Draft:
        draft = self.writer.draft(changes)
        for path in (*material.targets, archive_path(self.workspace)) if moves else ():
            relink(draft, path, moves)
        return draft

    def run(self, distiller: Distiller, encoder: Encoder) -> Distillation:
        """Everything that changes a note is one journalled plan. The state files are ordered around it so that a
        run killed at any point is completed by the next: offers before it, the ledger and the checkpoint after.
        """
        writer, workspace = self.writer, self.workspace
        distiller.prepare(self.gather())
        with writer:
            material = self.gather()
            checked = distiller.distil(material)
            filed = file_candidates(material, checked.candidates, encoder)
            filed.offered += checked.doubtful
            moves, staying = self.moves()
            changes = [self._change(candidate, material) for candidate in filed.accepted]
            fitted = fit(material, changes, lambda changes: self._draft(material, changes, moves))
            draft = self._draft(material, fitted.changes, moves)
            queue = Proposals.of(workspace)
            offered = queue.offer(map(self._proposal, filed.offered))
            queue.follow(moves)

            done = Counter(map(_op, filed.accepted))
            counts = {"notes": len(material.notes), "added": done[Op.ADD], "updated": done[Op.UPDATE]}
            counts |= {"removed": done[Op.REMOVE], "archived": fitted.archived, "moved": len(moves)}
            counts |= {"proposed": len(filed.offered)}
            if not writer.dry_run and (fitted.changes or moves or filed.offered or self.logs_idle_run()):
                draft.include(
                    log_entry(workspace, writer.now, f"{self.job} ({distiller.name})", counts, filed.accepted)
                )
                draft.written.pop()  # The log records the changes, and is not one of them.
            for path, to in moves.items():
                draft.include(Move(path, to))

            if not writer.dry_run:
                queue.save(workspace)
            report = with_conflicts(writer.commit(draft, [*checked.refused, *filed.skipped]), draft)
            if not writer.dry_run:
                material.ledger.save(workspace)
                self.checkpoint(material, moves)
        refused = [f"the plan had unsupported changes, which were left out: {len(checked.refused)}"]
        notices = (*material.unread.values(), *fitted.notices, *staying, *(refused if checked.refused else ()))
        if report.conflicts:
            notices += (
                f"new entries may disagree with older ones: {len(report.conflicts)}; see `memsearch conflicts`",
            )
        status = None if writer.dry_run else self.status
        return Distillation(**vars(report), proposals=offered, counts=counts, notices=notices, status=status)


class Consolidation(_Run):
    job = Job.CONSOLIDATE
    status = "CONSOLIDATION_COMPLETE"

    def __init__(self, writer: Writer, again: bool = False, since: date | None = None) -> None:
        super().__init__(writer, again)
        self.since = since

    def _state(self) -> ConsolidationState:
        return load(ConsolidationState, state_path(self.workspace, "consolidation.json"))

    def _usual_start(self, state: ConsolidationState) -> date:
        return min(self.recent, state.last_run.date()) if state.last_run else self.recent

    def gather(self) -> Material:
        material, state = Material(self.workspace, self.job, self.today, self.again), self._state()
        since = min(self._usual_start(state), self.since or date.max)
        for _, (note, status) in sorted(self.workspace.scan().notes.items()):
            if note.layer is not Layer.DAILY or note.date is None:
                continue
            if since <= note.date <= self.today or note.path in state.unread:
                material.read(note)
            elif date.fromtimestamp(status.st_mtime) >= since - timedelta(1):
                # A note may run on for days, or have the wrong year in its name. Its headings then tell.
                material.read(note, since)
        return material

    def heading(self, candidate: Candidate) -> str:
        in_memory = candidate.path == self.workspace.long_term_path()
        return (in_memory and candidate.memory_heading) or candidate.heading

    def logs_idle_run(self) -> bool:
        last = self._state().last_run
        return last is None or last.date() != self.today

    def checkpoint(self, material: Material, moves: Mapping[str, str]) -> None:
        state = ConsolidationState(last_run=self.writer.now, unread=sorted(material.unread))
        save(state, self.workspace.state_file("consolidation.json"))


class Compression(_Run):
    job = Job.COMPRESS
    status = "COMPRESSION_COMPLETE"

    def __init__(self, writer: Writer, again: bool = False) -> None:
        super().__init__(writer, again)
        self._finished: dict[Note, str] = {}
        """The notes that the last `gather` left nothing to do for, each with its hash."""

    def _old_notes(self) -> list[Note]:
        notes = [note for note in self.workspace.notes() if is_current(self.workspace, note)]
        return [note for note in notes if note.date and note.date < self.recent]

    def _digest(self, note: Note) -> str:
        try:
            return digest(note.path.encode() + (self.workspace.root / note.path).read_bytes())
        except OSError:
            return ""

    def gather(self) -> Material:
        material = Material(self.workspace, self.job, self.today, self.again)
        stayed = () if self.again else load(CompressionState, compression_path(self.workspace)).stayed
        hashes = {note: self._digest(note) for note in self._old_notes()}
        for note, hashed in hashes.items():
            if hashed not in stayed:
                material.read(note)
        # A note with a section from this week is still being written. Groups see a shared note's path, so its
        # private sections have no say.
        recent = [statement for statement in material.statements if statement.date >= self.recent]
        running = {found.path for found in recent if not (found.private and material.is_shared(found.path))}
        self._finished = {
            note: hashed for note, hashed in hashes.items() if note.path not in {*running, *material.unread}
        }
        return material

    def heading(self, candidate: Candidate) -> str:
        return str(candidate.day)

    def moves(self) -> tuple[dict[str, str], list[str]]:
        notes = list(self._finished)
        pinned = pointed_to(self.workspace, notes)
        moves: dict[str, str] = {}
        for note in notes:
            if note.path not in pinned and (to := destination(self.workspace, note, set(moves.values()))):
                moves[note.path] = to
        reasons = {
            "another file points to them": len(pinned),
            "they are links, or a move would change who can read them": len(notes) - len(pinned) - len(moves),
        }
        return moves, [f"notes left in place because {reason}: {count}" for reason, count in reasons.items() if count]

    def checkpoint(self, material: Material, moves: Mapping[str, str]) -> None:
        stayed = sorted(hashed for note, hashed in self._finished.items() if note.path not in moves)
        save(CompressionState(last_run=self.writer.now, stayed=stayed), compression_path(self.workspace))
