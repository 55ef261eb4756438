"""The section of MEMORY.md that a lasting fact belongs in."""

import re

from ...embeddings.encoder import Encoder
from .kinds import Kind, read_kinds

PREFERENCES = ("User Preferences",)
CONTEXT = ("Project Context",)
DECISIONS = ("Important Decisions",)
PATTERNS = ("Learned Patterns",)
SKILLS = ("Learned Patterns", "Skills Acquired")

NAMED = {"preference": PREFERENCES, "project": CONTEXT, "decision": DECISIONS, "pattern": PATTERNS, "skill": SKILLS}

_KINDS = {
    PREFERENCES: (Kind.PREFERENCE, Kind.PERSONAL, Kind.BEHAVIOUR, Kind.IDENTITY),
    CONTEXT: (Kind.FACT, Kind.PASSING),
    DECISIONS: (Kind.DECISION, Kind.CHANGE, Kind.RULE),
    PATTERNS: (Kind.LESSON, Kind.PATTERN),
}
_SKILL = re.compile(
    r"\b(?:learn(?:ed|t) (?:how )?to|(?:figured|worked) out how|(?:now )?knows? how to|new skill)\b|^skill:"
    r"|学会|掌握了|新技能",
    re.IGNORECASE,
)


def category_of(text: str, encoder: Encoder) -> tuple[str, ...]:
    """The path of headings, in English."""
    if _SKILL.search(text):
        return SKILLS
    (reading,) = read_kinds(encoder, [text])
    return max(_KINDS, key=lambda headings: reading.among(_KINDS[headings])[1])
