"""Having a model read what is new: a round of prompts for the shared notes, for each group's, and for the owner's.

No private text is in a prompt of the first two, or has shaped one. The owner's round reads the private lines, and the
shared lines that the first round filed, since one of those may outdate a private line.
"""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...indexer.corpus import Corpus
from ...indexer.indexes import BOTH, WITH_CHATS, Indexes
from ...workspace.annotations.ids import Identified
from ...workspace.annotations.store import SHARED, Read, shelf_for, stored
from ...workspace.errors import InputError, ServiceError
from ...workspace.privacy.layers import Note
from ...workspace.privacy.sessions import Audience, Session
from ...workspace.writing.plans import as_source
from ..distilling.distillers import LanguageModel
from .intake import Intake
from .items import items_in_reply
from .prompts import INSTRUCTIONS, KNOWN_CHARS, prompt_data, within
from .reading import Readable, on_the_record, readable_in
from .results import Annotated
from .standing import nearest_first

_MOST_PROMPTS = {Audience.SHARED: 6, Audience.GROUP: 2, Audience.PRIVATE: 8}
"""In one run. The rest of a backlog waits for the next."""
_SHARE_OF_TIME = 1 / 5
"""Of `job_timeout_minutes`, after which a round begins no further prompt, so that consolidation has its turn."""
_SHARE_OF_NEW = 0.45
_KNOWN_AT_LEAST, _KNOWN_PER_NEW = 4000, 4  # characters
_LEAST_ROOM = 400


Chats = Callable[[Note], bool] | None
"""Picks the saved chats in which the model reads the owner's turns. With None it is shown nothing of any."""


class Prompt(NamedTuple):
    known: list[Readable]
    new: list[Readable]
    data: str


