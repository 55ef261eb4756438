"""What can be told from a text's wording alone, whatever is searched for."""

import re
from functools import lru_cache
from math import log1p
from typing import NamedTuple

from ...language.keywords import terms_of
from ...language.lexicon import pattern
from ...language.markup import plain, split_label
from ...language.words import count_cjk

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]|[\"“《「]")


class Manner(NamedTuple):
    """The few traits that are needed of a candidate's neighbours too."""

    asks: float
    exclaims: float
    labelled: float


def manner_of(text: str) -> Manner:
    return Manner("?" in text or "？" in text, "!" in text or "！" in text, bool(label_terms(text)))


class Traits(NamedTuple):
    length: float
    chinese: float
    asks: float
    exclaims: float
    speaks_of_self: float
    addresses: float
    has_number: float
    has_time: float
    has_reason: float
    has_name: float
    has_change: float
    labelled: float


@lru_cache(maxsize=20_000)
def traits_of(text: str) -> Traits:
    words = plain(text)
    size, lower, manner = len(words.encode(errors="replace")), words.lower(), manner_of(text)
    return Traits(
        length=log1p(size) - 4.5,
        chinese=min(1.0, 6 * count_cjk(words) / max(size, 1)),
        asks=manner.asks,
        exclaims=manner.exclaims,
        speaks_of_self=min(len(pattern("trait.self").findall(words)), 3) / 3,
        addresses=min(len(pattern("trait.you").findall(words)), 3) / 3,
        has_number=any(map(str.isdigit, words)),
        has_time=bool(pattern("trait.when", lowered=True).search(lower)),
        has_reason=bool(pattern("reason", lowered=True).search(lower)),
        has_name=bool(_NAME.search(words)),
        has_change=bool(pattern("change", lowered=True).search(lower)),
        labelled=manner.labelled,
    )


@lru_cache(maxsize=20_000)
def label_terms(text: str) -> frozenset[str]:
    """The terms of the speaker or label that a line opens with, as in `Ana: ...` or `**Port:** ...`."""
    return frozenset(terms_of(split_label(text)[0]))
