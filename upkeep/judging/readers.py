"""What the readers of a note know already, and so what a line that is bound for it is compared with."""

import copy
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from ...indexer.indexes import BOTH, Indexes
from ...language.records import Record
from ...workspace.errors import ModelError, WorkspaceError
from ...workspace.notes.blocks import Kind
from ...workspace.privacy.layers import Note
from ...workspace.privacy.sessions import Audience, Session
from .judge import Judge
from .known import Known
from .lines import Line, lines_of

log = logging.getLogger("agent_memsearch")

_NEIGHBOURS = 32


class Readers:
    """`session` and `today` narrow what is compared to what that session may read."""

    def __init__(self, indexes: Indexes, session: Session, today: date) -> None:
        self.indexes = indexes
        self.workspace = indexes.workspace
        self.session = session
        self.today = today
        self.modelless = False
        self.judge = Judge(indexes.encoder, self.workspace.settings.dedup_threshold)

    def _audiences(self, target: Note | None) -> tuple[Audience, ...]:
        return self.indexes.audiences_of(Session.GROUP if target and target.shared else self.session)

    def seen_by(self, group: str | None) -> "Readers":
        view = copy.copy(self)
        view.indexes = self.indexes.seen_by(group)
        view.workspace = view.indexes.workspace
        return view

    def prepare(self, target: str | None = None) -> None:
        """Do the slow work before the writers' lock is taken: load the model, and embed the notes if they are needed.

        If the model can't be had, say so, and from then on find no rewordings. The fact is still written.
        """
        note = self.workspace.note(target) if target else None
        try:
            self.indexes.prepare(self.indexes.encoder)
            self.indexes.encoder.encode(["memory"])
            if note is None or not note.layer.curated:
                self.indexes.similar(["memory"], self._audiences(note), k=1)
        except ModelError as error:
            log.warning("%s; meanwhile a repeat in other words is not noticed", error)
            self.modelless, self.judge = True, Judge(None)

    def neighbours(
        self, records: Sequence[Record], target: Note | None = None, *, whole_entries: bool = False
    ) -> list[Line]:
        """The indexed lines that are nearest to the records in meaning."""
        audiences = self._audiences(target)
        reader = Session.GROUP if audiences != BOTH and self.session is Session.MAIN else self.session
        found = [] if self.modelless else self.indexes.similar([each.text for each in records], audiences, _NEIGHBOURS)
        return [
            Line.of_chunk(chunk)
            for chunk in dict.fromkeys(near.chunk for nears in found for near in nears)
            if chunk.kind not in (Kind.HEADING, Kind.CODE, Kind.FRONT_MATTER)
            and (chunk.whole or not whole_entries)
            and (note := self.workspace.by_name(chunk.path))
            and not note.is_chat
            and self.workspace.sees(reader, note, self.today)
        ]

    def of(self, targets: Sequence[str], records: Sequence[Record]) -> Known:
        """What bears on records that are bound for these notes, which have one audience.

        A shared target is checked against shared text only. MEMORY.md and the profile files are checked against
        each other only, so that a line in a daily note doesn't block its own promotion.
        """
        workspace, note, paths = self.workspace, self.workspace.note(targets[0]), sorted(set(targets))
        lines = [line for path in paths for line in lines_of(workspace, path, wholes=True)] if records else []
        if note and note.layer.curated:
            for other in workspace.notes():
                if other.layer.curated and other.path not in paths:
                    with suppress(WorkspaceError):
                        lines += lines_of(workspace, other.path)
        else:
            lines += [line for line in self.neighbours(records, note) if line.path not in paths]
        return Known(self.judge, (line for line in lines if self._audiences(note) == BOTH or not line.private))
