"""The shared entries that repeat private memory."""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice
from pathlib import PurePosixPath

from ...indexer.chunks import Chunk
from ...indexer.indexes import Indexes, Neighbour
from ...indexer.pairing import embedded, nearest_of
from ...language.changes import Change, change_between
from ...language.keywords import content_terms, share_found
from ...language.records import Record
from ...workspace.entries import Entry
from ...workspace.layout import Workspace
from ...workspace.sessions import Audience, Session
from ...workspace.stamps import read_stamp
from ..judging.judge import FEWEST_SHARED, Judge

_NEIGHBOURS = 8
_JUDGED = 3
_LEAST_BYTES = 20
# The judge calls a free rewording distinct, to be safe from dropping a fact. Here that would hide a leak.
_SAME_MEANING = 0.95
_CLOSE_IN_THEIR_SETTINGS = 0.93
_CLOSE = 0.88
# Long lines that share only half of their terms are about one topic, and seldom about one fact.
_MOST, _NEARLY_ALL = 0.65, 0.8
_FEW_TERMS = 4


def _either_repeats(judge: Judge, first: Record, second: Record) -> bool:
    """Both ways, since a shared line that holds a private fact and more gives as much away as a copy."""
    return judge.repeats(first, second) or judge.repeats(second, first)


class _Comparer:
    def __init__(self, workspace: Workspace, judge: Judge) -> None:
        self._workspace = workspace
        self._judge, self._by_rule = judge, Judge(None)
        self._entries_of = cache(self._entries)
        self._alike = cache(self._are_alike)

    def _entries(self, path: str) -> dict[int, Entry]:
        note = self._workspace.note(path)
        entries = self._workspace.entries(note) if note else []
        return {line: entry for entry in entries for line in range(entry.start_line, entry.end_line + 1)}

    def _is_copy(self, private: Chunk, shared: Chunk) -> bool:
        """Whether the private text was made from the shared note, which then gives nothing away."""
        path = PurePosixPath(private.path)
        if "dreaming" in path.parts or path.stem == f"{PurePosixPath(shared.path).stem}-compressed":
            return True
        entry = self._entries_of(private.path).get(private.start_line)
        return bool(entry and (entry.managed or any(s.path == shared.path for s in read_stamp(entry.text).sources)))

    def _may_be_alike(self, near: Neighbour, text: str) -> bool:
        """A quick test, which spares the judge nearly all pairs."""
        other = near.chunk.record.text
        share, shorter = max((share_found(a, b), a) for a, b in ((text, other), (other, text)))
        if share >= _NEARLY_ALL or (share >= FEWEST_SHARED and len(content_terms(shorter)) <= _FEW_TERMS):
            return True
        least = _CLOSE if share >= _MOST else _CLOSE_IN_THEIR_SETTINGS
        return self._judge.on_its_scale(near.cosine, other + text) >= least

    def _are_alike(self, private_text: str, shared_text: str, close: bool) -> bool:
        # Out of their settings: a private fact gives itself away under any heading, on any day.
        private, shared, judge = Record(private_text), Record(shared_text), self._judge
        # The rules go first, as they need no vectors.
        if _either_repeats(self._by_rule, private, shared) or change_between(private, shared) >= Change.MAY_DISAGREE:
            return True
        if not (close or max(len(content_terms(private_text)), len(content_terms(shared_text))) <= _FEW_TERMS):
            return False
        return judge.similarity(private_text, shared_text) >= _SAME_MEANING or _either_repeats(judge, private, shared)

    def repeated(self, shared: Chunk, nearest: list[Neighbour]) -> Chunk | None:
        text = shared.record.text
        likely = (near for near in nearest if self._may_be_alike(near, text) and not self._is_copy(near.chunk, shared))
        for near in islice(likely, _JUDGED):
            other = near.chunk.record.text
            if self._alike(other, text, self._judge.on_its_scale(near.cosine, other + text) >= _CLOSE):
                return near.chunk
        return None


def repeats(workspace: Workspace, indexes: Indexes, paths: Collection[str]) -> Iterator[tuple[Chunk, Chunk]]:
    """Each chunk of these files that a group reaches and that gives a private one away, with that one."""
    view = indexes.seen_by(workspace.group)
    private, reached = embedded(indexes, [Audience.PRIVATE]), embedded(view, view.audiences_of(Session.GROUP))
    # The owner's index has a separate group's notes too.
    own = {(chunk.path, chunk.start_line) for chunks in reached.chunks for chunk in chunks if chunk.path in paths}
    comparer = _Comparer(workspace, Judge(indexes.encoder, workspace.settings.dedup_threshold))
    for chunks, nearest in nearest_of(reached, private, _NEIGHBOURS):
        others = [near for near in nearest if (near.chunk.path, near.chunk.start_line) not in own]
        for chunk in chunks:
            compared = chunk.path in paths and len(chunk.record.text.encode()) >= _LEAST_BYTES
            if compared and (found := comparer.repeated(chunk, others)):
                yield chunk, found
