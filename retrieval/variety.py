"""Hits for a reader with a budget: a list that was asked for comes whole, and nothing is said twice."""

from collections.abc import Sequence
from datetime import date
from functools import cache, lru_cache
from itertools import takewhile

import numpy as np

from ..indexer.store import PLACE_BITS, Row
from ..language.keywords import is_content_term, terms_of
from ..language.lexicon import words
from ..language.records import Standing, Voice
from ..language.sentences import is_question
from ..language.words import stem
from ..workspace.notes.blocks import Kind
from .hits import Hit, likeness, order, placed
from .kinds import LineKind
from .ranking import Ranking

_ALIKE, _PER_LIKENESS, _PER_NEIGHBOUR = 0.5, 3.0, 0.2
_SAYS_THE_SAME = 0.6  # a centred cosine
_NAMES_THE_LIST = 0.7  # of the question's keywords
_LONGEST_LIST, _LIST_BYTES = 40, 2500
_LOOKED_AT = 3
_LEAST_SHARE, _LEAST_SHARE_WITH_CUES = 0.007, 0.004
_WHEN_ANSWERED = 3.5
_FRAMING_TERMS = 6  # a category or a cited source may add so many to a statement


def without_stray_tool_text(ranking: Ranking, hits: list[Hit]) -> list[Hit]:
    """What a tool or plugin put into a saved chat is no one's memory, and comes only if the message has its words."""
    shares = ranking.signals["keywords.share"]

    def is_stray(hit: Hit) -> bool:
        record = hit.chunk.record
        return (
            (record.voice, record.standing) == (Voice.TOOL, Standing.RAW) and hit.place >= 0 and not shares[hit.place]
        )

    return [hit for hit in hits if not is_stray(hit)]


def _members(row: Row, near: Sequence[Row]) -> list[Row]:
    def same_list(other: Row) -> bool:
        return (other.heading, other.lead, other.kind) == (row.heading, row.lead, row.kind)

    above = takewhile(same_list, (other for other in reversed(near) if other.id < row.id))
    return [*reversed([*above]), *takewhile(same_list, (other for other in near if other.id >= row.id))]


def with_whole_list(ranking: Ranking) -> list[Hit]:
    """The hits, and every item of a list whose heading is what the question names, next to its best item."""
    hits, corpus = ranking.hits, ranking.candidates.corpus
    headed = ranking.signals["keywords.headings"] * (1 - ranking.candidates.keywords.unknown / 2)
    items = (hit for hit in hits[:_LOOKED_AT] if hit.chunk.kind in (Kind.BULLET, Kind.ROW))
    best = next((hit for hit in items if headed[hit.place] >= _NAMES_THE_LIST), None)
    if best is None:
        return hits
    rows = _members(best.row, corpus.rows(best.row.id + np.arange(-_LONGEST_LIST, _LONGEST_LIST + 1)))
    if len(rows) > _LONGEST_LIST or sum(len(row.text.encode()) for row in rows) > _LIST_BYTES:
        return hits
    found = {hit.row.twin: hit for hit in hits}
    for row in rows:
        hit = found.setdefault(row.twin, placed(row, corpus.chunk(row), "list", best.logit - 1))
        hit.boost("list", max(best.logit - 1 - hit.logit, 0))
    return sorted(found.values(), key=order)


@lru_cache(maxsize=4096)
def _statement(text: str, written: date | None) -> list[str]:
    """Its terms, without the day and time of writing, which a promoted line and its source give differently."""
    return terms_of(text.replace(str(written), "") if written else text)


@lru_cache(maxsize=4096)
def _words(stored_terms: str) -> frozenset[str]:
    return frozenset(term for term in stored_terms.split() if term.isalpha() and is_content_term(term))


@cache
def _denials_and_framing() -> tuple[frozenset[str], frozenset[str]]:
    return words("negation") | {"don", "doesn", "isn", "won"}, frozenset(map(stem, words("framing")))


def _adds_nothing(hit: Hit, better: Hit) -> bool:
    """Whether its words stand in the better hit in the same order, or head it, and both deny as much."""
    # Most pairs differ in a plain word, which the stored terms show at once.
    if len(_words(hit.row.body) - _words(better.row.body) - _words(better.row.context)) > _FRAMING_TERMS:
        return False
    mine, other = (_statement(c.record.text or c.text, c.record.written) for c in (hit.chunk, better.chunk))
    denials, framing = _denials_and_framing()
    if denials.intersection(mine) != denials.intersection(other) or hit.chunk.record.state != better.chunk.record.state:
        return False
    about = set(hit.chunk.record.subject[-1:]) - set(better.chunk.record.subject)
    heading = framing.union(better.row.context.split())
    rest = iter(other)
    said = [term for term in mine if is_content_term(term) and (term in other or term not in heading)]
    return len(said) >= (6 if about else 3) and all(term in rest for term in said)


def varied(hits: Sequence[Hit]) -> list[Hit]:
    """Each hit is held back by how much a better one is like it, and is folded into one that says it all."""
    alike = likeness(hits)
    sections = np.array([hash((hit.row.id >> PLACE_BITS, hit.row.heading)) for hit in hits])
    listed = np.array(["list" in hit.boosts or hit.place < 0 for hit in hits])
    logits = np.array([round(hit.logit, 4) for hit in hits])
    closest, neighbours = np.zeros(len(hits)), np.zeros(len(hits))
    chosen: list[int] = []
    for _ in hits:
        held = (_PER_LIKENESS * np.maximum(closest - _ALIKE, 0) + _PER_NEIGHBOUR * neighbours) * ~listed
        place = int(np.argmax(logits - held))
        hit, logits[place] = hits[place], -np.inf
        similar = (hits[at] for at in chosen if alike[place, at] > _SAYS_THE_SAME)
        if not listed[place] and (better := next((each for each in similar if _adds_nothing(hit, each)), None)):
            better.echoes.append(hit.row)
            continue
        if held[place]:
            hit.boost("repeat", -float(held[place]))
        chosen.append(place)
        closest = np.maximum(closest, alike[place])
        neighbours += sections == sections[place]
    return sorted((hits[place] for place in chosen), key=order)


def _has_every_word(hit: Hit, ranking: Ranking) -> bool:
    """Whether the message is a question, and this line has all of its keywords."""
    question, keywords = ranking.candidates.question, ranking.candidates.keywords
    is_known = is_question(question.text) and keywords.terms and not keywords.unknown
    return bool(is_known and keywords.held(np.array([hit.row.id], np.int64)).all())


def worth_their_room(hits: list[Hit], ranking: Ranking) -> list[Hit]:
    """The best hits, as far as each has some share of the chance to be the one that is needed.

    Where one line answers, few others do. Cues make the ranking surer, and a list needs many lines.
    """
    meaning = ranking.candidates.asked.meaning
    least = _LEAST_SHARE_WITH_CUES if meaning and meaning.cued.tables else _LEAST_SHARE
    least *= 1 - 0.9 * (meaning.kinds.of[LineKind.LISTING] if meaning else 0)
    least *= _WHEN_ANSWERED if _has_every_word(hits[0], ranking) else 1
    odds = np.exp([hit.logit - hits[0].logit for hit in hits])
    return [hit for hit, share in zip(hits, odds / odds.sum(), strict=True) if share >= least or hit is hits[0]]
