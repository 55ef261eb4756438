"""Reading text files, and making their text regular and safe to print."""

import re
import unicodedata
from pathlib import Path

from ..errors import WorkspaceError

MAX_FILE_BYTES = 8_000_000

_INVISIBLE = re.compile("[\0\u200b\u2060\ufeff\u00ad]")
_WIDE_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
# No script stacks so many accents on a letter, and normalising a longer run takes quadratic time.
_HEAP_OF_SIGNS = re.compile(r"([^\w\x00-\x7f]{30})([^\w\x00-\x7f]+)")
_ESCAPE_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_TWO_LETTERS = re.compile(r"[^\W\u2e80-\u9fff]{2}")
_LAST_WORD = re.compile(r"(?<=\W)[^\W\u2e80-\u9fff]{1,30}$")
# What people comment out often has a comment of one line in it, such as our stamp.
COMMENT_BODY = r"(?:<!--[^<>\n]*-->|(?!<!--).)*?-->"
_COMMENT = re.compile(rf"[ \t]?<!--{COMMENT_BODY}", re.DOTALL)


def read_text(path: Path, name: str | None = None) -> str:
    """A UTF-8 file's text, with no BOM and with `\\n` line ends. Errors call the file `name`."""
    name = name or str(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise WorkspaceError(f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB; split it")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise WorkspaceError(f"{name} is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise WorkspaceError(f"{name} can't be read ({error.strerror}); check its path and permissions") from None


def _without_more_accents(heap: re.Match[str]) -> str:
    return heap[1] + "".join(
        char for char in heap[2] if not unicodedata.combining(unicodedata.normalize("NFD", char)[0])
    )


def regular(text: str) -> str:
    """The text with composed accents, plain spaces and nothing invisible. Line numbers stay the same."""
    text = _WIDE_SPACE.sub(" ", _INVISIBLE.sub("", _ESCAPE_CODE.sub("", text)))
    return text if text.isascii() else unicodedata.normalize("NFC", _HEAP_OF_SIGNS.sub(_without_more_accents, text))


def printable(text: str) -> str:
    """The text with nothing left that a terminal would obey."""
    return _CONTROL.sub("\ufffd", _ESCAPE_CODE.sub("", text))


def shortened(text: str, most: int) -> str:
    """The text within so many characters. A cut falls between words, in a script that has spaces, and shows as "…"."""
    if len(text) <= most:
        return text
    kept = text[: most - 1]
    if _TWO_LETTERS.match(text, len(kept) - 1):
        kept = _LAST_WORD.sub("", kept)
    return kept.rstrip(" ,;:，；：(（-–—") + "…"


def without_comments(text: str) -> str:
    """The text without its HTML comments. Line numbers stay the same."""
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text) if "<!--" in text else text


def comments_in(text: str) -> list[str]:
    return [comment.lstrip() for comment in _COMMENT.findall(text)]
