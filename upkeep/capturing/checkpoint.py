"""How far the hourly capture has read.

Transcripts are written late, rewritten and copied, so a place in one proves nothing. Each run reads back past the
last one instead, and knows the turns that it has seen by their hashes.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from ...workspace.jsonfiles import keep_aside, read_state, write_state
from ...workspace.layout import Workspace
from .turns import Turn

_FILE = "capture.json"


def _hash(turn: Turn) -> str:
    return hashlib.sha256(repr((turn.time and turn.time.timestamp(), turn.chat, turn.text)).encode()).hexdigest()[:16]


@dataclass
class Checkpoint:
    """`read_until` is the start of the last run that could read every transcript. `seen` maps hashes to times."""

    workspace: Workspace
    exists: bool = False
    read_until: datetime | None = None
    seen: dict[str, float] = field(default_factory=dict)

    @classmethod
    def load(cls, workspace: Workspace) -> "Checkpoint":
        path = workspace.memory_dir / ".state" / _FILE
        state = read_state(path)
        try:
            until = state.get("read_until")
            seen = {key: float(time) for key, time in state.get("seen", {}).items()}
            return cls(workspace, bool(state), datetime.fromisoformat(until).astimezone(UTC) if until else None, seen)
        except (AttributeError, TypeError, ValueError):
            keep_aside(path)
            return cls(workspace)

    def start(self, now: datetime) -> datetime:
        """The time from which a run reads."""
        return min(self.read_until or now, now) - timedelta(minutes=self.workspace.settings.active_minutes)

    def is_new(self, turn: Turn, now: datetime) -> bool:
        return (turn.time or now) >= self.start(now) and _hash(turn) not in self.seen

    def advance(self, turns: Iterable[Turn], now: datetime, complete: bool) -> None:
        """Note the turns as seen. Unless the reading was `complete`, the next run starts where this one did."""
        self.seen |= {_hash(turn): (turn.time or now).timestamp() for turn in turns}
        if complete or self.read_until is None:
            self.read_until = min(now, datetime.now(UTC))
        oldest = self.start(now).timestamp()
        self.seen = {key: time for key, time in self.seen.items() if time >= oldest}

    def save(self) -> None:
        until = self.read_until and self.read_until.isoformat()
        write_state(self.workspace.state_file(_FILE), {"read_until": until, "seen": self.seen})
