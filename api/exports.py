"""Every public name of `agent_memsearch.api`."""

from ..workspace.errors import (
    AccessError,
    BusyError,
    InputError,
    MemsearchError,
    ModelError,
    ServiceError,
    SettingsError,
    WorkspaceError,
)
from ..workspace.layers import Layer
from ..workspace.sessions import Session
from .memory import Memory

__all__ = [
    "AccessError",
    "BusyError",
    "InputError",
    "Layer",
    "Memory",
    "MemsearchError",
    "ModelError",
    "ServiceError",
    "Session",
    "SettingsError",
    "WorkspaceError",
]
