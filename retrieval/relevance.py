"""Two verdicts on a message: whether memory has anything to say to it, and whether it leans on earlier turns."""

import numpy as np

from ..language.lexicon import pattern
from .candidates import Asked
from .keywords import Floats
from .kinds import LineKind
from .network import network
from .ranking import Ranking
from .signals import Signals

_BEST = 3
_BELOW_NOTES = 2.0
"""Saved chats rank level with the notes when the gate is surer of them by this many logits."""
_CHATS_ALONE = 2.5
"""Old chats touch on everything. So the gate must be this sure of them, in logits, to open for them alone."""
_ENOUGH_BY_KEYWORDS = 0.3
"""With no model, memory has something to say if a line and its headings hold this share of the message's keywords."""
_KINDS_OF_MESSAGE = {
    "noise": (LineKind.NOISE,),
    "request": (LineKind.REQUEST, LineKind.TASK, LineKind.MAKE_BELIEVE),
    "advice": (LineKind.ADVICE,),
    "question": (LineKind.QUESTION, LineKind.LISTING, LineKind.OPEN_ITEMS, LineKind.CHANGES),
    "follow_up": (LineKind.FOLLOW_UP,),
}
_OF_THE_BEST = (
    "keywords.share_with_headings",
    "keywords.weight",
    "keywords.rarest",
    "keywords.identifier",
    "question.notes",
    "meaning.z",
    "meaning.cosine",
    "meaning.foreign",
    "whitened.z",
    "time.inside",
)


def message_signals(asked: Asked) -> Signals:
    """What can be told of a message before anything is ranked."""
    keywords, text = asked.keywords, asked.question.text
    found = {
        "wording.points_back": bool(pattern("follow_up.points_back").search(text)),
        "wording.carries_on": bool(pattern("follow_up.carries_on").match(text)),
        "wording.rarest": keywords.weights.max(initial=0) / keywords.rarest,
        "wording.weight": np.log1p(keywords.weights.sum() / keywords.rarest),
        "wording.length": np.log1p(keywords.length) - 1.5,
        "wording.unknown": keywords.unknown,
    }
    assert asked.meaning
    scale, query, classifier = asked.meaning.scale, asked.meaning.query, asked.meaning.classifier
    for name, kinds in _KINDS_OF_MESSAGE.items():
        chance = min(max(asked.meaning.kinds.of_any(kinds), 0.002), 0.998)
        found[f"kind.{name}"] = np.log(chance / (1 - chance)) / 4
        found[f"kind.near_{name}"] = scale.centred(query) @ scale.standard(classifier.direction(kinds)) / 4
    return {name: np.array([value], float) for name, value in found.items()}


def gate_signals(message: Signals, signals: Signals, logits: Floats) -> Signals:
    """The message's signals, with how well its best candidates match."""
    best = np.argsort(-logits, kind="stable")[:_BEST]
    found = {name: signals[name][best].max() for name in _OF_THE_BEST}
    found["keywords.matched"] = found["keywords.share_with_headings"] * (1 - message["wording.unknown"][0])
    found["question.few_notes"] = min(found["question.notes"], 0)  # A first day's notes follow a slope of their own.
    found["ranking.best"] = logits.max() / 3
    found["kind.taste_for_advice"] = signals["kind.taste_for_advice"][best].max()
    found["cue.meaning"], found["cue.words"] = signals["cue.meaning"].max(), signals["cue.words"].max()
    found["cue.any"] = signals["cue.has"].mean()
    found["meaning.nearest"] = signals["meaning.cosine"].max()
    return message | {name: np.array([value], float) for name, value in found.items()}


def _verdict(name: str, signals: Signals) -> float:
    """From -1 for no to 1 for yes."""
    judge = network(name)
    return float(np.tanh(judge.logits(judge.inputs(signals))[0] / 2))


def relevance(ranking: Ranking, *, of_chats: bool = False) -> float:
    """From -1 to 1, and above 0 if memory has something to say. Among old chats, any number turns up by chance."""
    asked, signals = ranking.candidates.asked, ranking.signals
    best = [hit.place for hit in ranking.hits[:_BEST]]
    has_identifier = signals["keywords.identifier"][best].max() == 1 and not of_chats
    if has_identifier or ranking.exact.any() or "asked_for" in ranking.hits[0].boosts:
        return 1.0
    if asked.meaning is None:
        return signals["keywords.share_with_headings"][best].max() * (1 - asked.keywords.unknown) - _ENOUGH_BY_KEYWORDS
    return _verdict("relevance", gate_signals(message_signals(asked), signals, ranking.logits))


def weigh_chats(notes: Ranking, chats: Ranking) -> float:
    """Hold each side's hits back by the chance that the answer is on the other. Returns the `relevance` of both."""
    of_notes, of_chats = 2 * np.arctanh(np.clip([relevance(notes), relevance(chats, of_chats=True)], -0.9999, 0.9999))
    lead = of_chats - of_notes - _BELOW_NOTES
    for ranking, behind in ((notes, lead), (chats, -lead)):
        for hit in ranking.hits:
            hit.boost("chats", -float(np.logaddexp(0, behind)))
    return float(np.tanh(max(of_notes, of_chats - _CHATS_ALONE) / 2))


def chance_of_follow_up(asked: Asked) -> float:
    """It is told from the message alone: what the earlier turns say adds nothing to that."""
    text = asked.question.text
    if pattern("follow_up.turns_away").match(text):
        return 0.0
    if asked.meaning is None:
        return 0.5 * bool(pattern("follow_up.points_back").search(text) or pattern("follow_up.carries_on").match(text))
    return (1 + _verdict("follow-up", message_signals(asked))) / 2
