"""The forms of a word in the languages that Snowball has a stemmer for.

A line is too short to tell its language by. So two words count as forms of one if any stemmer takes them for that.
"""

import threading
from functools import cache, lru_cache

import Stemmer

from .recognition import language_of
from .words import LONGEST_WORD, as_typed, fold

_LEFT_OUT = ("english", "porter", "dutch_porter")
_SHORTEST = 3
_LEAST_KEPT = 0.55  # of a word's letters. A stemmer that takes more is mostly one for another language.
_lock = threading.Lock()


@cache
def _stemmers() -> dict[str, Stemmer.Stemmer]:
    return {name: Stemmer.Stemmer(name, 0) for name in Stemmer.algorithms() if name not in _LEFT_OUT}


def may_be_foreign(text: str) -> bool:
    """Whether it may be in another language than English, which is stemmed anyway, or Chinese, which has no forms."""
    return language_of(text) not in ("en", "zh")


@lru_cache(maxsize=20_000)
def stems_of(word: str) -> frozenset[tuple[str, str]]:
    """Each stemmer with what it makes of a word in lower case. The word counts too: a name may look inflected."""
    with _lock:
        found = [
            (name, each) for name, its in _stemmers().items() for each in (word, its.stemWord(word[:LONGEST_WORD]))
        ]
    shortest = max(_SHORTEST, _LEAST_KEPT * len(word))
    plain = {stem: as_typed(fold(stem)) for stem in {stem for _, stem in found} if len(stem) >= shortest}
    return frozenset((name, plain[stem]) for name, stem in found if stem in plain)


def form_term(word: str) -> str:
    """The term by which search finds the word as it is spelled, from its first letters however those are typed."""
    plain = as_typed(fold(word))
    return f"_f_{plain}" if plain == word else f"_f_{plain}_{word}"


def word_in(term: str) -> str:
    return term.rpartition("_")[2]
