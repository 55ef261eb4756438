"""Finding and masking credentials, in time linear in the text.

A credential is known by its shape (a vendor's prefix, a key block, a URL) or by its label (`password: ...`,
`密码是...`, a table's column). Randomness alone never counts, so commit hashes and UUIDs stay.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .words import MASK, label_words

__all__ = ["MASK", "Secret", "find_secrets", "redact"]


class Secret(NamedTuple):
    """`kind` is fit to print. `line` counts from 1; `start` and `end` are offsets into the text."""

    kind: str
    line: int
    start: int
    end: int


_Span = tuple[int, int, str]

_SHORTEST_VENDOR_KEY = 15
_VENDOR_KEY = re.compile(
    r"""(?<![\w-])(?:
        sk-(?=[\w-]{0,200}[A-Za-z0-9]{16})[\w-]{20,} | sk-(?:ant|proj|or|svcacct)-[\w-]{16,}
      | [sr]k_(?:live|test)_\w{16,} | whsec_[\w+/=]{24,} | gh[pousr]_\w{20,} | github_pat_\w{22,}
      | gl(?:pat|rt|dt)-[\w-]{20,} | xox[a-z]-[\w-]{10,} | xapp-\d-[\w-]{10,} | (?:AKIA|ASIA)[0-9A-Z]{16}\b
      | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,} | LTAI[A-Za-z0-9]{12,} | AKID[A-Za-z0-9]{28,}
      | SEC[0-9a-f]{64} | (?:hf|gsk|npm|r8|ntn|secret|dop_v1|lin_api|shpat|sbp)_[A-Za-z0-9]{30,}
      | (?:xai|pplx|nvapi|tvly|pypi|tskey)-(?=[\w-]{0,200}[A-Za-z0-9]{16})[\w-]{24,}
      | SG\.[\w-]{16,}\.[\w-]{16,} | AGE-SECRET-KEY-1[0-9A-Z]{50,}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,} | (?:bot)?\d{8,10}:AA[\w-]{30,} | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}
    )""",
    re.VERBOSE | re.ASCII,
)
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[\s>]|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*"
    r"|[A-Za-z0-9+/=]++(?=(?:[\s>]|\\[rn]|=[A-Za-z0-9+/]{4}){0,40}-----END)))++"
    r"(?:(?:[\s>]|\\[rn])*+-----END [A-Z0-9 ]{0,40}-----)?"
)
# A key with a blank line in it is two entries, and the second has only its last line to go by.
_KEY_END = re.compile(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY")
_KEY_LINE = re.compile(r"^[ \t>]*([A-Za-z0-9+/=]{16,})\r?$", re.MULTILINE)
_IN_URL = re.compile(
    r"""://[^\s/:@\[]{0,100}:(?!\d{1,5}[/?])([^\s"<>]{1,200})@(?=[\w\[])
      | ://([A-Za-z0-9_-]{24,200})@
      | hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})
      | discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})
      | /open-apis/bot/v2/hook/([\w-]{20,})
      | [?&](?:key|sig|sign|signature|auth|X-Amz-Signature)=([\w%+/=-]{20,})""",
    re.VERBOSE | re.ASCII,
)
_IN_COMMAND = re.compile(
    r"""\b(?:[Bb]earer|(?i:authorization)["']?:\ ?["']?(?:Basic|Token|Bot))\ +((?=[a-z_-]{0,60}[A-Z0-9])[\w.~+/=-]{12,})
      | \bsshpass\ -p\ ?["']?([^\s"'`]+)
      | \bmysql(?:dump|admin)?\ [^\n]{0,120}?(?<=\ )-p["']?([^\s"'`]{4,})
      | \bredis-cli\ [^\n]{0,120}?(?<=\ )-a\ ["']?([^\s"'`]{4,})
      | \bcurl\ [^\n]{0,200}?(?<=\ )(?:-u|--user)\ ["']?[^\s:]{1,100}:([^\s"'`]{4,})""",
    re.VERBOSE | re.ASCII,
)
# An address, a slash, and something with small letters, capitals and digits that is no path or second address.
_AFTER_ADDRESS = re.compile(
    r"""\w@[\w-]{1,60}\.[\w.]{2,60}[`*]{0,2}\ /\ [`*]{0,2}
        (?=[^\s`]{0,60}[a-z])(?=[^\s`]{0,60}[A-Z])(?=[^\s`]{0,60}\d)(?![^\s`]{0,60}(?:/|\w@\w+\.))([^\s`*]{8,64})""",
    re.VERBOSE | re.ASCII,
)
_COMMAND_HINT = re.compile("earer|uthorization|sshpass|mysql|redis-cli|curl")


def _captured(pattern: re.Pattern[str], text: str, kind: str) -> Iterator[_Span]:
    for found in pattern.finditer(text):
        from .values import is_reference

        group = found.lastindex or 0
        if not is_reference(found[group][:300]):
            yield *found.span(group), kind


def _spans(text: str) -> Iterator[_Span]:
    if max(map(len, text.split()), default=0) >= _SHORTEST_VENDOR_KEY:
        yield from ((*found.span(), "API key") for found in _VENDOR_KEY.finditer(text))
    if "PRIVATE KEY" in text:
        blocks = [(*found.span(), "private key") for found in _KEY_BLOCK.finditer(text)]
        yield from blocks or (_captured(_KEY_LINE, text, "private key") if _KEY_END.search(text) else ())
    if "/" in text and ("://" in text or "hook" in text or "=" in text):
        yield from _captured(_IN_URL, text, "credential in a URL")
    if "@" in text and " / " in text:
        yield from _captured(_AFTER_ADDRESS, text, "password")
    if _COMMAND_HINT.search(text):
        yield from _captured(_IN_COMMAND, text, "credential in a command")
    if any(label_words(text)):
        # Its patterns take longer to compile than most commands take to run, and most texts have no label.
        from .labelled import labelled_secrets

        yield from labelled_secrets(text)


def find_secrets(text: str) -> list[Secret]:
    """Every credential in the text, in order and without overlaps."""
    found: list[Secret] = []
    for start, end, kind in sorted(_spans(text), key=lambda span: (span[0], -span[1])):
        last = found[-1] if found else Secret("", 1, 0, 0)
        if start < last.end:
            found[-1] = last._replace(end=max(end, last.end))
        else:
            found.append(Secret(kind, last.line + text.count("\n", last.start, start), start, end))
    return found


def _masked(text: str) -> str:
    pieces, done = [], 0
    for secret in find_secrets(text):
        pieces += [text[done : secret.start], re.sub(r"\S[^\r\n]*", MASK, text[secret.start : secret.end])]
        done = secret.end
    return "".join([*pieces, text[done:]]) if pieces else text


def redact(text: str) -> str:
    """The text with each credential masked. Line numbers stay the same."""
    # A mask may take a quote or a pipe with it, and so change how another label reads.
    for _ in range(4):
        before, text = text, _masked(text)
        if text == before:
            break
    return text
