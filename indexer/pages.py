"""What else of a page is searched, besides its entries: the values in its front matter, or its title alone."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from ..workspace.notes.blocks import Kind
from ..workspace.notes.conventions import is_log
from ..workspace.notes.entries import Entry
from ..workspace.notes.front_matter import with_values_only
from ..workspace.privacy.layers import Layer, Note
from .chunks import Chunk, chunks_of

# Obsidian's drawing plugins keep their shapes in code blocks, and say so in front matter.
_DRAWING = re.compile(r"^(?:excalidraw-plugin|tldraw-file):", re.MULTILINE)
_NO_WORDS = re.compile(r"\s*(?:%%\s*\Z|==⚠|[`~]{3,}\s*compressed-json)")


def _name_of(note: Note) -> str:
    return PurePosixPath(note.path).stem.removesuffix(".excalidraw")


def _only_a_title(note: Note, entries: list[Entry], is_blank: bool) -> list[Chunk]:
    """Its heading, else the title in its front matter, else its name."""
    heading = next((entry for entry in entries if entry.kind is Kind.HEADING), None)
    first = heading or next((entry for entry in entries if entry.kind is Kind.FRONT_MATTER), None)
    if first is None and not (is_blank and not note.shared):
        return []
    title = heading.headings[-1] if heading else (first and first.title) or _name_of(note)
    line = heading.start_line if heading else 1
    return chunks_of(note, [Entry(Kind.PARAGRAPH, line, line, title, (), None, first.private if first else True)])


def chunks_of_page(note: Note, entries: list[Entry], *, is_blank: bool) -> list[Chunk]:
    """`entries` have one audience, and the front matter among them. `is_blank` means that the file has no text."""
    body = [entry for entry in entries if entry.kind is not Kind.FRONT_MATTER and not _NO_WORDS.match(entry.text)]
    head = [entry for entry in entries if entry.kind is Kind.FRONT_MATTER]
    if note.path.endswith(".excalidraw.md") or any(_DRAWING.search(entry.text) for entry in head):
        body, head = [entry for entry in body if entry.kind is not Kind.CODE], []
    values = [replace(each, text=with_values_only(each.text), title=each.title or _name_of(note)) for each in head]
    chunks = chunks_of(note, [each for each in values if each.text]) + chunks_of(note, body)
    is_a_page = note.layer is Layer.OTHER and not note.date and not is_log(note.path)
    return _only_a_title(note, entries, is_blank) if is_a_page and not chunks else chunks
