"""What consolidation, compression and review report."""

from dataclasses import dataclass, field

from ...workspace.writing.plans import Report
from ...workspace.writing.review_queue import Proposal


@dataclass(frozen=True)
class Distillation(Report):
    """`proposals` are the changes that this run left for `review`.

    `counts` and `notices` hold no text of memory. `warnings` are those notices that tell of a fault. `status` is
    `CONSOLIDATION_COMPLETE` or `COMPRESSION_COMPLETE`, and None for a dry run.
    """

    proposals: tuple[Proposal, ...] = ()
    counts: dict[str, int] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    status: str | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Review(Report):
    """`proposals` are those that still wait. `accepted` and `rejected` are the ids that this call dealt with."""

    proposals: tuple[Proposal, ...] = ()
    accepted: tuple[int, ...] = ()
    rejected: tuple[int, ...] = ()
    notices: tuple[str, ...] = ()
