"""How the entries that we write look, and how any entry is read back as a bare statement.

    - Deploys go out on Tuesday. (2026-03-15) <!-- memsearch origin=owner source=memory/2026-03-14.md:12 -->

The date is for every reader. The comment is for us, and search ignores it.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote, unquote

from ..errors import InputError
from ..files.text import comments_in, printable, regular, without_comments
from ..privacy.mark_spellings import has_mark, without_marks
from ..secrets.masking import redact
from ..writing.plans import Origin, Source
from .blocks import BULLET

MAX_CHARACTERS = 20_000
MAX_CITED = 3
"""MEMORY.md goes into every prompt, so a stamp cites few lines. The journal keeps them all."""

_COMMENT_START = re.compile(r"<(?=\\?[!！]\s*[-–—－]|/?private>)", re.IGNORECASE)
# After any list or quote markers: a heading, a fence, a rule or underline, or an HTML block that runs on.
_STRUCTURE = re.compile(
    r"^((?:[-*+>] ?|\d{1,9}[.)] ){0,20}?)"
    r"(?=#{1,6}(?:\s|$|[\u4e00-\u9fff])|##|```|~~~|[-=_*][-=_* ]*$|<(?:script|pre|style|textarea|[?!]))",
    re.IGNORECASE,
)
STAMP = re.compile(r"<!--\s*memsearch\s([^<>]*)-->")
_DAY_AND_STAMP = re.compile(rf"(?:\(\d{{4}}-\d\d-\d\d\) )?{STAMP.pattern}")
_DAY = re.compile(r" ?\((\d{4}-\d\d-\d\d)\)$")


@dataclass(frozen=True)
class Stamp:
    """An entry's bare statement, and what it records about itself.

    `passing` marks a line from a chat that nothing shows to be meant to last.
    """

    text: str
    day: date | None = None
    origin: Origin | None = None
    sources: tuple[Source, ...] = ()
    passing: bool = False


def _inert(line: str) -> str:
    # `&lt;!-- private` is how some editors save a real mark.
    line = _COMMENT_START.sub("&#60;" if has_mark(line) else "&lt;", line.strip()).replace("-->", "--&gt;")
    return _STRUCTURE.sub(r"\1\\", line)


def clean_lines(text: str) -> list[str]:
    """The text's lines that aren't blank, with secrets masked and no control characters."""
    lines = "\n".join(printable(line) for line in regular(text).splitlines())
    return [line.strip() for line in redact(lines).split("\n") if line.strip()]


def given_text(text: str) -> str:
    """A caller's text, cleaned and without private marks, which the caller honours by its choice of note."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text is over the limit of {MAX_CHARACTERS:,} characters; save it as a note instead")
    return "\n".join(clean_lines(without_marks(regular(text))))


def as_text(text: str) -> str:
    """The text on one line that can't open a heading, a fence or a comment, with secrets masked."""
    return _inert(" ".join(clean_lines(text)))


def as_lines(text: str) -> list[str]:
    """The lines that aren't blank, with their indents. None can open a heading, a fence or a comment."""
    return [line[: len(line) - len(line.lstrip())] + _inert(line) for line in text.split("\n") if line.strip()]


def struck_out(text: str) -> str:
    """A tilde within the text would end the strike, so it is escaped."""
    return f"~~{text.replace('~~', '').replace('~', '&#126;')}~~"


def bullet_lines(stamp: Stamp) -> list[str]:
    """The lines of a bullet that says this, without their ends. None for an empty text."""
    lines = clean_lines(stamp.text)
    if not lines:
        return []
    fields = [f"origin={stamp.origin}"] if stamp.origin else []
    fields += [f"source={_quoted(redact(source.path))}:{source.line}" for source in stamp.sources[:MAX_CITED]]
    fields += ["passing"] * stamp.passing
    day = f" ({stamp.day.isoformat()})" if stamp.day else ""
    comment = f" <!-- memsearch {' '.join(fields)} -->" if fields else ""
    first = re.sub(r"^[-*+•] +", "", lines[0])
    return [f"- {_inert(first)}{day}{comment}", *(f"  {_inert(line)}" for line in lines[1:])]


def _quoted(path: str) -> str:
    return "".join(char if char.isalnum() else quote(char, errors="replace") for char in path)


def unstamped(text: str) -> str:
    """The text without our stamps and their dates, which stand amid the words of an entry that wraps."""
    return _DAY_AND_STAMP.sub("", text)


def with_comments_of(old: str, new: str) -> str:
    """The new line, with what the old one's author had put in comments. Stamps and private marks are seen to apart."""
    own = (comment for comment in comments_in(unstamped(old)) if not has_mark(comment))
    return " ".join([new, *own])


def read_stamp(entry: str) -> Stamp:
    """Read any entry, ours or not. Its `text` has no list marker, date of ours or comment."""
    stamp = STAMP.search(entry)
    fields = [field.partition("=")[::2] for field in stamp[1].split()] if stamp else []
    origin = next((Origin(value) for key, value in fields if key == "origin" and value in list(Origin)), None)
    cited = [value.rpartition(":")[::2] for key, value in fields if key == "source"]
    sources = tuple(Source(unquote(path), int(line)) for path, line in cited if re.fullmatch("[0-9]{1,9}", line))

    first, *rest = without_comments(regular(entry)).strip().split("\n")
    first, day = first.strip(), None
    if marker := BULLET.match(first):
        first = first[marker.end() :]
    if stamp and (dated := _DAY.search(first)):
        with suppress(ValueError):
            first, day = first[: dated.start()], date.fromisoformat(dated[1])
    lines = (re.sub(r"^\\(?=[-#`~=_*<])", "", line.strip()) for line in (first, *rest) if line.strip())
    text = "\n".join(lines).replace("&lt;", "<").replace("&#60;", "<").replace("--&gt;", "-->")
    return Stamp(text, day, origin, sources, ("passing", "") in fields)
