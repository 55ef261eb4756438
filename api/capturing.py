"""The methods of `Memory` that judge text: whether it is known, and whether it is worth keeping."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..workspace.errors import InputError
from .base import MemoryBase, public

if TYPE_CHECKING:
    from ..embeddings.verdicts import Comparison


class Capturing(MemoryBase):
    def compare(self, a: str, b: str) -> Comparison:
        """Whether `b` is a duplicate of `a`, an update of it, or distinct. Reads no memory."""
        return self.compare_many([(a, b)])[0]

    @public
    def compare_many(self, pairs: Iterable[tuple[str, str]]) -> list[Comparison]:
        """`compare` for each pair, and faster than one at a time."""
        from ..embeddings.verdicts import Judge

        pairs = list(pairs)
        if not all(isinstance(text, str) and text.strip() for pair in pairs for text in pair):
            raise InputError("a text to compare is empty; give two texts")
        return Judge(self._indexes.encoder, self.workspace.settings.dedup_threshold).compare_many(pairs)
