"""Fingerprints of what the owner had us forget, so that no background job brings it back."""

import re
import unicodedata
from collections.abc import Collection
from functools import cached_property

from .blocks import BULLET
from .jsonfiles import read_state, write_state
from .layout import Workspace
from .patches import digest
from .secrets import redact
from .stamps import read_stamp
from .text import regular, without_comments

_NAME = "forgotten.json"
_TIME = re.compile(r"\A(?:[01]\d|2[0-3]):[0-5]\d +(?=\S)")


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


class Forgotten:
    """`text in Forgotten(workspace)` says whether an entry or a bare statement was forgotten."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @cached_property
    def fingerprints(self) -> set[str]:
        stored = read_state(self.workspace.memory_dir / ".state" / _NAME).get("fingerprints")
        return set(map(str, stored)) if isinstance(stored, list) else set()

    def __contains__(self, text: str) -> bool:
        # When it was forgotten, a secret in it may not have been known for one.
        forms = (wording(text, masked=masked) for masked in (True, False))
        return bool(self.fingerprints) and any(
            digest(form.encode(errors="replace")) in self.fingerprints for form in forms
        )

    def change(self, add: Collection[str], drop: Collection[str]) -> None:
        """Put fingerprints on the list and take others off. The caller holds the writers' lock."""
        if add or drop:
            self.fingerprints = (self.fingerprints | set(add)) - set(drop)
            write_state(self.workspace.state_file(_NAME), {"fingerprints": sorted(self.fingerprints)})
