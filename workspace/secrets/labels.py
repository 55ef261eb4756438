"""Finding the words that name a secret, and reading how each is joined to its value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from . import words
from .values import LETTER, UNSPACED, Proof
from .words import any_of, label_words


class Label(NamedTuple):
    """`end` is past the rest of a variable's name. The proofs are those needed after `:` and after `is`."""

    start: int
    end: int
    word: str
    kind: str
    assigned: Proof
    stated: Proof


class Link(NamedTuple):
    """A value may start at `end`. In a sentence or a command it `runs_on` into words that aren't part of it."""

    end: int
    proof: Proof
    runs_on: bool
    is_argument: bool = False


_CLASSES = [
    (words.PASSWORD, "password", Proof.NONE, Proof.STATED),
    (words.PASSWORDS, "password", Proof.NOT_PROSE, Proof.ODD),
    (words.AMBIGUOUS, "password", Proof.RANDOM, Proof.RANDOM),
    (words.PIN, "password", Proof.DIGITS, Proof.DIGITS),
    (words.KEY, "key or token", Proof.NOT_PROSE, Proof.RANDOM),
    (words.LOOSE_KEY, "key or token", Proof.KEY, Proof.LONG_KEY),
]
_SQUEEZED = str.maketrans("", "", " _.-'’")
_MEANINGS = {
    word.translate(_SQUEEZED): (word, kind, assigned, stated)
    for listed, kind, assigned, stated in _CLASSES
    for word in listed
}
_NAME_REST = re.compile(r"(?:[_.-]?(?:[A-Z]?[a-z]{1,20}+|[A-Z]{1,20}+(?![a-z])|\d{1,4}+(?!\d))){0,5}")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SPACED_LETTER = re.compile(rf"(?![{UNSPACED}]){LETTER}")

_CLOSERS = r"""(?:\\?["'`*_\]”]){0,4}(?:\ ?[(（\[][^()（）\[\]\n]{1,40}[)）\]][*_`]{0,3})?"""
_OTHER_COLON = r"(?<=\ \d):\d\d|(?<=\ \d\d):\d\d|(?<=http):|(?<=https):"
_BECOMES = any_of(words.BECOMES)
_FILLER = any_of(words.FILLER)
_LINK = re.compile(
    rf"""{_CLOSERS}(?P<about>(?:\ [\w.@'’/\u0900-\u0963-]{{1,40}}+){{0,6}}?|[{UNSPACED}]{{1,6}}?){_CLOSERS}
        (?:[ \t]*+(?P<sign>(?:::|:=|=>|===?)(?=\s)|(?!{_OTHER_COLON})[:：=＝]|>(?=[^<>]++</))
          |\ (?P<verb>{any_of(words.IS | words.READS)}(?:\ {_FILLER}){{0,2}}(?:\ to)?|(?:{_FILLER}\ )+{_BECOMES})
             (?:\ ?(?P<colon>:)|(?!\S))
          |\ ?(?P<zh>(?:已经?|已經|现在|現在|也|都|还|還)?
               (?:就?是|[为為]|(?:[修更]?改|[设設][置定]?|[换換]|重置|更新)[为為成]了?))
             (?P<zh_colon>[:：])?
          |(?P<particle>[はをが는은가]|[ \t]*+(?:→|->)|\ [-–—](?=\ )))""",
    re.VERBOSE | re.IGNORECASE,
)
_ADJACENT = re.compile(
    rf"(?:[*_`]{{0,2}}|['’]s)[ \t]++(?:(?:от|для|do|dla) \w+ )?(?:(?P<to>{_BECOMES}) )?|(?<=[{UNSPACED}])(?=\w)",
    re.IGNORECASE,
)
_BLANK = re.compile(r"(?:[*_]{1,2}(?!\S))?[ \t\u3000\xa0]*+")
_LAST_WORDS = re.compile(r"\w+")


def labels_in(text: str) -> Iterator[Label]:
    """Every label in the text, in order."""
    covered = 0
    for found in sorted(label_words(text), key=re.Match.start):
        if found.start() >= covered and (label := _label(text, found)):
            covered = found.end()
            yield label


def _joins(text: str, at: int) -> bool:
    """Whether the letters on either side of this offset belong to one word. In camelCase they don't."""
    if at == 0 or not (_SPACED_LETTER.match(text, at - 1) and _SPACED_LETTER.match(text, at)):
        return False
    return not (text[at].isupper() and (text[at - 1].islower() or text[at + 1 : at + 2].islower()))


