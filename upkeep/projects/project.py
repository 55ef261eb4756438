"""A project, and the many ways in which people spell its status and its fields."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from ...language import lexicon
from ...workspace.files.text import without_comments
from ...workspace.notes.conventions import title_key
from ...workspace.notes.stamps import clean_lines


class ProjectStatus(StrEnum):
    PLANNING = "PLANNING"
    IN_PROGRESS = "IN_PROGRESS"
    BLOCKED = "BLOCKED"
    REVIEW = "REVIEW"
    COMPLETE = "COMPLETE"
    PAUSED = "PAUSED"
    ARCHIVED = "ARCHIVED"


@dataclass(frozen=True)
class Project:
    """A project as last stated, at `path` and `line`. `status` is None where it is absent or not understood."""

    name: str
    status: ProjectStatus | None
    touched: datetime | None
    path: str
    line: int | None = None
    last_action: str = ""
    next: str = ""
    blockers: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return title_key(self.name)


# The earliest match wins, and at one place the first of these: so "not done" is never read as "done".
_BY_PRECEDENCE = ("in_progress", "planning", "review", "blocked", "paused", "archived", "complete")
_FIELDS = ("name", "status", "touched", "last_action", "next", "blockers")
_SIGNS = {
    ProjectStatus.COMPLETE: "✅✔✓☑",
    ProjectStatus.BLOCKED: "🚫⛔🛑🔴❌",
    ProjectStatus.IN_PROGRESS: "🔄🚧🟡🟢🔨⏳",
    ProjectStatus.REVIEW: "👀🔍",
    ProjectStatus.PAUSED: "⏸",
    ProjectStatus.PLANNING: "📋📝💡⬜🔲☐⚪🆕🔜",
}


def plain(text: str) -> str:
    """The text on one line, without comments, bold marks or secrets."""
    return " ".join(clean_lines(without_comments(text).replace("**", "")))


def cells(row: str) -> list[str]:
    return [plain(cell) for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]


def is_nothing(text: str) -> bool:
    """Whether a field says that there is nothing, or is a template's blank such as `[what is next]`."""
    nothing = rf"\W*{lexicon.source('project.nothing')}?\W*|\[[^\]]*\]|<[^>]*>|\{{[^}}]*\}}"
    return re.fullmatch(nothing, text[:500], re.IGNORECASE) is not None


def field_of(label: str) -> str | None:
    """The field of `Project` that a label, a column's title or a JSON key stands for."""
    key = title_key(label)
    return next((name for name in _FIELDS if key in lexicon.words(f"field.{name}")), None)


def parse_status(text: str, *, leading: bool = False) -> ProjectStatus | None:
    """The status that free text gives: by its words, else by an emoji. With `leading`, no word may precede it."""
    latest = re.split("→|->|=>", text[:500])[-1]
    words = re.sub(r"[\s_-]+", " ", latest.casefold())
    matches = {name: lexicon.pattern(f"status.{name}").search(words) for name in _BY_PRECEDENCE}
    found = [(match.start(), ProjectStatus(name.upper())) for name, match in matches.items() if match]
    if found:
        start, status = min(found, key=lambda match: match[0])
        if not leading or re.fullmatch(rf"\W*{lexicon.source('project.before_status')}?\W*", words[:start]):
            return status
    return next((status for status, signs in _SIGNS.items() if any(sign in latest for sign in signs)), None)
