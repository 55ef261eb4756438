"""The reads that need the index and the model. The daemon runs the same engine as a process that has none."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from ..embeddings.encoder import Encoder, Reranker, load_reranker
from ..embeddings.onnx_backend import forget_failure, load_seconds
from ..indexer.corpus import Corpus
from ..indexer.index import LOCK_SECONDS
from ..indexer.index_report import IndexReport
from ..indexer.indexes import Indexes, mending
from ..language.chats import is_pleasantry
from ..retrieval.about import arrange
from ..retrieval.context import context_block, with_loaded_shortened
from ..retrieval.conversations import EarlierTurns
from ..retrieval.questions import subject
from ..retrieval.ranking import Purpose
from ..retrieval.results import Context, Result, SearchResults
from ..retrieval.search import Searcher
from ..workspace.annotations.links import links_of
from ..workspace.errors import BusyError, OutOfMemoryError
from ..workspace.privacy.layers import Note
from ..workspace.privacy.sessions import Audience, Session
from ..workspace.runs import read_runs
from ..workspace.writing.writer import recover
from .replies import Outcome, record_reply
from .requests import Request, Status

log = logging.getLogger("agent_memsearch")
F = TypeVar("F", SearchResults, Context)

WAITED_FOR = 1000
"""Where a background thread could do the work, a caller still waits for this many vectors, a few seconds' worth."""
_EMBED_BETWEEN_CLOCK_CHECKS = 32
_OUT_OF_TURN = 12
_TORCH_LOAD_SECONDS = 12.0
_SEARCHING_SHARE = 0.85
"""Of the time that `context` has. It aims at less than all, since a late answer is no answer."""
_PURPOSES = {"search": Purpose.SEARCH, "context": Purpose.REPLY, "about": Purpose.BRIEFING}
_passed_over: set[Encoder] = set()


def _as_asked(found: F, request: Request) -> F:
    """Only the main session gets ids, since an id is a hash of the line with its secrets."""

    def shown(result: Result) -> Result:
        entry_id = result.id if request.session is Session.MAIN else ""
        return replace(result, id=entry_id, explanation=result.explanation if request.explain else None)

    return replace(found, results=tuple(map(shown, found.results)))


