"""A note's entries as chunks: the pieces that are embedded, searched and cited."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from ..language.blobs import without_blobs
from ..language.chats import split_at_turns, without_envelopes
from ..language.days import day_terms
from ..language.keywords import indexed_terms, link_terms
from ..language.lexicon import pattern
from ..language.markup import is_unfilled, label_alone, plain, undated
from ..language.records import Act, Record, Standing, State, Voice
from ..language.sentences import Unit, cut
from ..language.surroundings import settings_of, under
from ..language.traits import is_open_item
from ..language.words import fold, parts_of_word, tokens
from ..workspace.files.text import printable, shortened
from ..workspace.notes.blocks import FENCE, Kind
from ..workspace.notes.entries import Entry
from ..workspace.notes.stamps import read_stamp
from ..workspace.privacy.layers import Layer, Note
from ..workspace.privacy.sessions import Audience
from ..workspace.secrets.masking import redact

# In UTF-8 bytes, by which a Chinese character weighs what three letters do: about 130 tokens either way.
MAX_BYTES = 520
_PIECE_BYTES = 360
_MAX_HEADING = 200
SERIES_BYTES = 6
OPEN_TERM, RULE_TERM = "_open", "_rule"

_SAYS_SOMETHING = re.compile(r"(?:\S+ ){4}\S|[\u4e00-\u9fff]{8}|[A-Z]{2,}-\d")


@dataclass(frozen=True)
class Chunk:
    """`text` is the cited lines without comments, secrets or blobs. `whole` says that it is an entry, not a part."""

    path: str
    start_line: int
    end_line: int
    text: str
    heading: str
    layer: Layer
    date: date | None
    audience: Audience
    kind: Kind
    whole: bool
    record: Record
    lead: str = ""
    """What the text can't be read without: a row's table header, a list's label, a long bullet's first line."""
    entry: str = ""
    """The id of the entry that it is, or is a part of."""
    offset: int = 0
    """How many lines below that entry's first it starts."""
    part: int = 0
    """Its place among that entry's chunks."""


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _split_line(line: str) -> Iterator[str]:
    piece = ""
    for sentence in cut(line, Unit.CLAIM):
        # A sentence that is itself too long is cut between words, and a word that is, anywhere.
        for part in [sentence] if _size(sentence) <= MAX_BYTES else re.findall(r"[!-~]{1,160} *|.", sentence):
            if piece and _size(piece + part) > _PIECE_BYTES:
                yield piece.strip()
                piece = ""
            piece += part
    yield piece.strip()


def _pieces(text: str, first_line: int) -> Iterator[tuple[int, int, str]]:
    """The text as runs of lines that are short enough, each with its first and last line."""
    limit = MAX_BYTES if _size(text) <= MAX_BYTES else _PIECE_BYTES
    run: list[str] = []
    start = first_line
    for number, line in enumerate([*text.split("\n"), None], first_line):
        if run and (line is None or _size("\n".join([*run, line])) > limit):
            joined = "\n".join(run).rstrip()
            yield start, start + joined.count("\n"), joined
            run = []
        if line and _size(line) > MAX_BYTES:
            yield from ((number, number, piece) for piece in _split_line(line))
        elif line is not None and (run or line.strip()):
            start = start if run else number
            run.append(line)


def _worth_finding(entries: list[Entry]) -> Iterator[Entry]:
    """The entries that say something, and don't only head others."""
    for entry, following in zip(entries, [*entries[1:], None], strict=False):
        section_ends = following is None or following.kind is Kind.HEADING
        if entry.kind is Kind.HEADING:
            childless = following is None or (section_ends and len(following.headings) <= len(entry.headings))
            if childless and _SAYS_SOMETHING.search(undated(entry.headings[-1])):
                yield entry
        elif entry.kind is Kind.TABLE_HEADER:
            if following is None or following.kind is not Kind.ROW:
                yield entry
        elif (label := label_alone(entry.text)) and entry.kind is Kind.PARAGRAPH and not section_ends:
            continue
        elif not is_unfilled(entry.text) or _SAYS_SOMETHING.search(label):
            yield entry


