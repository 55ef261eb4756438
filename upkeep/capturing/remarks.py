"""From messages to remarks: single sentences, each judged as a highlight or not, and as meant to last or not."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import groupby

from ...embeddings.encoder import Encoder
from ...language.changes import announces
from ...language.chats import is_pleasantry
from ...language.lexicon import pattern
from ...language.pastes import is_rule
from ...language.records import Record, Standing, voice_of
from ...language.sentences import Unit, leans_back, split
from ...retrieval.kinds import KindChances, LineKind, read_kinds
from ...workspace.writing.plans import Origin
from ..judging.judge import Judge
from ..judging.known import Known, Novelty
from .dialogue import Message
from .results import Category
from .sayings import Saying, sayings_of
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
_PRETENDS = 0.6
_PRETENCE_LASTS = 20  # messages


@dataclass(frozen=True)
class Remark:
    """One sentence of a turn. `category` is None for noise; `confidence` is the chance that it isn't noise.

    It is `passing` unless the owner plainly means it to last.
    """

    turn: Turn
    origin: Origin | None
    text: str
    category: Category | None
    confidence: float
    passing: bool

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


def _is_advice(sentence: str, category: Category) -> bool:
    """Whether the agent tells its user what to do or to think, where it might have reported or promised something."""
    if category is Category.CONCLUSION:
        return pattern("second_person").search(sentence) is not None
    speaks_of_self = any(pattern(name).search(sentence) for name in ("first_person", "we"))
    return category in (Category.TASK, Category.PREFERENCE) and not speaks_of_self


def _is_plain(sentence: str) -> bool:
    """Whether it opens with its speaker or a decision, or states a rule or a change, and has no hedge or time limit."""
    first, *rest = split(sentence, Unit.CLAUSE)
    is_lead_in = is_pleasantry(first) or pattern("resumes").match(first) or len(first.split()) == 1
    openings = (first, *rest[: bool(is_lead_in)])
    opens = any(pattern(name).match(each) for name in ("first_person", "we", "act.decision") for each in openings)
    is_limited = any(pattern(name).search(sentence) for name in ("unsure", "line.passing"))
    return (opens or is_rule(sentence) or (announces(sentence) and not _is_framed(sentence))) and not is_limited


def _is_framed(sentence: str) -> bool:
    """Whether other words come before its speaker's, and may govern them, as in "Suppose I moved"."""
    found = [each for name in ("first_person", "we") if (each := pattern(name).search(sentence))]
    return bool(found) and all(each.start() for each in found)


def _confidence(sentence: str, chances: KindChances) -> float:
    """A request that holds from now on is worth keeping too."""
    return chances.of_any(CATEGORY_OF) + chances.of[LineKind.REQUEST] * is_rule(sentence)


def _judged(saying: Saying, kinds: list[KindChances], pretending: bool) -> Iterator[Remark]:
    """A statement may last only if its message holds nothing but statements. Anything else may change its meaning."""
    message, sentences, answer = saying
    turn, origin = message.turn, message.origin
    in_earnest = origin is Origin.OWNER and not pretending
    if answer:
        text = _attributed(message, answer.text)
        yield Remark(turn, origin, text, Category.DECISION, 1.0, passing=not (in_earnest and answer.lasts))
    confidences = [_confidence(sentence, chances) for sentence, chances in zip(sentences, kinds, strict=True)]
    only_states = all(confidence >= CONFIDENCE for confidence in confidences)
    is_short = len(split(message.text)) <= _SHORT_MESSAGE
    needed = CONFIDENCE if is_short else _CONFIDENCE_IN_LONG_TEXT[turn.from_agent]
    needed = max([needed, *confidences]) if turn.from_agent else needed
    made_up = framed = False
    for sentence, chances, confidence in zip(sentences, kinds, confidences, strict=True):
        made_up = made_up or (pretending and chances.of[LineKind.MAKE_BELIEVE] >= _PRETENDS)
        category = category_of(chances)
        leans = sentence.endswith((":", "：")) or (leans_back(sentence) and pattern("pronoun").match(sentence))
        is_kept = confidence >= needed and not (
            made_up or leans or (turn.from_agent and _is_advice(sentence, category))
        )
        is_plain = _is_plain(sentence)
        framed = framed or (_is_framed(sentence) and not is_plain)
        lasts = in_earnest and only_states and is_plain and not framed
        yield Remark(turn, origin, _attributed(message, sentence), category if is_kept else None, confidence, not lasts)


def _in_one_chat(sayings: list[Saying], is_new: Callable[[Turn], bool], encoder: Encoder) -> Iterator[Remark]:
    first = next((place for place, each in enumerate(sayings) if is_new(each.message.turn)), None)
    pretence = 0
    for saying in [] if first is None else sayings[max(first - _PRETENCE_LASTS, 0) :]:
        turn, kinds = saying.message.turn, read_kinds(saying.sentences, encoder, in_chat=True)
        pretends = not turn.from_agent and any(each.of[LineKind.MAKE_BELIEVE] >= _PRETENDS for each in kinds)
        pretence = _PRETENCE_LASTS if pretends else pretence - 1
        if is_new(turn):
            yield from _judged(saying, kinds, pretence > 0)


def remarks_of(messages: Sequence[Message], is_new: Callable[[Turn], bool], encoder: Encoder) -> list[Remark]:
    """Every sentence of the new messages, in order."""

    def chat_of(saying: Saying) -> str:
        return saying.message.turn.conversation

    chats = groupby(sorted(sayings_of(messages), key=chat_of), key=chat_of)
    places = {id(message.turn): place for place, message in enumerate(messages)}
    remarks = (remark for _, sayings in chats for remark in _in_one_chat(list(sayings), is_new, encoder))
    return sorted(remarks, key=lambda remark: places[id(remark.turn)])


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
