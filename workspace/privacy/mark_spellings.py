"""The ways in which people write a private mark. Whatever may be meant as one is read as one, and is a doubt."""

import re
from collections.abc import Iterator

# Editors turn `--` into a dash, a Chinese keyboard gives wide signs, and people add a reason after the word.
_OPENING = r"<\\?[!！]\s*+[-–—－]++\s*+"
_WORD = r"(?:private(?![a-z])|私密|私人)"
MARK = re.compile(rf"{_OPENING}{_WORD}(?:[^<>\n]*+\n?[ \t-]*+>)?", re.IGNORECASE)
STARTS = re.compile(rf"{_OPENING}(?:{_WORD}[ :_-]*+(?:start|begin|开始)|(?:start|begin)[ :_-]*+{_WORD})", re.I)
ENDS = re.compile(rf"{_OPENING}(?:{_WORD}[ :_-]*+(?:end|结束)|(?:/|end)[ :_-]*+{_WORD})\s*+[-–—－]++>", re.I)


def _slips(word: str) -> Iterator[str]:
    """The word with a letter left out, doubled, or swapped with the next."""
    for at in range(1, len(word)):
        yield from (word[:at] + word[at + 1 :], word[: at + 1] + word[at:])
        yield word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :]


MEANS_PRIVATE = (
    rf"(?:(?<![a-z])(?:priv(?:ate(?:ly)?|acy|at[oa]|ad[oa]|[ée]e?)|{'|'.join(dict.fromkeys(_slips('private')))}"
    r"|confiden[tc]i[ae]le?|vertraulich|vertrouwelijk|riservat[oa]|prywatn[eya]|gizli|özel|pribadi|riêng tư"
    r"|secret|sensitive|personal|(?:owner|main|me)[ _-]only|(?:do ?not|don['’]?t|never)[ _-]share|not for groups?)"
    r"(?![a-z])|私密|私人|私有|[隐隱]私|保密|[机機]密|秘密|非公開|プライベート|비공개|приватн|личн|конфиденц|خاص|निजी|🔒)"
)
"""An expression for the word, as it is in the main languages and as it is mistyped, and for what is said instead."""

_HINT = re.compile(MEANS_PRIVATE)
# What has no width: marks of direction, joiners, variation selectors and tags.
_UNSEEN = re.compile(
    "[\u034f\u061c\u180e\u200c-\u200f\u202a-\u202e\u2061-\u2069\u3164\ufe00-\ufe0f\U000e0000-\U000e007f]"
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF21, 0xFF5B)} | {0xFF1C: "<", 0xFF1E: ">"}
_COMMENT = re.compile(
    r"(?:<|&lt;)(?:\\?[!！] ?[-–—－]*+|[-–—]++[!！]?)(?!\s*memsearch\s)"
    r"(?P<html>(?:(?!&gt;)[^<>\n]){1,400}+)(?:>|&gt;|$)"
    r"|\{?/\* ?(?P<code>\w{1,20}) ?\*/\}?"
    r"|%%(?P<obsidian>[^%\n]{1,120}+)%%|^\[(?://|comment)\]: *(?:#|<>)(?P<link>.{1,120})$",
    re.IGNORECASE,
)
# A path or an address that has the word in it is no mark, and neither is a denial.
_SAYS_PRIVATE = re.compile(rf"(?<![/\\.@])(?<!not )(?<!non-){MEANS_PRIVATE}(?![/\\@]|\.\w)", re.IGNORECASE)
_OPENS = re.compile(r"\b(?:starts?|begins?|from here|below|onwards?)\b|以下", re.IGNORECASE)
_ONLY_THE_WORD = r"(?:private|privat|privé|privado|confidential|私密|保密|非公開|비공개)"
_TAG = re.compile(
    rf"(?<!\S)#{_ONLY_THE_WORD}(?![\w-])|(?<!\[)\[!?{_ONLY_THE_WORD}(?::: ?(?:true|yes))?\](?![(\]])", re.IGNORECASE
)
_TITLE_SIGN = re.compile(rf" ?(?:[(\[（【]{_ONLY_THE_WORD}[)\]）】]|🔒)", re.IGNORECASE)
_TITLE = re.compile(rf"#+ +(?:\W*{_ONLY_THE_WORD}(?: notes?)?\W*$|.*{_TITLE_SIGN.pattern})", re.IGNORECASE)
_LONGEST_HINT = 56  # bytes
_CLOSES = re.compile(rf"\s*+(?:/|end\b)[ :_-]*+(?:of )?{MEANS_PRIVATE}[ \w]{{0,10}}[ -]*", re.IGNORECASE)
_FENCED = re.compile(r"^:::+ ?private$", re.IGNORECASE)
_PUBLIC_AGAIN = re.compile(r"<!--\s*+public(?: again)?\s*+-->", re.IGNORECASE)
PLAIN_MARK, _START, _END = "<!-- private -->", "<!-- private:start -->", "<!-- private:end -->"


