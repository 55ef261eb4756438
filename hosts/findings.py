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
