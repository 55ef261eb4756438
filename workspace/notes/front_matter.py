"""What a note's front matter says of it."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate, chain, islice, takewhile
from typing import Any

from ..privacy.mark_spellings import MEANS_PRIVATE, as_seen

_MOST_CHARACTERS = 20_000
_DEEPEST = 30  # brackets; the parser takes quadratic time in their depth
_LONGEST_VALUE, _MOST_ITEMS = 500, 200
_NAMING = ("tags", "aliases", "title", "name")
_NO_VALUES = (*_NAMING, "date", "created", "description")  # A description is read as a cue.
_RULES = ("---", "...", "+++")
_RULE = re.compile(r"\s*(?:[-—–]{3,}|\.{3}|\+{3}|—)\s*")
_PRIVATE = re.compile(rf"[\W_]{{0,4}}(?:is[ _-]?|keep[ _-])?{MEANS_PRIVATE}\w{{0,3}}[\W_]*", re.IGNORECASE)
_PUBLIC = re.compile(r"(?:is[ _-]?)?(?:public|shared?|公开|共享)", re.IGNORECASE)
_READERS = re.compile(r"tags?|visibility|access|audience|sharing|scope|status|type|class\w*|标签|可见性", re.IGNORECASE)
_YES = ("true", "yes", "on", "1", "y", "ja", "oui", "sí", "si", "是", "да")
_NO = ("false", "no", "off", "0", "n", "none", "public", "否")
_FIELD = re.compile(r"""\s*+["']?([^:=："'\n]{1,40}+)["']?\s*+[:=：]+([^#]*)""")


class Privacy(IntEnum):
    OPEN = 0
    IN_DOUBT = 1
    PRIVATE = 2


def read_front_matter(block: str) -> dict[str, Any]:
    """The fields between the block's rules, by their names in lower case. There are none if it is not YAML."""
    import yaml

    text = "\n".join(block.split("\n")[1:-1])[:_MOST_CHARACTERS]
    if max(accumulate(1 if sign in "[{" else -1 for sign in re.findall(r"[][{}]", text)), default=0) > _DEEPEST:
        return {}
    try:
        fields = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    return {key.casefold(): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def page_names(block: str) -> tuple[str, tuple[str, ...]]:
    """The page's title, if it has one, and all that names it: its tags, its aliases, then that title."""
    fields = read_front_matter(block)
    given = (fields.get(key) for key in _NAMING)
    names = (name for value in given for name in (value[:_MOST_ITEMS] if isinstance(value, list) else [value]))
    title = fields.get("title") or fields.get("name")
    said = " ".join(title.split()) if isinstance(title, str) else ""
    return said, tuple(dict.fromkeys(name for name in names if name and isinstance(name, str)))


def with_values_only(block: str) -> str:
    """The block with blank lines for its rules, and for the fields that name or date the page, or are only a flag."""
    lines, is_value = [], False
    for line in block.split("\n")[1:-1]:
        if line[:1] not in ("", " ", "\t", "-"):
            key, _, value = line.partition(":")
            is_value = _value(key) not in _NO_VALUES and _value(value) not in ("true", "false")
        lines.append(line * is_value)
    return "\n".join(["", *lines]).rstrip()


def _head(lines: list[str]) -> list[str]:
    """What may have been meant as front matter: between two rules near the top, else the first paragraph."""
    filled = islice((number for number, line in enumerate(lines) if line.strip()), 4)
    opening = next((number for number in filled if _RULE.fullmatch(as_seen(lines[number]))), len(lines))
    below = (as_seen(line) for line in islice(lines, opening + 1, None))
    head = chain(
        map(as_seen, takewhile(str.strip, lines[:opening])), takewhile(lambda x: not _RULE.fullmatch(x), below)
    )
    return list(takewhile(lambda line: not line.lstrip().startswith(("```", "~~~")), head))


def _pairs(fields: dict[str, Any], seen: set[int], depth: int = 2) -> Iterator[tuple[str, str]]:
    """Each mapping is read once, however many YAML aliases name it."""
    seen.add(id(fields))
    for key, value in fields.items():
        if isinstance(value, dict):
            yield from _pairs(value, seen, depth - 1) if depth and id(value) not in seen else ()
        else:
            items = value if isinstance(value, list) else [value]
            yield key, ", ".join(item[:_LONGEST_VALUE] for item in items[:_MOST_ITEMS] if isinstance(item, str))


def _value(written: str) -> str:
    return written.strip(" \t\"'[],;.").casefold()


def _asks_for_privacy(key: str, value: str) -> bool:
    key, value = key.strip(), _value(value)
    if _PRIVATE.fullmatch(key):
        return value not in _NO
    if _PUBLIC.fullmatch(key):
        return value in _NO[:4]
    return bool(_READERS.fullmatch(key)) and any(map(_PRIVATE.fullmatch, [value, *re.split(r"[\s,/]+", value)]))


def privacy_of(lines: list[str]) -> Privacy:
    """Whether the front matter hides the note. Where it isn't YAML or is out of place, each line is read alone."""
    head = _head(lines)
    closed = lines[0].strip() == "---" and any(line.strip() in _RULES for line in lines[1 : len(head) + 2])
    fields = read_front_matter("\n".join(["", *head, ""])) if closed else {}
    if isinstance(said := fields.get("private"), str) and said.casefold() in _YES[:3]:
        return Privacy.PRIVATE
    # A key that stands twice has only its last value in YAML. Outside YAML, "Secret: the sauce" is prose.
    loose = filter(None, (_FIELD.match(line) for line in head if not line.lstrip().startswith(("- ", "* ", "#"))))
    plain = (found for found in loose if not _PRIVATE.fullmatch(found[1]) or _value(found[2]) in _YES)
    pairs = [*_pairs(fields, set()), *((found[1], found[2]) for found in plain)]
    return Privacy.IN_DOUBT if any(_asks_for_privacy(*pair) for pair in pairs) else Privacy.OPEN
