"""Two verdicts on a message: whether memory has anything to say to it, and whether it leans on earlier turns."""

import numpy as np

from ..language.lexicon import pattern
from .candidates import Asked
from .keywords import Floats
from .kinds import kinds_of
from .network import network
from .ranking import Ranking
from .signals import Signals

_BEST = 3
_OF_THE_BEST = (
    "keywords.share_with_headings",
    "keywords.weight",
    "keywords.rarest",
    "keywords.identifier",
    "keywords.phrase",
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
    in_titles = np.array([len(term.context) > 0 for term in keywords.terms], bool)
    found = {
        "wording.points_back": bool(pattern("follow_up.points_back").search(text)),
        "wording.carries_on": bool(pattern("follow_up.carries_on").match(text)),
        "wording.names": bool(pattern("follow_up.names").search(text)),
        "wording.personal": bool(pattern("personal").search(text)),
        "wording.rarest": keywords.weights.max(initial=0) / keywords.rarest,
        "wording.weight": np.log1p(keywords.weights.sum() / keywords.rarest),
        "wording.in_titles": np.log1p(keywords.weights[in_titles].sum() / keywords.rarest),
        "wording.length": np.log1p(keywords.length) - 1.5,
        "wording.unknown": keywords.unknown,
    }
    if asked.encoder and asked.query is not None:
        found |= {f"kind.{kind}": value for kind, value in kinds_of(asked.query, asked.encoder, "messages").items()}
    return {name: np.array([value], float) for name, value in found.items()}


def gate_signals(message: Signals, signals: Signals, logits: Floats) -> Signals:
    """The message's signals, with how well its best candidates match."""
    best = np.argsort(-logits, kind="stable")[:_BEST]
    found = {name: signals[name][best].max() for name in _OF_THE_BEST if name in signals}
    found["keywords.matched"] = found["keywords.share_with_headings"] * (1 - message["wording.unknown"][0])
    found["question.few_notes"] = min(found["question.notes"], 0)  # A first day's notes follow a slope of their own.
    found["ranking.best"] = logits.max() / 3
    if "meaning.cosine" in signals:
        found["meaning.nearest"] = signals["meaning.cosine"].max()
    return message | {name: np.array([value], float) for name, value in found.items()}


def _logit(name: str, asked: Asked, signals: Signals) -> float:
    judge = network(name if asked.query is not None else f"{name}-keywords")
    return float(judge.logits(judge.inputs(signals))[0])


def relevance(ranking: Ranking) -> float:
    """From -1 to 1, and above 0 if memory has something to say."""
    identified = ranking.signals["keywords.identifier"][[hit.place for hit in ranking.hits[:_BEST]]]
    asked = ranking.candidates.asked
    signals = gate_signals(message_signals(asked), ranking.signals, ranking.logits)
    return 1.0 if identified.max() == 1 else float(np.tanh(_logit("relevance", asked, signals) / 2))


def chance_of_follow_up(asked: Asked) -> float:
    """It is told from the message alone: what the earlier turns say adds nothing to that."""
    if pattern("follow_up.turns_away").match(asked.question.text):
        return 0.0
    return float(1 + np.tanh(_logit("follow-up", asked, message_signals(asked)) / 2)) / 2
