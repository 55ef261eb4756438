"""What one session may use of a workspace. `Memory` narrows this for each call, and hands it to the part that works."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ..workspace.layout import Workspace
from ..workspace.locate import find_workspace
from ..workspace.privacy.groups import asker
from ..workspace.privacy.sessions import Session, require_main
from ..workspace.settings import load_settings
from .daemon.callers import current_caller, in_daemon

if TYPE_CHECKING:
    from ..indexer.indexes import Indexes
    from ..upkeep.judging.readers import Readers
    from ..workspace.writing.writer import Writer


def open_workspace(named: str | Path | None, env: Mapping[str, str], config: Path | None = None) -> Workspace:
    """The workspace with its settings, as the caller's variables, folder and clock have them."""
    caller = current_caller()
    root = find_workspace(named, env, caller.folder)
    settings = load_settings(root, env, config)
    # A model may be named by a relative path, which would mean nothing to the daemon.
    models = {key: Path(caller.folder or "", getattr(settings, key)) for key in ("model", "reranker")}
    if folders := {key: str(path.absolute()) for key, path in models.items() if path.is_dir()}:
        settings = settings.model_copy(update=folders)

    def host_zone() -> str | None:
        from ..adapters.openclaw_zone import user_timezone

        return user_timezone(root.resolve(), env)

    return Workspace(root, settings, host_zone=host_zone, machine_zone=caller.zone)


@dataclass(frozen=True)
class Access:
    """`workspace` is as the session sees it. `day` stands in for today. `versions` are as for `Writer`."""

    workspace: Workspace
    env: Mapping[str, str]
    day: date | None
    progress: bool
    daemon: bool
    session: Session = Session.MAIN
    versions: Mapping[str, str] = field(default_factory=dict)

    def of(self, session: Session | str, chat: str | None = None) -> Access:
        """What a caller gets who asks for that session. The ceiling narrows it, and so does a group's `chat`."""
        actual, group = asker(session, chat, self.env)
        return replace(self, session=actual, workspace=self.workspace.seen_by(group) if group else self.workspace)

    def of_owner(self, action: str, session: Session | str = Session.MAIN) -> Access:
        """Raises `AccessError`, which names the action, unless the caller gets the main session."""
        access = self.of(session)
        require_main(access.session, action)
        return access

    @property
    def is_in_doubt(self) -> bool:
        """Whether it is a guest's, groups are separate, and it isn't known which group this is."""
        return self.workspace.audience_of(self.session) is None

    @property
    def uses_daemon(self) -> bool:
        return self.daemon and self.workspace.settings.daemon and not in_daemon()

    def now(self) -> datetime:
        now = self.workspace.now()
        return datetime.combine(self.day, now.timetz()) if self.day else now

    def today(self) -> date:
        return self.day or self.now().date()

    def writer(self, command: str, dry_run: bool = False) -> Writer:
        from ..workspace.writing.writer import Writer

        return Writer(self.workspace, command, self.now(), self.session, dry_run, self.versions)

    def indexes(self, *, own_model: bool = False) -> Indexes:
        """They embed with the daemon's model, where there is a daemon, unless `own_model`."""
        from ..indexer.indexes import Indexes
        from .daemon.resident import ResidentIndexes
        from .daemon.shared_model import DaemonsEncoder

        if in_daemon():
            return ResidentIndexes(self.workspace, self.env)
        indexes = Indexes(self.workspace, self.env, progress=self.progress)
        if self.uses_daemon and not own_model:
            indexes.encoder = DaemonsEncoder(indexes.encoder, self.env)
        return indexes

    def readers(self) -> Readers:
        from ..upkeep.judging.readers import Readers

        return Readers(self.indexes(), self.session, self.today())
