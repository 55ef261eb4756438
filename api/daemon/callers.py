"""Whom the code is working for: this process itself or, in the daemon, the process that sent the request.

Each thread of the daemon serves one caller. What it prints and the warnings that it logs go to that caller and to
nobody else, since a group must not hear of the private index.
"""

import io
import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import IO, Any

from .. import deadlines


class DeclinedError(Exception):
    """The daemon leaves this work to its caller, who then does it in its own process."""


class Screen(io.StringIO):
    """Collects what is printed for a caller, whose real stream may be a terminal."""

    def __init__(self, is_terminal: bool) -> None:
        super().__init__()
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal


@dataclass(frozen=True)
class Caller:
    """`started` is by `time.monotonic()`. `zone` is that of the caller's clock, if it may differ from ours."""

    env: Mapping[str, str]
    folder: Path | None = None
    started: float = field(default_factory=deadlines.started)
    zone: tzinfo | None = None
    streams: Mapping[str, IO[str]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


_served: ContextVar[Caller | None] = ContextVar("caller", default=None)


def current_caller() -> Caller:
    return _served.get() or Caller(os.environ)


def in_daemon() -> bool:
    return _served.get() is not None


@contextmanager
def serving(caller: Caller) -> Iterator[Caller]:
    token = _served.set(caller)
    try:
        yield caller
    finally:
        _served.reset(token)


class _CallersStream:
    def __init__(self, name: str) -> None:
        self._name = name
        self._own = getattr(sys, name)

    def __getattr__(self, attribute: str) -> Any:
        return getattr(current_caller().streams.get(self._name, self._own), attribute)


class _CallersWarnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        current_caller().warnings.append(record.getMessage())


def route_to_callers() -> None:
    """From now on, the standard streams and the warnings of each thread are those of its caller."""
    for name in ("stdin", "stdout", "stderr"):
        setattr(sys, name, _CallersStream(name))
    log = logging.getLogger("agent_memsearch")
    log.handlers, log.propagate = [_CallersWarnings(logging.WARNING)], False
