"""The cues that other tools write into notes: OpenClaw's comments, and the `description` of a Claude Code memory."""

import re
from collections.abc import Iterator

from ..files.text import without_comments
from ..notes.blocks import Kind
from ..notes.entries import Entry
from ..notes.front_matter import read_front_matter
from ..notes.stamps import clean_lines, read_stamp
from .ids import NoteIds

HOST_COMMENT = re.compile(r"<!--\s*(trigger|importance)\s*:([^<>]{0,2000})-->", re.IGNORECASE)
MAY_HAVE_CUES = re.compile(r"<!--\s*(?:trigger|importance)|^description\s*:", re.IGNORECASE | re.MULTILINE)
_IMPORTANT = 7  # of 10
_DESCRIBED = 3  # entries at the top of a page
_LONGEST = 300


def _in_comments(holder: Entry, entry: Entry) -> Iterator[str]:
    for name, value in HOST_COMMENT.findall(holder.text):
        if name.casefold() == "trigger":
            yield from re.split("[,;，；、]", value)
        elif re.fullmatch(r"\s*[0-9]{1,2}\s*", value) and int(value) >= _IMPORTANT:
            yield read_stamp(entry.text).text  # An entry that has a cue counts as one that matters.


def _given(ids: NoteIds, front_matter: str) -> Iterator[tuple[str, str]]:
    said = [each for each in ids.all if without_comments(each.entry.text).strip()]
    for holder in ids.all:
        # Comments on lines of their own are about the entry right above them, or else the one right below.
        near = (holder.entry.start_line, holder.entry.start_line - 1, holder.entry.end_line + 1)
        found = (each for each in map(ids.at, near) if each and without_comments(each.entry.text).strip())
        if "<!--" in holder.entry.text and (about := next(found, None)):
            yield from ((about.id, cue) for cue in _in_comments(holder.entry, about.entry))
    if front_matter and isinstance(description := read_front_matter(front_matter).get("description"), str):
        body = [each for each in said if each.entry.kind is not Kind.HEADING]
        yield from ((each.id, description) for each in body[:_DESCRIBED])


def cues_in(ids: NoteIds, text: str) -> Iterator[tuple[str, str]]:
    """Each with the id of its entry, and with secrets masked. `text` is the whole note."""
    head = re.match(r"---\n.*?\n(?:---|\.\.\.)$", text, re.DOTALL | re.MULTILINE)
    for entry_id, cue in _given(ids, head[0] if head else ""):
        if any(map(str.isalnum, cleaned := " ".join(clean_lines(cue))[:_LONGEST])):
            yield entry_id, cleaned
