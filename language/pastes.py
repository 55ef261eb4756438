"""Which parts of a message or a note are a mail, a page or a tool's result that someone pasted or retells.

A paste opens with a mail's header, a marker, a salutation, a quotation mark or a sentence that announces it. Nothing
need close it, so it runs on until something shows that the writer speaks again.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate, takewhile
from typing import NamedTuple

from ..workspace.notes.blocks import BULLET
from .keywords import content_terms
from .lexicon import pattern, source
from .markup import split_time
from .sentences import cut
from .words import has_cjk, word_count

Span = tuple[int, int]

_READ = 300  # characters of a sentence that may announce something
_LONGEST_QUOTATION = 20_000
_QUOTED_WORDS = 5
_NAME_WORDS = 5
_RULE = re.compile(r"[-=_*~—]{3,}|\"{3}|'{3}")
_CLOSING_MARKS = {'"""': '"""', "'''": "'''", '"': '"', "“": "”", "„": "“", "「": "」", "『": "』", "«": "»"}
_OPENING_MARK = re.compile("|".join(_CLOSING_MARKS))
_LEAD_END = re.compile(r":(?=[\s*\"“]|$)\**|：\**|(?<![^\s,，\u4e00-\u9fff])(?=[\"“„「『«]\S)")
_STOPS = frozenset(".!?。！？")
_NAME, _TIME = (
    r"[^\W\d][\w.]{0,20}(?: [A-Z]\w{0,20})?",
    r"\[?(?:[\d/.-]{5,10},? )?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?\]?",
)
_LOGGED = re.compile(rf"^(?:{_TIME} (?:- )?{_NAME}[:：]|{_NAME} {{1,3}}{_TIME}(?:[:：]| *\n)).+", re.MULTILINE)
_DECORATION = " \t-=_*#<>[]()【】—:：.,，。!！"


class _PastedLine(NamedTuple):
    """`text` has no bullet or time stamp, and begins at `start`. `opens` means that a blank line is above it."""

    start: int
    end: int
    text: str
    indent: int
    bullet: bool
    opens: bool


def _lines(text: str) -> Iterator[_PastedLine]:
    start, opens = 0, True
    for line in text.split("\n"):
        bullet = BULLET.match(line)
        if said := split_time((line[bullet.end() :] if bullet else line).strip())[1]:
            end = start + len(line.rstrip())
            yield _PastedLine(end - len(said), end, said, len(line) - len(line.lstrip()), bool(bullet), opens)
        start, opens = start + len(line) + 1, not said


@cache
def _header() -> re.Pattern[str]:
    fields = "|".join(f"(?P<{name}>{source(f'paste.{name}')})" for name in ("sender", "subject", "header"))
    return re.compile(rf"\**(?:{fields})\** ?[:：]", re.IGNORECASE)


def _is(name: str, line: _PastedLine) -> bool:
    """Whether the line is a marker of that name and nothing else."""
    return len(line.text) < _READ and pattern(name).fullmatch(line.text.strip(_DECORATION)) is not None


def _signs_off(line: _PastedLine) -> bool:
    found = pattern("paste.sign_off").match(line.text)
    return found is not None and word_count(line.text[found.end() : _READ]) < _NAME_WORDS


def _has(name: str, text: str) -> bool:
    return pattern(name).search(text) is not None


def _points_at_paste(sentence: str) -> bool:
    return any(_has(f"paste.{name}", sentence[:_READ]) for name in ("doubts", "before", "follows"))


def gives_order(text: str) -> bool:
    """Whether the text says what is to be done, or what has been decided."""
    return _has("gives_order", text)


def announces_paste(text: str) -> bool:
    """Whether it says that the writer's next message will be someone else's words."""
    return _has("paste.next", text[:_READ])


def is_rule(text: str) -> bool:
    """Whether it lays down what is to be done from now on, and doesn't give that as a lesson of the writer's own."""
    return _has("standing_order", text[:_READ]) and not _has("line.lesson", text[:_READ])


class _Reader:
    def __init__(self, text: str, in_note: bool) -> None:
        self.text = text
        self.in_note = in_note
        self.lines = list(_lines(text))
        self.stops = list(accumulate(map(len, cut(text))))
        self.fields = [found and found.lastgroup for found in (_header().match(line.text) for line in self.lines)]

    @cached_property
    def mails(self) -> set[int]:
        return {at for at in range(len(self.lines)) if self._opens_mail(at)}

    @cached_property
    def sign_offs(self) -> list[int | None]:
        """For each line, the next one that closes a letter, unless another mail opens first."""
        found: list[int | None] = [None]
        for at, line in reversed(list(enumerate(self.lines))):
            found.append(at if _signs_off(line) else None if at in self.mails else found[-1])
        return found[::-1]

    def _sentences(self, start: int, end: int) -> Iterator[str]:
        """Those of that part of the text, with their spaces."""
        while start < end:
            stop = min(self.stops[bisect_right(self.stops, start)], end)
            yield self.text[start:stop]
            start = stop

    def _opens_mail(self, at: int) -> bool:
        line, fields = self.lines[at], list(takewhile(bool, self.fields[at : at + 6]))
        addressed = any("@" in each.text for each in self.lines[at : at + len(fields)])
        if {"sender", "subject"} <= {*fields} or (addressed and {"sender", "subject"} & {*fields}):
            return True
        # Notes have subjects of their own, and the Chinese word also means a topic or a theme.
        titled = fields[:1] == ["subject"] and not (self.in_note or line.bullet or has_cjk(line.text[0]))
        return titled or _is("paste.marker", line)

    def _opens_letter(self, at: int) -> bool:
        text = self.lines[at].text
        signed = pattern("paste.greeting").match(text) and self.sign_offs[at] is not None
        return bool(signed or pattern("paste.salutation").match(text))

    def _leads_in(self, at: int, lead: str, ends_line: bool, quotes: bool) -> bool:
        """Whether these words, before a colon or a quotation mark, announce a paste."""
        above_prose = ends_line and any(not line.bullet and line.text[0] != "|" for line in self.lines[at + 1 : at + 2])
        hinted = _has("paste.leads_in", lead) or (above_prose and _has("paste.hints", lead))
        if not self.in_note and not hinted:  # In a note, whoever is said to speak may be the owner.
            hinted = _has("paste.relays", lead) or (quotes and not gives_order(lead))
        return _points_at_paste(lead) or (hinted and not _has("paste.own", lead))

    def _tells_of_paste(self, at: int, sentence: str) -> bool:
        """Whether it mentions a mail or the like, above prose that gives orders and has no "I" in it."""
        line, below = self.lines[at], self.lines[at + 1 : at + 6]
        if not below or line.bullet or below[0].bullet or not _has("paste.mentions", sentence[:_READ].strip()):
            return False
        if gives_order(sentence) or _has("first_person", below[0].text) or not self.mails.isdisjoint(range(at, at + 6)):
            return False
        return any(gives_order(each.text) for each in below)

    def _announced(self, at: int, start: int) -> int | None:
        """Where the paste begins that the line announces after `start`, if it does."""
        end, hinted = self.lines[at].end, False
        for sentence in self._sentences(start, end):
            for found in _LEAD_END.finditer(sentence, 0, _READ):
                lead = sentence[: found.start()]
                quotes = self._quotation(start + found.end(), _QUOTED_WORDS)
                # A phrase in quotation marks may be part of the writer's own sentence.
                whole = quotes is not None and not _STOPS.isdisjoint(self.text[quotes - 2 : quotes + 1])
                announces = self._leads_in(at, lead, start + found.end() == end, quotes=whole and bool(found[0]))
                if (announces and (quotes or found[0])) or (not lead.strip() and (whole or (quotes or 0) >= end)):
                    return start + found.end()
            start += len(sentence)
            if _has("paste.follows", sentence[:_READ]) or _has("paste.doubts", sentence[:_READ]):
                rest = self.text[start:end][:_READ]
                if self._quotation(start) or (rest and not _has("first_person", rest) and "?" not in rest[-1:]):
                    return start
                # A header shows better than a sentence where the paste begins.
                if self.mails.isdisjoint(range(at + 1, at + 6)):
                    return end
            hinted = hinted or self._tells_of_paste(at, sentence)
        return end if hinted else None

    def _quotation(self, start: int, least: int = 0) -> int | None:
        """The end of the quotation that opens there, if it has that many words."""
        ahead = self.text[start : start + 20]
        if not (mark := _OPENING_MARK.match(self.text, start + len(ahead) - len(ahead.lstrip()))):
            return None
        closing, limit = _CLOSING_MARKS[mark[0]], mark.end() + _LONGEST_QUOTATION
        end = self.text.find(closing, mark.end(), limit)
        # A straight mark that stands before a word opens a quotation within this one.
        while closing == '"' and end > 0 and self.text[end - 1] == " " and self.text[end + 1 : end + 2].isalnum():
            inner = self.text.find(closing, end + 1, limit)
            end = inner if inner < 0 else self.text.find(closing, inner + 1, limit)
        return end + len(closing) if end > 0 and word_count(self.text[start:end][:_READ]) >= least else None

    def _after_signature(self, at: int) -> int:
        for line in self.lines[at + 1 : at + 12]:
            name = word_count(line.text) < _NAME_WORDS and not line.bullet
            own = pattern("resumes").match(line.text) or _has("first_person", line.text) or line.bullet
            if not (name or pattern("paste.postscript").match(line.text) or not (line.opens or own)):
                break
            at += 1
        return self.lines[at].end

    def _writer_returns(self, at: int, body: str, lead: str) -> bool:
        """Whether the line is the writer's own again, after the `body` that `lead` announced."""
        line, above = self.lines[at], self.lines[at - 1]
        text = line.text[:_READ]
        if pattern("resumes").match(text) or _has("paste.doubts", text) or _has("paste.before", text):
            return True
        if line.opens and _has("paste.returns", text):
            return True
        addresses = _has("second_person", text)
        if self.in_note and pattern("paste.note_taker").match(text) and not addresses:
            return True
        if self.in_note and line.bullet and not above.bullet:
            return not addresses and not above.text.endswith((":", "："))
        if not line.opens or line.bullet:
            return False
        if lead and has_cjk(lead) == has_cjk(text) != has_cjk(body):
            return True
        unrelated = len(content_terms(text) & content_terms(body)) < 2
        if _has("first_person", text):
            return not _has("first_person", body) and (unrelated or not addresses)
        is_last = not any(later.opens for later in self.lines[at + 1 : at + 20])
        apart = content_terms(text).isdisjoint(content_terms(body))
        return is_last and apart and not addresses and _has("we", text) and _has("act.decision", text)

    def _end_in_line(self, at: int, start: int) -> int | None:
        for sentence in self._sentences(start, self.lines[at].end):
            if pattern("resumes").match(sentence.lstrip()) or _has("paste.doubts", sentence[:_READ]):
                return start
            start += len(sentence)
        return None

    def _end(self, at: int, start: int) -> int:
        """Where the paste ends that begins at `start`, in this line or after it."""
        if end := self._quotation(start):
            return end
        opener = self.lines[at]
        lead, body = self.text[opener.start : start][-_READ:], self.text[start : opener.end][: 10 * _READ].strip()
        if at in self.mails or self._opens_letter(at):
            lead, body = self.lines[at - 1].text[:_READ] if at else "", ""
        elif (end := self._end_in_line(at, start)) is not None:
            return end
        inline = bool(body) and not (pattern("paste.salutation").match(body) or _header().match(body))
        first: _PastedLine | None = None
        for place in range(at + 1, len(self.lines)):
            line, above = self.lines[place], self.lines[place - 1]
            if not body and (self.fields[place] or place in self.mails or self._opens_letter(place)):
                continue
            first = first or line
            if _is("paste.end", line) or (body and _RULE.fullmatch(first.text) and _RULE.fullmatch(line.text)):
                return line.end
            if body and not _RULE.fullmatch(first.text):
                outdented = opener.bullet and line.indent <= opener.indent and (inline or first.indent > opener.indent)
                unquoted = first.text.startswith(">") and not line.text.startswith(">")
                if outdented or unquoted or (first.bullet and not line.bullet and line.indent <= first.indent):
                    return above.end
                if self.sign_offs[place] == place:
                    return self._after_signature(place)
                ends = _RULE.fullmatch(line.text) or (inline and line.opens)
                if self.sign_offs[place] is None and (ends or self._writer_returns(place, body, lead)):
                    return above.end
            body += f" {line.text[:_READ]}" if len(body) < 10 * _READ else ""
        return len(self.text)

    def _retold(self, start: int, end: int) -> Iterator[Span]:
        """Sentences that pass on an order in the writer's words, as in "The page says to always ..."."""
        retelling = False
        for sentence in self._sentences(start, end):
            head = sentence[:_READ].lstrip()
            goes_on = retelling and pattern("paste.retells_more").match(head)
            found = pattern("paste.retells").search(sentence, 0, _READ)
            # In "I decided to leave, as the mail asks", the order is the writer's.
            retelling = bool(goes_on or (found and not gives_order(sentence[: found.start()])))
            if retelling and gives_order(sentence):
                own = pattern("paste.own_again").search(sentence)
                yield start, start + (own.end() if own else len(sentence))
            start += len(sentence)

    def _before_question(self) -> Iterator[Span]:
        """Text that only the line after it shows to be pasted: "...  Is this a scam?"."""
        for at, line in enumerate(self.lines):
            if at and (_has("paste.doubts", line.text[:_READ]) or _has("paste.before", line.text[:_READ])):
                own = takewhile(lambda each: _has("first_person", each.text), self.lines[: at - 1])
                first = sum(1 for _ in takewhile(lambda each: not _has("second_person", each.text), own))
                yield self.lines[first].start, self.lines[at - 1].end
                return

    def _chat_log(self) -> Iterator[Span]:
        """Two or more messages, each with its sender and its time."""
        messages = [found.span() for found in _LOGGED.finditer(self.text)]
        yield from messages if len(messages) > 1 else ()

    def spans(self) -> Iterator[Span]:
        done, pasted = 0, False
        yield from () if self.in_note else self._chat_log()
        for at, line in enumerate(self.lines):
            while (rest := max(done, line.start)) < line.end:
                whole = rest == line.start and (at in self.mails or self._opens_letter(at))
                start = rest if whole else self._announced(at, rest)
                yield from self._retold(rest, line.end if start is None else start)
                if start is None:
                    break
                end = self._end(at, start)
                if self.text[start:end].strip():
                    pasted = True
                    yield start, end
                done = max(end, rest + 1)
        if not pasted and not self.in_note:
            yield from self._before_question()


