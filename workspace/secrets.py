"""Finding and masking credentials, in time linear in the text.

A credential is known by its shape (a vendor's prefix, a key block, a URL) or by its label (`password: ...`,
`密码是...`, a table's column). Randomness alone never counts, so commit hashes and UUIDs stay.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

MASK = "[REDACTED]"


class Secret(NamedTuple):
    """`kind` is fit to print. `line` counts from 1; `start` and `end` are offsets into the text."""

    kind: str
    line: int
    start: int
    end: int


_Span = tuple[int, int, str]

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
    r"""://[^\s/:@]{0,100}:([^\s/]{1,200})@(?=[\w\[])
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
_COMMAND_HINT = re.compile("earer|uthorization|sshpass|mysql|redis-cli|curl")

_LABEL = re.compile(
    r"""(?P<password>pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pw)|(?<=_)pass|(?<![a-z])pin(?:\ code|码)?
        |密码|密碼|口令|授权码)(?![a-z])
      | (?:(?:api|access|secret|private|app|auth|license|account|encryption|signing|master)[ _-]?key|_key|secret|token
        |credentials?|密钥|秘钥|密鑰|私钥|令牌)(?![a-z])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_LABEL_HINT = re.compile("pass|pw|pin|key|secret|token|credential|密|口令|授权码|钥|令牌")
_LINK = re.compile(
    r"""[*_`"'\]]{0,3}(?:\ ?[(（][^()（）\n]{1,30}[)）]\**)?
        (?:(?:\ (?:for|of|on|to|at)(?:\ [\w.@'’-]{1,40}){1,4}?)?
           (?:[ \t]{0,8}(?P<assigned>[:：]=?|=>?)
             |\ (?:is|was|(?:is\ |was\ |has\ been\ )?(?:set|changed|reset|updated)\ to)(?:\ now|\ still)?:?(?=\ ))
          |\ ?(?:已经?|现在|也|都)?(?:就?是|为|(?:[修更]?改|设置?|换|重置|更新)[为成]了?)[:：]?
          |\ to(?=\ )|[ \t]{0,8}(?:\||→|->)|\ [-–—](?=\ )|(?P<adjacent>))
        (?:\*\*(?=\s))?[ \t]{0,8}(?:\*\*(?=[^*]))?""",
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(r"""["“]([^"”\n]{1,300})["”]|['‘]([^'’\n]{1,300})['’]|`([^`\n]{1,300})`|「([^」\n]{1,300})」""")
_BARE = re.compile(r"(?:(?![`\"|]|<!--|\]\(|&\w{1,30}=)[!-~]){1,300}")
_REST = re.compile(r"[\w+/=.-]*", re.ASCII)
_LINE_END = re.compile(r"[*.。 \t\r]{0,8}(?:$|<!--|\||\(\d{4}-\d\d-\d\d\))", re.MULTILINE)
# What stands where a credential might, and only points to one or describes it.
_REFERENCE = re.compile(
    r"""\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|[<{\[(]|%\w+%$|~?\.{0,2}/[\w.-]+(?:/|$)|~/|[A-Za-z]:\\|\w+://|[A-Z]+(?:_[A-Z0-9]+)+$
      |[\w.]+[(\[]|(?:os|process|env|self|config|settings|secrets)\.|[\w./-]*\.(?:env|json|ya?ml|txt|md|pem|toml|kdbx)$
      |\d{4}[-/]\d\d?[-/]\d\d?|\d\d?:\d\d|v?\d+(?:\.\d+)+$|\d+(?:[-–+]\d*)?-?[a-z]{0,1}$(?<!\d{4})|[A-Z]{2,8}-\d{1,5}$
      |(?i:.*(?:\*\*\*|xxxx|\.\.\.|redacted)|your[-_ ]|1password|(?:sha|aes|rsa|utf|md|base|argon|pbkdf|oauth)-?\d
        |[2m]fa\b|\d+\+?[- ]?(?:char|digit|bit|byte|day|hour|min|month|word))""",
    re.VERBOSE,
)
_PROSE = re.compile(
    r"""(?:none|null|nil|true|false|yes|no|n/a|tbd|todo|ok|done|same|empty|blank|unknown|optional|mandatory|default
        |reset|set|unset|str|string|text|weak|strong|wrong|correct|incorrect|valid|invalid|lost|forgotten|hidden|secret
        |private|secure|password|token|vault|keychain|bitwarden|lastpass|keepass|keepassxc|bcrypt|scrypt|ask|below|above
        |\w+(?:ed|ing|ly|able))$""",
    re.VERBOSE | re.IGNORECASE,
)
_TABLE_RULE = re.compile(r"[\s|:-]*$")


def _is_password(value: str, plain_word_counts: bool) -> bool:
    if len(value) < 4 or _REFERENCE.match(value) or not any(char.isalnum() for char in value):
        return False
    unlike_a_word = re.search(r"[\d!@#$%^&*+=?~]", value) is not None
    return unlike_a_word or (plain_word_counts and not _PROSE.match(value))


def _is_key(value: str, assigned: bool) -> bool:
    if len(value) < (8 if assigned else 16) or " " in value or not value.isascii() or _REFERENCE.match(value):
        return False
    # A name such as deploy-bot-2026 is words and numbers. A key runs them together.
    runs = re.findall(r"[A-Za-z0-9]{6,}", value)
    mixed = any(not run.isalpha() and not run.isdigit() for run in runs)
    return mixed or any(len(run) >= 16 and len(re.findall("[a-z][A-Z]", run)) * 6 >= len(run) for run in runs)


def _value_after(text: str, label: re.Match[str]) -> _Span | None:
    link = _LINK.match(text, label.end())
    assert link
    assigned, adjacent = bool(link["assigned"]), link["adjacent"] is not None
    if quoted := _QUOTED.match(text, link.end()):
        start, end = quoted.span(quoted.lastindex or 0)
    elif bare := _BARE.match(text, link.end()):
        start, end = bare.start(), bare.start() + len(bare[0].rstrip(".,;:)}'*?"))
    else:
        return None
    value, name = text[start:end], label[0].casefold()
    if not label["password"]:
        # Plenty of things are called something_key; only in capitals is that an environment's credential.
        is_key = (name != "_key" or (assigned and label[0].isupper())) and _is_key(value, assigned)
        return (start, end, "key or token") if is_key else None
    if name.startswith("pin"):
        found = value.isdigit() and 4 <= len(value) <= 8 and (label[0] != "pin" or not adjacent)
    elif adjacent and label[0].isascii():
        is_flag = text.endswith("--", 0, label.start())
        found = text[label.end()] == " " and _is_password(value, is_flag) and (is_flag or len(value) >= 6)
    else:
        alone = link["assigned"] == "=" or (assigned and _LINE_END.match(text, end) is not None)
        found = _is_password(value, alone or (bool(quoted) and " to" not in link[0]))
    return (start, end, "password") if found else None


def _labelled(text: str) -> Iterator[_Span]:
    covered = 0
    for label in _LABEL.finditer(text):
        if label.start() >= covered and (span := _value_after(text, label)):
            start, covered, kind = span
            # A value is judged by its first 300 characters, and masked to its end.
            if covered - start > 290 and (rest := _REST.match(text, covered)):
                covered = rest.end()
            yield start, covered, kind


def _in_columns(text: str) -> Iterator[_Span]:
    """The cells under a table's header that names a credential."""
    columns: dict[int, bool] | None = None
    offset = 0
    for line in text.split("\n"):
        cells = list(re.finditer(r"[^|]+|(?<=\|)(?=\|)", line.rstrip())) if "|" in line else []
        cells = cells[1:] if cells and line.lstrip().startswith("|") and cells[0].start() == 0 else cells
        if not cells:
            columns = None
        elif columns is None:
            titles = [cell[0].strip(" *`") for cell in cells]
            labels = [(place, found) for place, title in enumerate(titles) for found in _LABEL.finditer(title)]
            columns = {place: bool(found["password"]) for place, found in labels if found.end() == len(titles[place])}
        elif not _TABLE_RULE.match(line):
            for place, cell in enumerate(cells):
                value = cell[0].strip(" \t*`")
                if place not in columns or " " in value or not value.isascii():
                    continue
                if _is_password(value[:300], True) if columns[place] else _is_key(value[:300], True):
                    start = offset + cell.start() + cell[0].index(value)
                    yield start, start + len(value), "password" if columns[place] else "key or token"
        offset += len(line) + 1


def _captured(pattern: re.Pattern[str], text: str, kind: str) -> Iterator[_Span]:
    for found in pattern.finditer(text):
        group = found.lastindex or 0
        if not _REFERENCE.match(found[group][:300]):
            yield *found.span(group), kind


def _spans(text: str) -> Iterator[_Span]:
    yield from ((*found.span(), "API key") for found in _VENDOR_KEY.finditer(text))
    if "PRIVATE KEY" in text:
        blocks = [(*found.span(), "private key") for found in _KEY_BLOCK.finditer(text)]
        yield from blocks or (_captured(_KEY_LINE, text, "private key") if _KEY_END.search(text) else ())
    if "/" in text:
        yield from _captured(_IN_URL, text, "credential in a URL")
    if _COMMAND_HINT.search(text):
        yield from _captured(_IN_COMMAND, text, "credential in a command")
    if _LABEL_HINT.search(text.lower()):
        yield from _labelled(text)
        yield from _in_columns(text) if "|" in text else ()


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


def redact(text: str) -> str:
    """The text with each credential masked. Line numbers stay the same."""
    pieces, done = [], 0
    for secret in find_secrets(text):
        pieces += [text[done : secret.start], re.sub(r"\S[^\r\n]*", MASK, text[secret.start : secret.end])]
        done = secret.end
    return "".join([*pieces, text[done:]]) if pieces else text
