"""The answer to "what do you know about X", arranged for a person."""

from datetime import date

from ..language.keywords import terms_of
from ..workspace.layers import Layer
from .questions import read_question
from .results import About, Result, SearchResults

_CLOSE_TO_THE_BEST = 1 / 8


def arrange(topic: str, found: SearchResults) -> About:
    """Keep what names the topic or is close to the best result, and sort it by layer and date."""
    question = read_question(topic, date.max)
    named = {*terms_of(" ".join(question.words)), *(question.pairs or question.characters)}

    def names_it(result: Result) -> bool:
        return bool(named) and named <= set(terms_of(f"{result.heading} {result.lead} {result.text}"))

    close = found[0].score * _CLOSE_TO_THE_BEST if found.relevant else 2
    kept = [result for result in found if result.score >= close or names_it(result)]
    long_term, profile = (tuple(r for r in kept if r.layer is layer) for layer in (Layer.LONG_TERM, Layer.PROFILE))
    rest = [result for result in kept if result.layer not in (Layer.LONG_TERM, Layer.PROFILE)]
    timeline = sorted((r for r in rest if r.date), key=lambda r: (r.date or date.min, r.path, r.start_line))
    return About(topic, long_term, profile, tuple(timeline), tuple(r for r in rest if not r.date), found.pending)
