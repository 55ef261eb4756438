"""Finding, among many lines, the few that a record may repeat or change."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ...language.keywords import content_terms
from ...language.records import Record
from ...language.words import wording
from ...workspace.plans import Source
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
        self._lines: list[tuple[Line, int]] = []
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._gone: set[Source] = set()
        for line in lines:
            self.add(line)

    def add(self, line: Line) -> None:
        keys = _keys(line.record)
        for key in keys:
            self._holders[key].append(len(self._lines))
        self._lines.append((line, len(keys)))

    def drop(self, line: Line) -> bool:
        """Take the line out. False if it was out already."""
        present = line.place not in self._gone
        self._gone.add(line.place)
        return present

    def near(self, record: Record) -> Iterator[Line]:
        """The few lines that share most with the record, nearest first."""
        keys = _keys(record)
        shared = Counter(place for key in keys for place in self._holders.get(key, ())[-_MOST_FOR_A_TERM:])
        present = (place for place in shared if self._lines[place][0].place not in self._gone)
        best = sorted(present, key=lambda place: (-shared[place] / (len(keys) + self._lines[place][1]), -place))
        return (self._lines[place][0] for place in best[:_CANDIDATES])
