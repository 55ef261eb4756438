"""Consolidating saved chats of any age, when the owner asks for that."""

from collections.abc import Iterator, Mapping, Sequence

from ...workspace.privacy.layers import Note
from ...workspace.writing.writer import Writer
from .briefs import briefs
from .material import Material
from .runs import Consolidation

_PROMPTS_AT_ONCE = 5


class OldChats(Consolidation):
    def __init__(self, writer: Writer, chats: Sequence[Note]) -> None:
        super().__init__(writer)
        self._chats = chats

    def gather(self) -> Material:
        material = Material(self.workspace, self.job, self.today)
        for note in self._chats:
            material.read(note)
        return material

    def prompts(self) -> int:
        return len(briefs(self.gather(), shared=False, budget=self.workspace.settings.llm_max_chars))

    def is_logged(self, did_anything: bool) -> bool:
        return did_anything

    def checkpoint(self, material: Material, moves: Mapping[str, str]) -> None:
        """The ledger has what was read."""


def in_steps(writer: Writer) -> Iterator[OldChats]:
    """Oldest first, and a few prompts at a time, so that a failure loses little."""
    workspace = writer.workspace
    material = Material(workspace, OldChats.job, writer.now.date())
    room = _PROMPTS_AT_ONCE * workspace.settings.llm_max_chars / 2
    step, size = list[Note](), 0
    for note in sorted((note for note, _ in workspace.scan().chats.values()), key=lambda note: (note.date, note.path)):
        material.statements.clear()
        material.read(note)
        step.append(note)
        if (size := size + sum(len(each.text + each.heading) for each in material.statements)) >= room:
            yield OldChats(writer, step)
            step, size = [], 0
    if step:
        yield OldChats(writer, step)
