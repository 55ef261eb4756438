"""What every part of `Memory` shares: the workspace, the clock, the session ceiling and the indexes."""

from __future__ import annotations

import copy
import functools
import os
from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import TYPE_CHECKING, ParamSpec, Self, TypeVar

from ..workspace.dates import parse_date
from ..workspace.errors import WorkspaceError
from ..workspace.groups import asker
from ..workspace.locate import find_workspace
from ..workspace.sessions import Session, ceiling, require_main
from ..workspace.settings import load_settings
from ..workspace.tilde import expanded
from .opening import open_workspace

if TYPE_CHECKING:
    from ..indexer.indexes import Indexes
    from ..upkeep.judging.readers import Readers
    from ..workspace.writer import Writer

P = ParamSpec("P")
R = TypeVar("R")


def public(method: Callable[P, R]) -> Callable[P, R]:
    """Mark a method of the API, which reports a failure of the disk as a `WorkspaceError`."""

    @functools.wraps(method)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return method(*args, **kwargs)
        except OSError as error:
            raise WorkspaceError.caused_by(error) from error

    return guarded


class MemoryBase:
    @public
    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        *,
        config: str | os.PathLike[str] | None = None,
        today: date | str | None = None,
        env: Mapping[str, str] | None = None,
        progress: bool = False,
        daemon: bool = False,
    ) -> None:
        """Open a workspace. Nothing is indexed or loaded until it is needed.

        `config` replaces the workspace's config file, `today` the date, and `env` the process's variables.
        `progress` draws bars on stderr. With `daemon`, searches go to the background process, which starts if
        the `daemon` setting allows.
        """
        self.env: Mapping[str, str] = dict(os.environ) if env is None else env
        self.config = expanded(config).absolute() if config else None
        root = find_workspace(None if workspace is None else os.fspath(workspace), self.env)
        self.workspace = open_workspace(root, load_settings(root, self.env, self.config), self.env)
        self.progress = progress
        self._today = None if today is None else parse_date(today, "today")
        self._warned: set[str] = set()
        self._group: str | None = None
        ceiling(self.env)  # A bad value stops every call, not only those that look at it.
        self._use_daemon = daemon and self.workspace.settings.daemon

    def now(self) -> datetime:
        """The time in the workspace's zone, on the day given as `today` if one was."""
        now = self.workspace.now()
        return datetime.combine(self._today, now.timetz()) if self._today else now

    def today(self) -> date:
        return self._today or self.now().date()

    def session(self, asked: Session | str) -> Session:
        """The session that a caller gets who asks for this one: `MEMSEARCH_SESSION` is a ceiling."""
        return asker(asked, self._group, self.env).session

    def _in(self, chat: str | None) -> Self:
        """This memory as that chat has it. If the chat is a group, every session is narrowed to a group's."""
        session, group = asker(Session.MAIN, chat, self.env)
        if session is Session.MAIN:
            return self
        view = copy.copy(self)
        view.workspace, view._group = self.workspace.seen_by(group), group or chat
        return view

    def require_main(self, action: str, asked: Session | str = Session.MAIN) -> None:
        """Raise `AccessError` unless the caller gets the main session."""
        require_main(self.session(asked), action)

    def _writer(self, command: str, session: Session | str = Session.MAIN, dry_run: bool = False) -> Writer:
        from ..workspace.writer import Writer

        return Writer(self.workspace, command, self.now(), self.session(session), dry_run)

    def _readers(self, session: Session = Session.MAIN) -> Readers:
        from ..upkeep.judging.readers import Readers

        return Readers(self._indexes, session, self.today())

    @property
    def _indexes(self) -> Indexes:
        from ..indexer.indexes import Indexes

        return Indexes(self.workspace, self.env, progress=self.progress)
