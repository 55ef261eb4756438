"""Reading a question: its subject, its keywords, the identifiers in it and the days that it is about."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from ..indexer.terms import TOKEN, fold, word_terms
from ..workspace.errors import QueryError
from ..workspace.text import has_cjk, printable, regular
from .periods import Period, find_period

MAX_QUERY_CHARS = 200_000
_PART_CHARS = 400
_MOST_TERMS = 64

_ASKS_ABOUT = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:please |so,? |hey,? )?(?:what (?:else |all )?(?:do|did) (?:you|we) (?:know|remember|recall|have)"
        r"|(?:can you )?tell me(?: what you know| everything| more)?|do you (?:know|remember) anything)"
        r" (?:about|on|of|regarding) (.+?)[ ?？.!]*",
        r"(?:关于|有关|对于?) ?(.+?)[，, ]*你?[都还]?(?:知道|了解|记得)些?(?:什么|多少|哪些|啥)[呢吗 ?？。]*",
        r"你[都还]?(?:知道|了解|记得)(?:哪些|什么|多少)?(?:关于|有关) ?(.+?)"
        r"(?:的(?:什么|哪些)?(?:事情?|信息)?)?[呢吗 ?？。]*",
    )
]
_STOP_WORDS = frozenset(
    """
    a about after again all also am an and any anything are aren as at be been before being between both but by can
    could did didn do does doesn doing don done during each for from had has hasn have haven having he her here hers
    him his how i if in into is isn it its just me might more most much my no nor not now of off on once only or other
    our ours out over own please shall she should so some such than that the their them then there these they this
    those through to too under until up us very was wasn we were what when where which while who whom whose why will
    with would you your yours
    """.split()
)
_CHINESE_STOP_WORDS = re.compile(
    "为什么|什么时候|什么|怎么样|怎么|怎样|如何|哪[个些里儿天家]?|多少|多久|是不是|有没有|我们|咱们|你们|他们|请问|一下|[吗呢吧啊呀嘛]"
)
_WEAK_CHARACTERS = frozenset("的了是在我你他她它有和与就都也还要这那个么着过被把给对从到为会能很不没")
_PLEASANTRY = re.compile(
    r"(?:(?:hi|hey|hello|yo|thanks?|thx|ty|cheers|ok(?:ay)?|kk?|yes|yep|yeah|no|nope|sure|cool|nice|great|perfect|good"
    r"|awesome|lol|ha(?:ha)+|hmm+|wow|bye|sorry|please|morning|night|evening|afternoon|you|so|very|much|a|lot|got|it"
    r"|sounds|there|see|later|again|谢谢你?|多谢|感谢|你好|您好|好的?|嗯|哦|哈|行|收到|早安?|早上好|晚安|再见|辛苦了?|明白了?"
    r"|知道了|[啦啊呀哒])(?![a-z])|[\W_]){0,40}+"
)


@dataclass(frozen=True)
class Question:
    """`words` and `pairs` are what a note should hold; `characters` are single Chinese ones, which count for less."""

    text: str
    words: tuple[str, ...]
    pairs: tuple[str, ...]
    characters: tuple[str, ...]
    identifiers: tuple[str, ...]
    period: Period | None
    period_words: tuple[str, ...]


def subject(text: str) -> str:
    """What to search for: X in "what do you know about X", else the text itself, made regular."""
    if not isinstance(text, str) or not regular(text).strip():
        raise QueryError("the query is empty; say what to look for")
    if len(text) > MAX_QUERY_CHARS:
        raise QueryError(f"the query is over the limit of {MAX_QUERY_CHARS:,} characters; shorten it")
    text = printable(regular(text).replace("\r", "\n")).strip()
    for pattern in _ASKS_ABOUT if len(text) <= _PART_CHARS else ():
        if found := pattern.fullmatch(text):
            return found[1]
    return text


def is_pleasantry(text: str) -> bool:
    """Whether a message is only a greeting, thanks or a nod."""
    return not any(char.isalnum() for char in text) or _PLEASANTRY.fullmatch(fold(text[:_PART_CHARS])) is not None


def is_content_term(term: str) -> bool:
    """Whether a term of a note carries meaning by itself."""
    if has_cjk(term):
        return len(term) > 1 and _WEAK_CHARACTERS.isdisjoint(term)
    return term not in _STOP_WORDS


def parts_of(text: str) -> list[str]:
    """A message as pieces that can each be searched for. A question is a piece of its own."""
    if len(text) <= _PART_CHARS:
        questions = [found.strip() for found in re.findall(r"[^?？]+[?？](?![!-~])", text) if len(found.encode()) > 15]
        return [text, *questions] if len(questions) > 1 else [text]
    parts: list[str] = []
    joinable = False
    for line in text.split("\n"):
        for sentence in re.split(r"(?<=[.!?]) +|(?<=[。！？])", line):
            for piece in re.findall(rf"\S.{{0,{_PART_CHARS - 1}}}", sentence):
                asks = piece.endswith(("?", "？"))
                if joinable and not asks and len(parts[-1]) + len(piece) < _PART_CHARS // 2:
                    parts[-1] += " " + piece
                else:
                    parts.append(piece)
                joinable = not asks
        joinable = False
    return list(dict.fromkeys(parts))


def _is_identifier(token: str) -> bool:
    mixed = re.search(r"\d", token) and re.search(r"[a-z]|\d[-.:]\d|\d{4}", token)
    return bool(mixed or re.search(r"[/_@]|\w\w\.\w", token)) and not re.fullmatch(r"\d+(?:st|nd|rd|th|s)", token)


def _keywords(folded: str) -> tuple[list[str], list[str], list[str]]:
    words, pairs, characters = [], [], []
    for cjk, word in TOKEN.findall(folded):
        if word and re.split("['’]", word)[0] not in _STOP_WORDS:
            words.append(word)
        for run in _CHINESE_STOP_WORDS.split(cjk):
            pairs += ["".join(pair) for pair in pairwise(run) if not _WEAK_CHARACTERS.issuperset(pair)]
            characters += [character for character in run if character not in _WEAK_CHARACTERS]
    return words, pairs, characters


def read_question(text: str, today: date) -> Question:
    folded = fold(text)
    period, rest = find_period(folded, today)
    words, pairs, characters = _keywords(rest)
    if not (words or characters or period):  # A band may be called The Who.
        words = [word for _, word in TOKEN.findall(folded) if word]
        characters = [character for cjk, _ in TOKEN.findall(folded) for character in cjk]
    timing_words, timing_pairs, _ = _keywords("".join(a if a != b else " " for a, b in zip(folded, rest, strict=True)))
    unique = [tuple(dict.fromkeys(terms))[:_MOST_TERMS] for terms in (words, pairs, characters)]
    timing = (*(term for word in timing_words for term in word_terms(word)), *timing_pairs)
    return Question(text, unique[0], unique[1], unique[2], tuple(filter(_is_identifier, unique[0])), period, timing)
