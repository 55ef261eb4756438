"""A line without what is written around its words: bullets, time stamps, emphasis, labels and cited sources."""

import re
from functools import cache, lru_cache

from ..workspace.notes.blocks import BULLET
from ..workspace.notes.dates import find_dates
from ..workspace.notes.stamps import read_stamp
from ..workspace.secrets.masking import MASK
from .lexicon import source, words

_TIME = re.compile(
    r"[\[(*| ]{0,3}(\d\d?:\d\d)(?::\d\d)?( ?[AP]M)?(?: ?UTC)?[\])*]{0,3}(?:\s*[-–—:：|]\s+|\s+)"
    r"(?!\s|[ap]\.?m\b|(?:to |[-–—] ?)?\d\d?:\d\d)"
)
_EMPHASIS = re.compile(r"\*\*|`+|~~")
BOLD = re.compile(r"(?<![A-Za-z0-9/*])\*\*(?=[^\s/*])(.{1,2000}?)(?<=[^\s/])\*\*(?!\*)")
"""Two stars on each side, unless they are part of a glob or a sum, as in `src/**/a` and `2**3`."""
_DECORATION = re.compile(r"^[\u2190-\u2bff\U0001f300-\U0001faff\ufe0f\u200d\s]+")
_OPENING = re.compile(r"(?:>\s*)*(?:[-*+] +)?(?:\[ \]\s+)?(?:[\[(]\d{4}-\d\d-\d\d[\])]:?\s+|\d{4}-\d\d-\d\d[:：]\s*)?")
_LABEL = re.compile(r"[-* ]*+([^\W\d][\w ./-]{0,24}?)\**(?::(?![\w/])|：)\** ?")
_LABEL_ALONE = re.compile(r"[*_]*+([^:：\n]{1,60}?)[*_]*+[:：][*_ ]*|\*\*([^*\n]{1,60})\*\*")
_BLANK = r"\[[^\[\]]{2,80}\]|\{\{[^{}]*\}\}|<[a-z ]{3,40}>|[_*]\([^()]*\)[_*]|\.{3}|…|_{3,}"
_UNFILLED = re.compile(rf"(?:\[[ xX]\] *)?(?:[*_]*+[^:：\n]{{1,60}}?[*_]*+[:：][*_ ]*)?(?:{_BLANK})?")
_EMPTY_BRACKETS = re.compile(r"(?<![a-z])[(（] ?[)）]")
_FILLED_BRACKETS = re.compile(rf"\[[^\[\]]*[\d,\"]|{re.escape(MASK)}")


def without_bullet(line: str) -> str:
    return line[bullet.end() :] if (bullet := BULLET.match(line)) else line


def split_time(text: str) -> tuple[str, str]:
    """The time that a line is stamped with, if any, and the rest. In "10:00 is when we open" it is no stamp."""
    found = _TIME.match(text)
    if not found or (rest := text[found.end() :]).partition(" ")[0] in words("verb") or rest[:1] in words("copula"):
        return "", text
    return found[1].zfill(5) + (found[2] or "").strip(), rest


def without_decoration(text: str) -> str:
    """The text without the emoji and arrows that it opens with."""
    return _DECORATION.sub("", text)


def plain(text: str) -> str:
    """The words of an entry, on one line, without its bullet, time stamp and emphasis."""
    return " ".join(_EMPHASIS.sub("", split_time(without_bullet(text))[1]).split())


def readable(text: str) -> str:
    """As `plain`, but for a person: what is struck out stays so, and so do stars that are no emphasis."""
    return " ".join(BOLD.sub(r"\1", split_time(without_bullet(text))[1]).replace("`", "").split())


@cache
def _wrapping() -> tuple[re.Pattern[str], re.Pattern[str]]:
    category = rf"\[{source('category')}\]\s*|{source('category')}[:：]\s*"
    note = r"[^()（）\n]{0,200}\.md[^()（）\n]{0,60}"
    cited = (
        rf"(?:[(（\[](?:{source('cited_from')}[:：]? ?{note}|score=[^\]\n]{{0,300}}"
        rf"|\d{{4}}-\d\d-\d\d[,，;] ?{note})[)）\]]"
        r"|\(?\[[^\[\]\n]{0,200}\]\([^()\s]{1,200}\.md#L[\d\-L]+\)\)?|Source: \S{1,200}\.md\S{0,20})\s*$"
    )
    return re.compile(category, re.IGNORECASE), re.compile(cited, re.IGNORECASE)


def cells(row: str) -> str:
    """A table's row as a line of text."""
    return " — ".join(filter(None, map(str.strip, row.split("|"))))


def bare(entry: str) -> str:
    """The statement alone: `plain`, and with no comment, date of writing, category or cited source."""
    category, cited = _wrapping()
    text = read_stamp(entry).text
    text = plain(cells(text) if text.startswith("|") else _OPENING.sub("", text, count=1))
    if (found := category.match(text)) and found.end() < len(text):
        text = text[found.end() :]
    while (".md" in text or "score=" in text) and (found := cited.search(text, max(len(text) - 700, 1))):
        text = text[: found.start()].rstrip()
    return text


def split_label(text: str) -> tuple[str, str]:
    """The speaker or label that a line opens with, as in `Ana: ...` or `**Port:** ...`, if any, and the rest."""
    found = _LABEL.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def label_alone(line: str) -> str:
    """The words of a line such as `**Decisions:**`, which heads what follows without being a heading."""
    found = _LABEL_ALONE.fullmatch(line.strip())
    return found[1] or found[2] if found else ""


def is_unfilled(text: str) -> bool:
    """Whether every line is empty, a bare label, or a template's blank such as `[project name]`."""
    return not any(char.isalnum() for char in text) or (
        not _FILLED_BRACKETS.search(text)
        and all(_UNFILLED.fullmatch(without_bullet(line).strip()) for line in text.split("\n"))
    )


@lru_cache(maxsize=4096)
def undated(heading: str) -> str:
    """A title, or a path of titles, without its dates and time stamps, which say when and not what."""
    titles = []
    for title in heading.split(" > "):
        for found in reversed(find_dates(title)):
            title = title[: found.start] + title[found.end :]
        titles.append(plain(_EMPTY_BRACKETS.sub("", title).strip() + " ").strip(" -–—:：|"))
    return " > ".join(title for title in titles if any(char.isalpha() for char in title))
