"""The reads that need the index and the model, done in this process."""

import logging
import time
from dataclasses import replace
from datetime import date

from ..embeddings.encoder import Encoder, load_reranker
from ..indexer.corpus import Corpus
from ..indexer.index import LOCK_SECONDS
from ..indexer.indexes import Indexes, audiences_of, mending
from ..indexer.reports import IndexReport
from ..retrieval.about import arrange
from ..retrieval.context import WORTH_ITS_TOKENS, context_block
from ..retrieval.conversations import Conversation
from ..retrieval.questions import is_pleasantry, subject
from ..retrieval.results import About, Context, SearchResults
from ..retrieval.search import Searcher
from ..workspace.errors import BusyError
from ..workspace.layers import Note
from ..workspace.runs import read_runs
from ..workspace.sessions import Audience, Session
from .requests import Query, Status

log = logging.getLogger("agent_memsearch")

_EMBED_BETWEEN_CLOCK_CHECKS = 32


class Engine:
    """`warned` collects the warnings that its caller has had, so that a batch of queries gets each once."""

    def __init__(self, indexes: Indexes, today: date, warned: set[str]) -> None:
        self.indexes = indexes
        self.workspace = indexes.workspace
        self.today = today
        self._warned = warned

    def _warn_of_skipped(self, skipped: dict[str, str]) -> None:
        for reason in skipped.values():
            if reason not in self._warned:
                self._warned.add(reason)
                log.warning("skipped: %s", reason)

    def index(self, session: Session, rebuild: bool) -> IndexReport:
        report = self.indexes.build(audiences_of(session), rebuild=rebuild)
        self._warn_of_skipped(report.skipped)
        return report

    def _catch_up(self, audiences: tuple[Audience, ...], deadline: float | None) -> Encoder | None:
        """Embed what is pending, as far as time allows. Returns the encoder, loaded, or None to do without."""
        encoder = self.indexes.encoder
        if deadline is None:
            self.indexes.embed(audiences)
            self.indexes.catch_up_chroma(audiences)
            self.indexes.prepare(encoder)
        elif encoder.prepared:
            # Half of the time is kept for the search itself.
            self.indexes.embed(audiences, (time.monotonic() + deadline) / 2, _EMBED_BETWEEN_CLOCK_CHECKS)
        else:
            return None
        encoder.load()
        return encoder

    def _scope(self, corpus: Corpus, query: Query) -> Corpus:
        def keep(note: Note) -> bool:
            in_layer = not query.layers or note.layer in query.layers
            return in_layer and self.workspace.sees(query.session, note, self.today)

        limited = query.session is Session.GROUP and self.workspace.settings.group_days is not None
        by_note = query.layers or limited or query.session is Session.SUBAGENT
        return corpus.narrowed(keep if by_note else None, query.since, query.until)

    def search(self, query: Query) -> SearchResults:
        text, audiences = subject(query.text), audiences_of(query.session)
        deadline = None if query.timeout is None else time.monotonic() + query.timeout
        settings = self.workspace.settings

        def patience() -> float:
            return LOCK_SECONDS if deadline is None else deadline - time.monotonic()

        def run() -> SearchResults:
            self.indexes.sync(audiences, patience())
            encoder = self._catch_up(audiences, deadline)
            reranker = load_reranker(settings.reranker, settings.backend) if query.deep else None
            if reranker:
                self.indexes.prepare(reranker)
                reranker.load()
            with self.indexes.corpus(audiences, patience(), sync=False) as corpus:
                searcher = Searcher(self._scope(corpus, query), self.today, encoder, reranker)
                found = searcher.search(text, query.k, explain=query.explain)
                self._warn_of_skipped(self.indexes.skipped(audiences, query.session, self.today))
                return replace(found, pending=self.indexes.pending(audiences))

        return mending(run)

    def _conversation(self, name: str, session: Session) -> Conversation:
        return Conversation(self.indexes.folder / audiences_of(session)[-1], name)

    def context(self, query: Query, budget: int, conversation: str | None) -> Context:
        if is_pleasantry(query.text):
            return Context()
        try:
            found = self.search(query)
        except BusyError:
            if query.timeout is None:
                raise
            return Context()
        if not found.relevant:
            return Context(pending=found.pending)
        results = [result for result in found if result.score >= found[0].score * WORTH_ITS_TOKENS]
        if conversation is None:
            return context_block(results, budget, found.pending)
        given = self._conversation(conversation, query.session)
        # What the question would get in a new conversation, less what this one has: a repeat doesn't dig for dregs.
        block = context_block(given.unseen(context_block(results, budget).results), budget, found.pending)
        given.record(block.results)
        return block

    def reset_conversation(self, conversation: str, ceiling: Session) -> None:
        for session in {ceiling, Session.GROUP}:
            self._conversation(conversation, session).reset()

    def about(self, query: Query) -> About:
        return arrange(subject(query.text), self.search(query))

    def status(self, session: Session) -> Status:
        indexes, audiences = self.indexes, audiences_of(session)

        def run() -> Status:
            indexes.sync(audiences)
            layers = indexes.counts(audiences, session, self.today)
            return Status(
                str(self.workspace.root),
                session,
                indexes.encoder.name,
                indexes.encoder.backend,
                files=sum(count.files for count in layers.values()),
                chunks=sum(count.chunks for count in layers.values()),
                pending=indexes.pending(audiences),
                layers=layers,
                skipped=indexes.skipped(audiences, session, self.today),
                jobs=tuple(read_runs(self.workspace)) if session is Session.MAIN else (),
            )

        return mending(run)
