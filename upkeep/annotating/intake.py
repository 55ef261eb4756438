"""Checking items, whoever wrote them, and storing those that pass as one plan."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from ...language.records import Record, Voice
from ...language.saved_chats import voice_in, words_in
from ...language.surroundings import settings_of
from ...workspace.annotations.ids import Finder, Identified
from ...workspace.annotations.links import Links
from ...workspace.annotations.store import OWNER, SHARED, Annotation, Copy, Cues, Link, Read, file_for, stored
from ...workspace.errors import InputError
from ...workspace.privacy.layers import Note
from ...workspace.secrets.masking import redact
from ...workspace.writing.annotating import add_annotations, add_cues, change_annotations, link
from ...workspace.writing.drafts import Draft
from ...workspace.writing.plans import Op, Written, as_source
from ...workspace.writing.review_queue import Proposal
from ...workspace.writing.writer import Writer
from ..distilling.proposals import OWNERS_RULE, Proposals
from ..judging.lines import Line, lines_of
from .items import LONGEST_SUBJECT, CuesItem, Items, LinkItem, checked_cues, on_one_line
from .results import Annotated

_FAULTS_SHOWN = 5
Resolver = Callable[[str], Identified | None]
"""Gives the entry that an item names as `PATH:LINE`."""


def is_someone_elses(record: Record, note: Note) -> bool:
    return record.second_hand or (note.group is not None and record.voice is not Voice.OWNER)


@dataclass
class Shelf:
    """One audience's annotations: those that it can read, and those that a run adds to its shelf `name`."""

    name: str
    links: Links
    cues: list[Cues]
    new: list[Annotation] = field(default_factory=list)


