"""What a scheduler is to us: something that keeps commands and runs them at set times."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Protocol

KEY_PREFIX = "memsearch:"


@dataclass(frozen=True)
class Timing:
    """The minute, hour and weekday fields of a cron expression, in a zone. None is the scheduler's own."""

    minute: str
    hour: str
    weekday: str
    zone: tzinfo | None

    @property
    def expression(self) -> str:
        return f"{self.minute} {self.hour} * * {self.weekday}"


@dataclass(frozen=True)
class CronJob:
    """A job of ours. `key` identifies it and starts with `KEY_PREFIX`. `zone` is None for the machine's own."""

    key: str
    name: str
    cron: str
    zone: str | None
    argv: tuple[str, ...]
    via: str
    enabled: bool = True
    agent: str | None = None


class Scheduler(Protocol):
    name: str
    makes_up_missed: bool
    """Whether it runs a job that fell due while the machine slept."""

    def available(self) -> bool:
        """Whether its command is on PATH."""
        ...

    def when(self, timing: Timing) -> tuple[str, str | None]:
        """The `cron` and `zone` that a job with this timing has here."""
        ...

    def jobs(self) -> list[CronJob]:
        """Our jobs, disabled ones included."""
        ...

    def change(self, put: Sequence[CronJob], remove: Sequence[CronJob]) -> None:
        """Add or replace some of our jobs and remove others. No one else's job is touched."""
        ...
