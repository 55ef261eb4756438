"""The one tokeniser. Search, the judge, the classifiers and `forget` all cut text into words here."""

import threading
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import regex
import Stemmer

from .lexicon import table

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
"""Ranges, for a character class, of Chinese, Japanese and Korean."""
# Thai, Lao, Myanmar and Khmer put no spaces between words either.
_UNSPACED = f"{CJK}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# A vowel sign is part of its word, which it isn't for the standard library's expressions.
_PART = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}\ufe0f\u20e3]]*"
_PARTS = regex.compile(_PART, regex.V1)
_TOKEN = regex.compile(
    rf"([{_UNSPACED}]+)"
    r"|(@|(?<![\w)])[-−](?=\d)|(?<!\S)(?:~?/|--?)(?=[a-z]))?"
    rf"({_PART}(?:(?:[-./:@_]{{1,3}}|['’]|(?<=\d),(?=\d{{3}}(?!\d))){_PART})*(?:\+\+|#(?!\w))?)"
    r"|(\S)",
    regex.V1,
)
_HAS_CJK = regex.compile(f"[{CJK}]")
_SCRIPT_RUN = regex.compile(r"(\p{Han}+)|([\p{Katakana}ー]+)|(\p{Hangul}+)|\X")
_ACCENT = regex.compile("[\u0300-\u036f]")
_OPTIONAL_MARKS = regex.compile(r"(?<=[\p{Arabic}\p{Hebrew}\p{Syriac}\u0640])\p{Mn}+|\u0640")  # And a stroke for show.
_MARKED_LETTER = regex.compile(r"[\p{Latin}--\p{ASCII}]", regex.V1)
_BETWEEN_HUMPS = regex.compile(r"(?<=[\p{Ll}\d])(?=\p{Lu}\p{L})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})", regex.V1)
_DASH = regex.compile("[\u2010\u2011]")
LONGEST_WORD = 80
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()


class Token(NamedTuple):
    """A `run` of a script with no spaces, a `word`, or a `sign`; the other two are empty.

    A word may have several parts, as `PAY-1423` and `2,500` do, and a `prefix`: the `-` of `-18`, or `--`, `/`, `@`.
    """

    run: str
    prefix: str
    word: str
    sign: str


def tokens(text: str) -> list[Token]:
    return list(map(Token._make, _TOKEN.findall(text)))


def parts_of_word(word: str) -> list[str]:
    return [word] if word.isascii() and word.isalnum() else _PARTS.findall(word)


def has_cjk(text: str) -> bool:
    return not text.isascii() and _HAS_CJK.search(text) is not None


def count_cjk(text: str) -> int:
    return 0 if text.isascii() else len(_HAS_CJK.findall(text))


def word_count(text: str, *, numbers: bool = True) -> int:
    """Two characters of a script with no spaces count as a word."""
    return sum(
        (len(run) + 1) // 2 + sum(numbers or not part.isdigit() for part in parts_of_word(word))
        for run, _, word, _ in tokens(text)
    )


def fold(text: str) -> str:
    """The text in lower case, without accents or full-width forms."""
    if text.isascii():
        return text.lower()
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _DASH.sub("-", unicodedata.normalize("NFC", plain)).casefold()


@cache
def _plain_letter(letter: str) -> str:
    """The l of ł, and the i of ı. Unicode tells these only by their names."""
    with suppress(KeyError):
        return unicodedata.lookup(regex.sub(" WITH .*|DOTLESS ", "", unicodedata.name(letter, "")))
    return letter


def as_typed(folded: str) -> str:
    """For search alone: the word without the other marks that people leave out, such as Arabic's and Hebrew's vowels.

    The marks of Hindi, Thai and the like spell the word, and stay.
    """
    if folded.isascii():
        return folded
    return _OPTIONAL_MARKS.sub("", _MARKED_LETTER.sub(lambda letter: _plain_letter(letter[0]), folded)) or folded


def humps_of(word: str) -> list[str]:
    """The parts of a camelCase name. Any other word is one."""
    return _BETWEEN_HUMPS.split(word)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """What the forms of a word in lower case share."""
    if not word.isalpha():
        return word[:LONGEST_WORD]
    with _stemmer_lock:
        return _stemmer.stemWord((table("past").get(word) or table("irregular").get(word, word))[:LONGEST_WORD])


def chinese_words(run: str) -> list[tuple[str, bool]]:
    """The words of a run, each with whether it is a name. The dictionary loads on first use."""
    import rjieba

    return [(word, tag in ("nr", "ns", "nt", "nrt", "nrfg") and len(word) > 1) for word, tag in rjieba.tag(run)]


def part_spans(text: str) -> Iterator[tuple[int, int, bool]]:
    """Where each run and each part of a word lies, and whether it is a run."""
    for token in _TOKEN.finditer(text):
        if token[1]:
            yield *token.span(1), True
        elif token[3]:
            yield from ((*part.span(), False) for part in _PARTS.finditer(text, *token.span(3)))


def word_edges(text: str) -> tuple[set[int], set[int]]:
    """The places where a word may start, and those where one may end.

    Chinese is cut by a dictionary. A Korean word may end anywhere, as particles follow it with no space. In Thai
    and the like, for which there is no dictionary here, every letter with its marks may be a word.
    """
    inside: set[int] = set()
    open_ended: set[int] = set()
    for start, end, is_run in part_spans(text):
        pieces = _SCRIPT_RUN.finditer(text, start, end) if is_run else ()
        inside.update(() if is_run else range(start + 1, end))
        for piece in pieces:
            at = piece.start()
            for word in [word for word, _ in chinese_words(piece[0])] if piece[1] else [piece[0]]:
                inside.update(range(at + 1, at + len(word)))
                at += len(word)
            open_ended.update(range(*piece.span()) if piece[3] else ())
    starts = set(range(len(text) + 1)) - inside
    return starts, starts | open_ended


def joined(pieces: list[str]) -> str:
    """Words as a text again, with spaces only where their script has them."""
    return " ".join(("" if cjk else " ").join(group) for cjk, group in groupby(pieces, has_cjk))


@lru_cache(maxsize=50_000)
def wording(text: str) -> str:
    """Equal for texts with the same words and signs, whatever their case, spacing and closing punctuation."""
    said = tokens(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))
    return " ".join(map("".join, said)).rstrip(".!。,; ")
