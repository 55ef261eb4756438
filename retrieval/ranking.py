"""Candidates to hits: scored, with the copies of a line folded into one."""

from collections import Counter
from collections.abc import Collection, Sequence
from enum import Enum, auto
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..embeddings.encoder import Reranker
from ..indexer.chunks import SERIES_BYTES, embedded_text
from ..indexer.store import PLACE_BITS, Ids
from ..language.markup import plain
from ..language.words import has_cjk, word_count
from ..workspace.privacy.layers import Layer, looks_like_a_copy
from .candidates import Candidates
from .hits import Hit, likeness, order
from .keywords import Floats
from .network import Network, network
from .signals import Frame, Signals, keyword_signals, signals_of, time_signals

RERANKED = 30
ASSURED_LINES = 2
_ALL_KEYWORDS = 0.99
_IDENTIFIER_FIRST = 30.0
_FEW_WORDS, _RARE = 2, 3  # words, and lines
_ASKED_FOR = 8.0  # logits
_SURE_NOTES = 3
_REPEAT = 0.5  # logits
_REWORDED = 0.75  # a centred cosine
# Until the model is ready, the score is BM25, with a bonus for the days that the question names.
_BY_KEYWORDS = Network({"signals": {"keywords.bm25": [8.0], "time.inside": [3.0]}, "bias": [-8.0], "output": []})


class Purpose(Enum):
    """A search wants the lines that answer. A reply also wants the rules and standing facts that bear on the message.

    A briefing is ranked as a reply is, and a second network adds what makes a line one of a topic's key lines.
    """

    SEARCH = auto()
    REPLY = auto()
    BRIEFING = auto()


def _by_whole_notes(scores: Floats, notes: Ids) -> Floats:
    """The scores, with the notes' best lines trading places so that a note with several good lines comes sooner.

    An answer that is spread over days is then in fewer of the first notes. The very best notes keep their places.
    """
    notes = np.unique(notes, return_inverse=True)[1]
    best = np.full(notes.max() + 1, -np.inf)
    np.maximum.at(best, notes, scores)
    together = np.bincount(notes, np.exp(scores - scores.max()))
    together[np.argsort(-best)[:_SURE_NOTES]] = np.inf
    traded = np.empty_like(best)
    traded[np.lexsort((best, together))] = np.sort(best)
    return np.where(scores == best[notes], traded[notes], np.minimum(scores, traded[notes] - 0.01))


def _have_the_rare_words(candidates: Candidates) -> NDArray[np.bool_]:
    """For a search of a word or two: the few lines that have them all, whatever else looks alike."""
    question, keywords = candidates.question, candidates.keywords
    ids = np.array([row.id for row in candidates.rows], np.int64)
    is_short = 0 < word_count(question.text) <= _FEW_WORDS and not question.period
    if not (is_short and keywords.terms) or keywords.unknown or keywords.corrections:
        return np.zeros(len(ids), bool)
    holders = (keywords.held(ids) | keywords.held(ids, context=True)).all(axis=1)
    is_rare = min(len(np.union1d(term.body, term.context)) for term in keywords.terms) <= _RARE
    return np.asarray(holders & is_rare)


def _with_long_term_memory(scores: Floats, ranking: "Ranking") -> Floats:
    """However busy a topic is, the best lines of MEMORY.md that name it stay among a briefing's."""
    candidates, best_first = ranking.candidates, np.argsort(-scores, kind="stable")
    naming = (at for at in best_first if ranking.signals["keywords.share_with_headings"][at] > _ALL_KEYWORDS)
    kept = [at for at in naming if candidates.corpus.file(candidates.rows[at].id).note.layer is Layer.LONG_TERM]
    lifted = scores.copy()
    lifted[kept[:ASSURED_LINES]] = np.maximum(scores[kept[:ASSURED_LINES]], scores[best_first[:RERANKED][-1]])
    return lifted


def _network_for(candidates: Candidates, purpose: Purpose) -> Network:
    if candidates.asked.meaning is None:
        return _BY_KEYWORDS
    return network("search" if purpose is Purpose.SEARCH else "reply")


