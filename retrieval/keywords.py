"""A question's terms, looked up: which chunks hold each, how much each counts, and what a typo stood for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..indexer.corpus import Corpus
from ..indexer.store import Ids
from ..language.keywords import word_terms
from ..language.words import fold, parts_of_word, tokens
from .questions import Question

Floats = NDArray[np.float64]

_CHARACTER_WEIGHT = 0.3
_PAIR_WEIGHT = 0.6
_ASKING_WEIGHT = 0.3
_MOST_CORRECTIONS = 6


class Postings(NamedTuple):
    """`body` and `context` are the sorted ids of the chunks that hold it, in their text and in their headings."""

    text: str
    share: float
    body: Ids
    context: Ids


def idf(count: Floats, total: int) -> Floats:
    """BM25's, as if there were twenty more texts, so that a word in a tiny workspace still counts."""
    return np.log1p((np.maximum(total - count, 0) + 20.5) / (count + 0.5))


def _count_between(postings: Ids, low: Ids, high: Ids) -> Ids:
    return postings.searchsorted(high, "right") - postings.searchsorted(low)


class Keywords:
    """`terms` are those that the corpus has. `unknown` is the share of the question that it lacks."""

    def __init__(self, question: Question, corpus: Corpus, is_word: Callable[[str], bool]) -> None:
        self._corpus = corpus
        self.corrections: dict[str, str] = {}
        found: dict[str, Postings] = {}
        lacking = 0.0
        asking = set(question.asking)
        for word in question.words:
            terms = self._terms_of(word)
            if not terms and len(self.corrections) < _MOST_CORRECTIONS and (meant := self._meant(word, is_word)):
                self.corrections[word] = meant
                terms = self._terms_of(meant)
            lacking += not any(term.text == word_terms(self.corrections.get(word, word))[-1] for term in terms)
            asking |= {term.text for term in terms if word in question.asking}
            found |= {term.text: term for term in terms}
        pairs = self._look_up(question.pairs, _PAIR_WEIGHT)
        found |= {term.text: term for term in pairs + self._look_up(question.characters, _CHARACTER_WEIGHT)}
        # Most pairs straddle two words, so what counts as lacking is a character that is in no known pair.
        paired = {character for term in pairs for character in term.text} if question.pairs else found
        lacking += sum(character not in paired for character in question.characters) / 2
        self.length = len(question.words) + len(question.characters) / 2
        self.unknown = lacking / max(self.length, 0.5)
        self.terms = [
            term._replace(share=term.share * _ASKING_WEIGHT) if term.text in asking else term for term in found.values()
        ]
        self.shares = np.array([term.share for term in self.terms])
        counts = np.array([len(term.body) + len(term.context) / 2 for term in self.terms])
        self.weights: Floats = self.shares * idf(counts, corpus.size)
        self.rarest = float(idf(np.ones(1), corpus.size)[0])

    def _look_up(self, texts: tuple[str, ...], share: float) -> list[Postings]:
        postings = self._corpus.postings
        terms = (Postings(text, share, postings("body", text), postings("context", text)) for text in texts)
        return [term for term in terms if len(term.body) or len(term.context)]

    def _terms_of(self, word: str) -> list[Postings]:
        texts = word_terms(word)
        return self._look_up(texts, len(texts) ** -0.5)

    def _meant(self, word: str, is_word: Callable[[str], bool]) -> str | None:
        """The word in the notes that an unknown one is a slip for, or the start of."""
        typed = word_terms(word)[0]
        if len(word) < 4 or not word.isascii() or not word.isalnum() or word.isdigit():
            return None
        if not word.isalpha():  # A short commit hash.
            options = self._corpus.terms_starting(typed) if len(word) >= 6 else []
        elif is_word(word):
            return None
        else:
            known = [term for term in self._corpus.terms_starting(typed[0]) if term.isalpha()]
            reach = 1 if len(word) < 7 else 2
            near = [
                (distance, -len(term), term)
                for spelling in {typed, word}
                for term, distance, _ in process.extract(spelling, known, scorer=OSA.distance, score_cutoff=reach + 3)
            ]
            options = [term for *_, term in sorted(near)]
        for term in self._look_up(tuple(dict.fromkeys(options[:8])), 1):
            for spelled in self._spellings(term):
                closest = min(OSA.distance(word, spelled), OSA.distance(typed, term.text) + (len(typed) < 6))
                if not word.isalpha() or closest <= (1 if len(word) < 7 else 2):
                    return spelled
        return None

    def _spellings(self, term: Postings) -> list[str]:
        rows = self._corpus.rows(np.concatenate([term.body[:3], term.context[:1]]))
        text = fold(" ".join(f"{row.text} {row.heading}" for row in rows))
        words = {part for token in tokens(text) for part in parts_of_word(token.word)}
        return sorted(word for word in words if word_terms(word) == (term.text,))

    def best(self, count: int, within: Corpus | None = None) -> Ids:
        """The chunks with the most weight of terms, best first."""
        lists = [(term.body, term.context) for term in self.terms]
        if within is not None:
            lists = [(within.visible(body), within.visible(context)) for body, context in lists]
        postings = [ids for pair in lists for ids in pair]
        if not postings:
            return np.zeros(0, np.int64)
        weights = np.repeat(np.outer(self.weights, (1, 0.5)).ravel(), [len(ids) for ids in postings])
        ids = np.concatenate(postings)
        order = ids.argsort(kind="stable")  # Merges the sorted runs, in linear time.
        ids, weights = ids[order], weights[order]
        starts = np.flatnonzero(np.diff(ids, prepend=-1))
        scores = np.add.reduceat(weights, starts) if len(ids) else weights
        cut = np.partition(scores, -count)[-count] if len(scores) > count else 0
        top = np.flatnonzero(scores >= cut)
        return ids[starts[top[np.argsort(-scores[top], kind="stable")[:count]]]]

    def held(self, ids: Ids, before: int = 0, after: int = 0, *, context: bool = False) -> NDArray[np.bool_]:
        """For each chunk and term, whether it is in the chunk, or so many before or after it in the file."""
        low, high = ids - before, ids + after
        columns = [_count_between(term.context if context else term.body, low, high) > 0 for term in self.terms]
        return np.array(columns, bool).reshape(len(self.terms), len(ids)).T
