"""A question's terms, looked up: which chunks hold each, how much each counts, and what a typo stood for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..indexer.corpus import Corpus
from ..indexer.store import PLACE_BITS, Ids
from ..language.inflections import form_term, may_be_foreign, stems_of, word_in
from ..language.keywords import HAS_LINKS, in_snake_case, link_term, word_terms
from ..language.recognition import language_of
from ..language.words import fold, parts_of_word, tokens
from .questions import Question

Floats = NDArray[np.float64]

_CHARACTER_WEIGHT = 0.3
_PAIR_WEIGHT = 0.6
_ASKING_WEIGHT = 0.3
_MOST_CORRECTIONS = 6
_MOST_FORMS, _MOST_PAGES = 400, 20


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
        self._has_links = len(corpus.postings("context", HAS_LINKS)) > 0
        spelled = {fold(token.word): token.word for token in tokens(question.text)}
        inflects = may_be_foreign(question.text)
        for word in question.words:
            as_written = spelled.get(word, word)
            terms = self._terms_of(word) or self._terms_of(in_snake_case(as_written))
            terms = (
                self._with_other_forms(as_written.lower(), terms) if inflects and len(word_terms(word)) == 1 else terms
            )
            if not terms and len(self.corrections) < _MOST_CORRECTIONS and (meant := self._meant(word, is_word)):
                self.corrections[word] = meant
                terms = self._terms_of(meant)
            whole = word_terms(self.corrections.get(word, word))[-1], word_terms(in_snake_case(as_written))[-1]
            lacking += not any(term.text in whole for term in terms)
            asking |= {term.text for term in terms if word in question.asking}
            found |= {term.text: term for term in terms}
        pairs = self._look_up(question.pairs, _PAIR_WEIGHT)
        found |= {term.text: term for term in pairs + self._look_up(question.characters, _CHARACTER_WEIGHT)}
        # Most pairs straddle two words, so what counts as lacking is a character that is in no known pair.
        paired = {character for term in pairs for character in term.text} if question.pairs else found
        lacking += sum(character not in paired for character in question.characters) / 2
        self.length = len(question.words) + len(question.characters) / 2
        # With no list of a language's small words, about half of what is lacking is only those.
        has_no_lists = not question.text.isascii() and language_of(question.text) is None
        self.unknown = lacking / max(self.length, 0.5) / (2 if has_no_lists else 1)
        self.terms = [
            term._replace(share=term.share * _ASKING_WEIGHT) if term.text in asking else term for term in found.values()
        ]
        self.shares = np.array([term.share for term in self.terms])
        counts = np.array([len(term.body) + len(term.context) / 2 for term in self.terms])
        self.weights: Floats = self.shares * idf(counts, corpus.size)
        self.rarest = float(idf(np.ones(1), corpus.size)[0])

    def _with_linking_lines(self, context: Ids) -> Ids:
        """A line with a wikilink names the page, and so has the words that head the page's first entry."""
        firsts = context[context % (1 << PLACE_BITS) == 0][:_MOST_PAGES].tolist() if self._has_links else []
        pages = (self._corpus.file(chunk_id).note for chunk_id in firsts)
        linking = [self._corpus.postings("context", link_term(page.path)) for page in pages if page.date is None]
        return np.unique(np.concatenate([context, *linking])) if linking else context

    def _look_up(self, texts: tuple[str, ...], share: float) -> list[Postings]:
        postings = self._corpus.postings
        terms = (
            Postings(text, share, postings("body", text), self._with_linking_lines(postings("context", text)))
            for text in texts
        )
        return [term for term in terms if len(term.body) or len(term.context)]

    def _with_other_forms(self, word: str, exact: list[Postings]) -> list[Postings]:
        """One more term, for the word with any ending. Where it also stands as typed, the two share its weight."""
        if not (stems := stems_of(word)):
            return exact
        start = min((stem for _, stem in stems if form_term(word).startswith(form_term(stem))), key=len)
        alike = self._corpus.terms_starting(form_term(start))[:_MOST_FORMS]
        forms = [
            *exact,
            *self._look_up(tuple(term for term in alike if not stems.isdisjoint(stems_of(word_in(term)))), 1),
        ]
        if not forms:
            return exact
        body, context = (np.unique(np.concatenate(ids)) for ids in zip(*(form[2:] for form in forms), strict=True))
        if not exact:
            return [Postings(word_terms(fold(word))[-1], 1, body, context)]
        if len(body) + len(context) == len(exact[0].body) + len(exact[0].context):
            return exact
        return [exact[0]._replace(share=0.3), Postings(form_term(start), 0.7, body, context)]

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
