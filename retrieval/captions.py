"""A result in few words: the titles that it needs, and its text cut short."""

import re
from functools import lru_cache

from ..language.chats import is_chat_title
from ..language.markup import undated, without_decoration
from ..language.subjects import names_in
from ..workspace.files.text import shortened

_TITLE_BYTES = 64


def within_bytes(text: str, size: int) -> str:
    """The text within so many bytes of UTF-8, by which Chinese costs what it does in tokens."""
    if len(text.encode(errors="replace")) <= size:
        return text
    kept = text.encode(errors="replace")[: size - 3].decode(errors="ignore")
    return shortened(f"{text} ", len(kept) + 1)


@lru_cache(maxsize=4096)
def caption(heading: str) -> str:
    """The nearest title, and before it the nearest that names a subject if that one doesn't, or there is room."""
    titles = [
        without_decoration(title) for title in undated(heading).split(" > ") if title and not is_chat_title(title)
    ]
    if not titles:
        return ""
    # A time stamp that was taken off may have taken an opening bracket with it.
    *outer, own = (re.sub(r"^([^(（]*)[)）]$", r"\1", title) for title in titles)
    subject = next((title for title in reversed(outer) if names_in(title)), "")
    room = _TITLE_BYTES - len(own.encode(errors="replace"))
    if subject and (room > _TITLE_BYTES / 2 or not names_in(own)):
        return f"{within_bytes(subject, max(room, _TITLE_BYTES // 2))} > {within_bytes(own, _TITLE_BYTES // 2)}"
    return within_bytes(own, _TITLE_BYTES)