class Engine:
    """`warned` collects the warnings that its caller has had, so that a batch of queries gets each once."""

    def __init__(self, indexes: Indexes, warned: set[str]) -> None:
        self.indexes = indexes
        self.workspace = indexes.workspace
        self._warned = warned

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            log.warning("%s", warning)

    def _warn_of_skipped(self, skipped: dict[str, str]) -> None:
        for reason in skipped.values():
            self._warn_once(f"skipped: {reason}")

    def _recover(self, session: Session) -> None:
        if session is Session.MAIN:  # What it says of a write that was cut short may name a private note.
            recover(self.workspace)
        self.workspace.guard_own_folders()

    def index(self, session: Session, rebuild: bool) -> IndexReport:
        self._recover(session)
        forget_failure(self.indexes.encoder.name)
        report = self.indexes.build(self.indexes.searched_by(session), rebuild=rebuild)
        self._warn_of_skipped(report.skipped)
        return report

    def answer(self, request: Request) -> Any:
        match request.op:
            case "search":
                return _as_asked(self._search(request, request.deadline), request)
            case "context":
                outcome, block = self._context(request)
                if not request.explain:
                    record_reply(self.workspace, request.session, outcome, block)
                return _as_asked(block, request)
            case "about":
                return arrange(subject(request.text), _as_asked(self._search(request, request.deadline), request))
            case "status":
                return self._status(request)
            case "catch_up":
                self.indexes.catch_up_later(self.indexes.searched_by(request.session))
            case "reset_conversation":
                for session in {request.session, Session.GROUP}:
                    self._conversation(str(request.conversation), session).reset()
        return None

    def _has_time_to_load(self, deadline: float) -> bool:
        encoder = self.indexes.encoder
        if encoder.loaded or not encoder.prepared:
            return encoder.loaded
        # A process that asks a second time is there to stay, so loading pays even if this answer is late for it.
        if encoder in _passed_over and not self.indexes.has_background:
            return True
        _passed_over.add(encoder)
        needed = load_seconds(encoder.name) if encoder.backend == "onnx" else _TORCH_LOAD_SECONDS
        return deadline - time.monotonic() > needed

    def _is_behind(self, audiences: tuple[Audience, ...]) -> bool:
        """Whether the model is left to load, or some text to embed, or some vector to store."""
        indexes = self.indexes
        return not indexes.encoder.loaded or bool(indexes.pending(audiences)) or indexes.chroma_lags(audiences)

    def _catch_up(self, audiences: tuple[Audience, ...], deadline: float | None) -> Encoder | None:
        """Embed what is pending, as far as time allows. Returns the encoder, loaded, or None to do without."""
        indexes = self.indexes
        if deadline is not None and not self._has_time_to_load(deadline):
            return None
        try:
            indexes.prepare(indexes.encoder)
            indexes.encoder.load()
        except OutOfMemoryError as error:
            self._warn_once(f"{error}. Until then, search goes by keywords alone")
            return None
        halfway = deadline and (time.monotonic() + deadline) / 2
        for audience in audiences:
            if indexes.has_background and indexes.pending([audience]) > WAITED_FOR:
                continue
            if deadline is None:
                indexes.embed([audience])
            else:  # Half of the time is kept for the search itself.
                indexes.embed([audience], halfway, _EMBED_BETWEEN_CLOCK_CHECKS)
        if deadline is None and not indexes.has_background:
            indexes.catch_up_chroma(audiences)
        return indexes.encoder

    def _reranker(self, request: Request) -> Reranker | None:
        if not request.deep:
            return None
        reranker = load_reranker(self.workspace.settings.reranker, self.workspace.settings.backend)
        self.indexes.prepare(reranker)
        reranker.load()
        return reranker

    def _scope(self, corpus: Corpus, request: Request) -> Corpus:
        def keep(note: Note) -> bool:
            in_layer = not request.layers or note.layer in request.layers
            return in_layer and self.workspace.sees(request.session, note, request.today)

        limited = request.session is Session.GROUP and self.workspace.settings.group_days is not None
        by_note = request.layers or limited or request.session is Session.SUBAGENT
        return corpus.narrowed(keep if by_note else None, request.since, request.until)

    def _embed_the_likeliest(self, request: Request, patience: float) -> None:
        """An entry with no vector seems to mean nothing like the question, so what keywords find gets one first."""
        audiences = self.indexes.searched_by(request.session)
        with self.indexes.corpus(audiences, patience, sync=False) as corpus:
            found = Searcher(self._scope(corpus, request), request.today, None).search(
                subject(request.text), _OUT_OF_TURN
            )
        self.indexes.embed_at(audiences, [(result.path, result.start_line) for result in found])

    def _search(self, request: Request, deadline: float | None) -> SearchResults:
        """One lock covers the look at the notes and the search. Only slow work is done outside it, between two."""
        self._recover(request.session)
        indexes, text, audiences = self.indexes, subject(request.text), self.indexes.searched_by(request.session)
        reranker, is_for_a_reply = self._reranker(request), request.op == "context"

        def patience() -> float:
            """For an index that another process is filling. Only a reply is better off with nothing than late."""
            return deadline - time.monotonic() if deadline is not None and is_for_a_reply else LOCK_SECONDS

        def ranked(corpus: Corpus, encoder: Encoder | None) -> SearchResults:
            scope = self._scope(corpus, request)
            links = links_of(self.workspace, request.session)
            searcher = Searcher(scope, request.today, encoder, reranker, _PURPOSES[request.op], links)
            found = searcher.search(text, request.count, request.before, explain=request.explain or is_for_a_reply)
            self._warn_of_skipped(indexes.skipped(audiences, request.session, request.today))
            return replace(found, pending=indexes.pending(audiences) if encoder else scope.size)

        def run() -> SearchResults:
            with indexes.corpus(audiences, patience(), in_a_hurry=deadline is not None) as corpus:
                if not self._is_behind(audiences):
                    return ranked(corpus, indexes.encoder)
            encoder = self._catch_up(audiences, deadline)
            try:
                if encoder and indexes.pending(audiences):
                    self._embed_the_likeliest(request, patience())
                with indexes.corpus(audiences, patience(), sync=False, in_a_hurry=deadline is not None) as corpus:
                    return ranked(corpus, encoder)
            finally:
                if indexes.has_background and self._is_behind(audiences):
                    indexes.catch_up_later(audiences)

        return mending(run)

    def _conversation(self, name: str, session: Session) -> EarlierTurns:
        return EarlierTurns(self.indexes.folder_of(self.indexes.audiences_of(session)[-1]), name)

    def _context(self, request: Request) -> tuple[Outcome, Context]:
        if is_pleasantry(request.text):
            return Outcome.SMALL_TALK, Context()
        if request.deadline is None:
            return self._block(self._search(request, None), request)
        now = time.monotonic()
        with suppress(BusyError):
            found = self._search(request, now + (request.deadline - now) * _SEARCHING_SHARE)
            if time.monotonic() < request.deadline:  # What a conversation never got must not count as given.
                return self._block(found, request)
        return Outcome.TOO_LATE, Context()

    def _block(self, found: SearchResults, request: Request) -> tuple[Outcome, Context]:
        if not (found.relevant and found.results):
            return Outcome.NOTHING_RELEVANT, Context(pending=found.pending)
        results, budget = with_loaded_shortened(found.results, request.loaded), request.budget
        if request.conversation is None:
            block = context_block(results, budget, found.pending)
            return Outcome.GIVEN if block.text else Outcome.NO_ROOM, block
        given = self._conversation(request.conversation, request.session)
        # Drop the results that this conversation has had, and don't fill their room with weaker ones.
        block = context_block(given.unseen(context_block(results, budget).results), budget, found.pending)
        given.record(block.results)
        return Outcome.GIVEN if block.text else Outcome.GIVEN_BEFORE, block

    def _status(self, request: Request) -> Status:
        session = request.session
        indexes, audiences = self.indexes, self.indexes.searched_by(session)

        def run() -> Status:
            indexes.sync(audiences)
            layers = indexes.counts(audiences, session, request.today)
            return Status(
                str(self.workspace.root),
                session,
                indexes.encoder.name,
                indexes.encoder.backend,
                files=sum(count.files for count in layers.values()),
                chunks=sum(count.chunks for count in layers.values()),
                pending=indexes.pending(audiences),
                layers=layers,
                skipped=indexes.skipped(audiences, session, request.today),
                jobs=tuple(read_runs(self.workspace, request.today)) if session is Session.MAIN else (),
            )

        return mending(run)
