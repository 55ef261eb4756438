"""Using the links: an outdated hit is marked, with its near-exact copies, and its successor is put before it."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np
from rapidfuzz import fuzz

from ..indexer.chunks import Chunk
from ..indexer.corpus import Corpus
from ..language.records import Act, Voice
from ..workspace.annotations.links import Links
from ..workspace.annotations.store import Link
from .hits import Hit, order, placed
from .results import Place

_HELD_BACK = 1.0  # logits
_NEAR_EXACT = 85  # of 100


def _linked(hits: Sequence[Hit], corpus: Corpus, links: Links) -> Iterator[tuple[Hit, Link]]:
    """Each hit with the last link of its entry, or else of another that says the very same."""
    twins = corpus.ids_by("twin", (hit.row.twin for hit in hits))
    entries = corpus.entries_of(np.array([chunk_id for ids in twins.values() for chunk_id in ids], np.int64))
    for hit in hits:
        same = [hit.row.entry, *(entries[chunk_id] for chunk_id in twins[hit.row.twin])]
        if link := next((link for link in map(links.last, same) if link and link.new not in same), None):
            yield hit, link


def _successor(link: Link, hits: list[Hit], corpus: Corpus) -> Hit | Place:
    """The hit that the link leads to. If it isn't among the hits, it is added at their end."""
    rows = corpus.rows(np.array(corpus.ids_by("entry", [link.new]).get(link.new, []), np.int64))
    if not rows:
        return Place(link.path, 0, link.day)
    twins = {row.twin for row in rows}
    if not any(hit.row.twin in twins for hit in hits):
        hits.append(placed(rows[0], corpus.chunk(rows[0]), "successor", hits[-1].logit - 0.01))
    return next(hit for hit in hits if hit.row.twin in twins)


def _is_near_copy(chunk: Chunk, old: Chunk, new: Hit | Place) -> bool:
    """Whether it says what the outdated line says, with the same numbers, and was written no later."""
    latest = old.date or (new.chunk.date if isinstance(new, Hit) else new.date) or date.max
    text, said = chunk.record.text, old.record.text
    likeness = fuzz.ratio(text, said, score_cutoff=_NEAR_EXACT)
    if not likeness or (chunk.date or date.min) > latest or re.findall(r"\d+", text) != re.findall(r"\d+", said):
        return False
    return not isinstance(new, Hit) or likeness > fuzz.ratio(text, new.chunk.record.text)


def _is_spared(hit: Hit, new: Hit | Place, corpus: Corpus, links: Links) -> bool:
    """A rule in MEMORY.md or USER.md is marked for a copy's sake only if the successor is the owner's own words."""
    if isinstance(new, Hit) and new.chunk.record.voice is Voice.OWNER:
        return False
    twins = map(corpus.chunk, corpus.rows(np.array(corpus.ids_by("twin", [hit.row.twin])[hit.row.twin], np.int64)))
    return any(each.layer.curated and each.record.act is Act.RULE and not links.last(each.entry) for each in twins)


def with_successors(hits: list[Hit], corpus: Corpus, links: Links, *, of_the_past: bool) -> list[Hit]:
    """The hits, best first. For a question `of_the_past`, an outdated one keeps its place before its successor."""
    if not links:
        return hits
    found = list(hits)
    marked = [(old, _successor(link, found, corpus)) for old, link in _linked(hits, corpus, links)]
    taken = {id(hit) for pair in marked for hit in pair}
    for hit in (hit for hit in hits if id(hit) not in taken):
        marked += [(hit, new) for old, new in marked if _is_near_copy(hit.chunk, old.chunk, new)][:1]
    for old, new in marked:
        if not _is_spared(old, new, corpus, links):
            old.superseded_by = new
            if isinstance(new, Hit):
                new.superseded_by = None if new.superseded_by is old else new.superseded_by
                new.boost("successor", max(old.logit - new.logit + (-0.01 if of_the_past else 0.01), 0))
            if not of_the_past:
                old.boost("outdated", -_HELD_BACK)
    return sorted(found, key=order)
