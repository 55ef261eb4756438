"""How far the hourly capture has read.

Transcripts are written late, rewritten and copied, so a place in one proves nothing. Each run reads back past the
last one instead, and knows the turns that it has seen by their hashes.
"""

import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime

from ...workspace.state import StateFile
from .turns import Turn


def _hash(turn: Turn) -> str:
    return hashlib.sha256(repr((turn.time and turn.time.timestamp(), turn.chat, turn.text)).encode()).hexdigest()[:16]


class Checkpoint(StateFile):
    """`read_until` is the start of the last run that could read every transcript. `seen` maps hashes to times."""

    FILE = "capture.json"
    read_until: AwareDatetime | None = None
    seen: dict[str, float] = {}

    def start(self, now: datetime, overlap: timedelta) -> datetime:
        """The time from which a run reads."""
        return min(self.read_until or now, now) - overlap

    def is_new(self, turn: Turn, now: datetime, overlap: timedelta) -> bool:
        return (turn.time or now) >= self.start(now, overlap) and _hash(turn) not in self.seen

    def advance(self, turns: Iterable[Turn], now: datetime, overlap: timedelta, complete: bool) -> None:
        """Note the turns as seen. Unless the reading was `complete`, the next run starts where this one did."""
        self.seen |= {_hash(turn): (turn.time or now).timestamp() for turn in turns}
        if complete or self.read_until is None:
            self.read_until = min(now, datetime.now(UTC))
        oldest = self.start(now, overlap).timestamp()
        self.seen = {key: time for key, time in self.seen.items() if time >= oldest}
