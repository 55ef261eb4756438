"""Every public name of `agent_memsearch.api`."""

from ..indexer.reports import IndexReport, LayerCount
from ..retrieval.pages import Bundle, Excerpt
from ..retrieval.results import About, Context, Place, Result, SearchResults
from ..upkeep.distilling.proposals import Proposal
from ..upkeep.distilling.results import Distillation, Review
from ..workspace.errors import (
    AccessError,
    BusyError,
    InputError,
    MemsearchError,
    ModelError,
    QueryError,
    ServiceError,
    SettingsError,
    WorkspaceError,
)
from ..workspace.layers import Layer
from ..workspace.sessions import Session
from .memory import Memory
from .requests import Status

__all__ = [
    "About",
    "AccessError",
    "Bundle",
    "BusyError",
    "Context",
    "Distillation",
    "Excerpt",
    "IndexReport",
    "InputError",
    "Layer",
    "LayerCount",
    "Memory",
    "MemsearchError",
    "ModelError",
    "Place",
    "Proposal",
    "QueryError",
    "Result",
    "Review",
    "SearchResults",
    "ServiceError",
    "Session",
    "SettingsError",
    "Status",
    "WorkspaceError",
]
