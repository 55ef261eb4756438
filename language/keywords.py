"""Text to the terms that search matches, the same way for notes and for questions.

Words are stemmed. A script with no spaces gives each character and each pair. An identifier such as `PAY-1423` gives
its words, its neighbouring pairs and itself, joined by `_`. A term holds no character that means anything to FTS5.
"""

import re
from functools import lru_cache
from itertools import groupby, pairwise

from .inflections import form_term, may_be_foreign
from .lexicon import words
from .values import respelled
from .words import LONGEST_WORD, as_typed, fold, has_cjk, humps_of, part_spans, parts_of_word, stem, tokens

HAS_LINKS = "_links"
_WIKILINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})[^\[\]\n]{0,200}\]\]")
_CONTRACTION = re.compile(r"['’](?:s|t|d|m|re|ve|ll)$")


@lru_cache(maxsize=50_000)
def word_terms(word: str) -> tuple[str, ...]:
    """The terms of one folded word. The last stands for all of it."""
    if "," in word:  # 2,500 is one number, though 80,443 may be two.
        return (*parts_of_word(word), *word_terms(word.replace(",", "")))
    parts = parts_of_word(as_typed(_CONTRACTION.sub("", word)).replace("++", "plusplus").replace("#", "sharp"))
    terms = [stem(part) for part in parts]
    if len(parts) > 1:
        parts[0] = re.sub(r"^v(?=\d+$)", "", parts[0])
        terms += [f"{first}_{second}"[:LONGEST_WORD] for first, second in pairwise(parts)]
    if len(parts) > 2:
        terms.append("_".join(parts)[: 2 * LONGEST_WORD])
    return tuple(terms)


def terms_of(text: str) -> list[str]:
    folded, terms = fold(text), []
    for run, _, word, _ in tokens(folded):
        terms += word_terms(word) if word else [*run, *map("".join, pairwise(run))]
    values = (word_terms(value)[-1] for value in respelled(folded))
    return terms + [value for value in values if value not in terms]


def in_snake_case(word: str) -> str:
    """Folded, so that `syncLedger` gives the terms of `sync_ledger`."""
    return fold("_".join(humps_of(word)))


def indexed_terms(text: str) -> list[str]:
    """Its terms, and more to find it by: the parts of camelCase names, and the spellings of words that may inflect."""
    said = dict.fromkeys(part for token in tokens(text) for part in parts_of_word(token.word))
    names = (word for word in said if not word[1:].islower() and len(humps_of(word)) > 1)
    terms = terms_of(text) + [term for name in names for term in word_terms(in_snake_case(name))]
    spelled = (word.lower() for word in said if 2 < len(word) < LONGEST_WORD and not any(map(str.isdigit, word)))
    return terms + list(map(form_term, spelled)) if may_be_foreign(text) else terms


def link_term(page: str) -> str:
    """The term of the lines that have a wikilink to the page of this name or path."""
    name = re.sub(r"\.(?:md|markdown)$", "", fold(page).strip().rstrip("\\").rpartition("/")[2])
    return "_to_" + "_".join(re.findall(r"[^\W_]+", name))


def link_terms(text: str) -> list[str]:
    pages = _WIKILINK.findall(text) if "[[" in text else []
    return [HAS_LINKS, *map(link_term, pages)] if pages else []


def is_content_term(term: str) -> bool:
    """Whether a term carries meaning by itself."""
    if has_cjk(term):
        return len(term) > 1 and words("weak").isdisjoint(term)
    return term not in words("stop")


@lru_cache(maxsize=20_000)
def content_terms(text: str) -> frozenset[str]:
    return frozenset(filter(is_content_term, terms_of(text)))


def share_found(text: str, within: str) -> float:
    """The share of the text's terms of content that the other text has too. All, if it has none."""
    terms = content_terms(text)
    return len(terms & content_terms(within)) / len(terms) if terms else 1.0


def split_by_match(text: str, terms: set[str]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the terms."""
    matched = [False] * len(text)
    for first, last, is_run in part_spans(text):
        for start, end in [(at, at + 2) for at in range(first, last - 1)] if is_run else [(first, last)]:
            if terms.intersection(terms_of(text[start:end])[-1:]):
                matched[start:end] = [True] * (end - start)
    runs = groupby(zip(text, matched, strict=True), key=lambda pair: pair[1])
    return [("".join(char for char, _ in run), found) for found, run in runs]
