"""Whether a target's readers already know a text, or know something that it changes. Every writer asks here."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from ...indexer.chunks import Chunk
from ...indexer.indexes import BOTH, Indexes
from ...language.markup import bare
from ...workspace.blocks import Kind
from ...workspace.errors import ModelError
from ...workspace.forgotten import wording
from ...workspace.layers import Layer, Note
from ...workspace.plans import Source
from ...workspace.secrets import redact
from ...workspace.sessions import Audience, Session
from .judge import Comparison, Judge, Verdict

log = logging.getLogger("agent_memsearch")

CANDIDATES = 8
_NEIGHBOURS = 64  # Enough to find the candidates in MEMORY.md behind a crowd of daily repeats.
_STANDING = (Layer.LONG_TERM, Layer.PROFILE)


@dataclass(frozen=True)
class Match:
    """The verdict on a text, given `chunk`. With no chunk it is `distinct`, or is about an earlier text of the call."""

    verdict: Verdict
    chunk: Chunk | None = None
    similarity: float = 0.0

    @property
    def sources(self) -> tuple[Source, ...]:
        return (Source(self.chunk.path, self.chunk.start_line),) if self.chunk else ()


def statement(text: str) -> str:
    return bare(redact(text))


def _age(chunk: Chunk) -> tuple[date, int]:
    """Sorts the newest last. What stands undated in MEMORY.md or USER.md is taken to be current."""
    return chunk.date or (date.max if chunk.layer in _STANDING else date.min), chunk.start_line


class Known:
    """`session` and `today` narrow what is compared to what that session may read."""

    def __init__(self, indexes: Indexes, session: Session = Session.MAIN, today: date | None = None) -> None:
        self.indexes = indexes
        self.workspace = indexes.workspace
        self.session = session
        self.today = today or self.workspace.now().date()
        self._judge: Judge | None = None
        self.modelless = False

    def _audiences(self, target: str | None) -> tuple[Audience, ...]:
        note = self.workspace.note(target) if target else None
        private = self.session is Session.MAIN and (target is None or (note is not None and not note.shared))
        return BOTH if private else (Audience.SHARED,)

    def prepare(self, target: str | None = None) -> None:
        """Do the slow work before the writers' lock is taken: embed the notes and load the model.

        If the model can't be had, say so, and from then on find only the same words. The fact is still written.
        """
        try:
            self.indexes.similar(["memory"], self._audiences(target), k=1)
            self.indexes.encoder.prepare()
            self.indexes.encoder.load()
        except ModelError as error:
            log.warning("%s; meanwhile only the very same words count as a repeat", error)
            self.modelless = True

    def repeats(self, text: str) -> list[Chunk]:
        """The chunks, in any note that the session may read, that say what the text says and no more."""
        chunks = [] if self.modelless else self._candidates([statement(text)], None, _NEIGHBOURS)[0]
        comparisons = self.compare([(statement(text), statement(chunk.text)) for chunk in chunks])
        backwards = self.compare([(statement(chunk.text), statement(text)) for chunk in chunks])
        verdicts = zip(chunks, comparisons, backwards, strict=True)
        return [chunk for chunk, one, other in verdicts if one.verdict is other.verdict is Verdict.DUPLICATE]

    def _candidates(self, texts: list[str], target: str | None, most: int) -> list[list[Chunk]]:
        audiences = self._audiences(target)
        counts = self._filter(self.workspace.note(target) if target else None, audiences != BOTH)
        found = self.indexes.similar(texts, audiences, k=_NEIGHBOURS)
        return [[near.chunk for near in nears if counts(near.chunk)][:most] for nears in found]

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[Comparison]:
        if not pairs:
            return []
        self._judge = self._judge or Judge(self.indexes.encoder, self.workspace.settings.dedup_threshold)
        return self._judge.compare_many(pairs)

    def check(self, texts: Sequence[str], target: str) -> list[Match]:
        """A match for each text that is bound for the note `target`.

        A shared target is checked against shared text only. MEMORY.md and the profile files are checked against
        each other only, so that a line in a daily note doesn't block its own promotion. A text that returns to an
        older state (Friday, Tuesday, Friday again) is an update, not a duplicate.
        """
        texts = [statement(text) for text in texts]
        note = self.workspace.note(target)
        candidates = [[] for _ in texts] if self.modelless else self._candidates(texts, target, CANDIDATES)
        written = self._wordings(note, self._audiences(target) != BOTH) if note and texts else {}
        matches = [self._match(text, chunks, written) for text, chunks in zip(texts, candidates, strict=True)]
        return self._among_themselves(texts, matches)

    def _filter(self, target: Note | None, shared: bool) -> Callable[[Chunk], bool]:
        readers = Session.GROUP if shared and self.session is Session.MAIN else self.session

        def counts(chunk: Chunk) -> bool:
            if chunk.kind in (Kind.HEADING, Kind.CODE):
                return False
            if target and target.layer in _STANDING:
                return chunk.layer in _STANDING
            note = self.workspace.by_name(chunk.path)
            return note is not None and self.workspace.sees(readers, note, self.today)

        return counts

    def _wordings(self, note: Note, shared: bool) -> dict[str, Chunk]:
        """The target's own entries, whole: the index splits long ones, and no piece repeats the entire text."""
        if not (self.workspace.root / note.path).is_file() or (shared and not note.shared):
            return {}
        found = {}
        for entry in self.workspace.entries(note):
            if entry.kind in (Kind.BULLET, Kind.PARAGRAPH) and not (shared and entry.private):
                audience = Audience.PRIVATE if entry.private else Audience.SHARED
                place = (note.path, entry.start_line, entry.end_line, redact(entry.text), " > ".join(entry.headings))
                found[wording(entry.text)] = Chunk(*place, note.layer, entry.date, audience, entry.kind, whole=True)
        return found

    def _match(self, text: str, chunks: list[Chunk], written: dict[str, Chunk]) -> Match:
        comparisons = self.compare([(statement(chunk.text), text) for chunk in chunks])
        matches = [Match(c.verdict, chunk, c.similarity) for chunk, c in zip(chunks, comparisons, strict=True)]
        if same := written.get(wording(text)):
            matches.append(Match(Verdict.DUPLICATE, same, 1.0))
        repeats = [(_age(m.chunk), m) for m in matches if m.chunk and m.verdict is Verdict.DUPLICATE]
        updates = [m for m in matches if m.verdict is Verdict.UPDATE]
        if repeats:
            newest, repeat = max(repeats, key=lambda pair: pair[0])
            # Only a record can go back and forth. Two lines that both stand in MEMORY.md both hold.
            updates = [m for m in updates if m.chunk and m.chunk.layer is Layer.DAILY and _age(m.chunk) > newest]
            if not updates:
                return repeat
        return max(updates, key=lambda match: match.similarity, default=Match(Verdict.DISTINCT))

    def _among_themselves(self, texts: list[str], matches: list[Match]) -> list[Match]:
        """Let the latest earlier text that bears on each one overrule what the notes say of it."""
        if len(texts) < 2 or self.modelless:
            return matches
        vectors = self.indexes.encoder.encode(texts)
        kept: list[int] = []
        for place, text in enumerate(texts):
            nearest = np.argsort(-(vectors[kept] @ vectors[place]), kind="stable")[:CANDIDATES]
            earlier = sorted((kept[rank] for rank in nearest), reverse=True)
            comparisons = self.compare([(texts[other], text) for other in earlier])
            latest = next((c for c in comparisons if c.verdict is not Verdict.DISTINCT), None)
            if latest and latest.verdict is Verdict.DUPLICATE:
                matches[place] = Match(Verdict.DUPLICATE, None, latest.similarity)
            elif latest and matches[place].verdict is Verdict.DUPLICATE:
                matches[place] = Match(Verdict.UPDATE, None, latest.similarity)
            if matches[place].verdict is not Verdict.DUPLICATE:
                kept.append(place)
        return matches
