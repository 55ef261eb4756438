"""One record for a line in its setting. Search and every writer use this, and never the bare text."""

import json
import re
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import lru_cache

from ..workspace.files.text import without_comments
from ..workspace.notes.stamps import read_stamp
from ..workspace.writing.plans import Origin
from .chats import OUTPUT
from .days import days_in
from .lexicon import pattern
from .markup import bare, split_time, without_bullet
from .sentences import is_question

_STEP = re.compile(r"\s*(\d{1,3})(?:[.)]\s|、)")
_STRUCK = re.compile(r"~~[^~]+~~")
_READ_FOR_ACT = 400  # characters


class Voice(StrEnum):
    OWNER = "owner"
    AGENT = "agent"
    OTHER = "other"
    QUOTED = "quoted"
    TOOL = "tool"
    UNKNOWN = "unknown"


class Standing(StrEnum):
    """MEMORY.md, USER.md and topic pages are kept, daily notes recorded, and saved chats, logs and backups raw."""

    KEPT = "kept"
    RECORDED = "recorded"
    RAW = "raw"


class Act(StrEnum):
    RULE = "rule"
    DECISION = "decision"
    FACT = "fact"
    EVENT = "event"
    PLAN = "plan"
    QUESTION = "question"
    UNKNOWN = "unknown"


class State(StrEnum):
    LIVE = "live"
    STRUCK_OUT = "struck out"
    COMMENTED_OUT = "commented out"


def voice_of(origin: Origin | None) -> Voice:
    return Voice(origin) if origin else Voice.UNKNOWN


@dataclass(frozen=True)
class Record:
    """`text` is the bare statement. With no text, a record is a setting that lines can be read in.

    `subject` is the titles that say what the line is about, outermost first. It was `written` on that day, at the
    time or the part of the day in `clock`, and speaks of `days`. `step` is its number in a numbered list.
    """

    text: str = ""
    subject: tuple[str, ...] = ()
    voice: Voice = Voice.UNKNOWN
    standing: Standing = Standing.KEPT
    act: Act = Act.UNKNOWN
    state: State = State.LIVE
    written: date | None = None
    clock: str = ""
    days: tuple[date, ...] = ()
    step: int | None = None

    @property
    def lasts(self) -> bool:
        """Whether it is known to hold beyond its day, so that saying it again adds nothing."""
        return self.act in (Act.RULE, Act.DECISION, Act.FACT)

    @property
    def second_hand(self) -> bool:
        return self.voice in (Voice.OTHER, Voice.QUOTED, Voice.TOOL)

    def is_later_than(self, other: "Record") -> bool:
        """Whether the days and times of writing show that it is."""
        if self.written is None or other.written is None:
            return False
        timed = self.clock[:1].isdigit() and other.clock[:1].isdigit()
        return (self.written, self.clock * timed) > (other.written, other.clock * timed)

    def stamped(self, entry: str) -> "Record":
        """This setting, with the voice and the day that our stamp on the entry records."""
        if "<!--" not in entry:
            return self
        stamp = read_stamp(entry)
        voice = voice_of(stamp.origin) if stamp.origin and self.voice is not Voice.QUOTED else self.voice
        return replace(self, voice=voice, written=stamp.day or self.written)

    def read(self, entry: str) -> "Record":
        """The record of an entry, or of a line of one, that stands in this setting."""
        setting, opening = self.stamped(entry), without_bullet(entry.lstrip())
        state = state_of(without_comments(opening).strip())
        text = bare(entry if state is State.STRUCK_OUT else _STRUCK.sub("", entry))
        quoted, printed, step = opening.startswith(">"), OUTPUT.match(opening), _STEP.match(entry)
        return replace(
            setting,
            text=text,
            voice=Voice.QUOTED if quoted else Voice.TOOL if printed else setting.voice,
            act=Act.PLAN if opening.startswith("[ ]") else _act_of(text),
            state=state if self.state is State.LIVE else self.state,
            clock=split_time(opening)[0] or self.clock,
            days=days_in(text, setting.written),
            step=int(step[1]) if step else None,
        )

    def dumped(self) -> str:
        days = [day and day.toordinal() for day in (self.written, *self.days)]
        fields = (self.text, self.subject, self.voice, self.standing, self.act, self.state, self.clock, self.step, days)
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    @lru_cache(maxsize=4096)
    def loaded(cls, dumped: str) -> "Record":
        text, subject, voice, standing, act, state, clock, step, (written, *days) = json.loads(dumped)
        kinds = (Voice(voice), Standing(standing), Act(act), State(state))
        time = (written and date.fromordinal(written), clock, tuple(map(date.fromordinal, days)))
        return cls(text, tuple(subject), *kinds, *time, step)


def state_of(text: str) -> State:
    """A line or a title is dead if most of it is struck out. No word makes it so: "retired" may be said of a person."""
    struck = "~~" in text and 2 * sum(map(len, _STRUCK.findall(text))) >= len(text)
    return State.STRUCK_OUT if struck else State.LIVE


# The first that matches wins.
_ACTS = (
    ("decision", Act.DECISION),
    ("rule", Act.RULE),
    ("plan", Act.PLAN),
    ("event", Act.EVENT),
    ("passing", Act.UNKNOWN),
    ("fact", Act.FACT),
)


def _act_of(text: str) -> Act:
    if is_question(text):
        return Act.QUESTION
    lower = text[:_READ_FOR_ACT].lower()
    return next((act for name, act in _ACTS if pattern(f"act.{name}", lowered=True).search(lower)), Act.UNKNOWN)
