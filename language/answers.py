"""A short answer, such as "the second one" or "yes, for good", as a line that also says what was asked."""

import re
from dataclasses import dataclass
from functools import cache

from ..workspace.files.text import shortened
from .chats import is_pleasantry
from .keywords import content_terms
from .lexicon import Language, captured, languages, pattern, source, table
from .markup import without_decoration
from .recognition import language_of
from .sentences import is_question, split
from .words import has_cjk, word_count

_LONGEST_ANSWER = 14  # words
_LONGEST_VALUE = 3  # words of an answer to "when" or "which"
_LONGEST_PART = 160  # characters of the question, and of the option
_PAUSE = re.compile(r"[,;:，；：] ?| [-—–] |(?= (?:but|and|because|since) )")
_NUMERALS = ("123456789", "abcdef", "一二三四五", "①②③④⑤⑥⑦⑧⑨")
_STOPS = " .!。！~"


@dataclass(frozen=True)
class Answer:
    """`lasts` means that it settles a choice, or says itself that it holds from now on."""

    text: str
    lasts: bool


@dataclass(frozen=True)
class OpenQuestion:
    """What a reply leaves open. `asked` is its last question, and `lead` what introduces that or its list."""

    asked: str
    lead: str
    options: tuple[str, ...]
    listed: bool


@cache
def _option() -> re.Pattern[str]:
    number = rf"{source('answer.label')}(?:[1-9a-f]|[一二三四五])\b ?[.):：、—–-]?|\(?[1-9a-f][.)）、](?!\d)|[①-⑨]"
    return re.compile(rf"(?:^[-*•#> ]*|(?<=[:：;；,，.。?？ ]))(?:{number}) *", re.IGNORECASE | re.MULTILINE)


def _numbered(reply: str) -> tuple[str, list[str]]:
    """The reply's last numbered list, on lines of its own or within one, and the text above it."""
    marks: list[re.Match[str]] = []
    best: list[re.Match[str]] = []
    for mark in _option().finditer(reply):
        sign = re.sub(source("answer.label"), "", mark[0], flags=re.IGNORECASE).strip("-*•#> (")[0].lower()
        number = next(
            row.index(sign) for row in ("123456789", "abcdef", "一二三四五", "①②③④⑤⑥⑦⑧⑨", sign) if sign in row
        )
        marks = [mark] if number == 0 else [*marks, mark] if number == len(marks) else marks
        best = marks if len(marks) > 1 else best
    ends = [*(mark.start() for mark in best[1:]), len(reply)]
    options = [reply[mark.end() : end].strip().partition("\n")[0] for mark, end in zip(best, ends, strict=False)]
    return reply[: best[0].start()] if best else "", options


def _bulleted(reply: str) -> tuple[str, list[str]]:
    bullets = list(re.finditer(r"^[-*•] +(.+)", reply, re.MULTILINE))
    return (reply[: bullets[0].start()], [bullet[1] for bullet in bullets]) if len(bullets) > 1 else ("", [])


def question_in(reply: str) -> OpenQuestion:
    sentences = split(reply)
    place = next((at for at in reversed(range(len(sentences))[-6:]) if is_question(sentences[at])), None)
    asked = "" if place is None else without_decoration(sentences[place])
    above, options = _numbered(reply)
    if not options:
        above, options = _bulleted(reply)
    if options and sum(map(is_question, options)) < 2:
        return OpenQuestion(
            asked, "".join(split(above)[-1:]), tuple("".join(split(each)[:1]) for each in options), True
        )
    lead, _, alternatives = asked.replace("：", ": ").rpartition(": ")
    options = pattern("answer.or").split(alternatives)
    if len(options) > 1:
        return OpenQuestion(asked, lead, (*options[0].split(", " if lead else "\n"), *options[1:]), False)
    return OpenQuestion(asked, sentences[place - 1] if place else "", (), False)


def offers_options(question: OpenQuestion) -> bool:
    """Whether its list is one to choose from, and no report."""
    return question.listed and pattern("answer.options").search(f"{question.lead} {question.asked}") is not None


@cache
def _choice() -> re.Pattern[str]:
    filler = rf"(?:{source('answer.filler')}|[\W_])"
    return re.compile(rf"{filler}{{0,24}}?{source('answer.pick')}{filler}{{0,12}}", re.IGNORECASE)


@cache
def _verdict() -> re.Pattern[str]:
    said = rf"(?:(?P<no>{source('answer.no')})|{source('answer.yes')})"
    more = rf"{source('answer.softener')}|{source('answer.yes')}|{source('answer.lasts')}"
    return re.compile(rf"\W*{said}(?: ?(?:{more})){{0,3}}(?:$|[,;:，；：!！.。]| [-—–] | but |(?<=[^ -~]) )", re.I)


def _heads(answer: str) -> list[tuple[str, str]]:
    """Each way to cut the answer at a pause, the longest head first."""
    return [(answer, ""), *((answer[: at.start()], answer[at.end() :]) for at in [*_PAUSE.finditer(answer)][::-1])]


def _number(head: str) -> int | None:
    if not (found := _choice().fullmatch(head)):
        return None
    word = captured(found).lower()
    return int(table("option").get(word) or (word if word.isdigit() else "abcdef".index(word) + 1))


