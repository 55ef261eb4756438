"""What someone asks not to have kept: "off the record", "don't save that", "forget that I ..."."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from .keywords import content_terms
from .lexicon import pattern
from .sentences import cut, leans_back

_READ = 600  # characters at each end of a sentence
_PAUSE = re.compile(r"[,;，；] ?")


class Reach(Enum):
    """The messages, other than its own, that a request covers."""

    PREVIOUS = auto()
    NEXT = auto()
    UNTIL_TOLD = auto()


@dataclass(frozen=True)
class Withholding:
    """A message in three parts: what may be kept, what may not, and the words for what is to be forgotten."""

    open: str
    withheld: str = ""
    to_forget: tuple[str, ...] = ()
    reach: Reach | None = None


def _request(sentence: str) -> re.Match[str] | None:
    asks = pattern("unrecorded.asks")
    return asks.search(sentence.strip()) if len(sentence) < 2 * _READ else asks.search(_ends(sentence))


def _ends(sentence: str) -> str:
    return f"{sentence[:_READ]} {sentence[-_READ:]}".strip()


def is_withheld(text: str) -> bool:
    """Whether a line of a note asks not to be kept, or tells of something that was to be forgotten."""
    return any(
        _request(sentence) or pattern("forgetting.asks").search(sentence) or confirms_forgetting(sentence)
        for sentence in cut(text[: 4 * _READ])
    )


def confirms_forgetting(sentence: str) -> bool:
    return pattern("forgetting.confirms").search(sentence[:_READ]) is not None


def hints_at_forgetting(sentence: str) -> bool:
    """Too loose a sign by itself, but not once the agent `agrees_to_forget`."""
    return pattern("forgetting.hints").search(sentence[:_READ]) is not None


def agrees_to_forget(sentence: str) -> bool:
    return pattern("forgetting.agrees").search(sentence[:_READ]) is not None


def after_resuming(message: str) -> str | None:
    """The message from the sentence on that goes back on the record, if one does."""
    sentences = cut(message)
    back = (at for at, sentence in enumerate(sentences) if pattern("unrecorded.ends").search(sentence))
    return next(("".join(sentences[at:]) for at in back), None)


def _says_something(text: str) -> bool:
    """Not if it only gives a reason for the request, as "it's private" does."""
    return len(content_terms(text)) > 2 and not leans_back(text.lstrip(" ,，.。;；-—–").removeprefix("but "))


def _reach(request: re.Match[str], before: str, after: str) -> Reach | None:
    sentence = request.string
    if _says_something(sentence[: request.start()]) and not pattern("unrecorded.ahead").search(sentence):
        return None
    rest = sentence[request.end() :]
    if pattern("unrecorded.until_told").search(sentence[: request.end()] if _says_something(rest) else sentence):
        return Reach.PREVIOUS if pattern("unrecorded.behind").search(request[0]) else Reach.UNTIL_TOLD
    announces = rest.lstrip().startswith((":", "：")) or request[0].endswith((":", "："))
    said = _says_something(f"{rest} {after}") or (announces and bool(content_terms(f"{rest} {after}")))
    if announces or pattern("unrecorded.ahead").search(sentence[: request.end()]):
        return None if said else Reach.NEXT
    if _says_something(before):
        return None
    behind = pattern("unrecorded.behind").search(sentence[: request.end()]) and not _says_something(rest)
    return Reach.PREVIOUS if behind or not said else None


def _without_forgetting(sentence: str) -> tuple[str, str]:
    """What is left of a sentence, and what it asks to have forgotten. A correction may follow the request."""
    if not (found := pattern("forgetting.asks").search(sentence, 0, _READ)):
        return sentence, ""
    for pause in _PAUSE.finditer(sentence, found.end() + 1):
        if pattern("first_person").match(sentence, pause.end()) or pattern("we").match(sentence, pause.end()):
            return sentence[pause.end() :], sentence[found.end() : pause.start()]
    return "\n", sentence[found.end() :]


def withholding_in(message: str) -> Withholding:
    """A request covers its own sentence and those after it, until the writer turns to something else.

    It covers the paragraph before it too, unless it brings its own content, as "Off the record: I ..." does.
    """
    sentences = cut(message)
    kept: list[str] = []
    withheld: list[str] = []
    to_forget: list[str] = []
    reach, covering, goes_on = None, False, False
    for at, sentence in enumerate(sentences):
        if request := _request(sentence):
            before, after = "".join(kept[-8:]), "".join(sentences[at + 1 : at + 4])
            reach = _reach(request, before, after) or reach
            beside = request.string[: request.start()], request.string[request.end() :]
            behind = pattern("unrecorded.behind").search(request.string[: request.end()])
            ahead = beside[1].startswith((":", "：")) or pattern("unrecorded.ahead").search(request[0])
            if not ahead and not any(map(_says_something, beside)) and (behind or not _says_something(after)):
                withheld += _last_paragraph(kept)
            covering, goes_on = True, not behind or bool(ahead) or _says_something(beside[1])
        elif covering and not goes_on and sentence.strip() and not leans_back(sentence):
            covering = False
        elif covering and (pattern("resumes").match(sentence) or pattern("unrecorded.ends").search(sentence)):
            covering, reach = False, reach if reach is Reach.PREVIOUS else None
        if covering:
            withheld.append(sentence)
        else:
            left, asked = _without_forgetting(sentence)
            kept.append(left)
            to_forget += [asked] if asked else []
    return Withholding("".join(kept), "".join(withheld), tuple(to_forget), reach)


def _last_paragraph(sentences: list[str]) -> list[str]:
    """Take it off the list."""
    taken: list[str] = []
    while sentences and (sentences[-1].strip() or not "".join(taken[-1:]).strip()):
        taken.append(sentences.pop())
    return taken[::-1]
