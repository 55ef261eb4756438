"""Reading a question: its subject, its keywords, the identifiers in it and the days that it is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from ..language import lexicon
from ..language.periods import Period, find_period
from ..language.sentences import is_question, split
from ..language.values import respelled
from ..language.words import fold, tokens
from ..workspace.files.text import printable, regular

_PART_CHARS = 400
_MOST_TERMS = 64
_EARLIER_TURNS = 3
_TURN_BYTES = 300


@dataclass(frozen=True)
class Question:
    """`words` and `pairs` are what a note should hold; `characters` are single Chinese ones, which count for less.

    `asking` are those that only make the request. One that `follows` has the words of earlier turns too.
    """

    text: str
    today: date
    words: tuple[str, ...]
    pairs: tuple[str, ...]
    characters: tuple[str, ...]
    identifiers: tuple[str, ...]
    period: Period | None
    asking: frozenset[str]
    follows: bool = False

    @property
    def only_asks(self) -> bool:
        return self.asking.issuperset(self.words + self.characters)

    @property
    def asks_of_the_past(self) -> bool:
        return bool(self.period or lexicon.pattern("asks.past").search(self.text))


def subject(text: str) -> str:
    """What to search for: X in "what do you know about X", else the text itself, made regular."""
    text = printable(regular(text).replace("\r", "\n")).strip()
    found = lexicon.pattern("asks_about").fullmatch(text) if len(text) <= _PART_CHARS else None
    return lexicon.captured(found) if found else text


def parts_of(text: str) -> list[str]:
    """A message as pieces that can each be searched for. A question is a piece of its own."""
    if len(text) <= _PART_CHARS:
        questions = [found for found in split(text) if is_question(found) and len(found.encode()) > 15]
        return [text, *questions] if len(questions) > 1 else [text]
    parts: list[str] = []
    joinable = False
    for line in text.split("\n"):
        for sentence in split(line):
            for piece in re.findall(rf"\S.{{0,{_PART_CHARS - 1}}}", sentence):
                asks = is_question(piece)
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


def _keywords(folded: str, acronyms: frozenset[str] = frozenset()) -> tuple[list[str], list[str], list[str]]:
    words, pairs, characters = [], [], []
    weak = lexicon.words("weak")
    for unspaced, _, word, _ in tokens(folded):
        if word and (word in acronyms or re.split("['’]", word)[0] not in lexicon.words("stop")):
            words.append(word)
        for run in lexicon.pattern("stop").split(unspaced):
            pairs += ["".join(pair) for pair in pairwise(run) if not weak.issuperset(pair)]
            characters += [character for character in run if character not in weak]
    return [*words, *respelled(folded)], pairs, characters


def read_question(text: str, today: date) -> Question:
    folded = fold(text)
    period, rest = find_period(folded, today)
    acronyms = frozenset(() if text.isupper() else map(str.lower, re.findall(r"\b[A-Z]{2,}\b", text)))
    words, pairs, characters = _keywords(rest, acronyms)
    if not (words or characters or period):  # A band may be called The Who.
        words = [token.word for token in tokens(folded) if token.word]
        characters = [character for token in tokens(folded) for character in token.run]
    unique = [tuple(dict.fromkeys(terms))[:_MOST_TERMS] for terms in (words, pairs, characters)]
    _, *meant = _keywords(lexicon.pattern("asking").sub(" ", rest))
    asking = lexicon.words("asking").intersection(words) | frozenset(pairs + characters).difference(*meant)
    identifiers = tuple(filter(_is_identifier, unique[0]))
    return Question(text, today, unique[0], unique[1], unique[2], identifiers, period, asking)


def _opening(turn: str) -> str:
    """A turn's first words, which say what it is about."""
    return " ".join(printable(regular(turn)).split()).encode(errors="replace")[:_TURN_BYTES].decode(errors="ignore")


def following_on(question: Question, before: Sequence[str]) -> Question:
    """The question as a follow-up: with the words of the last turns before it, but about its own days alone."""
    turns = [_opening(turn) for turn in before[-_EARLIER_TURNS:]]
    earlier = read_question(" ".join(turns), question.today)
    own, lent = ((each.words, each.pairs, each.characters) for each in (question, earlier))
    words, pairs, characters = (tuple(dict.fromkeys(mine + more)) for mine, more in zip(own, lent, strict=True))
    text = " ".join([*turns, question.text])
    terms = {"words": words, "pairs": pairs, "characters": characters}
    return replace(question, text=text, asking=question.asking | earlier.asking, follows=True, **terms)