class Ranking:
    """The candidates, scored. It needs the corpus only while it is made.

    `asked_for` are chunks of a sort that the question asks for, such as open items.
    """

    def __init__(
        self, candidates: Candidates, count: int, purpose: Purpose = Purpose.SEARCH, asked_for: Collection[int] = ()
    ) -> None:
        self.candidates = candidates
        frame, self._network = Frame(candidates), _network_for(candidates, purpose)
        self.signals = signals_of(frame) if candidates.asked.meaning else keyword_signals(frame) | time_signals(frame)
        self._inputs = self._network.inputs(self.signals)
        scores = self.logits = self._network.logits(self._inputs)
        if purpose is Purpose.BRIEFING and candidates.asked.meaning:
            further = network("briefing")
            scores = _with_long_term_memory(scores + further.logits(further.inputs(self.signals)), self)
        rows, question = candidates.rows, candidates.question
        # Someone who types an identifier alone wants the lines that have it, whatever else looks alike.
        only_identifiers = question.words == question.identifiers and not question.characters
        exact = (self.signals["keywords.identifier"] > 0) * only_identifiers
        exact = exact if exact.any() else _have_the_rare_words(candidates)
        wanted = np.array([row.id in asked_for for row in rows])
        scores = scores + _ASKED_FOR * wanted
        best: dict[bytes, int] = {}
        for place in np.argsort(-(scores + _IDENTIFIER_FIRST * exact), kind="stable").tolist():
            best.setdefault(rows[place].twin, place)
        places = np.array(list(best.values()))
        moved = np.zeros(len(scores))
        dated = [at for at in places if rows[at].day]
        if purpose is Purpose.SEARCH and dated and not exact.any():
            notes = np.array([rows[at].id for at in dated]) >> PLACE_BITS
            moved[dated] = _by_whole_notes(scores[dated], notes) - scores[dated]
            places = places[np.argsort(-(scores + moved)[places], kind="stable")]
        places = places[:count].tolist()
        self.hits = [Hit(at, rows[at], candidates.corpus.chunk(rows[at]), float(scores[at])) for at in places]
        for hit in compress(self.hits, moved[places]):
            hit.boost("note", float(moved[hit.place]))
        for hit in compress(self.hits, wanted[places]):
            hit.boosts["asked_for"] = _ASKED_FOR
        if (meaning := candidates.asked.meaning) and candidates.vectors is not None:
            vectors = meaning.scale.centred(candidates.vectors[candidates.places[places]])
            for hit, vector in zip(self.hits, vectors, strict=True):
                hit.vector = vector
        self.exact = exact
        self._hold_back_repeats()
        self._settle()

    def _hold_back_repeats(self) -> None:
        """Each further issue of one report, and each reworded copy of a better hit, tells the reader less."""
        issues: Counter[bytes] = Counter()
        for hit in sorted(self.hits, key=order):
            if repeats := issues[hit.row.twin[:SERIES_BYTES]]:
                hit.boost("repeat", -_REPEAT * min(repeats, 6))
            issues[hit.row.twin[:SERIES_BYTES]] += 1
        top = self.hits[:RERANKED]
        corpus = self.candidates.corpus
        twins = corpus.ids_by("twin", (hit.row.twin for hit in top if looks_like_a_copy(hit.chunk.path)))
        paths = ([corpus.file(chunk_id).note.path for chunk_id in twins.get(hit.row.twin, ())] for hit in top)
        copied = np.array([bool(places) and all(map(looks_like_a_copy, places)) for places in paths])
        if copied.any():
            for hit in compress(top, (likeness(top)[:, ~copied] > _REWORDED).any(axis=1) & copied):
                hit.boost("repeat", -4 * _REPEAT)

    def _settle(self) -> None:
        others = max((hit.logit for hit in self.hits if not self.exact[hit.place]), default=-np.inf)
        lowest = min((hit.logit for hit in self.hits if self.exact[hit.place]), default=np.inf)
        for hit in self.hits:
            if self.exact[hit.place] and lowest <= others:
                hit.boost("identifier", others - lowest + 1)
        self.hits.sort(key=order)

    def reranker_signals(self, reranker: Reranker) -> Signals | None:
        """What the cross-encoder makes of the best hits. None if it can't read their language."""
        hits, around = self.hits[:RERANKED], self.candidates.around
        passages = []
        for hit in hits:
            before = around[max(self.candidates.places[hit.place] - 1, 0)]
            answers = self.signals["neighbours.was_asked"][hit.place]
            passages.append(f"{plain(before.text)[-160:]}\n" * int(answers) + embedded_text(hit.chunk))
        question = self.candidates.question.text
        if not reranker.multilingual and any(map(has_cjk, [question, *passages[:5]])):
            return None
        scores = reranker.score(question, passages).astype(float)
        places = [hit.place for hit in hits]
        foreign = self.signals["meaning.foreign"][places]
        gap = (scores - scores.max()) / 4
        return {
            "reranker.score": scores / 4,
            "reranker.gap": gap,
            "reranker.best": np.exp(2 * gap),
            "reranker.trusted_gap": gap / (1 + np.exp(-scores.max() / 2)),
            "reranker.foreign_gap": gap * foreign,
            "reranker.chat_gap": gap * self.signals["question.chat"][places],
            "reranker.foreign": foreign,
            "reranker.first_stage": self.logits[places] - self.logits[places].max(),
        }

    def rerank(self, reranker: Reranker) -> None:
        """Move the best hits by what the cross-encoder adds to what is known. They stay above the rest."""
        if self.candidates.asked.meaning and (signals := self.reranker_signals(reranker)):
            deep = network("reranking")
            hits, rest = self.hits[:RERANKED], self.hits[RERANKED:]
            before = np.array([hit.logit for hit in hits])
            after = before + deep.logits(deep.inputs(signals))
            after += before.max() - after.max()
            for hit, change in zip(hits, after - before, strict=True):
                hit.boost("reranker", float(change))
            overlap = rest[0].logit - after.min() if rest else -1
            for hit in rest if overlap >= 0 else ():
                hit.boost("reranker", -float(overlap) - 0.01)
            self._settle()

    def explain(self, shown: Sequence[Hit]) -> None:
        """Split the logit of each of our hits that is among these."""
        typical, wanted = self._inputs.mean(axis=0), {id(hit) for hit in shown}
        for hit in self.hits:
            if id(hit) in wanted:
                hit.parts = self._network.parts(self._inputs[hit.place], typical)
