"""Whether the text that stands where a secret might is one, or only prose, a pointer or a placeholder."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from . import words
from .words import MASK


class Proof(IntEnum):
    """What a value must show to be masked. The less sure the label, the more."""

    NONE = 0
    """Anything but a description: `Password: ...`."""
    NOT_PROSE = 1
    """Nor a sentence: the items under `Passwords:`."""
    STATED = 2
    """Something odd, a name or a passphrase: `the password is ...`."""
    ODD = 3
    """Something that is no word: `changed the password to ...`."""
    RANDOM = 4
    """A first word that mixes letters with digits or signs: `password ...`."""
    KEY = 5
    LONG_KEY = 6
    DIGITS = 7


UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u064b-\u065f\u0900-\u0963])"
_RUN = re.compile(f"[{UNSPACED}]+")
_TOKEN = re.compile(rf"[{UNSPACED}]+|[^\s，。；、{UNSPACED}]+")
_WRAPPED = re.compile(
    r"""[(（\["“„«'‘`]?(?:\*\*?|_(?=.+_))?(.+?)(?:\*\*?|_)?[)）\]"”»'’`]{0,2}(?:[.,;:：،।…]|[!?！？]+|\.\.\.)?"""
)
_WORD = re.compile(rf"{LETTER}+(?:[-'’/]{LETTER}+)*")
_UNSPEAKABLE = re.compile("[b-df-hj-np-tv-xz]{6}")
_FIGURE = re.compile(
    r"""[~#]?\d{1,3}(?:[-–.,]\d{1,3})?\+?(?:%|[a-z]|st|nd|rd|th|-[a-z]{3,}|ms)?|\d{4}[-/]\d\d?[-/]\d\d?|\d\d?:\d\d
      |v?\d+(?:\.\d+)+|[A-Z]{2,8}-\d{1,5}|[a-z][a-z\d._-]*@[a-z-]+(?:\.[a-z]{2,})+|e\.g|i\.e|[-–—/&+→]|[.!?！？]+
      |(?i:(?:sha|aes|rsa|utf|md|base|argon|pbkdf|oauth|wpa)-?\d+[a-z]{0,2}(?:-[a-z]+)?
        |[2m]fa|wifi|github|iphone|macos)|\d{1,3}/\d{1,3}(?:/\d{4})?|\d\d?\.\d\d?\.\d{4}""",
    re.VERBOSE,
)
_NAMED = r"(?i:pass|pw|key|token|secret|your|here|value|hidden|redacted|insert|enter|todo|none)"
_REFERENCE = re.compile(
    rf"""\$\{{[A-Za-z_]\w+(?::[-?][^}}]*)?\}} | \$?\{{\{{\ ?[\w. |-]+\}}\}} | \$\([a-z]{{2,}}(?:\ [^)]*\)?|\)|$)
      | \$[A-Z]{{2,}}(?:_[A-Z0-9]+)+ | %[A-Z_]{{4,}}% | \[\[[\w /]+\]\] | \[[\w ]+\]\([\w:/.#%-]+\)
      | (?=.*{_NAMED})(?:\$[A-Z_]+|\$[a-z_]+|[<{{\[][A-Za-z _-]+[>}}\]]|[A-Z]+(?:_[A-Z0-9]+)+)
      | (?:~|\.\.?)/\.?[A-Za-z][a-z]{{2}}[\w./-]* | (?:/\.?[A-Za-z][a-z]{{2}}[\w.-]*)(?:/[\w.-]+)+/?
      | [A-Z]:\\[A-Z][a-z]{{3}}.* | [a-z]{{2,}}://\S+ | [\w./-]*\.(?:env|json|ya?ml|txt|md|pem|toml|kdbx)
      | [a-z_.]{{3,}}(?:[A-Z][a-z]{{2,}})*(?:\(\)|[(\[]["'][\w :]+["'][)\]]?|\([a-z_]{{3,}}\))(?:\.[a-z]+\(\))*
      | (?:os|process|env|self|config|settings|secrets|args|req|request|var)\.[A-Za-z_.]+
      | [\w-]{{0,12}}(?:\*{{4,}}|[xX]{{4,}}|•{{3,}})[\w-]{{0,4}} | [a-z_-]{{2,12}}[_-](?:\.\.\.|…|xxx)
      | \*\*\* | (?i:your[-_][a-z_-]+)""",
    re.VERBOSE,
)
_INNER_SIGN = re.compile(r"[^\w\s.,:/'’()–—-].*\w|\w[@#$%^&+=~]")
_MIXED_SCRIPTS = re.compile(f"[!-~][{UNSPACED}][!-~]")
_SENTENCE_END = re.compile(r"[.!?] |。")
_INFLECTED = re.compile(r"\w{3,}(?:ed|ly|ing|able|ible)|\w+['’]s")
_TOKENS_KEPT = 512  # Labels that stand close together each read the same words.


@lru_cache(maxsize=_TOKENS_KEPT)
def is_reference(value: str) -> bool:
    """Whether this is a variable, a path, a placeholder or our own mask."""
    return value.startswith(MASK) or _REFERENCE.fullmatch(value) is not None


@lru_cache(maxsize=_TOKENS_KEPT)
def _bare(token: str) -> str:
    found = _WRAPPED.fullmatch(token)
    return found[1] if found else token


def _tokens(value: str) -> list[str]:
    return [token if is_reference(token) else _bare(token) for token in _TOKEN.findall(value)]


@lru_cache(maxsize=_TOKENS_KEPT)
def is_word(token: str) -> bool:
    """Whether this is spelt and capitalised as a word is."""
    if _RUN.fullmatch(token):
        return True
    if not _WORD.fullmatch(token) or _UNSPEAKABLE.search(token):
        return False
    parts = re.split("[-'’/]", token)
    is_passphrase = len(parts) > 2 and "/" not in token and words.COMMON.isdisjoint(map(str.lower, parts))
    return not is_passphrase and all(part.isupper() or part[1:] == part[1:].lower() for part in parts)


@lru_cache(maxsize=_TOKENS_KEPT)
def _is_odd(token: str) -> bool:
    if is_word(token) or token.lower() in words.STORE or _FIGURE.fullmatch(token) or is_reference(token):
        return False
    if MASK[1:-1] in token:
        return False
    is_emoji = len(token) <= 2 and token[0] >= "\u2190" and not token[0].isalnum()
    return not is_emoji


def _is_random(token: str) -> bool:
    if len(token) < 6 or not _is_odd(token):
        return False
    return bool(re.search(r"[^\W_]\d|\d[^\W_]|[a-z][A-Z].*[a-z][A-Z]", token) or _INNER_SIGN.search(token))


def _is_key(token: str) -> bool:
    if not _is_odd(token):
        return False
    # A name such as deploy-bot-2026 is words and numbers. A key runs them together.
    runs = re.findall(r"[A-Za-z0-9]{6,}", token)
    return (
        any(not run.isalpha() and not run.isdigit() for run in runs)
        or any(len(run) >= 16 and len(re.findall("[a-z][A-Z]", run)) * 6 >= len(run) for run in runs)
        or bool(_INNER_SIGN.search(token) and re.search(r"[A-Za-z]\d|\d[A-Za-z]{2}", token))
    )


def odd_places(value: str) -> Iterator[int]:
    """An offset inside each piece that is no word, figure or reference."""
    return (found.start() + 1 for found in _TOKEN.finditer(value) if _is_odd(_bare(found[0])))


def _describes(value: str) -> bool:
    """Whether the value's first sentence says where the secret is or what it is like, and doesn't give it."""
    if is_reference(value) or is_reference(_bare(value)):
        return True
    tokens = _tokens(_SENTENCE_END.split(value, maxsplit=1)[0])
    said = [token.lower() for token in tokens if any(map(str.isalnum, token))]
    if not said or any(map(_is_random, tokens)):
        return False
    if len(said[0]) > 2 and said[0] in words.POINTER and (len(said) > 1 or not any(odd_places(value))):
        return True
    if any(map(_is_odd, tokens)) or (len("".join(said)) < 4 and any(odd_places(value))):
        return False
    runs = " ".join(_RUN.findall(value))
    return (
        not words.STORE.isdisjoint(said)
        or any(map(is_reference, tokens))
        or said[0] in words.POINTER
        or (said[0] in words.PLACE and len(said) > 1 and (said[1] in words.ARTICLE or len(said) == 2))
        or all(word in words.STATE or word in words.COMMON or word in words.PROPERTY for word in said)
        or (said[0] in words.STATE and _is_prose(said))
        or (bool(runs) and (len(value) == 1 or any(word in runs for word in words.UNSPACED_DESCRIPTION)))
    )


def _is_prose(tokens: list[str]) -> bool:
    if runs := "".join(filter(_RUN.fullmatch, tokens)):
        return any(char in words.UNSPACED_COMMON or "ぁ" <= char <= "ん" or char in "다요" for char in runs)
    return sum(token.lower() in words.COMMON for token in tokens) * 4 >= len(tokens) > 1


def _is_stated(tokens: list[str]) -> bool:
    """Whether plain words after `is` are unlike those that say how a password is."""
    first = tokens[0]
    if any(map(_RUN.fullmatch, tokens)):
        return len("".join(tokens)) >= 2 and not _is_prose(tokens)
    if len(tokens) >= 8:
        return not _is_prose(tokens)
    if _INFLECTED.fullmatch(first) or not words.COMMON.isdisjoint(map(str.lower, tokens)):
        return False
    return len(tokens) >= 3 or (len(tokens) == 1 and first.istitle())


def is_secret(value: str, proof: Proof) -> bool:
    """Whether a value shows what `proof` asks."""
    if proof is Proof.DIGITS:
        return re.fullmatch(r"\d{4,8}|\d{2,4}(?:[ -]\d{2,4}){1,2}(?<!\d{4}-\d\d-\d\d)", value) is not None
    tokens = _tokens(value)
    is_blank = not any(map(str.isalnum, value)) and len(set(value) - set(" |:-")) < 3
    if is_blank or not tokens or (value.isdigit() and len(value) < 3):
        return False
    if proof >= Proof.KEY:
        least, looked_at = (8, 3) if proof is Proof.KEY else (16, 1)
        shows = len(value if looked_at > 1 else tokens[0]) >= least and any(map(_is_key, tokens[:looked_at]))
    elif proof is Proof.RANDOM:
        shows = _is_random(tokens[0])
    elif proof is Proof.NONE:
        shows = True
    elif proof is Proof.NOT_PROSE:
        shows = not _is_prose(tokens) or any(map(_is_odd, tokens))
    else:
        is_odd = any(map(_is_odd, tokens)) or _MIXED_SCRIPTS.search(value) is not None
        shows = len(value) >= 4 and (is_odd or (proof is Proof.STATED and _is_stated(tokens)))
    return shows and not _describes(value)
