"""The numbers that a candidate is ranked by. Each is named `group.signal`, and none depends on the model's scale."""

import re
from itertools import pairwise

import numpy as np

from ..indexer.store import PLACE_BITS, Ids, Row
from ..language.keywords import word_terms
from ..language.lexicon import pattern
from ..language.values import respelled
from ..language.words import fold
from ..workspace.blocks import Kind
from ..workspace.layers import Layer
from .candidates import Candidates
from .keywords import Floats
from .traits import Manner, Traits, label_terms, manner_of, traits_of

Signals = dict[str, Floats]

_PEERS = 12
_OF_A_PERIOD = (
    "time.inside",
    "time.inside_short",
    "time.soon_after",
    "time.soon_before",
    "time.mentioned",
    "time.asked",
)


def _relative(values: Floats) -> Floats:
    return values / max(values.max(), 1e-9)


def _rank(values: Floats) -> Floats:
    """1 for the best, falling with the number of candidates that are better."""
    better = len(values) - np.sort(values).searchsorted(values + 1e-6)
    return 1 / np.sqrt(1 + better)


def holds_identifier(row: Row, identifier: str) -> bool:
    """Whether the chunk has the identifier whole: `v2.14.1` is not in `v2.14.10`."""
    whole = word_terms(identifier)[-1]
    if whole.rpartition("_")[2][:3] not in f"{row.body} {row.context}":
        return False
    text = fold(f"{row.text}\n{row.heading}")
    form = rf"(?<![a-z\d])v?{re.escape(identifier.removeprefix('v'))}(?![a-z\d]|\.\d)"
    return re.search(form, text) is not None or identifier in respelled(text)


