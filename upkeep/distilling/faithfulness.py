"""Whether the lines that a change cites bear it out.

Words settle what they can: a copy passes, and a changed number or name doesn't. An entailment model reads the rest.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from ...embeddings.encoder import Entailer, Vectors
from ...language.keywords import content_terms
from ...language.lexicon import pattern
from ...language.sentences import Unit, split
from ...language.subjects import names_in
from ...language.terms import Role
from ...language.words import has_cjk, word_count, wording
from ...workspace.errors import ModelError
from ..classifying.linear import Signals, chance, log_odds, odds_of
from .grounding import Grounding, Sources, is_about

WRITTEN = 0.45
"""The chance of being faithful from which an entry is written."""
_WORTH_A_LOOK = 0.1
_NEW_WORDS_UNREAD = 1 / 3
_LONGEST_HEADING = 60
_MOST_SWAPPED = 4
_SWAPPABLE = (re.compile(r"(?<![A-Za-z\d.:/-])\d+(?:[.:]\d+)*"), re.compile(r"(?<![A-Za-z])[A-Z][a-z]{2,}(?![A-Za-z])"))


@dataclass(frozen=True)
class Verdict:
    """With a `doubt` the text isn't written. `chance` is that of its being faithful all the same."""

    doubt: str | None = None
    chance: float = 1.0

    @property
    def is_refusal(self) -> bool:
        return self.chance < _WORTH_A_LOOK


def _pieces(text: str, unit: Unit, fewest_words: int) -> list[str]:
    pieces = [piece.rstrip(",;:，；： ") for piece in split(text, unit) if word_count(piece) >= fewest_words]
    return pieces or [text]


def _swapped(text: str, said: str) -> Iterator[str]:
    """The text with two of its sources' numbers, or two of their names, in each other's place."""
    for form in _SWAPPABLE:
        both = [item for item in dict.fromkeys(form.findall(text)) if item in form.findall(said)]
        for one, other in combinations(both[:_MOST_SWAPPED], 2):
            yield form.sub(lambda found, swap={one: other, other: one}: swap.get(found[0], found[0]), text)


def evidence(grounding: Grounding, model: Entailer) -> tuple[Signals, Vectors]:
    """A model lets one false part of a true sentence pass, so it is also asked about each part, and both ways round."""
    text, sources = grounding.text, grounding.sources

    def follows(claim: str, *, narrowly: bool = False) -> float:
        nearest = max(sources.lines, key=lambda line: len(content_terms(line) & content_terms(claim)))
        premises = [sources.premise(claim), *([sources.titled(nearest)] if narrowly else [])]
        premises += [sources.titled(sources.old)] * bool(sources.old and claim != text)
        return odds_of(max(model.read(premise, claim).follows for premise in premises))

    whole = follows(text)
    signals = {
        **grounding.signals(),
        "follows": whole,
        "each claim follows": min(follows(claim, narrowly=True) for claim in _pieces(text, Unit.CLAIM, 3)),
        "each clause follows": min(map(follows, _pieces(text, Unit.CLAUSE, 4))),
        "contradicts a line": odds_of(max(model.read(text, line).contradicted for line in sources.lines)),
        "follows better swapped": any(follows(other) > whole + 0.06 for other in _swapped(text, sources.said)),
    }
    return signals, model.read(sources.premise(text), text).state


def plain_verdict(grounding: Grounding) -> Verdict | None:
    """What can be told with no model."""
    text, sources = grounding.text, grounding.sources
    if wording(text) in {wording(form) for line in sources.lines for form in (line, sources.titled(line))}:
        return Verdict()
    if grounding.replaces_a_value or grounding.replaces_a_name:
        return Verdict("it has a name or a number that its sources lack", 0)
    if grounding.new_names:
        return Verdict("it has a name that its sources lack", _WORTH_A_LOOK)
    if grounding.flips and grounding.new_share == 0:
        return Verdict("it turns a negation in its sources round", 0)
    return Verdict("it contradicts its sources", 0) if grounding.reverses else None


class Faithfulness:
    """`trouble` says why the model could not be used, once it has been needed. Words alone then decide, strictly."""

    def __init__(self, model: Entailer) -> None:
        self._model = model
        self.trouble: str | None = None

    def _has_model(self) -> bool:
        try:
            if self.trouble is None:
                self._model.load()
        except ModelError as error:
            self.trouble = str(error)
        return self.trouble is None

    def of_entry(self, text: str, sources: Sources) -> Verdict:
        grounding = Grounding(text, sources)
        if verdict := plain_verdict(grounding):
            return verdict
        if not self._has_model():
            close = grounding.new_share <= _NEW_WORDS_UNREAD and not (
                grounding.negates_otherwise or grounding.new_values
            )
            if close and not any(grounding.signals().values()):
                return Verdict()
            return Verdict("it is in words of its own, which no model has checked", WRITTEN * (1 - grounding.new_share))
        faithful = chance(log_odds("faithfulness", *evidence(grounding, self._model), self._model.name))
        if faithful >= WRITTEN:
            return Verdict(None, faithful)
        return Verdict(
            f"it {'says' if faithful < _WORTH_A_LOOK else 'may say'} things that its sources don't", faithful
        )

    def heads(self, heading: str, text: str, sources: Sources) -> bool:
        """Whether a new heading only names what the entry is about."""
        if len(heading) > _LONGEST_HEADING or not word_count(heading) or re.search(r"[<>\[\]`]|[.!?。！？]$", heading):
            return False
        known = Sources((text, *sources.lines), sources.titles)
        new = known.lacks(" ".join(names_in(heading)))
        if any(term.role is Role.VALUE for term in new) or pattern("act.rule").search(" ".join(names_in(heading))):
            return False
        if not new or not self._has_model():
            return not new
        claim = f"这是关于{heading}的。" if has_cjk(heading) else f"This is about {heading}."
        return self._model.read(sources.titled(text), claim).follows >= WRITTEN


def doubt_about_removal(old: str, said: str, replaced: bool) -> str | None:
    """Why what the sources say doesn't show that the entry is out of date, if it doesn't."""
    if not is_about(old, said):
        return "its sources are about something other than the entry"
    if replaced or pattern("retires").search(said):
        return None
    return "its sources don't say that the entry has ceased to hold"