class Intake:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.workspace = writer.workspace
        self.finder = Finder(writer.workspace)
        self.faults: list[str] = []
        self._shelves: dict[str, Shelf] = {}
        self._records: dict[str, dict[int, Record]] = {}
        self._homes: dict[str, str] = {}
        self._proposals: list[Proposal] = []
        self._overruled: set[str] = set()

    def shelf(self, name: str) -> Shelf:
        """The owner's starts with what the shared one has so far."""
        if name not in self._shelves:
            names = [SHARED, OWNER] if name == OWNER else [name]
            earlier = self._shelves[SHARED].new if name == OWNER and SHARED in self._shelves else []
            links = [*stored(self.workspace, Link, names), *(each for each in earlier if isinstance(each, Link))]
            cues = [*stored(self.workspace, Cues, names), *(each for each in earlier if isinstance(each, Cues))]
            self._shelves[name] = Shelf(name, Links(links, stored(self.workspace, Copy, names)), cues)
        return self._shelves[name]

    def by_place(self, place: str) -> Identified | None:
        return self.finder.named_by(as_source(place))

    def _record(self, found: Identified) -> Record:
        if (path := found.note.path) not in self._records:
            settings = settings_of(found.note, self.workspace.entries(found.note))
            self._records[path] = {each.entry.start_line: each.around.read(each.masked) for each in settings}
        return self._records[path].get(found.entry.start_line, Record())

    def _is_someone_elses(self, found: Identified) -> bool:
        return is_someone_elses(self._record(found), found.note)

    def _is_the_agents_highlight(self, found: Identified) -> bool:
        """Whether capture took it from a reply. What the agent chose to write down is a note like any other."""
        if (record := self._record(found)).voice is not Voice.AGENT:
            return False
        chats = (note for note, _ in self.workspace.scan().chats.values() if note.date == found.note.date)
        turns = (entry.text for note in chats for entry in self.workspace.entries(note))
        return any(voice_in(turn) is Voice.AGENT and record.text in words_in(turn) for turn in turns)

    def _owners_rule(self, found: Identified) -> Line | None:
        lines = lines_of(self.workspace, found.note.path) if found.note.layer.curated else []
        span = range(found.entry.start_line, found.entry.end_line + 1)
        return next((line for line in lines if line.number in span and line.is_owners_rule), None)

    def _take_cues(self, item: CuesItem, entry: Identified, shelf: Shelf) -> None:
        cues = Cues(entry.id, checked_cues(item.cues), on_one_line(item.subject)[:LONGEST_SUBJECT])
        if not (cues.cues or cues.subject):
            raise InputError("it has no cues")
        if shelf.name in (OWNER, SHARED) and self._record(entry).voice is Voice.OTHER:
            raise InputError("someone else's words get no cues")
        if cues not in shelf.cues:
            self._homes[entry.id] = entry.note.path
            shelf.cues.append(cues)
            shelf.new.append(cues)

    def _take_link(self, item: LinkItem, old: Identified, new: Identified, shelf: Shelf, by_model: bool) -> None:
        if old.id == new.id:
            raise InputError("it links an entry to itself")
        # A quotation or a tool's output may be what tells the owner of a change, but no model is the judge of that.
        theirs = self._is_someone_elses(new) if by_model else self._record(new).voice is Voice.OTHER
        if theirs and not self._is_someone_elses(old):
            raise InputError("someone else's words never outdate the owner's")
        from_a_chat = new.note.is_chat or (by_model and self._is_the_agents_highlight(new))
        if from_a_chat and self._record(new).voice is not Voice.OWNER and not self._is_someone_elses(old):
            raise InputError("in a chat, only the owner's own turn outdates a line")
        if by_model and (self._record(old).written or date.min) > (self._record(new).written or date.max):
            raise InputError("the old entry is newer than its successor")
        back = [each.old for each in shelf.links.chain(new.id) if each.new == old.id]
        if back and by_model:
            raise InputError("its successor is outdated by the old entry")
        if by_model and self._record(new).voice is not Voice.OWNER and (rule := self._owners_rule(old)):
            return self._propose(rule, new)
        for entry_id in back:  # The owner has the last word.
            self._overruled.add(entry_id)
            shelf.links.drop(entry_id)
        if (made := link(old.id, new, item.how)) not in shelf.links.chain(old.id)[:1]:
            shelf.links.add(made)
            shelf.new.append(made)
        return None

    def _propose(self, rule: Line, new: Identified) -> None:
        if not rule.editable:
            raise InputError("it outdates a rule of the owner's, which has to be edited by hand")
        removal = Proposal(0, Op.REMOVE, rule.path, "", redact(rule.raw), "", None, (new.place,), False, OWNERS_RULE)
        self._proposals.append(removal.anchored(self.finder))

    def take(self, items: Items, shelf: Shelf, resolve: Resolver, *, by_model: bool) -> None:
        def named(place: str) -> Identified:
            with suppress(InputError):
                if found := resolve(place):
                    return found
            raise InputError("it names no entry" + " of the prompt" * by_model)

        for number, item in enumerate(items.all, 1):
            try:
                if isinstance(item, str):
                    raise InputError(item)
                if isinstance(item, CuesItem):
                    self._take_cues(item, named(item.at), shelf)
                else:
                    self._take_link(item, named(item.old), named(item.new), shelf, by_model)
            except InputError as fault:
                self.faults.append(f"item {number}: {fault}")

    def mark_read(self, shelf: Shelf, ids: Iterable[str]) -> None:
        shelf.new += [Read(read)] if (read := tuple(ids)) else []

    def _include(self, draft: Draft, shelf: Shelf) -> tuple[int, int]:
        """Returns how many entries get cues, and how many links there are. An entry forgotten meanwhile gets none."""
        now = Finder(self.workspace)
        filed = [each for each in shelf.new if isinstance(each, Cues) and now.find(each.at)]
        links = [each for each in shelf.new if isinstance(each, Link) and now.find(each.old)]
        add_cues(draft, [(self._homes[each.at], each) for each in filed], shelf.name)
        add_annotations(draft, [*links, *(each for each in shelf.new if isinstance(each, Read))], shelf.name)
        cued = sum(bool(each.cues) for each in filed)
        if shelf.new:
            folder = file_for(self.workspace, Link, shelf.name, 0).rpartition("/")[0]
            draft.written.append(Written(Op.ADD, folder, f"cues {cued}, links {len(links)}"))
        return cued, len(links)

    def store(self) -> Annotated:
        with self.writer as writer:
            draft = writer.draft()
            if self._overruled:
                change_annotations(draft, Link, lambda each: None if each.old in self._overruled else each)
            counts = [self._include(draft, shelf) for shelf in self._shelves.values()]
            queue = Proposals.of(self.workspace)
            proposed = queue.offer(self._proposals, writer.now.date())
            if proposed and not writer.dry_run:
                queue.save(self.workspace)
            report = writer.commit(draft)
        cues, links = sum(cues for cues, _ in counts), sum(links for _, links in counts)
        done = Annotated(cues, links, len(self.faults), len(proposed), faults=tuple(self.faults[:_FAULTS_SHOWN]))
        return replace(done, dry_run=report.dry_run, id=report.id)
