"""The entries within a group's reach that repeat private memory."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, compress, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer

from ...indexer.chunks import Chunk
from ...indexer.indexes import BOTH, Indexes
from ...indexer.pairing import Embedded, embedded, nearest_of
from ...language.markup import bare
from ...language.sentences import split
from ...workspace.layout import Workspace
from ...workspace.notes.entries import Entry
from ...workspace.notes.stamps import read_stamp
from ..judging.judge import FEWEST_LOOSE_TERMS, LOOSE_REPEATS, Judge, distinct_words

_FEWEST_TERMS = 2
_FEWEST_SENTENCES = 2000  # In fewer, every word would seem common.
_LONG_ODDS = 100
_AT_ONCE = 512
_CANDIDATES = 3
_CLOSE_IN_THEIR_SETTINGS = 0.93


class Sentence(NamedTuple):
    text: str
    chunks: list[Chunk]


class _Pair(NamedTuple):
    shared: Sentence
    private: Sentence


def _sentences(chunks: Sequence[Chunk]) -> list[Sentence]:
    """Each different sentence once. A fact gives itself away under any heading, and amid any other sentences."""
    holders: dict[str, list[Chunk]] = {}
    for chunk in chunks:
        for text in {text: None for line in chunk.text.split("\n") for text in split(bare(line))}:
            if len(distinct_words(text)) >= _FEWEST_TERMS:
                holders.setdefault(text, []).append(chunk)
    return [Sentence(*item) for item in holders.items()]


def _alike_in_words(shared: list[Sentence], private: list[Sentence]) -> Iterator[_Pair]:
    """For each shared sentence, the private ones that it holds most of, or that hold most of it."""
    texts = [sentence.text for sentence in (*shared, *private)]
    terms = csr_array(CountVectorizer(analyzer=distinct_words, binary=True).fit_transform(texts))  # pyright: ignore
    sizes, count = terms.sum(axis=1), max(len(texts), _FEWEST_SENTENCES)
    in_private = csr_array(terms[len(shared) :].T)
    rarities = np.log(count / terms.sum(axis=0))
    for start in range(0, len(shared), _AT_ONCE):
        block = terms[start : min(start + _AT_ONCE, len(shared))]
        # "Needs review" stands in many a line by chance. The words in common must be too rare for that.
        common = (block @ in_private) * (csr_array(block * rarities) @ in_private > np.log(count * _LONG_ODDS))
        for number, (first, end) in enumerate(pairwise(common.indptr), start):
            others, counts = common.indices[first:end], common.data[first:end]
            shares = counts / np.minimum(sizes[len(shared) + others], max(sizes[number], FEWEST_LOOSE_TERMS))
            for place in np.lexsort((others, -counts, -shares))[:_CANDIDATES]:
                if shares[place] >= LOOSE_REPEATS[1][0]:
                    yield _Pair(shared[number], private[others[place]])


def _alike_in_meaning(shared: Embedded, private: Embedded, judge: Judge) -> Iterator[_Pair]:
    """Whole entries whose stored vectors are close, which finds a rewording or a translation."""
    for chunks, nearest in nearest_of(shared, private, 1):
        text, other = chunks[0].record.text, nearest[0].chunk.record.text
        close = judge.on_its_scale(nearest[0].cosine, text + other) >= _CLOSE_IN_THEIR_SETTINGS
        if close and len(distinct_words(text)) >= _FEWEST_TERMS:
            yield _Pair(Sentence(text, chunks), Sentence(other, [near.chunk for near in nearest]))


class _Copies:
    """Private text that was made from a shared note, which then gives nothing away."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._entries_of = cache(self._entries)

    def _entries(self, path: str) -> dict[int, Entry]:
        note = self._workspace.note(path)
        entries = self._workspace.entries(note) if note else []
        return {line: entry for entry in entries for line in range(entry.start_line, entry.end_line + 1)}

    def is_copy(self, private: Chunk, shared: Chunk) -> bool:
        path = PurePosixPath(private.path)
        if "dreaming" in path.parts or path.stem == f"{PurePosixPath(shared.path).stem}-compressed":
            return True
        entry = self._entries_of(private.path).get(private.start_line)
        return bool(entry and (entry.managed or any(s.path == shared.path for s in read_stamp(entry.text).sources)))


class Repeat(NamedTuple):
    """`said` is the private sentence that the shared entry gives away."""

    shared: Chunk
    private: Chunk
    said: str


def repeats(indexes: Indexes, is_reached: Callable[[Chunk], bool], is_private: Callable[[Chunk], bool]) -> list[Repeat]:
    """Each chunk that is within reach, once for each private sentence that it gives away."""
    every = embedded(indexes, BOTH)
    reached, private = every.only(is_reached), every.only(is_private)
    shared_sentences, private_sentences = (_sentences(list(chain(*side.chunks))) for side in (reached, private))
    if not (shared_sentences and private_sentences):
        return []
    judge, copies, found = Judge(indexes.encoder), _Copies(indexes.workspace), []
    pairs = [*_alike_in_words(shared_sentences, private_sentences), *_alike_in_meaning(reached, private, judge)]
    for pair in compress(pairs, judge.repeat_loosely([(pair.private.text, pair.shared.text) for pair in pairs])):
        for shared in pair.shared.chunks:
            if original := next((each for each in pair.private.chunks if not copies.is_copy(each, shared)), None):
                found.append(Repeat(shared, original, pair.private.text))
    return found
