"""What capture and flush report."""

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
    items: tuple[Item, ...] = ()


@dataclass(frozen=True)
class Flushed(Report):
    """`acted` is false if the context window still had room."""

    acted: bool = True