def chunks_of(note: Note, entries: list[Entry]) -> list[Chunk]:
    """The chunks of entries that share one audience, so that no private entry shapes a shared chunk."""
    turns = entries if note.is_chat else [part for entry in entries for part in split_at_turns(entry)]
    # The folders that lead to one of `extra_paths` are no subject of its notes.
    page = replace(note, path=f"memory/{note.outside}") if note.outside else note
    settings = {setting.entry.start_line: setting for setting in settings_of(page, turns)}
    chunks = []
    masked = (replace(setting.entry, text=without_blobs(setting.masked)) for setting in settings.values())
    for entry in _worth_finding(list(without_envelopes(masked))):
        setting = settings[entry.start_line]
        lead = entry.table_header or setting.lead_in
        # A marked row comes without its table, whose column called "Password" is what tells that a cell is one.
        lead, _, text = printable(redact(f"{lead}\n{entry.text}")).partition("\n")
        titles = entry.headings if entry.title in entry.headings else (entry.title, *entry.headings)
        heading = printable(redact(" > ".join(shortened(title, _MAX_HEADING) for title in titles if title)))
        audience = Audience.PRIVATE if entry.private else Audience.SHARED
        pieces = [
            piece
            for piece in _pieces(text, entry.start_line)
            if any(char.isalnum() for char in piece[2]) and not (FENCE.fullmatch(piece[2]) and entry.kind is Kind.CODE)
        ]
        around, first_line = setting.around.stamped(setting.entry.text), text.partition("\n")[0]
        own_date = f" ({read_stamp(setting.entry.text).day})" if "<!--" in setting.entry.text else None
        for part, (start, end, piece) in enumerate(pieces):
            continues = entry.kind is Kind.BULLET and start > entry.start_line
            above = shortened(plain(first_line) if continues else lead.strip(), _MAX_HEADING)
            record = (under(around, above) if continues else around).read(
                piece.replace(own_date, "") if own_date else piece
            )
            place = (note.path, start, end, piece, heading, note.layer, entry.date, audience, entry.kind)
            chunks.append(Chunk(*place, whole=len(pieces) == 1, record=record, lead=above, part=part))
    return chunks


def embedded_text(chunk: Chunk) -> str:
    """What the model reads. All of its headings are in it, since recall falls with fewer.

    The path is not, so that a moved note needs no new vectors.
    """
    context = " > ".join(part for part in (undated(chunk.heading), plain(chunk.lead)) if part)
    return f"{context}\n{plain(chunk.text)}" if context and chunk.kind is not Kind.HEADING else plain(chunk.text)


def _is_owners_rule(chunk: Chunk) -> bool:
    """A rule by its wording or, in a kept note, by its heading. Most lines don't say whose they are."""
    record, title = chunk.record, chunk.heading.rpartition(" > ")[2]
    is_listed = record.standing is Standing.KEPT and pattern("trait.rules").search(title) is not None
    is_theirs = record.voice in (Voice.OWNER, Voice.UNKNOWN) and record.standing is not Standing.RAW
    return (
        (record.act is Act.RULE or is_listed)
        and is_theirs
        and record.state is State.LIVE
        and chunk.kind is not Kind.CODE
    )


def context_terms(chunk: Chunk) -> list[str]:
    """What else a chunk is found by: its headings, lead, page's name and tags, the days it speaks of, and its sort."""
    name, record = undated(chunk.path.rpartition("/")[2].rpartition(".")[0]), chunk.record
    around = " ".join((undated(chunk.heading), chunk.lead, re.sub("[-_]", " ", name), *record.subject))
    sorts = [OPEN_TERM] * is_open_item(chunk.text, chunk.heading, chunk.lead) + [RULE_TERM] * _is_owners_rule(chunk)
    days = day_terms(record.text, record.written, record.days)
    return list(dict.fromkeys(indexed_terms(around) + days + link_terms(chunk.text) + sorts))


def twin_key(chunk: Chunk) -> bytes:
    """Equal for chunks that say the same words. A short one means something else under another title.

    The first `SERIES_BYTES` are equal for chunks that differ only in their numbers, as periodic reports do.
    """
    said = (
        run or "- " * (prefix == "-") + " ".join(parts_of_word(word.replace(",", ""))) + "++" * ("+" in word) or sign
        for run, prefix, word, sign in tokens(fold(chunk.record.text or chunk.text))
        if sign in "✅❌<>+"
    )
    words = " ".join(said)
    if _size(words) < 48:
        titles = (undated(chunk.heading).rpartition(" > ")[2], plain(chunk.lead), *chunk.record.subject[-1:])
        words += fold("\n".join(["", *titles]))
    words += "" if chunk.record.state is State.LIVE else f"\n{chunk.record.state}"
    series = re.sub(r"(?:[-+] )?[a-f\d]*\d[a-f\d]*", "0", words)
    return b"".join(hashlib.blake2b(text.encode(), digest_size=SERIES_BYTES).digest() for text in (series, words))
