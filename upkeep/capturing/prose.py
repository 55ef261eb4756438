"""The sentences that someone wrote, without what hosts, tools and we ourselves put around them."""

import re
from collections.abc import Sequence

from ...language.chats import HOST_PROMPT, OUTPUT, SILENT_REPLY, TAGGED, WRAPPING, is_pleasantry
from ...language.sentences import is_question, leans_back, split
from ...language.words import word_count
from ...workspace.blocks import BULLET
from ...workspace.secrets import redact
from ...workspace.text import printable, regular, without_comments

_LONGEST_MESSAGE = 20_000
_LONGEST_SENTENCE = 400

_QUOTATION_TABLE_OR_HEADING = re.compile(r"[>|]|#{1,6} ")
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,})[^`\n]*$.*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.S | re.M)


def _unwrapped(text: str) -> str:
    text = "\n".join(printable(line) for line in regular(text).splitlines())
    # Secrets go before the text is cut: half of one is no longer recognised.
    text = redact(_FENCED.sub("", TAGGED.sub("", text)))[:_LONGEST_MESSAGE]
    return WRAPPING.sub("", without_comments(text)).strip()


def is_host_prompt(text: str) -> bool:
    """Whether the host wrote this in the user's place: a heartbeat, a timer, a reset or a slash command."""
    return HOST_PROMPT.match(_unwrapped(text)) is not None


def spoken(message: str) -> str:
    """The message with no wrapping, code or secrets. Empty if it is the host's own prompt or a silent reply."""
    text = _unwrapped(message)
    return "" if HOST_PROMPT.match(text) or SILENT_REPLY.search(text) else text


def _skipped(text: str, patterns: Sequence[str]) -> bool:
    """A pattern that matches only a greeting doesn't skip what follows it: `^ok` keeps "ok, use Postgres"."""
    return any(
        found[0] and (not is_pleasantry(found[0].strip()) or is_pleasantry(text))
        for pattern in patterns
        for found in re.finditer(pattern, text, re.IGNORECASE)
    )


def _lines(text: str) -> list[str]:
    """The lines of prose, with those that were wrapped in mid-sentence joined again."""
    lines: list[str] = []
    open_ended = False
    for line in map(str.strip, text.split("\n")):
        if not line or OUTPUT.match(line) or _QUOTATION_TABLE_OR_HEADING.match(line):
            open_ended = False
            continue
        marker = BULLET.match(line)
        if open_ended and not marker and (line[0].islower() or lines[-1].endswith((",", "，"))):
            lines[-1] += " " + line
        else:
            lines.append(line[marker.end() :] if marker else line)
        open_ended = len(line) > 50 or line.endswith((",", "，"))
    return lines


def _shortened(sentence: str) -> str:
    if len(sentence) <= _LONGEST_SENTENCE:
        return sentence
    cut = sentence.rfind(" ", _LONGEST_SENTENCE - 60, _LONGEST_SENTENCE)
    return sentence[: cut if cut > 0 else _LONGEST_SENTENCE] + "…"


def _sentences(line: str) -> list[str]:
    """One that can't stand alone, such as "It's cheaper.", stays with the one before it."""
    found: list[str] = []
    for sentence in split(line):
        if is_pleasantry(sentence):
            continue
        leans = not is_question(sentence) and (leans_back(sentence) or word_count(sentence) < 3)
        if found and leans and len(found[-1]) + len(sentence) < _LONGEST_SENTENCE // 2:
            found[-1] += " " * found[-1][-1].isascii() + sentence
        else:
            found.append(_shortened(sentence))
    return found


def sentences_of(message: str, skip_patterns: Sequence[str] = ()) -> list[str]:
    """The message's sentences, with secrets masked. None if it is a silent reply or `skip_patterns` rules it out."""
    text = _unwrapped(message)
    if SILENT_REPLY.search(text) or _skipped(text, skip_patterns):
        return []
    return [sentence for line in _lines(text) for sentence in _sentences(line) if word_count(sentence) > 1]
