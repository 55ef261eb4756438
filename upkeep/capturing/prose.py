"""The sentences that someone wrote, without what hosts, tools and we ourselves put around them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...language.chats import (
    HOST_PROMPT,
    OUTPUT,
    PRIVATE_TAG,
    SILENT_REPLY,
    WRAPPING,
    is_pleasantry,
    split_off_blocks,
    without_replays,
)
from ...language.sentences import is_question, leans_back, split
from ...language.words import word_count
from ...workspace.files.text import printable, regular, shortened, without_comments
from ...workspace.notes.blocks import BULLET
from ...workspace.secrets.masking import redact

LONGEST_MESSAGE = 100_000
_READ_FOR_SENTENCES = 20_000
_LONGEST_SENTENCE = 400

_QUOTATION_TABLE_OR_HEADING = re.compile(r"[>|]|#{1,6} ")
_EMPTY_QUOTATIONS = re.compile(r"\A(?:\s*+>$)+", re.MULTILINE)
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,})[^`\n]*$.*?(?:(^[ \t]*\1[`~]*[ \t]*$)|\Z)", re.S | re.M)
_TAG_IN_CODE = re.compile(rf"<(?!/?(?:{PRIVATE_TAG.pattern}))", re.IGNORECASE)


class Unwrapped(NamedTuple):
    """A message with secrets masked: `whole`, or as its `text` and its `code`. `private` stood between such tags."""

    whole: str
    text: str
    code: str
    private: str

    @property
    def is_host_prompt(self) -> bool:
        """Whether the host wrote this in the user's place: a heartbeat, a timer, a reset or a slash command."""
        return HOST_PROMPT.match(self.text) is not None


def without_code(text: str) -> str:
    """Code leaves an empty quotation behind, as a block between tags does."""
    return _FENCED.sub(">", text)


def _tidied(prose: str) -> str:
    return WRAPPING.sub("", without_comments(prose))


def unwrapped(message: str) -> Unwrapped:
    text = without_replays("\n".join(map(printable, regular(message).splitlines())))
    # Tags in a fence are code, and no plugin's block.
    text = _FENCED.sub(lambda code: _TAG_IN_CODE.sub("\0", code[0]) if code[2] else code[0], text)
    text, blocks = split_off_blocks(text)
    # Secrets go before the last cut: half of one is no longer recognised.
    text = shortened(redact(text[: 2 * LONGEST_MESSAGE].replace("\0", "<")), LONGEST_MESSAGE)
    whole, code, done = "", [], 0
    for found in _FENCED.finditer(text):
        whole += _tidied(text[done : found.start()]) + found[0]
        code.append(found[0].partition("\n")[2].removesuffix(found[2] or ""))
        done = found.end()
    whole += _tidied(text[done:])
    private = "\n".join(block for name, block in blocks if PRIVATE_TAG.fullmatch(name))
    text = _EMPTY_QUOTATIONS.sub("", without_code(whole)).strip()
    return Unwrapped(whole.strip(), text, "\n".join(code), private[:LONGEST_MESSAGE])


def spoken(message: str) -> str:
    """The message with no wrapping, code or secrets. Empty if it is the host's own prompt or a silent reply."""
    said = unwrapped(message)
    return "" if said.is_host_prompt or SILENT_REPLY.search(said.text) else re.sub("(?m)^>$", "", said.text).strip()


def is_skipped(text: str, patterns: Sequence[str]) -> bool:
    """Whether it is a silent reply, or one of `skip_patterns` rules it out.

    A pattern that matches only a greeting doesn't skip what follows it: `^ok` keeps "ok, use Postgres".
    """
    return SILENT_REPLY.search(text) is not None or any(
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
            found.append(shortened(sentence, _LONGEST_SENTENCE))
    return found


def sentences_of(text: str) -> list[str]:
    """The sentences of prose in an unwrapped text."""
    lines = _lines(text[:_READ_FOR_SENTENCES])
    return [sentence for line in lines for sentence in _sentences(line) if word_count(sentence) > 1]
