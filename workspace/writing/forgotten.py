"""Fingerprints of what the owner had us forget, so that no background job brings it back."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import chain

from ..files.text import regular, without_comments
from ..layout import Workspace
from ..notes.blocks import BULLET
from ..notes.stamps import read_stamp
from ..secrets.masking import redact
from ..state import StateFile
from .patches import digest

_TIME = re.compile(r"\A(?:[01]\d|2[0-3]):[0-5]\d +(?=\S)")
# An entry's fingerprint, the groups that could read it, and the hash of one of its claims.
_TRACE = re.compile(r"([0-9a-f]+):([0-9a-f]*):(.*)")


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


def _readers(group: str | None) -> str:
    return digest(f"group {group or ''}".encode(errors="replace"))[:8]


def traces(entry: str, claims: Iterable[str], *, shared: bool, group: str | None) -> set[str]:
    """What goes on the list beside an entry's fingerprint: hashes of its claims, and which groups could read it.

    They count only while that fingerprint is listed.
    """
    start = f"{fingerprint(entry)}:{_readers(group) if shared else ''}"
    return {f"{start}:{claim}" for claim in set(claims) or [""] * shared}


class _List(StateFile):
    FILE = "forgotten.json"
    fingerprints: list[str] = []


class Forgotten:
    """The list of what was forgotten.

    A guest must not learn what the owner has had forgotten. So `for_guests` it holds only what the workspace's group
    could read before.
    """

    def __init__(self, workspace: Workspace, *, for_guests: bool = False) -> None:
        self.workspace = workspace
        self.for_guests = for_guests

    @cached_property
    def fingerprints(self) -> set[str]:
        return set(_List.of(self.workspace).fingerprints)

    @cached_property
    def _hashes(self) -> set[str]:
        """Those of the entries and claims that count."""
        audiences = {_readers(None), _readers(self.workspace.group)}
        found = set() if self.for_guests else set(self.fingerprints)
        for trace in filter(None, map(_TRACE.fullmatch, self.fingerprints)):
            entry, readers, claim = trace.groups()
            if entry in self.fingerprints and (readers in audiences or not self.for_guests):
                found |= {entry, claim}
        return found

    def holds(self, text: str, claims: Iterable[str] = ()) -> bool:
        """Whether an entry or a bare statement was forgotten: in these words, or by the hash of one of its claims."""
        if not self._hashes:
            return False
        # When it was forgotten, a secret in it may not have been known for one.
        forms = (digest(wording(text, masked=masked).encode(errors="replace")) for masked in (True, False))
        return not self._hashes.isdisjoint(chain(forms, claims))

    def change(self, add: Collection[str], drop: Collection[str]) -> None:
        """Put fingerprints on the list and take others off. The caller holds the writers' lock."""
        if add or drop:
            self.fingerprints = (self.fingerprints | set(add)) - set(drop)
            vars(self).pop("_hashes", None)
            _List(fingerprints=sorted(self.fingerprints)).save(self.workspace)
