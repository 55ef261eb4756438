"""What can be told from a text's wording alone, whatever is searched for."""

import re
from functools import lru_cache
from math import log1p
from typing import NamedTuple

from ..indexer.chunks import SPEAKER, plain
from ..indexer.terms import terms_of
from ..workspace.dates import MONTH_NAME
from ..workspace.text import CJK

CHANGE = re.compile(
    r"\b(?:now|instead|no longer|any ?more|mov(?:ed|es|ing)|chang(?:ed|es)|switch(?:ed|es|ing)|replac(?:ed|es|ing)"
    r"|(?:raised|lowered|increased|reduced|dropped|pushed)(?=.{0,60} (?:to|from|back) )|extended|shortened|postponed"
    r"|rescheduled|renamed|upgraded|migrated|correct(?:ed|ion)|updated?|revised|retired|cancell?ed|supersedes?)\b"
    r"|→|->|改[为成到用回]|换[成到为用]|[调迁搬涨降挪]整?[到为至]|不再|推迟|提前到|延[期长]"
    r"|更正|更新为|升级|现在|起改|弃用|取消",
    re.IGNORECASE,
)
_SELF = re.compile(r"\b(?:I|[Mm]y|me)\b|我")
_OTHER = re.compile(r"\byou(?:r|rs)?\b|[你您]", re.IGNORECASE)
_WHEN = re.compile(
    rf"\b(?:yesterday|today|tomorrow|ago|recently|last|next|since|\w+day|week(?:end)?s?|months?|years?|{MONTH_NAME})\b"
    r"|\d[-/]\d\d?[-/]\d|\d ?[月日号]|[昨今明前]天|周[一二三四五六日末]|[上下]个?[周月]",
    re.IGNORECASE,
)
_REASON = re.compile(
    r"\b(?:because|since|so that|so|due to|reason|why|cause)\b|因为|原因|所以|由于|导致|为了", re.IGNORECASE
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]|[\"“《「]")
_CJK = re.compile(f"[{CJK}]")
# For text that is in lower case already, which these search in a third of the time.
_LOWER_CHANGE, _LOWER_WHEN, _LOWER_REASON = (re.compile(pattern.pattern) for pattern in (CHANGE, _WHEN, _REASON))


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
        chinese=min(1.0, 6 * len(_CJK.findall(words)) / max(size, 1)),
        asks=manner.asks,
        exclaims=manner.exclaims,
        speaks_of_self=min(len(_SELF.findall(words)), 3) / 3,
        addresses=min(len(_OTHER.findall(words)), 3) / 3,
        has_number=any(map(str.isdigit, words)),
        has_time=bool(_LOWER_WHEN.search(lower)),
        has_reason=bool(_LOWER_REASON.search(lower)),
        has_name=bool(_NAME.search(words)),
        has_change=bool(_LOWER_CHANGE.search(lower)),
        labelled=manner.labelled,
    )


@lru_cache(maxsize=20_000)
def label_terms(text: str) -> frozenset[str]:
    """The terms of the speaker or label that a line opens with, as in `Ana: ...` or `**Port:** ...`."""
    found = SPEAKER.match(text)
    return frozenset(terms_of(found[1]) if found else ())


ASKS_WHEN = re.compile(
    r"\bwhen\b|how long|wh(?:at|ich) (?:day|date|month|year|time)|什么时候|哪天|多久|几[号点月]", re.IGNORECASE
)
ASKS_AMOUNT = re.compile(r"how (?:many|much|often|old|big)|多少|几[个次台]", re.IGNORECASE)
ASKS_WHY = re.compile(r"\bwhy\b|\breason|\bcaus|为什么|为啥|原因", re.IGNORECASE)
ASKS_NAME = re.compile(r"\b(?:who|where|which|name)\b|谁|哪", re.IGNORECASE)
ASKS_PAST = re.compile(
    r"\b(?:originally|previous(?:ly)?|used to|at first|before|formerly|earlier|old|initial(?:ly)?)\b"
    r"|原来|以前|之前|最初|原先",
    re.IGNORECASE,
)
