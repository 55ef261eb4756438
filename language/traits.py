"""What can be told of a line whatever is searched for. The index stores it, so that a search needn't read the line."""

import re
from enum import IntFlag, auto

from .lexicon import pattern
from .markup import split_label, without_bullet
from .records import Act, Record, Standing, State, Voice
from .words import count_cjk

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]|[\"“《「]")


class Trait(IntFlag):
    CHINESE = auto()
    ASKS = auto()
    EXCLAIMS = auto()
    LABELLED = auto()  # It opens as `Ana: ...` or `**Port:** ...` does.
    HAS_NUMBER = auto()
    HAS_TIME = auto()
    HAS_REASON = auto()
    HAS_NAME = auto()
    RULE = auto()
    UNDER_RULES = auto()
    DECISION = auto()
    QUESTION = auto()
    KEPT = auto()
    RAW = auto()
    BY_OWNER = auto()
    BY_TOOL = auto()
    DEAD = auto()


def is_chinese(text: str) -> bool:
    """Whether Chinese characters make up a quarter of its bytes or more."""
    return 12 * count_cjk(text) > len(text.encode(errors="replace"))


def is_open_item(text: str, heading: str, lead: str) -> bool:
    """An empty box, or a line that isn't ticked or struck out under a title such as "Next steps"."""
    said = without_bullet(text)
    is_listed = pattern("open_title").search(f"{heading.rpartition(' > ')[2]}\n{lead}") is not None
    return said.startswith(("[ ]", "TODO")) or (is_listed and not said.startswith(("[x]", "[X]", "~~", "✅")))


def traits_of(words: str, heading: str, record: Record) -> int:
    """The sum of a line's traits. `words` is its text without markup."""
    lower = words.lower()
    found = {
        Trait.CHINESE: is_chinese(words),
        Trait.ASKS: "?" in words or "？" in words,
        Trait.EXCLAIMS: "!" in words or "！" in words,
        Trait.LABELLED: split_label(words)[0],
        Trait.HAS_NUMBER: any(map(str.isdigit, words)),
        Trait.HAS_TIME: pattern("trait.when", lowered=True).search(lower),
        Trait.HAS_REASON: pattern("reason", lowered=True).search(lower),
        Trait.HAS_NAME: _NAME.search(words),
        Trait.RULE: record.act is Act.RULE,
        Trait.UNDER_RULES: pattern("trait.rules").search(heading),
        Trait.DECISION: record.act is Act.DECISION,
        Trait.QUESTION: record.act is Act.QUESTION,
        Trait.KEPT: record.standing is Standing.KEPT,
        Trait.RAW: record.standing is Standing.RAW,
        Trait.BY_OWNER: record.voice is Voice.OWNER,
        Trait.BY_TOOL: record.voice is Voice.TOOL,
        Trait.DEAD: record.state is not State.LIVE,
    }
    return sum(trait for trait, holds in found.items() if holds)