def _label(text: str, found: re.Match[str]) -> Label | None:
    start, end = found.span()
    word, kind, assigned, stated = _MEANINGS[found[0].translate(_SQUEEZED)]
    is_short = kind == "password" and len(word) <= 5
    if _joins(text, end) or (is_short and _joins(text, start)) or text.endswith("/etc/", 0, start):
        return None
    rest = _NAME_REST.match(text, end) if word.isascii() or not text[end : end + 1].isalnum() else None
    if rest and not words.PROPERTY.isdisjoint(part.lower() for part in _NAME_PART.findall(rest[0])):
        return None
    before, written = text[max(start - 1, 0) : start], text[start:end]
    in_name = before in ("_", ".") or before.isalpha() or word == "_key" or text.startswith("_", end)
    if word in words.AMBIGUOUS and (in_name or word in ("pw", "pwd")):
        assigned = Proof.NOT_PROSE if in_name or written != "PWD" else assigned
    elif word in words.AMBIGUOUS and not text[max(start - 3, 0) : start].rstrip(" ")[-1:].isalpha():
        assigned = Proof.STATED
    elif in_name and (word == "secret" or (word == "token" and written.isupper())):
        assigned = Proof.NOT_PROSE
    elif word == "_key":
        # Plenty of things are called something_key; only in capitals is that an environment's credential.
        if not written.isupper():
            return None
    elif word == "secret" or (word == "pin" and written.isupper()):
        assigned = Proof.ODD
    return Label(start, rest.end() if rest else end, word, kind, assigned, stated)


def follows_action(text: str, label: Label, reach: int) -> bool:
    """Whether one of the last `reach` words before the label is a verb such as `reset`."""
    before = text[max(label.start - 60, 0) : label.start].rpartition("\n")[2]
    return not words.ACTION.isdisjoint(_LAST_WORDS.findall(before.lower())[-reach:]) and before.endswith(" ")


def _proof_after(text: str, label: Label, link: re.Match[str]) -> Proof | None:
    about, verb = link["about"].lower().split(), (link["verb"] or "").lower()
    if about and about[0] in words.PROPERTY:
        return None
    is_assigned = link["sign"] not in (None, "==", "===") or link["colon"] or link["zh_colon"] or verb in words.READS
    proof = label.assigned if is_assigned else label.stated
    if is_assigned and (follows_action(text, label, 4 if about else 2) or about[:1] == ["to"]):
        proof = max(proof, Proof.NOT_PROSE)
    if link["particle"] or (not is_assigned and not link["zh"] and not re.match("is|will|was", verb)):
        # We know too few words of other languages to tell their prose from a passphrase.
        proof = max(proof, Proof.ODD)
    if about in ([], ["to"]) or (about[0] in words.OF and not words.COMMON.issuperset(about)):
        return proof
    # In English a word after the label makes a compound. Other languages put the owner there.
    is_owner = len(about) <= 2 and link["about"].startswith(" ") and words.COMMON.isdisjoint(about)
    if is_owner and label.kind == "password":
        return max(proof, Proof.ODD) if label.word in words.ENGLISH_PASSWORD else proof
    return max(proof, Proof.RANDOM) if proof < Proof.KEY else None


def _past_blanks(text: str, at: int) -> int:
    blank = _BLANK.match(text, at)
    return blank.end() if blank else at


def links_of(text: str, label: Label, limit: int) -> Iterator[Link]:
    """The places after a label where its value may start, before `limit`."""
    link = _LINK.match(text, label.end, limit)
    if link and (proof := _proof_after(text, label, link)) is not None:
        start = _past_blanks(text, link.end())
        in_command = link["sign"] == "=" and start == link.end()
        yield Link(start, proof, in_command or proof >= Proof.STATED or label.kind != "password")
    names_owner = (
        link and link["sign"] and len(link["about"].split()) == 1 and not text[link.end() : link.end() + 1].strip()
    )
    if (link and not link["about"]) or names_owner or not (adjacent := _ADJACENT.match(text, label.end, limit)):
        return
    if text[max(label.start - 2, 0) : label.start] == "--" and label.assigned <= Proof.NOT_PROSE:
        if not text.startswith("--", adjacent.end()):
            yield Link(adjacent.end(), Proof.NONE, True, is_argument=True)
    elif adjacent["to"] and label.stated <= Proof.ODD and follows_action(text, label, 4):
        yield Link(adjacent.end(), Proof.ODD, True)
    elif label.word not in ("pass", "clave") and not (label.word == "pin" and text.startswith("pin", label.start)):
        yield Link(adjacent.end(), max(label.stated, Proof.RANDOM), True)
