"""Every public name of `agent_memsearch.api`."""

from ..indexer.index_report import IndexReport, LayerCount
from ..retrieval.pages import Bundle, Excerpt
from ..retrieval.results import About, Briefing, Context, Place, Result, SearchResults
from ..upkeep.annotating.results import Annotated, AnnotatedEntry
from ..upkeep.capturing.results import Captured, Category, ChatsRead, Flushed, Imported, Item
from ..upkeep.checking.audit import Audit, Flag
from ..upkeep.checking.growth import Gain, Growth
from ..upkeep.checking.heartbeat import Alert, Health, Heartbeat
from ..upkeep.checking.visibility import MaskedSecret, Visibility
from ..upkeep.distilling.results import Distillation, Review
from ..upkeep.editing.dedup_report import DedupReport, Duplicate
from ..upkeep.editing.passages import Passage
from ..upkeep.judging.comparisons import Comparison, Verdict
from ..upkeep.projects.project import Project, ProjectStatus
from ..workspace.errors import (
    AccessError,
    BusyError,
    ChangedError,
    InputError,
    MemsearchError,
    ModelError,
    QueryError,
    ServiceError,
    SettingsError,
    WorkspaceError,
)
from ..workspace.privacy.doubts import Doubt
from ..workspace.privacy.layers import Layer
from ..workspace.privacy.sessions import Session
from ..workspace.runs import JobRuns
from ..workspace.writing.plans import Conflict, Event, Op, Quoted, Report, Skipped, Source, Written
from ..workspace.writing.review_queue import Proposal
from .memory import Memory
from .note_pages import NotePage
from .replies import Reply
from .requests import Status

__all__ = [
    "About",
    "AccessError",
    "Alert",
    "Annotated",
    "AnnotatedEntry",
    "Audit",
    "Briefing",
    "Bundle",
    "BusyError",
    "Captured",
    "Category",
    "ChangedError",
    "ChatsRead",
    "Comparison",
    "Conflict",
    "Context",
    "DedupReport",
    "Distillation",
    "Doubt",
    "Duplicate",
    "Event",
    "Excerpt",
    "Flag",
    "Flushed",
    "Gain",
    "Growth",
    "Health",
    "Heartbeat",
    "Imported",
    "IndexReport",
    "InputError",
    "Item",
    "JobRuns",
    "Layer",
    "LayerCount",
    "MaskedSecret",
    "Memory",
    "MemsearchError",
    "ModelError",
    "NotePage",
    "Op",
    "Passage",
    "Place",
    "Project",
    "ProjectStatus",
    "Proposal",
    "QueryError",
    "Quoted",
    "Reply",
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
    "Verdict",
    "Visibility",
    "WorkspaceError",
    "Written",
]
