"""The section of a standing file that each kind of statement goes under."""

import re

from ...workspace.blocks import Kind as BlockKind
from ...workspace.dates import find_dates
from ...workspace.entries import Entry
from ..classifying.kinds import Kind
from ..classifying.sections import CONTEXT, DECISIONS, PATTERNS, PREFERENCES
from .statements import is_generated

# Ways in which people title the same sections, best first.
_TITLES = {
    Kind.DECISION: (DECISIONS, ["decision|决定|决策"]),
    Kind.RULE: (DECISIONS, [r"\brules\b|polic|convention|规则|规范|约定", "decision|决定|决策"]),
    Kind.LESSON: (PATTERNS, ["lesson|learn|教训|经验", "pattern"]),
    Kind.PATTERN: (PATTERNS, ["pattern|recurring|规律", "lesson|learn|教训|经验"]),
    Kind.CHANGE: (CONTEXT, ["architect|infrastructure|架构|基础设施", r"^projects?$|^项目$"]),
    Kind.PREFERENCE: (PREFERENCES, ["preference|偏好|喜好"]),
}
_LIKE = {Kind.BEHAVIOUR: Kind.RULE, Kind.PERSONAL: Kind.PREFERENCE}


def section_titles(entries: list[Entry]) -> list[str]:
    """The titles of the sections that an entry may be added to."""
    headings = [entry for entry in entries if entry.kind is BlockKind.HEADING and not is_generated(entry)]
    return [entry.headings[-1] for entry in headings if not find_dates(entry.headings[-1])]


def topic_for(kind: Kind, titles: list[str]) -> str:
    """The file's own section for this kind, else the one that `init` makes."""
    default, forms = _TITLES.get(_LIKE.get(kind, kind), _TITLES[Kind.CHANGE])
    return next((title for form in forms for title in titles if re.search(form, title, re.IGNORECASE)), default[0])