def may_hide(text: str) -> bool:
    """A quick look, which spares most notes their parsing."""
    return _HINT.search(as_seen(text).lower()) is not None


def as_seen(text: str) -> str:
    """The text without what has no width, and with full-width letters as plain ones."""
    return text if text.isascii() else _UNSEEN.sub("", text).translate(_NARROW)


def _comment(found: re.Match[str]) -> str:
    """The mark that a comment stands for, or the comment as it is."""
    text = found[found.lastgroup or 0]
    said = [word[0].lower() for word in _SAYS_PRIVATE.finditer(text)]
    if STARTS.match(found[0]) or ENDS.match(found[0]):
        return found[0]
    if _CLOSES.fullmatch(text):
        return _END
    # In a long comment, such as a template's advice, only the word itself counts.
    if not said or (len(text.encode()) > _LONGEST_HINT and "private" not in said):
        return found[0]
    return _START if _OPENS.search(text) else found[0] if MARK.match(found[0]) else PLAIN_MARK


def _respelled(line: str, tagged: bool) -> str:
    line = _FENCED.sub(_START, _TAG.sub(PLAIN_MARK, _COMMENT.sub(_comment, line)))
    if tagged:
        line = re.sub("(?i)</private>", _END, re.sub("(?i)<private>", _START, line))
    return f"{line} {PLAIN_MARK}" if _TITLE.match(line) and not MARK.search(line) else line


def spelled_plainly(lines: list[str]) -> tuple[list[str], list[int]]:
    """The lines with every mark in a form that `MARK` matches, and the places of those that had a doubtful one."""
    seen = list(map(as_seen, lines))
    tagged = any("</private>" in line.lower() for line in seen)
    plain = [_respelled(line, tagged) if _HINT.search(line.lower()) else line for line in seen]
    # "Public again" draws a mark's reach out to there, but is too doubtful to end one that has no other end.
    if any(map(MARK.search, plain)) and not any(map(STARTS.search, plain)):
        plain = [_PUBLIC_AGAIN.sub(_END, line) for line in plain]
    return plain, [number for number, line in enumerate(plain) if line != seen[number]]


def has_mark(text: str) -> bool:
    """Whether a mark of any spelling stands in the text."""
    plain = "\n".join(spelled_plainly(text.split("\n"))[0]) if may_hide(text) else ""
    return bool(MARK.search(plain) or STARTS.search(plain))


def without_marks(text: str) -> str:
    return MARK.sub("", "\n".join(spelled_plainly(text.split("\n"))[0])) if has_mark(text) else text


def respelled(line: str) -> str:
    """One line with its marks written plainly. What has no width stays, unless it is part of a mark."""
    plain = spelled_plainly([line])[0][0]
    return kept if as_seen(kept := _respelled(line, tagged=False)) == plain else plain


def unmarked(line: str) -> str:
    """One line without its marks, closing ones too, of any spelling."""
    if not may_hide(line):
        return line
    plain = respelled(_TITLE_SIGN.sub("", line) if _TITLE.match(line) else line)
    bare = re.sub(rf" ?(?:{ENDS.pattern}|{STARTS.pattern}[^<>]*+>|{MARK.pattern})", "", plain, flags=re.IGNORECASE)
    return bare if bare != plain or _TITLE.match(line) else line
