"""Entries that say nothing: unfilled placeholders, and the envelopes around saved chat messages."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..workspace.blocks import BULLET, Kind
from ..workspace.entries import Entry
from ..workspace.text import without_comments

_ENVELOPE_LABEL = re.compile(r"^.{0,120}(?:\(untrusted[^)\n]*\):|⟦openclaw:ctx⟧)[ \t]*\Z", re.MULTILINE)
_INJECTED = re.compile(
    r"^(?:user: *)?(?:A new session was started via /|Read HEARTBEAT\.md if it exists|\[media attached:"
    r"|To send an image back,|Pre-compaction memory flush|Current time: ).*"
    r"|^(?:assistant: *)?(?:NO_REPLY|HEARTBEAT_OK) *$|\[\[reply_to[^\]\n]{0,80}\]\] ?",
    re.MULTILINE,
)
_BLANK = r"\[[^\[\]]{2,80}\]|\{\{[^{}]*\}\}|<[a-z ]{3,40}>|[_*]\([^()]*\)[_*]|\.{3}|…|_{3,}"
_LABEL = re.compile(r"[*_]*+([^:：\n]{1,60}?)[*_]*+[:：][*_ ]*")
_UNFILLED = re.compile(rf"(?:\[[ xX]\] *)?(?:{_LABEL.pattern})?(?:{_BLANK})?")
_BOLD_LINE = re.compile(r"\*\*([^*\n]{1,60})\*\*")
_FILLED_BRACKETS = re.compile(r"\[[^\[\]]*[\d,\"]")


def is_unfilled(text: str) -> bool:
    """Whether every line is empty, a bare label, or a template's blank such as `[project name]`."""
    lines = (BULLET.sub("", line, count=1) if BULLET.match(line) else line for line in text.split("\n"))
    return not any(char.isalnum() for char in text) or (
        not _FILLED_BRACKETS.search(text) and all(_UNFILLED.fullmatch(line.strip()) for line in lines)
    )


def label_of(entry: Entry) -> str | None:
    """The words of a line such as `**Decisions:**`, which heads what follows without being a heading."""
    text = entry.text.strip()
    found = entry.kind is Kind.PARAGRAPH and (_LABEL.fullmatch(text) or _BOLD_LINE.fullmatch(text))
    return found[1] if found else None


def without_noise(entries: Iterable[Entry]) -> Iterator[Entry]:
    """The entries without comments, envelopes and the host's own prompts. Line numbers stay true."""
    envelope_follows = False
    for entry in entries:
        if entry.kind is Kind.CODE:
            if not envelope_follows:
                yield entry
            envelope_follows = False
            continue
        text, labels = _ENVELOPE_LABEL.subn("", entry.text)
        envelope_follows = bool(labels)
        text = _INJECTED.sub("", without_comments(text))
        if text.strip():
            yield entry if text == entry.text else replace(entry, text=text)
