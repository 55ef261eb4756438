"""Taking out what an earlier run saved from a turn that its speaker has since rewound, or asked not to have kept."""

from collections.abc import Iterator, Sequence
from datetime import date

from ...language.words import wording
from ...workspace.notes.stamps import read_stamp
from ...workspace.privacy.layers import Layer
from ...workspace.writing.plans import Origin, Remove
from ...workspace.writing.writer import Writer
from ..judging.lines import lines_of
from .dialogue import Message
from .sayings import sayings_of


def retractions(writer: Writer, messages: Sequence[Message]) -> Iterator[Remove]:
    """Only lines that we wrote go, for the day of the turn, and only on the owner's word."""
    workspace = writer.workspace
    if not any(message.retracted for message in messages):
        return
    standing = {wording(text) for saying in sayings_of(messages) for text in saying.texts}
    taken_back: dict[date, set[str]] = {}
    as_they_were = sayings_of(message.retracted or message for message in messages)
    for message, saying in zip(messages, as_they_were, strict=True):
        if message.retracted and message.origin is not Origin.OTHER:
            day = (message.turn.time or writer.now).astimezone(workspace.zone).date()
            taken_back.setdefault(day, set()).update(set(map(wording, saying.texts)) - standing)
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