def _chosen(answer: str, options: tuple[str, ...]) -> tuple[str, str] | None:
    """The option that the answer names, by its place or by its words, and what the answer adds."""
    for head, rest in _heads(answer):
        if (number := _number(head)) and number <= len(options):
            return options[number - (number > 0)], rest.strip()
    named = content_terms(re.sub(rf"(?<![a-z]){source('answer.filler')}", " ", answer, flags=re.IGNORECASE))
    holders = [option for option in options if named and named <= content_terms(option)]
    denies = _verdict().match(answer) or pattern("retires").search(answer) or pattern("answer.no").search(answer)
    return (holders[0], "") if len(holders) == 1 and not denies else None


def is_empty_alone(sentence: str) -> bool:
    """Whether it is a nod, or an answer that says nothing without its question."""
    said = sentence.strip(_STOPS)
    if word_count(said) > _LONGEST_ANSWER:
        return False
    verdict = _verdict().match(said)
    bare = verdict and not content_terms(pattern("answer.lasts").sub("", said[verdict.end() :]))
    return bool(bare or pattern("answer.nod").fullmatch(said) or _number(said))


def _short(text: str) -> str:
    """Without the "or" that leads on to the next option, and without closing punctuation."""
    *opening, last = pattern("answer.or").split(f"{text} ")
    text = (opening[0] if len(opening) == 1 and not last.strip() else text).strip(" .,;:。，；：?？")
    return shortened(text, _LONGEST_PART)


def _language(text: str) -> Language:
    code = "zh" if has_cjk(text) else language_of(text)
    worded = {language.code: language for language in languages() if "wordings" in language.data}
    return worded.get(code or "en", worded["en"])


def _topic(question: OpenQuestion, request: str) -> str:
    """Of the sentences around the options, the one that says most about what they are for."""

    def substance(sentence: str) -> int:
        general = rf"(?<![a-z])(?:{source('answer.options')}|{source('answer.filler')}|{source('answer.pick')})"
        return len(content_terms(re.sub(general, " ", sentence, flags=re.IGNORECASE)))

    if not question.listed:
        return question.asked
    own = [question.lead, question.asked]
    names_option = (each for each in own if any(content_terms(one) <= content_terms(each) for one in question.options))
    best = max({*own} - set(names_option) | {""}, key=lambda each: (substance(each), each))
    return best if substance(best) >= max(substance(request), 1) else request


def _settled(question: OpenQuestion, option: str, rest: str, request: str) -> Answer | None:
    offer = _offer(option.rstrip("?？"))
    what = _short(offer[1] if offer else option)
    if pattern("answer.step").match(what) and not pattern("answer.lasts").search(f"{what} {rest}"):
        return None
    topic, chinese = _topic(question, request), has_cjk(what + request)
    said = _language(f"{topic} {what}").data["wordings"]["choice"].format(what=what)
    said += (f"（{rest}）" if chinese else f" ({rest})") if rest else ""
    asked = ("？" if chinese else "?") if is_question(topic) else ("。" if chinese else ".")
    return Answer((f"{_short(topic)}{asked}{'' if chinese else ' '}" if topic else "") + said, True)


def _offer(asked: str) -> tuple[Language, str] | None:
    """The language of a question such as "Shall I ...", and what it offers."""
    for language in languages():
        if offer := language.patterns.get("answer.offer"):
            for _, clause in [("", asked), *_heads(asked)[:0:-1]]:
                if found := re.fullmatch(language.expanded(offer), clause.strip(), re.IGNORECASE):
                    return language, found["what"]
    return None


def _agreed(question: OpenQuestion, answer: str, refused: bool) -> Answer | None:
    asked = question.asked.rstrip("?？ ")[-2 * _LONGEST_PART :]
    offer = _offer(asked)
    what = offer[1] if offer else asked
    lasts = pattern("answer.lasts").search(f"{what} {answer}") is not None
    if not lasts and pattern("answer.step").search(what):
        return None
    # "Shall I turn it off?" says little without the sentence before it.
    said = len(content_terms(what))
    vague = said < 2 or (said < 4 and pattern("follow_up.points_back").search(what))
    if vague and not (question.lead.endswith((".", "。", "!", "！")) and (offer or lasts)):
        return None
    lead = question.lead[:_LONGEST_PART] + " " * question.lead[-1].isascii() if vague else ""
    if not offer:
        return Answer(f"{lead}{question.asked[-_LONGEST_PART:]} — {answer}", lasts)
    wording = offer[0].data["wordings"]["no" if refused else "yes"]
    return Answer(lead + wording.format(what=_short(what), answer=answer), lasts)


def answer_to(question: OpenQuestion, sentence: str, request: str) -> Answer | None:
    """The sentence with what it answers. None if it is no short answer, or only lets the agent get on with its work.

    `request` is what the person had said before the question.
    """
    answer = sentence.strip(_STOPS)
    if word_count(answer) > _LONGEST_ANSWER or is_question(answer) or pattern("answer.nod").fullmatch(answer):
        return None
    if chosen := _chosen(answer, question.options):
        by_place = any(_number(head) for head, _ in _heads(answer))
        if by_place or question.asked or offers_options(question):
            return _settled(question, *chosen, request)
    verdict = _verdict().match(answer)
    if verdict and question.asked and not pattern("answer.or").search(question.asked):
        return _agreed(question, answer, bool(verdict["no"]))
    is_open = pattern("answer.open").match(question.asked) and len(content_terms(question.asked)) > 2
    terse = word_count(answer) <= _LONGEST_VALUE and not (verdict or is_pleasantry(answer) or question.listed)
    if is_open and terse and not pattern("answer.step").search(answer) and not pattern("first_person").search(answer):
        return Answer(f"{question.asked[-_LONGEST_PART:]} — {answer}", lasts=False)
    return None
