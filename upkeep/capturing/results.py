"""What capture, flush and import report."""

from dataclasses import dataclass
from enum import StrEnum

from ...workspace.writing.plans import Report


class Category(StrEnum):
    DECISION = "Decision"
    TASK = "Task"
    PROGRESS = "Progress"
    ISSUE = "Issue"
    CONCLUSION = "Conclusion"
    PREFERENCE = "Preference"


@dataclass(frozen=True)
class Item:
    """A sentence that was added to the note at `path`. `index` counts its transcript's records from 0."""

    index: int
    category: Category
    text: str
    path: str


@dataclass(frozen=True)
class Captured(Report):
    """`turns` counts those that were added to saved chats."""

    items: tuple[Item, ...] = ()
    turns: int = 0


@dataclass(frozen=True)
class Flushed(Report):
    """`acted` is false if the context window still had room. `turns` counts those saved, for the owner only."""

    acted: bool = True
    turns: int = 0


@dataclass(frozen=True)
class Imported:
    """How many `chats` and `turns` were new. `skipped` names what is damaged, and `pending` entries lack a vector."""

    chats: int
    turns: int
    skipped: tuple[str, ...] = ()
    dry_run: bool = False
    id: int | None = None
    pending: int = 0


@dataclass(frozen=True)
class ChatsRead:
    """How many `prompts` it took, or would take, for a model to read the saved chats, and what came of them."""

    prompts: int
    dry_run: bool = False
    cues: int = 0
    links: int = 0
    changes: int = 0