class Round:
    """`everything` is for a brief, whose reader gets the shared lines that no round has read too."""

    def __init__(
        self, intake: Intake, indexes: Indexes, audience: Audience, chats: Chats, *, everything: bool = False
    ) -> None:
        self.intake, self.indexes, self.audience = intake, indexes, audience
        workspace, today = indexes.workspace, intake.writer.now.date()
        self._room = max(workspace.settings.llm_max_chars - len(INSTRUCTIONS) - 20, _LEAST_ROOM)
        self._of_notes = BOTH if audience is Audience.PRIVATE else (audience,)
        self._audiences = WITH_CHATS if chats and audience is Audience.PRIVATE else self._of_notes
        self.shelf = intake.shelf(shelf_for(audience, workspace))
        with indexes.corpus(self._audiences) as corpus:
            if audience is not Audience.PRIVATE:
                corpus = corpus.narrowed(lambda note: workspace.sees(Session.GROUP, note, today), None, None)
            self._entries = readable_in(self._with_chats(corpus, chats), of_a_group=audience is Audience.GROUP)
        read, filed = self._read_for(self.shelf.name), self._subjects()
        elsewhere = self._read_for(SHARED) if everything else set()

        def is_new(entry: Readable) -> bool:
            if (
                entry.id in read
                or self.shelf.links.last(entry.id)
                or (entry.note.is_chat and not (chats and chats(entry.note)))
            ):
                return False
            is_shared = entry.first.audience is Audience.SHARED and workspace.sees(Session.GROUP, entry.note, today)
            if audience is not Audience.PRIVATE or not is_shared or entry.id in filed:
                return True
            return everything and entry.id not in elsewhere

        self.unread = list(on_the_record(list(filter(is_new, self._entries))))

    def _with_chats(self, corpus: Corpus, chats: Chats) -> Corpus:
        """The notes, those chats, and the turns of other chats that were filed when they were read."""
        picked = corpus.narrowed(lambda note: not note.is_chat or bool(chats and chats(note)), None, None)
        filed = corpus.ids_by("entry", (each.at for each in self.shelf.cues if chats and each.subject))
        return corpus.only(np.concatenate([picked.some_ids(picked.size), *filed.values()]).astype(np.int64))

    def _read_for(self, shelf: str) -> set[str]:
        return {entry_id for each in stored(self.indexes.workspace, Read, [shelf]) for entry_id in each.read}

    def _subjects(self) -> dict[str, str]:
        """For each entry that is filed or has cues, its subject, which may be empty."""
        return {each.at: each.subject for each in sorted(self.shelf.cues, key=lambda each: bool(each.subject))}

    def _parts(self) -> Iterator[list[Readable]]:
        start, subjects = 0, self._subjects()
        while start < len(self.unread):
            # No entry is shorter than ten characters.
            some = self.unread[start : start + self._room // 10]
            count = max(within(some, self._room * _SHARE_OF_NEW, subjects), 1)
            yield some[:count]
            start += count

    def _room_for_known(self, size_of_new: int) -> int:
        return min(self._room - size_of_new, _KNOWN_AT_LEAST + _KNOWN_PER_NEW * size_of_new)

    def left(self) -> tuple[int, int]:
        """About how many prompts it takes to read the rest, and how many characters they hold at most."""
        sizes = [len(prompt_data([], part, {})) for part in self._parts()]
        return len(sizes), sum(len(INSTRUCTIONS) + size + max(self._room_for_known(size), 0) for size in sizes)

    def next_prompt(self) -> Prompt:
        new, subjects = next(self._parts()), self._subjects()
        taken = {entry.id for entry in new}
        standing = [each for each in self._entries if each.id in subjects or each.note.layer.curated]
        standing = [each for each in standing if each.id not in taken and not self.shelf.links.last(each.id)]
        self.indexes.embed(self._of_notes)
        self.indexes.embed_at(self._audiences, [(each.first.path, each.first.start_line) for each in new])
        with self.indexes.corpus(self._audiences, sync=False) as corpus:
            vectors = corpus.vectors(key for entry in (*standing, *new) for key in entry.keys)
        known = nearest_first(standing, new, subjects, vectors)
        room = self._room_for_known(len(prompt_data([], new, subjects)))
        known = list(on_the_record(known[: within(known, room, subjects, KNOWN_CHARS)]))
        return Prompt(known, new, prompt_data(known, new, subjects))

    def ask(self, model: LanguageModel) -> int:
        """Send the next prompt and take its answer in. Returns the prompt's length."""
        prompt, intake = self.next_prompt(), self.intake
        shown = {entry.place: entry.id for entry in (*prompt.known, *prompt.new)}

        def resolve(place: str) -> Identified | None:
            named = as_source(place)
            return intake.finder.find(shown.get(f"{named.path}:{named.line}", ""))

        try:
            items = items_in_reply(model.reply(INSTRUCTIONS, prompt.data))
        except InputError as error:
            raise _unusable(error) from None
        faults = len(intake.faults)
        intake.take(items, self.shelf, resolve, by_model=True)
        if len(items.all) > 2 and len(intake.faults) - faults == len(items.all):
            raise _unusable(intake.faults[faults])
        intake.mark_read(self.shelf, (entry.id for entry in prompt.new))
        del self.unread[: len(prompt.new)]
        return len(INSTRUCTIONS) + len(prompt.data)


def _unusable(cause: object) -> ServiceError:
    remedy = "its lines wait for the next run. Try again, or try a larger model"
    return ServiceError(f"the language model's annotations can't be used: {cause}; {remedy}")


def _rounds(intake: Intake, indexes: Indexes, chats: Chats) -> Iterator[Round]:
    yield Round(intake, indexes, Audience.SHARED, None)
    for group in indexes.workspace.groups():
        yield Round(intake, indexes.seen_by(group), Audience.GROUP, chats)
    yield Round(intake, indexes, Audience.PRIVATE, chats)


def backlog(intake: Intake, indexes: Indexes, chats: Chats) -> Annotated:
    """What is left to read, but for the shared lines that the owner's round will read again. No model is needed."""
    prompts, characters = map(sum, zip(*(each.left() for each in _rounds(intake, indexes, chats)), strict=True))
    return Annotated(prompts_left=prompts, characters_left=characters, dry_run=True)


def read_with(model: LanguageModel, intake: Intake, indexes: Indexes, chats: Chats) -> Annotated:
    """If the model fails, its earlier answers are stored all the same."""
    sent: list[int] = []
    left: list[tuple[int, int]] = []
    try:
        for each in _rounds(intake, indexes, chats):
            deadline = time.monotonic() + 60 * indexes.workspace.settings.job_timeout_minutes * _SHARE_OF_TIME
            for _ in range(_MOST_PROMPTS[each.audience]):
                if each.unread and time.monotonic() < deadline:
                    sent.append(each.ask(model))
            left.append(each.left())
    finally:
        done = intake.store()
    prompts, characters = map(sum, zip(*left, strict=True))
    return replace(done, prompts=len(sent), characters=sum(sent), prompts_left=prompts, characters_left=characters)


def _ranges(entries: Sequence[Readable]) -> list[str]:
    """For each note, `PATH:FIRST-LAST`."""
    by_note = groupby(sorted(entries, key=lambda each: each.first.path), key=lambda each: each.first.path)
    lines = ((path, [each.first.start_line for each in in_note]) for path, in_note in by_note)
    return [f"{path}:{min(numbers)}-{max(numbers)}" for path, numbers in lines]


def brief(intake: Intake, indexes: Indexes, chats: Chats) -> str:
    """The next prompt, for an agent that will answer it in its own session."""
    owners = Round(intake, indexes, Audience.PRIVATE, chats, everything=True)
    if not owners.unread:
        return "There is nothing new to annotate.\n"
    prompt = owners.next_prompt()
    read = json.dumps(_ranges(prompt.new), ensure_ascii=False)
    how = f'End your object with "read": {read}. Save it to a file, and run: memsearch annotate --from FILE'
    return f"{how}\n\n{INSTRUCTIONS}\n\n{prompt.data}\n"
