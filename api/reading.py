"""The methods of `Memory` that read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Any

from ..indexer.index_report import IndexReport
from ..retrieval.pages import Bundle, Excerpt, load_bundle, read_excerpt
from ..retrieval.results import DEFAULT_BUDGET, About, Context, SearchResults
from ..workspace.dates import parse_date
from ..workspace.layers import Layer, parse_layer
from ..workspace.sessions import Session
from .base import MemoryBase, public
from .chat_so_far import loaded_paths, recent_turns
from .requests import Request, Status, at_least

if TYPE_CHECKING:
    from .daemon.remote_engine import RemoteEngine
    from .engine import Engine


class Reading(MemoryBase):
    def _local_engine(self) -> Engine:
        from .engine import Engine

        return Engine(self._indexes, self.today(), self._warned)

    @property
    def _engine(self) -> Engine | RemoteEngine:
        if not self._use_daemon:
            return self._local_engine()
        from .daemon.remote_engine import RemoteEngine

        return RemoteEngine(self.workspace, self.env, self.today(), self._warned, self._local_engine)

    def _answer(self, request: Request, chat: str | None) -> Any:
        deadline = request.deadline()  # Before the engine, whose imports take a while the first time.
        view = self._in(chat)
        return view._engine.answer(replace(request, session=view.session(request.session)), deadline)

    @public
    def index(self, *, rebuild: bool = False, session: Session | str = Session.MAIN) -> IndexReport:
        """Bring the index level with the notes, and wait for it. Reads do this themselves, for what they need."""
        if rebuild:
            self.require_main("rebuild the index", session)
        return self._in(None)._engine.index(self.session(session), rebuild)

    @public
    def search(
        self,
        text: str,
        *,
        session: Session | str,
        chat: str | None = None,
        k: int = 10,
        layer: Layer | str | Iterable[Layer | str] | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        deep: bool = False,
        explain: bool = False,
        timeout: float | None = None,
    ) -> SearchResults:
        """The `k` best passages that the session may see.

        `since` and `until` include their days and leave out undated entries. `deep` reranks with a cross-encoder.
        After `timeout` seconds, entries that still lack a vector are searched by keywords alone.
        """
        first, last = (
            None if day is None else parse_date(day, name) for day, name in ((since, "since"), (until, "until"))
        )
        layers = tuple(map(parse_layer, [layer] if isinstance(layer, str) else layer or ()))
        seen_by = self.session(session)
        return self._answer(Request("search", seen_by, text, k, layers, first, last, deep, explain, timeout), chat)

    @public
    def context(
        self,
        text: str,
        *,
        session: Session | str,
        chat: str | None = None,
        budget: int = DEFAULT_BUDGET,
        conversation: str | None = None,
        deep: bool = False,
        timeout: float | None = None,
        before: Iterable[str] = (),
        loaded: Iterable[str] = (),
        explain: bool = False,
    ) -> Context:
        """A block of at most `budget` characters for the prompt that answers `text`; empty if memory can't help.

        What one `conversation` was given isn't given again until `reset_conversation`. After `timeout` seconds it
        gives what it has, which may be nothing.

        `before` is the chat's earlier turns, the person's and the agent's, oldest first; the last six count. `loaded`
        names the notes that are whole in the prompt already, by their paths in the workspace, as `load` gives them.
        With `explain`, each result says why it ranked.
        """
        request = Request(
            "context", self.session(session), text, deep=deep, timeout=timeout, budget=budget, conversation=conversation
        )
        request = replace(request, before=recent_turns(before), loaded=loaded_paths(loaded), explain=explain)
        return self._answer(request, chat)

    @public
    def reset_conversation(self, conversation: str, *, chat: str | None = None) -> None:
        """Forget what a conversation was given. Call it when the conversation is compacted."""
        self._answer(Request("reset_conversation", self.session(Session.MAIN), conversation=conversation), chat)

    @public
    def about(
        self, topic: str, *, session: Session | str, chat: str | None = None, k: int = 40, timeout: float | None = None
    ) -> About:
        """What memory holds on a topic, from the best `k` passages. `timeout` is as for `search`."""
        return self._answer(Request("about", self.session(session), topic, k, timeout=timeout), chat)

    @public
    def status(self, *, session: Session | str, chat: str | None = None) -> Status:
        """What is indexed for the session, and what isn't and why. It loads no model."""
        return self._answer(Request("status", self.session(session)), chat)

    @public
    def load(self, *, session: Session | str, chat: str | None = None, budget: int | None = None) -> Bundle:
        """What the session reads when it starts. Under a `budget` of characters, every file keeps a fair share."""
        at_least(budget, 1, "the budget")
        view = self._in(chat)
        return load_bundle(view.workspace, view.session(session), self.today(), budget)

    @public
    def show(self, place: str | None = None, *, session: Session | str, chat: str | None = None) -> Excerpt:
        """MEMORY.md, the note `PATH`, or the section around `PATH:LINE`."""
        view = self._in(chat)
        return read_excerpt(view.workspace, place, view.session(session), self.today())
