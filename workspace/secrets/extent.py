"""Where a labelled value ends. It takes the rest of its line, unless what follows is plainly something else."""

import re

from ..privacy.marks import MARK
from . import words
from .values import LETTER, UNSPACED, Proof, is_secret, is_word, odd_places
from .words import MASK, any_of

WINDOW = 300
"""A value is judged by this many characters, which keeps the time linear, and masked to its end."""

_COMMENT = r"<!--(?:(?!<!--|-->).)*+-->"
_LEADING_COMMENT = re.compile(rf"(?:{_COMMENT}[ \t]*+)*+")
_STAMP = re.compile(rf"<!--\s|{_COMMENT}|-->(?!\S)|(?i:{MARK.pattern})")
_DAY = re.compile(r"(?:^| )\(\d{4}-\d\d-\d\d\)$")
_PAIRS = {"**": "**", "``": "``", '\\"': '\\"', '"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "「": "」", "«": "»"}

_SNAKE_CASE = "[A-Z]{2,20}(?:_[A-Z0-9]{2,20}){1,5}|[a-z]{2,20}(?:_[a-z]{2,20}){1,5}"
# Each of these takes several characters in a set order, so that a random password all but never holds one.
_FIELD = rf"(?:(?i:{any_of(words.OTHER_FIELD)})|[A-Z]?[a-z]{{6,20}}|[A-Z]{{6,20}}|{_SNAKE_CASE})"
_NEXT_FIELD = re.compile(
    rf"""(?:[,;]\ ?|\ [|/·]\ |[ &])[*`]{{0,2}}{_FIELD}(?:\ [A-Za-z]{{2,10}}(?==))?[*`]{{0,2}}(?:=|:[*]{{0,2}}\ |：)
      | (?:,|\ \|)\ [A-Za-z][a-z]{{2,20}}:\  | [}}\]]*,\s*[{{\[]?\\?["'][\w-]{{2,40}}\\?["']\ ?:
      | [ ，；、](?:用户名?|用戶名?|账号|帳號|地址|端口|备注)[:：]""",
    re.VERBOSE,
)
_COMMAND = re.compile(
    rf" (?:\.{{0,2}}/[a-z]{{3}}|--[a-z]{{3}}|-[a-zA-Z] [a-z\d]{{2}}|&& |\|\| |\\$|[a-z]{{3,}} --?[a-z]"
    rf"|{any_of(words.COMMAND)}(?!\S))"
)
_QUERY_END = re.compile(r"""&[\w.-]{1,30}=|\s|[)>"'`][.,]?(?!\S)""")
_PLAIN = rf"{LETTER}+(?:['’-]{LETTER}+)?"
_REMARK = re.compile(
    rf"""(?P<pause>(?:\.\.)?[,;.!?،]\ |\ [-–—#]\ |\ ?[，。；！、]|\ \(|\ ?（)
        (?=(?P<first>{_PLAIN})(?:[.,!?।)]*$|[,:]?\ (?P<second>\S+)|[，。）]|(?<=[{UNSPACED}])))
      | \ (?=(?P<word>{_PLAIN})(?:[.,!?।]?$|,?\ (?P<next>\S+)))
      | \ ?(?P<ending>(?:です|でした|に変更|に設定|입니다|이에요|예요|이다|으?로\ 변경)[{UNSPACED}]*[.。]?$|。$)""",
    re.VERBOSE,
)
_SEED_WORDS = re.compile(r"(?:[a-z]{3,8} ){11,23}[a-z]{3,8}\b")
_IN_BRACKETS = re.compile(r"[\w ,.'’:/-]{3,}[)）][.。]?")
_UNSPACED_WORDS = re.compile(f"[{UNSPACED}]{{2}}")
_AFTER_CLOSER = re.compile(
    rf"""[)}}\]]{{0,3}}[.,;:!?。]?\ *$ | [)}}\]]{{0,3}}[.,;:!?]?\ (?:[-–—#]>?\ |[(`*"]{{1,2}})?(?:\w{{2}}|a\ |I\ )
      | [，。；、（] | [{UNSPACED}]{{2}} | \ ?/?>(?![^\s<]) | \\n""",
    re.VERBOSE,
)


def content(text: str, start: int, end: int) -> tuple[int, int]:
    """The stretch without blanks around it, and without our stamp, a private mark or another comment."""
    if leading := _LEADING_COMMENT.match(text, start, end):
        start = leading.end()
    stamp = _STAMP.search(text, start, end)
    kept = text[start : stamp.start() if stamp else end].rstrip()
    kept = _DAY.sub("", kept).rstrip()
    return start + len(kept) - len(kept.lstrip()), start + len(kept)


def closer_for(before: str) -> str:
    """What will close the code span, string, bold text, element or bracket that is open at the end of `before`."""
    for sign in ("`", '"', "**"):
        if before.count(sign) % 2:
            return sign
    if re.search(r"(?<!\w)'[\w-]+[=:] ?$", before):
        return "'"
    if re.search(r"<[\w.-]+>$", before):
        return "</"
    return next((closer for opener, closer in ("()", "（）") if before.rfind(opener) > before.rfind(closer)), "")


def _closed_at(rest: str, start: int, closer: str) -> int | None:
    at = rest.find(closer, start)
    while at >= 0:
        after = at + len(closer)
        # A quote that leaves another unpaired is part of the value.
        paired = len(rest) >= WINDOW or closer in "'’)）" or rest.count(closer, after) % 2 == 0
        ends = (paired and _AFTER_CLOSER.match(rest, after)) or _NEXT_FIELD.match(rest, after)
        if ends or closer == "</" or _COMMAND.match(rest, after):
            return at
        at = rest.find(closer, at + 1)
    return None


def _is_remark(found: re.Match[str], runs_on: bool) -> bool:
    if found["ending"]:
        return True
    first, second = found["first"] or found["word"], (found["second"] or found["next"] or "").rstrip(".,;:!?)")
    goes_on = len(second) > 1 and is_word(second)
    is_common = (
        first.lower() in words.COMMON
        and is_word(first)
        and (len(first) > 2 or goes_on or not (second or first.isascii()))
    )
    pause = (found["pause"] or "").strip()
    if not pause:
        return runs_on and is_common
    if pause in "(（" and is_word(first) and _IN_BRACKETS.fullmatch(found.string, found.end()):
        return True
    if not pause.isascii() and _UNSPACED_WORDS.match(first):
        return True
    return is_common or (len(first) > 2 and is_word(first) and goes_on)


def _unquoted_length(rest: str, proof: Proof, runs_on: bool) -> int:
    for boundary in (_NEXT_FIELD, _COMMAND) if runs_on else (_NEXT_FIELD,):
        if found := boundary.search(rest):
            rest = rest[: found.start()]
    # Plain words may be a passphrase, commas and all, so after a sure label only something odd can have a remark.
    first = 1 if proof >= Proof.STATED else next(odd_places(rest), len(rest) - 1)
    if (seed := _SEED_WORDS.match(rest)) and len(words.COMMON.intersection(seed[0].split())) < 3:
        first = seed.end()
    elif proof >= Proof.RANDOM and (resumed := _UNSPACED_WORDS.search(rest, 1)):
        rest = rest[: resumed.start()].rstrip(" ，。；、（")
    for found in _REMARK.finditer(rest, first):
        if _is_remark(found, runs_on):
            return found.start() + (found[0][0] in "!?")
    return len(rest) - (proof >= Proof.STATED and rest.endswith((".", ",", "।")) and not rest.endswith(".."))


def value_in(
    text: str, start: int, end: int, proof: Proof, runs_on: bool = False, closer: str = ""
) -> tuple[int, int] | None:
    """The secret that starts this stretch of a line, if any.

    `closer` ends what the label stands in: a quote or a bracket, `&` for a URL's query, a space for a command.
    """
    first, last = content(text, start, min(end, start + WINDOW))
    rest = text[first:last]
    if not rest or rest.startswith(MASK):
        return None
    opener = next((sign for sign in _PAIRS if rest.startswith(sign)), "")
    if proof is Proof.RANDOM and not opener and len(rest.split(maxsplit=1)[0]) < 6:
        return None
    skipped, length = 0, None
    if closer == "&":
        length = found.start() if (found := _QUERY_END.search(rest)) else len(rest)
    elif opener and opener != closer and (length := _closed_at(rest, len(opener), _PAIRS[opener])) is not None:
        skipped = len(opener)
        if rest.startswith("**`") and rest.endswith("`", 3, length):
            skipped, length = 3, length - 1
        proof = Proof.NONE if proof <= Proof.ODD and opener != "**" else proof
    elif closer == " ":
        length = len(re.split(r"\s|`(?!\w)", rest, maxsplit=1)[0])
    else:
        enclosed = _closed_at(rest, 0, closer) if closer else None
        length = _unquoted_length(rest[:enclosed], proof, runs_on)
        if proof is Proof.DIGITS and (digits := re.match(r"\d{4,8}(?![\w-]| \d)", rest, re.ASCII)):
            length = digits.end()
    if not is_secret(rest[skipped:length], proof):
        return None
    if end > start + WINDOW and first + length >= start + WINDOW - 12:
        return _long_value(text, first, end, opener, closer)
    return first + skipped, first + length


def _long_value(text: str, start: int, end: int, opener: str, closer: str) -> tuple[int, int]:
    """A value that fills the window ends with its quotes, at the next field, or with its line."""
    start += len(opener)
    own = _QUERY_END.pattern if closer == "&" else re.escape(_PAIRS.get(opener, closer)) or "(?!)"
    boundary = re.compile(rf"{own}|(?: \(\d{{4}}-\d\d-\d\d\))? ?(?:{_STAMP.pattern})|(?x:{_NEXT_FIELD.pattern})|\r")
    found = boundary.search(text, start + WINDOW - 40, end)
    return start, found.start() if found else end
