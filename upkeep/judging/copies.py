"""Which entries were made from which, so that what is done to a line can reach the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ...language.keywords import content_terms, share_found
from ...language.records import State, state_of
from ...language.sentences import Unit, split
from ...workspace.annotations.ids import Finder, Identified
from ...workspace.annotations.store import OWNER, Copy, stored
from ...workspace.layout import Workspace
from ...workspace.notes.stamps import read_stamp
from ...workspace.writing.annotating import copy
from ...workspace.writing.archive import archive_path
from ...workspace.writing.plans import Source
from .lines import Line, lines_of

# Shares of a text's words that another has too.
_STILL_CITED, _FOUND_AGAIN, _COVERED = 0.25, 0.5, 0.5


@dataclass(frozen=True)
class Tie:
    """The line `copy` was made from the line `source`, and mostly from its `claim`."""

    copy: Line
    source: Line

    @property
    def claim(self) -> str:
        return nearest_claim(self.source.text, self.copy.text)

    @property
    def source_says_more(self) -> bool:
        clauses = [clause for clause in split(self.source.text, Unit.CLAUSE) if len(content_terms(clause)) > 1]
        return len(clauses) > 1 and any(share_found(clause, self.copy.text) < _COVERED for clause in clauses)


def nearest_claim(source: str, copied: str) -> str:
    return max(split(source, Unit.CLAIM), key=lambda claim: share_found(copied, claim), default="")


class Copies:
    """They are as the store records them. An entry of which it has no record goes by the sources in its stamp."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.finder = Finder(workspace)
        self._recorded = stored(workspace, Copy, [OWNER])
        self._with_record = {each.copy for each in self._recorded}
        self._lines: dict[str, list[Line]] = {}

    def _stamped_source(self, text: str, cited: Source) -> Identified | None:
        """The note may have been edited since, so the cited line counts only if it is still like the entry."""
        if (there := self.finder.at(cited)) and share_found(text, there.entry.text) >= _STILL_CITED:
            return there
        entries = ids.all if (ids := self.finder.of(cited.path)) else []
        best = max(entries, key=lambda each: share_found(text, each.entry.text), default=None)
        return best if best and share_found(text, best.entry.text) >= _FOUND_AGAIN else None

    def _by_stamp(self, made: Identified) -> Iterator[Copy]:
        # In the archive, the stamp of a line that is struck out cites its successor.
        if made.id not in self._with_record and state_of((stamp := read_stamp(made.entry.text)).text) is State.LIVE:
            sources = (self._stamped_source(stamp.text, cited) for cited in stamp.sources)
            yield from (copy(made, source) for source in sources if source and source.id != made.id)

    def unrecorded(self) -> list[Copy]:
        paths = [*(note.path for note in self.workspace.notes() if note.layer.curated), archive_path(self.workspace)]
        entries = (each for ids in map(self.finder.of, paths) if ids for each in ids.all)
        return list(dict.fromkeys(found for each in entries for found in self._by_stamp(each)))

    @cached_property
    def _all(self) -> list[Copy]:
        return [*self._recorded, *self.unrecorded()]

    def _lines_of(self, found: Identified | None) -> list[Line]:
        if found is None or found.note.outside:
            return []
        if (path := found.note.path) not in self._lines:
            self._lines[path] = lines_of(self.workspace, path)
        return [line for line in self._lines[path] if found.entry.start_line <= line.number <= found.entry.end_line]

    def _tie(self, record: Copy) -> Tie | None:
        made, sources = (self._lines_of(self.finder.find(each)) for each in (record.copy, record.source))
        if not (made and sources):
            return None
        return Tie(made[0], max(sources, key=lambda line: share_found(made[0].text, line.text)))

    def sources_of(self, entry: Identified) -> list[Tie]:
        records = [each for each in self._recorded if each.copy == entry.id] or self._by_stamp(entry)
        return list(dict.fromkeys(filter(None, map(self._tie, records))))

    def copies_of(self, entry: Identified) -> list[Tie]:
        return list(dict.fromkeys(filter(None, (self._tie(each) for each in self._all if each.source == entry.id))))