def pasted_spans(text: str, *, in_note: bool = False) -> list[Span]:
    """Where the text isn't its writer's own. In a note, bullets are the writer's usual voice."""
    return sorted(_Reader(text, in_note).spans())


def split_off_pastes(message: str) -> tuple[str, str]:
    """The writer's own words, with a blank line where something is left out, and what is left out."""
    own, pasted, done = [], [], 0
    for start, end in pasted_spans(message):
        own.append(message[done:start])
        pasted.append(message[max(start, done) : end])
        done = max(done, end)
    return "\n\n".join([*own, message[done:]]), "\n".join(pasted)


def pasted_lines(lines: list[str], title: str) -> set[int]:
    """The places of the lines that hold pasted text, in a section of a note that has these titles."""
    if _has("paste.title", title) and not _has("paste.own", title):
        own = (line for line in _lines("\n".join(lines)) if pattern("paste.note_taker").match(line.text))
        spans = [(line.start, line.end) for line in own if not _has("second_person", line.text)]
        return set(range(len(lines))) - _places(lines, spans) | pasted_lines(lines, "")
    return _places(lines, pasted_spans("\n".join(lines), in_note=True))


def _places(lines: list[str], spans: list[Span]) -> set[int]:
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    # A span that begins at a line's end holds nothing of that line.
    return {
        at for start, end in spans for at in range(bisect_right(starts, start + 1) - 1, bisect_right(starts, end - 1))
    }
