"""The lines of a note that state something in its writer's voice, each as a sentence that can stand alone.

What is left out here can reach long-term memory by no distiller: code, transcripts, quotations, tasks, text that
a tool generated, and what is recorded as someone else's words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from ...indexer.noise import is_unfilled
from ...workspace.blocks import BULLET, FENCE, Kind
from ...workspace.conventions import title_key
from ...workspace.entries import Entry
from ...workspace.layers import Note
from ...workspace.plans import Origin, Source
from ...workspace.secrets import redact
from ...workspace.stamps import read_stamp
from ...workspace.text import CJK, has_cjk, without_comments

LONGEST = 400
_SPEAKER = re.compile(
    r"\W{0,6}(?:\d\d?:\d\d(?::\d\d)?\W{0,4})?(?:user|assistant|human|ai|bot|system|tool(?:result)?|用户|助手|助理)"
    r"(?:\s*[(\[（][^\n]{0,40}[)\]）])?[*_\]]*\s*[:：]",
    re.IGNORECASE,
)
_MACHINE_SPEAKER = re.compile(r"assistant|ai|bot|system|tool|助手|助理", re.IGNORECASE)
_TRANSCRIPT_HEADING = re.compile(r"^(?:user|assistant|用户|助手)$|transcript|chat log|聊天记录|对话记录", re.IGNORECASE)
_GENERATED_HEADING = re.compile(
    r"(?:light|rem|deep) sleep|dream diary|promoted from short-term|consolidated memory|possible lasting truths",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"\[score=|\bconfidence[=:] ?0\.\d|^Candidate:|\bSource: \S+#L\d|openclaw-memory-")
_OUTPUT = re.compile(
    r"[$%❯] |[{}]|\[[{\"]|\"\w+\":|</?[a-z_-]+[ >]|(?:npm|yarn|pnpm) (?:WARN|ERR|warn|error)|at \S+ \(|File \""
    r"|\[?(?:\d[\d:T .,Z-]{7,}\]? +\[?)?(?:DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b|(?:warning|error|fatal|hint): [a-z]"
)
_NOT_OURS = re.compile(r">|\[[ xX]\]|~~|(?:TODO|FIXME)\b")
_STAMP = re.compile(r"[\[(]?\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?[\])]?(?:\s*[-–—:：|]\s+|\s+)(?![ap]\.?m\b|is\b)")
_BOLD = re.compile(r"\*\*(?=\S)([^*`\n]+?)\*\*")
_DECORATION = re.compile(r"^[\u2190-\u2bff\U0001f300-\U0001faff\ufe0f\u200d\s]+")
_OWN_DATE = re.compile(r" ?\(\d{4}-\d\d-\d\d\)$")
_LABEL = re.compile(r"\[([\w -]{2,20})\] |([^\W\d][\w /-]{1,24}?)(?:: |：)")
_REASON = re.compile(r"(?:reasons?|why|rationale|原因|理由)\s*[:：]|because\b|因为", re.IGNORECASE)
_FOLLOWS_ON = re.compile(r"(?:it|this|that|they|so|otherwise|the reason)\b|这样|这是|所以|否则", re.IGNORECASE)
SENTENCE_END = re.compile(r"(?<=[a-z)`%\d][.!?])(?<!\b[ei]\.[ge]\.)(?<!\bvs\.)\s+(?=[A-Z])|(?<=[。！？])(?![”」）])")
_WORD = re.compile(rf"[{CJK}]{{1,2}}|[^\W\d_{CJK}]+")


@dataclass(frozen=True)
class Statement:
    """`lines` are where it stands in the note. `heading` is the nearest title or lead-in, `label` its own."""

    path: str
    lines: tuple[int, ...]
    text: str
    date: date
    private: bool
    heading: str = ""
    tabular: bool = False
    origin: Origin | None = None

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(Source(self.path, line) for line in self.lines)

    @property
    def label(self) -> str:
        found = _LABEL.match(self.text)
        return found[1] or found[2] if found else ""


@dataclass
class Item:
    """A bullet without its children, or a line of a paragraph with those that it wraps onto."""

    lines: list[int]
    depth: int
    text: str


def _clean(line: str) -> str:
    text = _BOLD.sub(r"\1", line[bullet.end() :] if (bullet := BULLET.match(line)) else line).strip()
    text = _OWN_DATE.sub("", _DECORATION.sub("", text))
    return " ".join((text[stamp.end() :] if (stamp := _STAMP.match(text)) else text).split())


def _wraps(above: str, line: str) -> bool:
    """Whether a line with no bullet carries on the sentence above it."""
    unfinished = not above.endswith((".", "!", "?", ":", "。", "！", "？", "：")) and not _LABEL.match(line)
    return unfinished and (line[0].islower() or above.endswith((",", "，")) or len(above) > 60)


def items_of(entry: Entry) -> list[Item]:
    """An entry's bullets and lines, without its code."""
    items: list[Item] = []
    fenced = False
    for number, line in enumerate(without_comments(entry.text).split("\n"), entry.start_line):
        if FENCE.match(line):
            fenced = not fenced
        elif not fenced and (text := _clean(line)):
            above = items[-1] if items and items[-1].lines[-1] == number - 1 else None
            if above and not BULLET.match(line) and not _OUTPUT.match(text) and _wraps(above.text, text):
                above.lines.append(number)
                above.text += ("" if has_cjk(above.text[-1] + text[0]) else " ") + text
            else:
                items.append(Item([number], len(line) - len(line.lstrip()), text))
    return items