class _Extractor:
    def __init__(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self.rows = candidates.rows
        self.places = candidates.places
        around = candidates.around
        self.around_ids = np.array([row.id for row in around], np.int64)
        self.ids = self.around_ids[self.places]
        manners, traits = [manner_of(row.text) for row in around], [traits_of(row.text) for row in self.rows]
        self.around_traits = dict(zip(Manner._fields, np.array(manners, float).T, strict=True))
        self.traits = dict(zip(Traits._fields, np.array(traits, float).T, strict=True))
        self.headings = np.unique([hash(row.heading) for row in around], return_inverse=True)[1]
        self.days = np.array([row.day for row in self.rows])
        self.sides = {"before": self._beside(-1), "after": self._beside(1)}

    def _beside(self, step: int) -> tuple[Ids, Floats]:
        """Where each candidate's neighbour is in `around`, and 1 if it has one in its own section."""
        places = np.clip(self.places + step, 0, len(self.around_ids) - 1)
        beside = (self.around_ids[places] == self.ids + step) & (self.headings[places] == self.headings[self.places])
        return places, beside.astype(float)

    def flag(self, value: object) -> Floats:
        return np.full(len(self.ids), float(value))  # pyright: ignore[reportArgumentType]

    def keywords(self) -> Signals:
        keywords, ids = self.candidates.keywords, self.ids
        weights = keywords.weights
        total = max(weights.sum(), 1e-9)
        own, above = keywords.held(ids), keywords.held(ids, context=True)
        either = own | above
        shortness = 1 / (0.75 + 0.25 * np.exp(self.traits["length"]))
        bm25 = (own @ weights) * shortness + 0.6 * ((above & ~own) @ weights)
        texts = [term.text for term in keywords.terms]
        asked = frozenset(texts)
        labelled = np.array([not asked.isdisjoint(label_terms(row.text)) for row in self.rows], float)
        phrases = [f" {first} {second} " for first, second in pairwise(texts[:12])]
        in_a_row = [sum(phrase in f" {row.body} " for phrase in phrases) for row in self.rows]
        identifiers = self.candidates.question.identifiers[:8]
        exact = [sum(holds_identifier(row, name) for name in identifiers) for row in self.rows]
        signals = {
            "keywords.share": own @ weights / total,
            "keywords.share_with_headings": either @ weights / total,
            "keywords.words": either @ keywords.shares / max(keywords.shares.sum(), 1e-9),
            "keywords.weight": np.log1p(either @ weights / keywords.rarest),
            "keywords.rarest": (own * weights).max(axis=1, initial=0) / keywords.rarest,
            "keywords.bm25": _relative(bm25),
            "keywords.rank": _rank(bm25) * (bm25 > 0),
            "keywords.headings": above @ weights / total,
            "keywords.label": labelled,
            "keywords.other_label": (1 - labelled) * self.traits["labelled"] * labelled.mean(),
            "keywords.phrase": np.minimum(in_a_row, 2) / 2,
            "keywords.identifier": np.array(exact) / max(len(identifiers), 1),
            "question.best_share": self.flag((either @ weights).max() / total),
            "question.unknown": self.flag(keywords.unknown),
            "question.length": self.flag(np.log1p(keywords.length) - 1.5),
            "question.identifier": self.flag(any(exact)),
            "file.bm25": _relative(keywords.file_scores(ids)),
        }
        for side, step in (("before", -1), ("after", 1)):
            held = keywords.held(ids + step) * self.sides[side][1][:, None]
            signals[f"neighbours.share_{side}"] = held @ weights / total
            signals[f"neighbours.adds_{side}"] = (held * ~either) @ weights / total
        signals["neighbours.two_before"] = keywords.held(ids - 2) @ weights / total * self.sides["before"][1]
        for reach in (2, 6):
            signals[f"neighbours.within_{reach}"] = _relative((keywords.held(ids, reach, reach) | above) @ weights)
        return signals

    def meaning(self, keywords: Floats) -> Signals:
        meaning = self.candidates.meaning
        if meaning is None:
            return {}
        scale, query = meaning.scale, meaning.query
        moved = meaning.vectors - scale.mean
        raw, white = (moved @ scale.standard(direction) for direction in (query, scale.whitened(query)))
        own, own_white = raw[self.places], white[self.places]
        centred = scale.centred(meaning.vectors[self.places])
        cosine = centred @ scale.centred(query)
        first_guess = own + own_white + 3 * keywords
        peers = np.argsort(-first_guess, kind="stable")[:_PEERS]
        trust = np.exp((first_guess[peers] - first_guess.max()) / 2)
        alike = np.maximum(centred @ centred[peers].T, 0) * (np.arange(len(own))[:, None] != peers)
        age = np.sign(self.days[:, None] - self.days[peers])
        foreign = np.abs(self.traits["chinese"] - traits_of(self.candidates.question.text).chinese) > 0.5
        best_of_its_language = np.where(foreign, own[foreign].max(initial=0), own[~foreign].max(initial=0))
        files = np.unique(self.ids >> PLACE_BITS, return_inverse=True)[1]
        best_in_file = np.zeros(files.max() + 1)
        np.maximum.at(best_in_file, files, np.exp((first_guess - first_guess.max()) / 3))
        signals = {
            "meaning.z": own / 3,
            "meaning.gap": (own - own.max()) / 2,
            "meaning.rank": _rank(own),
            "meaning.cosine": cosine * 3,
            "meaning.gap_in_language": (own - best_of_its_language) / 2,
            "meaning.foreign": foreign.astype(float),
            "whitened.z": own_white / 4,
            "whitened.gap": (own_white - own_white.max()) / 3,
            "whitened.rank": _rank(own_white),
            "question.best_z": self.flag(own_white.max() / 4),
            "currency.has_newer": (alike * trust * (age < 0) * self.traits["has_change"][peers]).max(axis=1) * 2,
            "currency.has_older": (alike * trust * (age > 0)).max(axis=1) * 2,
            "file.best": best_in_file[files],
        }
        for side, (places, present) in self.sides.items():
            signals[f"neighbours.z_{side}"] = raw[places] * present / 3
            signals[f"neighbours.whitened_{side}"] = white[places] * present / 4
            signals[f"neighbours.best_{side}"] = np.exp(np.minimum(white[places] - own_white.max(), 0) / 2) * present
        return signals

    def time(self) -> Signals:
        question, days = self.candidates.question, self.days
        dated = days > 0
        signals = {"currency.recent": np.exp((days - days.max()) / 30) * dated, "text.dated": dated.astype(float)}
        signals |= dict.fromkeys(_OF_A_PERIOD, self.flag(0))
        if question.period:
            first, last = (day.toordinal() for day in question.period)
            inside = (days >= first) & (days <= last)
            words = question.period_words
            mentions = [bool(words) and all(f" {word} " in f" {row.body} " for word in words) for row in self.rows]
            signals |= {
                "time.inside": inside * 1.0,
                "time.inside_short": inside / np.sqrt(last - first + 1),
                "time.soon_after": np.exp(-np.maximum(days - last, 0) / 7) * (days > last),
                "time.soon_before": np.exp(-np.maximum(first - days, 0) / 7) * (days < first),
                "time.mentioned": np.array(mentions, float),
                "time.asked": self.flag(True),
            }
        return signals

    def text(self) -> Signals:
        traits, asked = self.traits, self.candidates.question.text
        notes = [self.candidates.corpus.file(row.id).note for row in self.rows]
        signals = {f"text.{name}": values for name, values in traits.items() if name != "chinese"}
        chatty = self.around_traits["labelled"] * np.maximum(self.around_traits["exclaims"], self.around_traits["asks"])
        before, present = self.sides["before"]
        return signals | {
            "text.answers_when": traits["has_time"] * bool(pattern("asks.when").search(asked)),
            "text.answers_amount": traits["has_number"] * bool(pattern("asks.amount").search(asked)),
            "text.answers_why": traits["has_reason"] * bool(pattern("asks.why").search(asked)),
            "text.answers_name": traits["has_name"] * bool(pattern("asks.name").search(asked)),
            "text.curated": np.array([note.layer in (Layer.LONG_TERM, Layer.PROFILE) for note in notes], float),
            "text.heading": np.array([row.kind == Kind.HEADING for row in self.rows], float),
            "text.length_in_chat": traits["length"] * traits["labelled"] * min(1, 3 * chatty.mean()),
            "question.chat": self.flag(chatty.mean()),
            "neighbours.opens_section": 1 - present,
            "neighbours.closes_section": 1 - self.sides["after"][1],
            "neighbours.was_asked": self.around_traits["asks"][before] * present,
        }


def signals_of(candidates: Candidates) -> Signals:
    """A number for each candidate under each name. Those that need vectors are absent without them."""
    extractor = _Extractor(candidates)
    keywords = extractor.keywords()
    return keywords | extractor.meaning(keywords["keywords.bm25"]) | extractor.time() | extractor.text()
