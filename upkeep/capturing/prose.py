"""The sentences that someone wrote, without what hosts, tools and we ourselves put around them."""

import re
from collections.abc import Sequence

from ...workspace.blocks import BULLET
from ...workspace.secrets import redact
from ...workspace.text import printable, regular, without_comments
from .keywords import word_count

_LONGEST_MESSAGE = 20_000
_LONGEST_SENTENCE = 400

_TAGS = (
    r"recalled-notes|relevant-memories|system-reminder|(?:local-)?command-\w+|bash-\w+|task-notification|ide_\w+"
    r"|environment_context|user_instructions|user-prompt-submit-hook|think(?:ing)?|tool_\w+|function_\w+"
)
# A block that is never closed runs to the end, if it opens a line.
_TAGGED = re.compile(
    rf"^[ \t]*<({_TAGS})(?:\s[^<>]*)?>.*?(?:</\1>|\Z)|<({_TAGS})(?:\s[^<>]*)?>(?:(?!<\2).)*?</\2>", re.S | re.M
)
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,})[^`\n]*$.*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.S | re.M)
_HOST_PROMPT = re.compile(
    r"Read HEARTBEAT\.md|\[OpenClaw heartbeat|A new session was started via /|Pre-compaction memory flush|\[cron:"
    r"|This session is being continued from a previous|Caveat: The messages below|# AGENTS\.md instructions"
    r"|\[Request interrupted|/[a-z][\w:-]*(?: |$)"
)
_SILENT_REPLY = re.compile(r"^\W*(?:HEARTBEAT_OK|NO_REPLY)\b|\b(?:HEARTBEAT_OK|NO_REPLY)\W*$")
_WRAPPING = re.compile(
    r"^.{0,120}(?:\(untrusted[^)\n]*\):|⟦openclaw:ctx⟧).{0,20}$"
    r"|^(?:System: \[|Current time: |\[media attached|To send an image back,|\[message_id:|MEDIA:).*"
    r"|^\[[^\]\n]{0,120}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,30}\] ?|\[\[[^\]\n]{0,80}reply_to[^\]\n]{0,80}\]\] ?"
    r"|</?final>|\*\*",
    re.MULTILINE,
)
# Quotations, tables, headings, shell sessions, data, logs and stack traces.
_NOT_PROSE = re.compile(
    r"[>|]|#{1,6} |\$ |[{}]|\[\s*[{\"]|\"[\w-]+\": |@@ |\+\+\+ |--- |diff --git|Traceback \(|File \".*\", line \d"
    r"|at \S+ ?\(.*:\d+|\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d|\[?(?:DEBUG|INFO|WARN|TRACE)\b"
    r"|npm (?:WARN|ERR)|[d-][rwx-]{9}"
)
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|vs|No)\.)(?<!\b(?:Mrs|e\.g|i\.e|etc|a\.m|p\.m|Inc|Ltd)\.)(?<!approx\.)(?<!\.\.)"
    r"(?<=[.!?]) +|(?<=[。！？])(?![。！？”」）])"
)
_LEANS_BACK = re.compile(
    r"(?:it|its|that|this|they|he|she|because|so|but|which|otherwise|both|same|no|not|just)\b|它|这|那|因为|所以|但|不然",
    re.IGNORECASE,
)
_PLEASANTRY = re.compile(
    r"(?:h(?:i|ey|ello|iya)(?: there)?|yo|good ?(?:morning|afternoon|evening|night|bye)?|morning|bye|thank(?:s| you)?"
    r"|thx|ty|cheers|ok(?:ay)?|k|sure|y(?:es|eah|ep|up)|no(?:pe)?|great|cool|nice|perfect|got it|alright|right|fine"
    r"|sounds good|lol|(?:ha)+|hm+|please|sorry"
    r"|你好|您好|嗨|早上好|早|晚安|谢谢|多谢|感谢|好的?|嗯+|行|收到|哈+|在吗|再见)\W*",
    re.IGNORECASE,
)


def _unwrapped(text: str) -> str:
    text = "\n".join(printable(line) for line in regular(text).splitlines())
    # Secrets go before the text is cut: half of one is no longer recognised.
    text = redact(_FENCED.sub("", _TAGGED.sub("", text)))[:_LONGEST_MESSAGE]
    return _WRAPPING.sub("", without_comments(text)).strip()


def is_host_prompt(text: str) -> bool:
    """Whether the host wrote this in the user's place: a heartbeat, a timer, a reset or a slash command."""
    return _HOST_PROMPT.match(_unwrapped(text)) is not None


def _skipped(text: str, patterns: Sequence[str]) -> bool:
    """A pattern that matches only a greeting doesn't skip what follows it: `^ok` keeps "ok, use Postgres"."""
    return any(
        found[0] and (not _PLEASANTRY.fullmatch(found[0].strip()) or _PLEASANTRY.fullmatch(text))
        for pattern in patterns
        for found in re.finditer(pattern, text, re.IGNORECASE)
    )


def _lines(text: str) -> list[str]:
    """The lines of prose, with those that were wrapped in mid-sentence joined again."""
    lines: list[str] = []
    open_ended = False
    for line in map(str.strip, text.split("\n")):
        if not line or _NOT_PROSE.match(line):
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
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(line))):
        if _PLEASANTRY.fullmatch(sentence):
            continue
        asks = sentence.endswith(("?", "？"))
        leans = not asks and (_LEANS_BACK.match(sentence) or word_count(sentence) < 3)
        if found and leans and len(found[-1]) + len(sentence) < _LONGEST_SENTENCE // 2:
            found[-1] += " " * found[-1][-1].isascii() + sentence
        else:
            found.append(_shortened(sentence))
    return found


def sentences_of(message: str, skip_patterns: Sequence[str] = ()) -> list[str]:
    """The message's sentences, with secrets masked. None if it is a silent reply or `skip_patterns` rules it out."""
    text = _unwrapped(message)
    if _SILENT_REPLY.search(text) or _skipped(text, skip_patterns):
        return []
    return [sentence for line in _lines(text) for sentence in _sentences(line) if word_count(sentence) > 1]
