"""`compress`: consolidation of the notes that are over a week old, and then their move to `processed/`."""

from collections.abc import Mapping
from datetime import date
from math import inf

from ...embeddings.encoder import Encoder
from ...workspace.privacy.layers import Note
from ...workspace.state import save_state
from ...workspace.writing.patches import digest
from ...workspace.writing.writer import Writer
from .archiving import destination, pointed_to
from .checkpoints import CompressionState, compression_path
from .dated_notes import as_dated, is_current, is_filed
from .distillers import Asking, Distiller
from .material import Job, Material
from .results import Distillation
from .runs import Consolidation

_MOST_PROMPTS = 15


class Compression(Consolidation):
    job = Job.COMPRESS
    status = "COMPRESSION_COMPLETE"

    def __init__(self, writer: Writer, again: bool = False) -> None:
        super().__init__(writer, again)
        self._finished: dict[Note, str] = {}
        """The notes that the last `gather` left nothing to do for, each with its hash."""
        self._later = 0
        self._room = inf
        """The characters of old notes that one run takes on, for each audience."""

    def run(self, distiller: Distiller, encoder: Encoder) -> Distillation:
        if isinstance(distiller, Asking):  # A year's notes would outlast any time limit, and so never be done.
            self._room = _MOST_PROMPTS * self.workspace.settings.llm_max_chars / 2
        return super().run(distiller, encoder)

    def _old_notes(self, recent: date) -> list[Note]:
        dated = filter(None, (as_dated(self.workspace, note) for note in self.workspace.notes()))
        notes = [note for note in dated if is_current(self.workspace, note)]
        return sorted((note for note in notes if note.date and note.date < recent), key=lambda n: (n.date, n.path))

    def _digest(self, note: Note) -> str:
        try:
            return digest(note.path.encode() + (self.workspace.root / note.path).read_bytes())
        except OSError:
            return ""

    def gather(self) -> Material:
        material = Material(self.workspace, self.job, self.today, self.again)
        stayed = () if self.again else CompressionState.of(self.workspace).stayed
        hashes = {note: self._digest(note) for note in self._old_notes(material.recent)}
        taken, self._later = {False: 0, True: 0}, 0
        for note in [note for note, hashed in hashes.items() if hashed not in stayed]:
            if taken[note.shared] >= self._room:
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
        recent = [statement for statement in material.statements if statement.date >= material.recent]
        running = {found.path for found in recent if not (found.private and material.is_shared(found.path))}
        self._finished = {
            note: hashed for note, hashed in hashes.items() if note.path not in {*running, *material.unread}
        }
        return material

    def is_logged(self, did_anything: bool) -> bool:
        return did_anything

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
        save_state(CompressionState(last_run=self.writer.now, stayed=stayed), compression_path(self.workspace))
