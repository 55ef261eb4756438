"""Finding, among many lines, the few that a record may repeat or change."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from ...language.keywords import content_terms
from ...language.records import Record
from ...language.words import wording
from ...workspace.writing.plans import Source
from .lines import Line

_CANDIDATES = 10
_MOST_FOR_A_TERM = 300


def _keys(record: Record) -> set[str]:
    """What a line is looked up by. Its subject and its day count, so that repeats elsewhere don't crowd it out."""
    said = wording(record.text)
    exact = {f"={said}", f"={said} {record.subject}", f"={said} {record.subject} {record.written} {record.clock}"}
    return {*content_terms(record.text), *content_terms(" ".join(record.subject)), *exact}


class LineIndex:
    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self._lines: list[Line] = []
        self._sizes: list[int] = []
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._numbers_at: dict[Source, list[int]] = defaultdict(list)
        self._dropped: set[Source] = set()
        self._gone: set[int] = set()
        for line in lines:
            self.add(line)

    def add(self, line: Line) -> None:
        keys, number = _keys(line.record), len(self._lines)
        for key in keys:
            self._holders[key].append(number)
        self._numbers_at[line.place].append(number)
        self._lines.append(line)
        self._sizes.append(len(keys))
        if line.place in self._dropped:
            self._gone.add(number)

    def drop(self, line: Line) -> bool:
        """Take the line out. False if it was out already."""
        present = line.place not in self._dropped
        self._dropped.add(line.place)
        self._gone.update(self._numbers_at.get(line.place, ()))
        return present

    def near(self, record: Record) -> Iterator[Line]:
        """The few lines that share most with the record, nearest first."""
        keys, sizes, gone = _keys(record), self._sizes, self._gone
        shared = Counter(chain.from_iterable(self._holders.get(key, ())[-_MOST_FOR_A_TERM:] for key in keys))
        size = len(keys)
        scored = [(count / (size + sizes[n]), n) for n, count in shared.items() if n not in gone]
        return (self._lines[number] for _, number in heapq.nlargest(_CANDIDATES, scored))
