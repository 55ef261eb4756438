"""Text to keyword terms, the same way for notes and for queries.

Words are stemmed. Chinese gives each character and each pair. An identifier such as `PAY-1423` gives its words, its
neighbouring pairs and itself, joined by `_`. A term holds no character that means anything to FTS5.
"""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import groupby, pairwise

import Stemmer

from ..workspace.text import CJK

_WORD = rf"[^\W_{CJK}]+"
TOKEN = re.compile(rf"(?P<cjk>[{CJK}]+)|(?P<word>{_WORD}(?:(?:[-./:@_]{{1,2}}|['’]){_WORD})*(?:\+\+|#(?!\w))?)")
_ACCENT = re.compile("[\u0300-\u036f]")
_DASH = re.compile("[\u2010\u2011]")
_CONTRACTION = re.compile(r"['’](?:s|t|d|m|re|ve|ll)$")
_LONGEST = 80

# Forms that no stemmer ties to their verb.
_FORMS = """
    begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, child children,
    choose chose chosen, come came, draw drew drawn, drink drank, drive drove driven, eat ate eaten, fall fell,
    feel felt, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
    give gave given, go went gone goes, grow grew grown, hear heard, hide hid hidden, hold held, keep kept,
    know knew known, learn learnt, lend lent, lose lost, make made, meet met, pay paid, ride rode, run ran, say said,
    see saw seen, sell sold, send sent, sing sang, sleep slept, speak spoke spoken, spend spent, steal stole stolen,
    swim swam, take took taken, teach taught, tell told, think thought, throw threw, wake woke, wear wore, win won,
    write wrote written
"""
_IRREGULAR = {form: word for word, *forms in map(str.split, _FORMS.split(",")) for form in forms}
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()


def fold(text: str) -> str:
    """The text in lower case, without accents or full-width forms."""
    if text.isascii():
        return text.lower()
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _DASH.sub("-", unicodedata.normalize("NFC", plain)).casefold()


def stem(word: str) -> str:
    if not word.isalpha():
        return word[:_LONGEST]
    with _stemmer_lock:
        return _stemmer.stemWord(_IRREGULAR.get(word, word)[:_LONGEST])


@lru_cache(maxsize=50_000)
def word_terms(token: str) -> tuple[str, ...]:
    """The terms of one folded token that isn't Chinese."""
    token = _CONTRACTION.sub("", token).replace("++", "plusplus").replace("#", "sharp")
    parts = re.findall(_WORD, token)
    terms = [stem(part) for part in parts]
    if len(parts) > 1:
        parts[0] = re.sub(r"^v(?=\d+$)", "", parts[0])
        terms += [f"{first}_{second}"[:_LONGEST] for first, second in pairwise(parts)]
    if len(parts) > 2:
        terms.append("_".join(parts)[: 2 * _LONGEST])
    return tuple(terms)


def terms_of(text: str) -> list[str]:
    terms: list[str] = []
    for cjk, word in TOKEN.findall(fold(text)):
        terms += word_terms(word) if word else [*cjk, *map("".join, pairwise(cjk))]
    return terms


def split_by_match(text: str, terms: set[str]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the terms."""
    matched = [False] * len(text)
    for found in re.finditer(rf"{_WORD}|(?=([{CJK}]{{2}}))", text):
        start, end = found.span(1 if found[1] else 0)
        if terms.intersection(terms_of(text[start:end])[-1:]):
            matched[start:end] = [True] * (end - start)
    runs = groupby(zip(text, matched, strict=True), key=lambda pair: pair[1])
    return [("".join(char for char, _ in run), found) for found, run in runs]
