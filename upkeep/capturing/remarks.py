"""From messages to remarks: single sentences, each judged as worth keeping or not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from math import log1p
from pathlib import Path

import numpy as np

from ...embeddings.encoder import Encoder
from ...language.lexicon import patterns_under
from ...language.pastes import is_rule
from ...language.records import Record, Standing, voice_of
from ...language.words import word_count
from ...workspace.plans import Origin
from ..classifying.classifier import fit_classifier
from ..judging.judge import Judge
from ..judging.known import Known, Outcome
from .dialogue import Message
from .results import Category
from .turns import Turn

EXAMPLES = Path(__file__).parents[1] / "data" / "messages.txt"
NOISE = "noise"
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


def cues(text: str) -> list[float]:
    """The turns of phrase that hint at what kind of message this is. The classifier learns how far to trust each."""
    hints = (float(hint.search(text) is not None) for hint in patterns_under("message"))
    return [*hints, log1p(min(word_count(text), 12))]


def _attributed(message: Message, sentence: str) -> str:
    """Someone else's "I prefer" must not be read as the owner's."""
    name = " ".join(message.turn.sender.name.split())[:40]
    return f"{name}: {sentence}" if name and message.origin is Origin.OTHER else sentence


def _judged(message: Message, odds: np.ndarray, labels: Sequence[str]) -> Iterator[Remark]:
    if answer := message.answer:
        text = _attributed(message, answer.text)
        yield Remark(message.turn, message.origin, text, Category.DECISION, 1.0, passing=not answer.lasts)
    from_agent = message.turn.from_agent
    confidences = 1 - odds[:, labels.index(NOISE)]
    needed = CONFIDENCE if len(message.sentences) <= _SHORT_MESSAGE else _CONFIDENCE_IN_LONG_TEXT[from_agent]
    surest = np.argsort(-confidences, kind="stable")[: _MOST_FROM_A_REPLY if from_agent else None]
    for place, sentence in enumerate(message.sentences):
        likeliest = max(Category, key=lambda category: odds[place, labels.index(category)])
        kept = confidences[place] >= needed and place in surest and not sentence.endswith((":", "："))
        # Only a person's words make a rule. The agent may have read its own in a tool's result.
        if from_agent and is_rule(sentence):
            continue
        text = _attributed(message, sentence)
        yield Remark(message.turn, message.origin, text, likeliest if kept else None, float(confidences[place]))


def remarks_of(messages: Sequence[Message], encoder: Encoder) -> list[Remark]:
    """Every sentence of the messages, in order."""
    if not messages:
        return []
    classifier = fit_classifier(encoder, EXAMPLES, cues)
    return [
        remark
        for message in messages
        for remark in _judged(message, classifier.probabilities(message.sentences), classifier.labels)
    ]


def without_echoes(remarks: Sequence[Remark], judge: Judge, now: datetime, zone: tzinfo) -> list[Remark]:
    """Without the agent's remarks that repeat what a person says in the same chat, or that are at odds with it."""
    said: dict[str, Known] = {}
    for remark in remarks:
        if not remark.turn.from_agent:
            said.setdefault(remark.turn.conversation, Known(judge)).expect("", remark.record(now, zone))

    def is_echo(remark: Remark) -> bool:
        known = said.get(remark.turn.conversation) if remark.turn.from_agent and remark.category else None
        finding = known.check(remark.record(now, zone)) if known else None
        return finding is not None and (finding.repeats or finding.outcome is Outcome.OUTDATED)

    return [remark for remark in remarks if not is_echo(remark)]
