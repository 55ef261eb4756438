"""Encoded data in a note, such as an inline image. It has no meaning to search or to distil."""

import re

from ..workspace.secrets.masking import MASK

_DIGITS = r"[A-Za-z0-9+/_=-]"
_BLOB = re.compile(
    rf"(?<=;base64,){_DIGITS}{{40,}}+(?:\n[ \t]*+{_DIGITS}{{40,}}+)*+"
    rf"|(?<!{_DIGITS})(?:{_DIGITS}{{200,}}+|{_DIGITS}{{60,}}+(?:\n[ \t]*+{_DIGITS}{{60,}}+){{2,}}+)"
)
# Wrapped base64 looks like the body of a key, and is masked line by line.
_MASKED_LINES = re.compile(rf"{re.escape(MASK)}(?:\n[ \t]*+{re.escape(MASK)}){{3,}}+")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}(?=[-_/])")


def _left_of(blob: re.Match[str]) -> str:
    """A long path or name has the same characters, and much of it is words."""
    text = blob[0]
    return (
        text if 4 * sum(map(len, _WORD.findall(text[:1000]))) > len(text[:1000]) else "(data)" + "\n" * text.count("\n")
    )


def without_blobs(text: str) -> str:
    """The text with "(data)" for each run of base64 or hexadecimal. Line numbers stay the same."""
    return _MASKED_LINES.sub(lambda run: MASK + "\n" * run[0].count("\n"), _BLOB.sub(_left_of, text))
