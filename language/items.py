"""An entry as items: each bullet apart from its children, and each line of a paragraph, with its record."""

import re
from dataclasses import dataclass, replace

from ..workspace.files.text import without_comments
from ..workspace.notes.blocks import BULLET, FENCE, Kind
from .chats import OUTPUT
from .markup import split_label, split_time, without_bullet, without_decoration
from .records import Record, Voice
from .sentences import wraps
from .surroundings import Setting, under
from .words import has_cjk, word_count

_BOLD = re.compile(r"\*\*(?=\S)([^*`\n]+?)\*\*")


@dataclass(frozen=True)
class NoteItem:
    """`raw` is its lines as they are written. `text` reads as a sentence, and like `record` has no secret in it."""

    lines: tuple[int, ...]
    raw: str
    text: str
    record: Record
    parents: tuple["NoteItem", ...] = ()

    @property
    def leads_in(self) -> bool:
        return self.text.endswith((":", "：")) or word_count(self.text, numbers=False) < 3


@dataclass
class _Piece:
    lines: list[int]
    depth: int
    text: str


def _clean(line: str) -> str:
    text = without_decoration(_BOLD.sub(r"\1", without_bullet(line)).strip())
    return " ".join(split_time(text)[1].split())


def _pieces(lines: list[str]) -> list[_Piece]:
    """Bullets and lines, each with those that it wraps onto, and without code. Lines count from 0."""
    pieces: list[_Piece] = []
    fenced = False
    for number, line in enumerate(lines):
        if FENCE.match(line):
            fenced = not fenced
        elif not fenced and (text := _clean(line)):
            above = pieces[-1] if pieces and pieces[-1].lines[-1] == number - 1 else None
            starts = BULLET.match(line) or OUTPUT.match(text) or split_label(text)[0]
            if above and not starts and wraps(above.text, text):
                above.lines.append(number)
                above.text += ("" if has_cjk(above.text[-1] + text[0]) else " ") + text
            else:
                # A label with no bullet heads the lines below it, though they aren't indented.
                heads = text.endswith((":", "：")) and not BULLET.match(line)
                pieces.append(_Piece([number], len(line) - len(line.lstrip()) - heads, text))
    return pieces


def items_of(setting: Setting) -> list[NoteItem]:
    entry = setting.entry
    written = entry.text.split("\n")
    masked = setting.masked.split("\n")
    shown = without_comments("\n".join(masked)).split("\n")
    if entry.kind is Kind.ROW:
        said = (_clean(cell) for cell in shown[0].strip(" |").split("|"))
        text = " — ".join(cell for cell in said if word_count(cell, numbers=False))
        return [NoteItem((entry.start_line,), entry.text, text, setting.around.read(masked[0]))]
    items: list[NoteItem] = []
    parents: list[tuple[int, NoteItem]] = []
    for piece in _pieces(shown):
        parents = [(depth, parent) for depth, parent in parents if depth < piece.depth]
        around = below(parents[-1][1].record) if parents else setting.around
        raw, text = ("\n".join(lines[number] for number in piece.lines) for lines in (written, masked))
        numbers = tuple(entry.start_line + number for number in piece.lines)
        if not setting.pasted.isdisjoint(numbers):
            around = replace(around, voice=Voice.QUOTED)
        items.append(NoteItem(numbers, raw, piece.text, around.read(text), tuple(parent for _, parent in parents)))
        parents.append((piece.depth, items[-1]))
    return items


def below(parent: Record) -> Record:
    """The setting of a bullet's children."""
    return under(replace(parent, text=""), parent.text.rstrip(":："))
