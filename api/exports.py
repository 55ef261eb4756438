"""Every public name of `agent_memsearch.api`."""

from ..indexer.reports import IndexReport, LayerCount
from ..retrieval.pages import Bundle, Excerpt
from ..retrieval.results import About, Context, Place, Result, SearchResults
from ..upkeep.distilling.proposals import Proposal
from ..upkeep.distilling.results import Distillation, Review
from ..upkeep.duplicates import DedupReport, Duplicate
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
from ..workspace.plans import Event, Op, Report, Skipped, Source, Written
from ..workspace.sessions import Session
from .memory import Memory
from .requests import Status

__all__ = [
    "About",
    "AccessError",
    "Bundle",
    "BusyError",
    "Context",
    "DedupReport",
    "Distillation",
    "Duplicate",
    "Event",
    "Excerpt",
    "IndexReport",
    "InputError",
    "Layer",
    "LayerCount",
    "Memory",
    "MemsearchError",
    "ModelError",
    "Op",
    "Place",
    "Proposal",
    "QueryError",
    "Report",
    "Result",
    "Review",
    "SearchResults",
    "ServiceError",
    "Session",
    "SettingsError",
    "Skipped",
    "Source",
    "Status",
    "WorkspaceError",
    "Written",
]
