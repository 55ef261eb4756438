"""What a check of `doctor` reports."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    ERROR = "error"


@dataclass(frozen=True)
class Finding:
    """`check` names what was looked at, such as `index` or `openclaw`. Every level but OK has a `remedy`."""

    check: str
    level: Level
    message: str
    remedy: str = ""

    @classmethod
    def of_message(cls, check: str, level: Level, message: str) -> "Finding":
        """From one of our error messages, which end in a semicolon and the remedy."""
        cause, _, remedy = message.rpartition("; ")
        return cls(check, level, cause, remedy) if cause else cls(check, level, message, "mend that, and check again")
