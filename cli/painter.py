"""Text for a person: in colour at a terminal, plain in a pipe."""

import sys

from ..api.daemon.callers import current_caller
from ..workspace.files.text import printable

_CODES = {"bold": "1", "dim": "2", "match": "1;33", "place": "36", "warning": "31"}


def in_colour() -> bool:
    env = current_caller().env
    return sys.stdout.isatty() and not env.get("NO_COLOR") and env.get("TERM") != "dumb"


def paint(text: str, style: str | None = None) -> str:
    """Neutralise the escape codes in the text, and add our own if stdout is a terminal."""
    text = printable(text)
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if style and text and in_colour() else text


def paint_place(citation: str) -> str:
    """A file's name may hold a line break."""
    return paint(" ".join(part.strip() for part in citation.split("\n")), "place")
