"""The word lists: a file in data/ for each language, all read as one. docs/languages.md describes the format."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


def _flat(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in section.items():
        yield from _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


class Language:
    """One file. `patterns` holds its phrases too, with the edges that make them whole words."""

    def __init__(self, file: Path) -> None:
        self.code = file.stem
        self.text = file.read_text(encoding="utf-8")
        self.data = data = tomllib.loads(self.text)
        self.script: str = data["script"]
        self.words = {name: frozenset(listed.split()) for name, listed in _flat(data.get("words", {}))}
        self.tables = {
            name: dict(pair.replace("_", " ").split("=") for pair in listed.split())
            for name, listed in _flat(data.get("tables", {}))
        }
        self.patterns = dict(_flat(data.get("patterns", {})))
        for name, phrase in _flat(data.get("phrases", {})):
            self.patterns[name] = "|".join(filter(None, (rf"\b(?:{phrase})\b", self.patterns.get(name))))

    def expanded(self, source: str) -> str:
        """The expression on one line, with this file's pattern, or its table's keys, in place of each `{name}`."""

        def filled(found: re.Match[str]) -> str:
            if found[1] in self.patterns:
                return f"(?:{self.expanded(self.patterns[found[1]])})"
            return f"(?:{'|'.join(map(re.escape, sorted(self.tables[found[1]], key=len, reverse=True)))})"

        return _PLACEHOLDER.sub(filled, source.replace("\n", ""))


@cache
def languages() -> tuple[Language, ...]:
    return tuple(map(Language, sorted((Path(__file__).parent / "data").glob("*.toml"))))


def _in_any(name: str, found: list[Any]) -> list[Any]:
    if not found:
        raise KeyError(f"no file in language/data has {name!r}")
    return found


@cache
def words(name: str) -> frozenset[str]:
    """The list of that name, in every language."""
    return frozenset().union(*_in_any(name, [each.words[name] for each in languages() if name in each.words]))


@cache
def word_pairs(name: str) -> list[list[str]]:
    """A list whose items are written `one/other`."""
    return [pair.split("/") for pair in sorted(words(name))]


@cache
def table(name: str) -> dict[str, str]:
    found = _in_any(name, [each.tables[name] for each in languages() if name in each.tables])
    return {key: value for each in found for key, value in each.items()}


@cache
def source(name: str) -> str:
    """The pattern of that name, in every language, as a group for use in a larger expression."""
    found = [each.expanded(each.patterns[name]) for each in languages() if name in each.patterns]
    return f"(?:{'|'.join(_in_any(name, found))})"


@cache
def pattern(name: str, *, lowered: bool = False) -> re.Pattern[str]:
    """It ignores case. With `lowered` it is for text in lower case, which it searches in a third of the time."""
    return re.compile(source(name), re.NOFLAG if lowered else re.IGNORECASE)


@cache
def patterns_under(group: str) -> list[re.Pattern[str]]:
    names = {name for each in languages() for name in each.patterns if name.startswith(f"{group}.")}
    return [pattern(name) for name in _in_any(group, sorted(names))]


def captured(found: re.Match[str]) -> str:
    """The text of the group that took part, whichever language's it is."""
    return next(filter(None, found.groups()), "")
