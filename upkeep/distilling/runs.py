"""One run of `consolidate` or `compress`, from the choice of notes to the checkpoint."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from math import inf

from ...embeddings.encoder import Encoder
from ...workspace.archive import archive_path
from ...workspace.drafts import Draft
from ...workspace.forgotten import fingerprint
from ...workspace.layers import Note
from ...workspace.patches import digest
from ...workspace.plans import Add, Change, Move, Op, Remove, Update
from ...workspace.secrets import redact
from ...workspace.syncing import merge_by_union, unsettled
from ...workspace.writer import Writer
from ..judging.conflicts import with_conflicts
from .archiving import destination, pointed_to, relink
from .briefs import briefs
from .checkpoints import CompressionState, ConsolidationState, compression_path, load, save, state_path
from .consolidation_log import log_entry, log_path
from .dated_notes import as_dated, is_current, is_filed
from .distillers import Asking, Distiller
from .domains import domain_of
from .filing import file_candidates
from .limits import fit
from .links import follow_move
from .material import Candidate, Job, Material
from .proposals import Proposal, Proposals
from .results import Distillation

_MOST_PROMPTS = 15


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
        self.room = inf
        """The characters of old notes that one run takes on, for each audience."""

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
            how = f"Save your reply to a file, and run: memsearch {self.job} --plan FILE --partial"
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
        cause = next(iter(sources), None)
        return Remove(path, old.number, old.raw, retired=True, successor=cause, sources=sources, approved=approved)

    def _proposal(self, offer: Candidate, material: Material) -> Proposal:
        old = redact(offer.replaces.raw) if offer.replaces else None
        change = (_op(offer), offer.path, offer.text, old, self.heading(offer), offer.day, offer.sources)
        shown_to_groups = offer.private and offer.path != material.memory
        return Proposal(0, *change, shown_to_groups, offer.doubt, round(offer.chance, 3))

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
        if isinstance(distiller, Asking):  # A year's notes would outlast any time limit, and so never be done.
            self.room = _MOST_PROMPTS * workspace.settings.llm_max_chars / 2
        distiller.prepare(self.gather())
        with writer:
            material = self.gather()
            checked = distiller.distil(material)
            filed = file_candidates(material, checked.candidates, encoder)
            filed.offered += checked.removals
            moves, staying = self.moves()
            changes = [self._change(candidate, material) for candidate in filed.accepted]
            fitted = fit(material, changes, lambda changes: self._draft(material, changes, moves))
            draft = self._draft(material, fitted.changes, moves)
            queue = Proposals.of(workspace)
            queue.prune(self.today, {source for candidate in filed.accepted for source in candidate.sources})
            offered = queue.offer((self._proposal(offer, material) for offer in filed.offered), self.today)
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
                follow_move(draft, path, to)

            if not writer.dry_run:
                queue.save(workspace)
            report = with_conflicts(writer.commit(draft, [*checked.refused, *filed.skipped]), draft)
            if not writer.dry_run:
                for section, statement in checked.passed_over:
                    material.ledger.settle(section, [fingerprint(statement.entry)], statement.date)
                material.ledger.save(workspace)
                merge_by_union(workspace, log_path(workspace), archive_path(workspace))
                self.checkpoint(material, moves)
        refused = [f"the plan had unsupported changes, which were left out: {len(checked.refused)}"]
        warnings = (
            *material.unread.values(),
            *(str(conflict) for path in material.targets for conflict in unsettled(workspace, path)),
            *checked.notices,
        )
        notices = (*warnings, *fitted.notices, *staying, *refused * bool(checked.refused))
        if report.conflicts:
            notices += (
                f"new entries may disagree with older ones: {len(report.conflicts)}; see `memsearch conflicts`",
            )
        status = None if writer.dry_run else self.status
        return Distillation(
            **vars(report), proposals=offered, counts=counts, notices=notices, status=status, warnings=warnings
        )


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
        for _, (found, status) in sorted(self.workspace.scan().notes.items()):
            note = as_dated(self.workspace, found)
            if note is None or note.date is None:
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
        self._later = 0

    def _old_notes(self) -> list[Note]:
        dated = filter(None, (as_dated(self.workspace, note) for note in self.workspace.notes()))
        notes = [note for note in dated if is_current(self.workspace, note)]
        return sorted((note for note in notes if note.date and note.date < self.recent), key=lambda n: (n.date, n.path))

    def _digest(self, note: Note) -> str:
        try:
            return digest(note.path.encode() + (self.workspace.root / note.path).read_bytes())
        except OSError:
            return ""

    def gather(self) -> Material:
        material = Material(self.workspace, self.job, self.today, self.again)
        stayed = () if self.again else CompressionState.of(self.workspace).stayed
        hashes = {note: self._digest(note) for note in self._old_notes()}
        taken, self._later = {False: 0, True: 0}, 0
        for note in [note for note, hashed in hashes.items() if hashed not in stayed]:
            if taken[note.shared] >= self.room:
                del hashes[note]
                self._later += 1
                continue
            first = len(material.statements)
            material.read(note)
            # A shared note's private lines have no say in which notes move.
            taken[note.shared] += sum(
                len(s.text) for s in material.statements[first:] if not (note.shared and s.private)
            )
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
        notes = [note for note in self._finished if not is_filed(self.workspace, note)]
        pinned = pointed_to(self.workspace, notes)
        moves: dict[str, str] = {}
        for note in notes:
            if note.path not in pinned and (to := destination(self.workspace, note, set(moves.values()))):
                moves[note.path] = to
        reasons = {
            "another file points to them": len(pinned),
            "the model has had enough for one run, and the next takes them": self._later,
            "they are links, or a move would change who can read them": len(notes) - len(pinned) - len(moves),
        }
        return moves, [f"notes left in place because {reason}: {count}" for reason, count in reasons.items() if count]

    def checkpoint(self, material: Material, moves: Mapping[str, str]) -> None:
        stayed = sorted(hashed for note, hashed in self._finished.items() if note.path not in moves)
        save(CompressionState(last_run=self.writer.now, stayed=stayed), compression_path(self.workspace))
