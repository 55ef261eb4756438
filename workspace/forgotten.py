"""Fingerprints of what the owner had us forget, so that no background job brings it back."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import Stemmer

from .blocks import BULLET
from .jsonfiles import read_state, write_state
from .layout import Workspace
from .patches import digest
from .secrets import redact
from .stamps import read_stamp
from .text import regular, without_comments

_NAME = "forgotten.json"
_TIME = re.compile(r"\A(?:[01]\d|2[0-3]):[0-5]\d +(?=\S)")
_WORD = re.compile(r"([\u3040-\u9fff]+)|([^\W_\u3040-\u9fff]+)")
_SENTENCE_END = re.compile(r"[.!?] |[。！？\n]")
_SKETCH = re.compile(r"([0-9a-f]+):([0-9a-f]*):(\d{1,4}):([0-9a-f]*):([0-9a-f]*)")
_CODE = 4  # hexadecimal digits, which many words share


def wording(entry: str, *, masked: bool = True) -> str:
    """An entry's statement with nothing that a retyping would change: case, spacing, emphasis, the final stop.

    Hashes of this are stored, so what it gives for a text must never change.
    """
    text = read_stamp(entry).text
    if BULLET.match(without_comments(regular(entry)).strip().partition("\n")[0].strip()):
        text = _TIME.sub("", text)
    text = unicodedata.normalize("NFKC", redact(text) if masked else text).casefold().replace("’", "'")
    return " ".join(re.sub(r"\*\*|__|`", "", text).split()).rstrip(".!。 ")


def fingerprint(entry: str) -> str:
    return digest(wording(entry).encode(errors="replace"))


@lru_cache(maxsize=20_000)
def _code(word: str) -> str:
    stem = Stemmer.Stemmer("english").stemWord(word)[:6] if word.isalpha() else word
    return digest(stem.encode(errors="replace"))[:_CODE]


def _codes(text: str, *, every: bool) -> set[str]:
    """Those of the text's words. Chinese has one for its first two characters, or for `every` one and every pair."""
    said = []
    for run, word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        said += [word] if word else [*run, *map("".join, pairwise(run))] if every else [run[:2]]
    return set(map(_code, said))


class Sketch(NamedTuple):
    """A statement's words. A sentence says the same if it has all that are `needed`, and `least` of the `others`."""

    needed: frozenset[str]
    others: frozenset[str]
    least: int

    def coded(self) -> "Sketch":
        needed, others = (_codes(" ".join(words), every=False) for words in (self.needed, self.others))
        return Sketch(frozenset(needed), frozenset(others - needed), min(self.least, len(others - needed)))

    def is_in(self, codes: set[str]) -> bool:
        return bool(self.needed or self.least) and self.needed <= codes and len(self.others & codes) >= self.least


def _readers(group: str | None) -> str:
    return digest(f"group {group or ''}".encode(errors="replace"))[:8]


def traces(entry: str, sketches: Iterable[Sketch], *, shared: bool, group: str | None) -> set[str]:
    """What goes on the list beside an entry's fingerprint: its sketches, and which groups could read it.

    They count only while that fingerprint is listed.
    """
    start = f"{fingerprint(entry)}:{_readers(group) if shared else ''}"
    coded = [sketch.coded() for sketch in sketches] or [Sketch(frozenset(), frozenset(), 0)] * shared
    return {f"{start}:{each.least}:{''.join(sorted(each.needed))}:{''.join(sorted(each.others))}" for each in coded}


class Forgotten:
    """`text in Forgotten(workspace)` says whether an entry or a bare statement was forgotten, in these words or others.

    A guest must not learn what the owner has had forgotten. So `for_guests` it holds only what the workspace's group
    could read before.
    """

    def __init__(self, workspace: Workspace, *, for_guests: bool = False) -> None:
        self.workspace = workspace
        self.for_guests = for_guests

    @cached_property
    def fingerprints(self) -> set[str]:
        stored = read_state(self.workspace.memory_dir / ".state" / _NAME).get("fingerprints")
        return set(map(str, stored)) if isinstance(stored, list) else set()

    @cached_property
    def _sketches(self) -> list[tuple[str, Sketch]]:
        audiences = {_readers(None), _readers(self.workspace.group)}
        found = []
        for trace in filter(None, map(_SKETCH.fullmatch, self.fingerprints)):
            entry, readers, least, *coded = trace.groups()
            if entry in self.fingerprints and (readers in audiences or not self.for_guests):
                needed, others = (frozenset(re.findall("." * _CODE, codes)) for codes in coded)
                found.append((entry, Sketch(needed, others, int(least))))
        return found

    def __contains__(self, text: str) -> bool:
        listed = {entry for entry, _ in self._sketches} if self.for_guests else self.fingerprints
        if not listed:
            return False
        # When it was forgotten, a secret in it may not have been known for one.
        forms = [wording(text, masked=masked) for masked in (True, False)]
        if any(digest(form.encode(errors="replace")) in listed for form in forms):
            return True
        sentences = [_codes(sentence, every=True) for sentence in _SENTENCE_END.split(forms[0])]
        return any(sketch.is_in(codes) for _, sketch in self._sketches for codes in sentences)

    def change(self, add: Collection[str], drop: Collection[str]) -> None:
        """Put fingerprints on the list and take others off. The caller holds the writers' lock."""
        if add or drop:
            self.fingerprints = (self.fingerprints | set(add)) - set(drop)
            vars(self).pop("_sketches", None)
            write_state(self.workspace.state_file(_NAME), {"fingerprints": sorted(self.fingerprints)})
