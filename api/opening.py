"""A workspace as a caller's variables have it."""

from collections.abc import Mapping
from pathlib import Path

from ..workspace.layout import Workspace
from ..workspace.settings import Settings


def open_workspace(root: Path, settings: Settings, env: Mapping[str, str]) -> Workspace:
    def host_zone() -> str | None:
        from ..adapters.openclaw_zone import user_timezone

        return user_timezone(root.resolve(), env)

    return Workspace(root, settings, host_zone=host_zone)
