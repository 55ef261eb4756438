"""Warnings go to whoever's work caused them, and to nobody else: a group must not hear of the private index."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_current = threading.local()


class _Router(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (warnings := getattr(_current, "warnings", None)) is not None:
            warnings.append(record.getMessage())


_log = logging.getLogger("agent_memsearch")
_log.addHandler(_Router(logging.WARNING))
_log.propagate = False


@contextmanager
def collected() -> Iterator[list[str]]:
    """The warnings that this thread logs inside the block."""
    outer = getattr(_current, "warnings", None)
    _current.warnings = warnings = []
    try:
        yield warnings
    finally:
        _current.warnings = outer
