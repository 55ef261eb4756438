"""What the duplicate judge answers. Light to import, unlike the judge."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    DUPLICATE = "duplicate"
    UPDATE = "update"
    DISTINCT = "distinct"


@dataclass(frozen=True)
class Comparison:
    """The verdict on a new line, given an old one. `similarity` runs from 0 to 1, alike for every model.

    `may_disagree` says of a `distinct` line that it and the old one may not both be true.
    """

    verdict: Verdict
    similarity: float
    may_disagree: bool = False
