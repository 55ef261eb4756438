"""Taking out what an earlier run saved from a turn that its speaker has since asked not to have kept."""

from collections.abc import Iterator, Sequence
from datetime import date

from ...language.words import wording
from ...workspace.notes.stamps import read_stamp
from ...workspace.privacy.layers import Layer
from ...workspace.writing.plans import Origin, Remove
from ...workspace.writing.writer import Writer
from ..judging.lines import lines_of
from .dialogue import Message


def retractions(writer: Writer, messages: Sequence[Message]) -> Iterator[Remove]:
    """Only lines that we wrote go, for the day of the turn, and only on the owner's word."""
    workspace = writer.workspace
    standing = {wording(sentence) for message in messages for sentence in message.sentences}
    taken_back: dict[date, set[str]] = {}
    for message in messages:
        if message.retracted and message.origin is not Origin.OTHER:
            day = (message.turn.time or writer.now).astimezone(workspace.zone).date()
            taken_back.setdefault(day, set()).update(set(map(wording, message.retracted)) - standing)
    for note in workspace.notes() if taken_back else ():
        if note.layer is Layer.LONG_TERM or (note.layer is Layer.DAILY and note.date in taken_back):
            for line in lines_of(workspace, note.path):
                # A flush's summary strings several sentences together.
                said = wording(line.record.text)
                held = line.day and any(text in said for text in taken_back.get(line.day, ()) if len(text) > 8)
                if held and line.editable and read_stamp(line.raw).origin:
                    removal = Remove(line.path, line.number, line.raw, sources=(line.place,), approved=True)
                    if not writer.objection(removal):
                        yield removal
