"""Where a read is answered: in the daemon if there is one, and otherwise in this process."""

from contextlib import suppress
from typing import Any

from ..indexer.index_report import IndexReport
from ..retrieval.results import Context
from ..workspace.errors import OutOfMemoryError
from .access import Access
from .daemon.callers import DeclinedError
from .deadlines import in_a_thread
from .requests import Request


class Reader:
    def __init__(self) -> None:
        self._warned: set[str] = set()

    def answer(self, access: Access, request: Request) -> Any:
        """`context` gives an empty block at its deadline. The other reads give their answer, however late."""
        if request.op != "context" or request.deadline is None:
            return self._answer(access, request)
        try:
            return in_a_thread(lambda: self._answer(access, request), request.deadline)
        except TimeoutError:
            return Context()

    def _answer(self, access: Access, request: Request) -> Any:
        if access.uses_daemon:
            from .daemon.reads import read_in_daemon

            if request.is_search and request.deadline is None:
                _download_models(access, request)
            with suppress(DeclinedError):
                return read_in_daemon(request, access.workspace, access.env, self._warned)
        from .engine import Engine

        return Engine(access.indexes(own_model=True), self._warned).answer(request)

    def index(self, access: Access, rebuild: bool) -> IndexReport:
        """Done in this process, where it can draw its bar and be interrupted."""
        from .engine import Engine

        return Engine(access.indexes(), self._warned).index(access.session, rebuild)


def _download_models(access: Access, request: Request) -> None:
    """Here and not in the daemon, so that the progress shows."""
    from ..embeddings.encoder import load_encoder, load_reranker

    settings = access.workspace.settings
    with suppress(OutOfMemoryError):  # The engine says so, and goes by keywords.
        load_encoder(settings.model, settings.backend).prepare(access.progress)
    if request.deep:
        load_reranker(settings.reranker, settings.backend).prepare(access.progress)
