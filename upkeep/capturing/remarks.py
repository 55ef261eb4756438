"""From messages to remarks: single sentences, each judged as worth keeping or not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from ...embeddings.encoder import Encoder
from ...language.pastes import is_rule
from ...language.records import Record, Standing, voice_of
from ...retrieval.kinds import KindChances, LineKind, read_kinds
from ...workspace.writing.plans import Origin
from ..judging.judge import Judge
from ..judging.known import Known, Novelty
from .dialogue import Message
from .results import Category
from .turns import Turn

CATEGORY_OF = {
    **dict.fromkeys((LineKind.DECISION, LineKind.CHANGE), Category.DECISION),
    **dict.fromkeys((LineKind.PREFERENCE, LineKind.PERSONAL, LineKind.RULE), Category.PREFERENCE),
    **dict.fromkeys((LineKind.BEHAVIOUR, LineKind.IDENTITY), Category.PREFERENCE),
    **dict.fromkeys((LineKind.LESSON, LineKind.FACT), Category.CONCLUSION),
    LineKind.TASK: Category.TASK,
    LineKind.PROGRESS: Category.PROGRESS,
    LineKind.ISSUE: Category.ISSUE,
}
"""The kinds of sentence that are worth keeping, each with the name by which users know it."""
# A sentence from a longer text must be surer: there are many, and most only explain another.
_SHORT_MESSAGE = 3
CONFIDENCE = 0.55
_CONFIDENCE_IN_LONG_TEXT = {False: 0.7, True: 0.9}
_MOST_FROM_A_REPLY = 3


@dataclass(frozen=True)
class Remark:
    """One sentence of a turn. `category` is None for noise; `confidence` is the chance that it isn't noise.

    `passing` marks an answer that nothing shows to hold beyond its day.
    """

    turn: Turn
    origin: Origin | None
    text: str
    category: Category | None
    confidence: float
    passing: bool = False

    def record(self, now: datetime, zone: tzinfo) -> Record:
        """A turn with no time is taken to be from today, at no time in particular."""
        time = (self.turn.time or now).astimezone(zone)
        clock = f"{time:%H:%M}" if self.turn.time else ""
        setting = Record(voice=voice_of(self.origin), standing=Standing.RECORDED, written=time.date(), clock=clock)
        return setting.read(self.text)


def category_of(chances: KindChances) -> Category:
    return max(Category, key=lambda category: chances.of_any([k for k, its in CATEGORY_OF.items() if its is category]))


def _attributed(message: Message, sentence: str) -> str:
    """Someone else's "I prefer" must not be read as the owner's."""
    name = " ".join(message.turn.sender.name.split())[:40]
    return f"{name}: {sentence}" if name and message.origin is Origin.OTHER else sentence


def _judged(message: Message, encoder: Encoder) -> Iterator[Remark]:
    if answer := message.answer:
        text = _attributed(message, answer.text)
        yield Remark(message.turn, message.origin, text, Category.DECISION, 1.0, passing=not answer.lasts)
    from_agent = message.turn.from_agent
    kinds = read_kinds(message.sentences, encoder, in_chat=True)
    confidences = [chances.of_any(CATEGORY_OF) for chances in kinds]
    needed = CONFIDENCE if len(message.sentences) <= _SHORT_MESSAGE else _CONFIDENCE_IN_LONG_TEXT[from_agent]
    if from_agent and len(confidences) > _MOST_FROM_A_REPLY:
        needed = max(needed, sorted(confidences)[-_MOST_FROM_A_REPLY])
    for sentence, chances, confidence in zip(message.sentences, kinds, confidences, strict=True):
        # Only a person's words make a rule. The agent may have read its own in a tool's result.
        if not (from_agent and is_rule(sentence)):
            category = category_of(chances) if confidence >= needed and not sentence.endswith((":", "：")) else None
            yield Remark(message.turn, message.origin, _attributed(message, sentence), category, confidence)


def remarks_of(messages: Sequence[Message], encoder: Encoder) -> list[Remark]:
    """Every sentence of the messages, in order."""
    return [remark for message in messages for remark in _judged(message, encoder)]


def without_echoes(remarks: Sequence[Remark], judge: Judge, now: datetime, zone: tzinfo) -> list[Remark]:
    """Without the agent's remarks that repeat what a person says in the same chat, or that are at odds with it."""
    said: dict[str, Known] = {}
    for remark in remarks:
        if not remark.turn.from_agent:
            said.setdefault(remark.turn.conversation, Known(judge)).expect("", remark.record(now, zone))

    def is_echo(remark: Remark) -> bool:
        known = said.get(remark.turn.conversation) if remark.turn.from_agent and remark.category else None
        finding = known.check(remark.record(now, zone)) if known else None
        return finding is not None and (finding.repeats or finding.outcome is Novelty.OUTDATED)

    return [remark for remark in remarks if not is_echo(remark)]