def _row(entry: Entry) -> list[Item]:
    cells = [_clean(cell) for cell in without_comments(entry.text).strip(" |").split("|")]
    return [Item([entry.start_line], 0, " — ".join(cell for cell in cells if _WORD.search(cell)))]


def _is_transcript(entries: list[Entry]) -> list[bool]:
    """For each entry, whether it is part of a saved chat.

    A reply has bullets of its own, which read like notes, so a chat runs from its first turn to the next heading
    that follows its last. A lone `User: ...` line is a label, not a chat.
    """
    speakers = {
        place: [found[0] for line in entry.text.split("\n") if (found := _SPEAKER.match(line))]
        for place, entry in enumerate(entries)
        if entry.kind is not Kind.CODE
    }
    inside = [any(map(_TRANSCRIPT_HEADING.search, entry.headings)) for entry in entries]
    if not any(_MACHINE_SPEAKER.search(speaker) for found in speakers.values() for speaker in found):
        return inside
    saved_session = any("session key" in entry.text.casefold() for entry in entries[:6])
    talking = saved_session
    for place, entry in enumerate(entries):
        if speakers.get(place):
            inside[place] = True
            talking = talking or entry.kind is not Kind.BULLET
        elif entry.kind is Kind.HEADING and not saved_session:
            talking = False
        inside[place] = inside[place] or talking
    return inside


def is_generated(entry: Entry) -> bool:
    """Whether another tool wrote the entry, and manages it."""
    return entry.managed or any(map(_GENERATED_HEADING.search, entry.headings)) or bool(_GENERATED.search(entry.text))


def _is_digest(entry: Entry) -> bool:
    """Whether it is the summary that `flush` leaves, which repeats what it has filed elsewhere."""
    handover = title_key("Context for Next Session") in map(title_key, entry.headings)
    return handover and _clean(entry.text).startswith(("Summary:", "摘要："))


def _own_entries(entries: list[Entry]) -> Iterator[Entry]:
    for entry, chat in zip(entries, _is_transcript(entries), strict=True):
        if not (chat or is_generated(entry) or _is_digest(entry) or read_stamp(entry.text).origin is Origin.OTHER):
            yield entry


def _sentences(text: str) -> Iterator[str]:
    """A short text whole; a long one by sentence, each with those that lean on it."""
    if len(text) <= LONGEST:
        yield text
        return
    held = ""
    for sentence in filter(None, SENTENCE_END.split(text)):
        if held and (_REASON.match(sentence) or _FOLLOWS_ON.match(sentence)) and len(held + sentence) < LONGEST:
            held = _joined(held, sentence)
        else:
            yield held
            held = sentence
    yield held


def _joined(first: str, second: str) -> str:
    if has_cjk(first[-2:]):
        return first + ("" if first[-1] in "。！？，；" else "。") + second
    return f"{first}{'' if first[-1] in '.!?,;' else '.' if second[0].isupper() else ','} {second}"


def _states_something(text: str) -> bool:
    skipped = _OUTPUT.match(text) or _NOT_OURS.match(text) or text.endswith(("?", "？")) or is_unfilled(text)
    return not skipped and len(_WORD.findall(text)) >= 3 and len(text) <= 2 * LONGEST


def _whole_statements(note: Note, entries: list[Entry], today: date) -> list[Statement]:
    found: list[Statement] = []
    lead_in: Statement | None = None
    for entry in _own_entries(entries):
        # A heading may name a day to come, which is not when its lines were written.
        day = next((day for day in (entry.date, note.date) if day and day <= today), None)
        if day is None or entry.kind not in (Kind.BULLET, Kind.PARAGRAPH, Kind.ROW):
            lead_in = None
            continue
        tabular = entry.kind is Kind.ROW
        title = f"{entry.headings[-1] if entry.headings else ''} {entry.table_header}".strip()
        if entry.kind is not Kind.BULLET:
            lead_in = None
        elif lead_in:
            title = lead_in.text
        parents: list[Item] = []
        origin = read_stamp(entry.text).origin
        for item in _row(entry) if tabular else items_of(entry):
            parents = [parent for parent in parents if parent.depth < item.depth]
            statement = Statement(note.path, tuple(item.lines), item.text, day, entry.private, title, tabular, origin)
            if parents:
                statement = replace(statement, heading=parents[-1].text)
            last = found[-1] if found else None
            if item.text.endswith((":", "：")) or len(_WORD.findall(item.text)) < 3:
                parents.append(item)
                lead_in = statement if entry.kind is Kind.PARAGRAPH else lead_in
            elif last and _REASON.match(item.text) and _follows(last, statement):
                found[-1] = replace(last, lines=last.lines + statement.lines, text=_joined(last.text, item.text))
            elif not any(_NOT_OURS.match(parent.text) for parent in parents):
                found.append(statement)
    return found


def _follows(first: Statement, second: Statement) -> bool:
    return second.lines[0] - first.lines[-1] <= 2 and first.private == second.private


def statements_of(note: Note, entries: list[Entry], today: date) -> list[Statement]:
    """The statements of a dated note, in order, with secrets masked. Private entries lend nothing to shared ones."""
    shared = [entry for entry in entries if not entry.private]
    found = _whole_statements(note, shared, today)
    if len(shared) < len(entries):
        found += [statement for statement in _whole_statements(note, entries, today) if statement.private]
    return [
        replace(whole, text=sentence)
        for whole in sorted(found, key=lambda statement: statement.lines)
        if not _NOT_OURS.match(whole.text) and not _OUTPUT.match(whole.text)
        for sentence in _sentences(redact(whole.text))
        if _states_something(sentence)
    ]
