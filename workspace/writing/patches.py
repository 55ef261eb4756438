"""A file as lines that keep their bytes, and edits that can be found again after others have edited it too."""

import hashlib
import re
from dataclasses import dataclass, field, replace

from ..files.text import regular
from ..notes.blocks import HEADING, heading_of, indent_of

_BOM = "\ufeff"
_BELOW_HEADINGS = 7
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def line_end(text: str) -> str | None:
    """The line end that the text mostly uses."""
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=lambda end: counts[end]) if any(counts.values()) else None


def bare(line: str) -> str:
    """A line as it is compared: what an editor may change unasked doesn't count."""
    return regular(line).rstrip()


def _first(lines: tuple[str, ...]) -> str:
    return next((bare(line) for line in lines if line.strip()), "")


def _depth(line: str) -> int:
    """A heading's level; deeper for any other line, the further it is indented."""
    return heading_of(line)[0] if HEADING.match(line) else _BELOW_HEADINGS + indent_of(line)


@dataclass(frozen=True)
class Hunk:
    """At line `at`, counted from 0, `removed` gave way to `added`. Both keep their line ends.

    `above` and `below` are hashes of the nearest lines with text, so the journal holds nothing that wasn't
    changed. `twins` counts the other places that read as `added` does, and `hidden` says that a private mark hid
    what was removed. `section` is a hash of the headings and bullets that what was removed stood under, and `copies`
    counts the places under them that still read the same. An older journal has neither.
    """

    at: int
    removed: tuple[str, ...]
    added: tuple[str, ...]
    above: str = ""
    below: str = ""
    twins: int = 0
    hidden: bool = False
    section: str = ""
    copies: int = 0

    def inverse(self) -> "Hunk":
        return replace(self, removed=self.added, added=self.removed)


@dataclass
class Lines:
    """A file's text. Every line has an end here, and a last line that had none loses it again while it stays last."""

    lines: list[str] = field(default_factory=list)
    end: str = "\n"
    bom: str = ""
    unterminated: bool = False

    @classmethod
    def of(cls, data: bytes, end: str = "\n") -> "Lines":
        """`end` serves if the file has no line end of its own. Raises `UnicodeDecodeError` unless it is UTF-8."""
        text = data.decode()
        lines = _LINE.findall(text.removeprefix(_BOM))
        end = line_end(text) or end
        unterminated = bool(lines) and not lines[-1].endswith(("\n", "\r"))
        if unterminated:
            lines[-1] += end
        return cls(lines, end, _BOM if text.startswith(_BOM) else "", unterminated)

    def data(self) -> bytes:
        text = self.bom + "".join(self.lines)
        return (text.removesuffix(self.end) if self.unterminated else text).encode()

    def plain(self) -> list[str]:
        """The lines as the Markdown reader sees them."""
        return regular("\n".join(line.rstrip("\r\n") for line in self.lines)).split("\n") if self.lines else []

    def splice(self, at: int, count: int, added: list[str] | tuple[str, ...], hidden: bool = False) -> Hunk:
        """Swap `count` lines for `added`, giving an end to those that have none."""
        ended = tuple(line if line.endswith(("\n", "\r")) else line + self.end for line in added)
        removed = tuple(self.lines[at : at + count])
        above, below = self._neighbours(at, count)
        section = self._sections(removed)[at] if removed else ""
        self.unterminated = self.unterminated and at + count < len(self.lines)
        self.lines[at : at + count] = ended
        twins = len(self.places(ended)) - 1 if ended else 0
        copies = len(self._copies(removed, section)) if removed else 0
        return Hunk(at, removed, ended, above, below, twins, hidden, section, copies)

    def places(self, wanted: tuple[str, ...] | list[str]) -> list[int]:
        """Where these lines stand, in a row."""
        wanted, have = [bare(line) for line in wanted], [line.rstrip() for line in self.plain()]
        return [at for at, line in enumerate(have) if line == wanted[0] and have[at : at + len(wanted)] == wanted]

    def _neighbours(self, at: int, count: int) -> tuple[str, str]:
        def nearest(numbers: range) -> str:
            line = next((self.lines[number] for number in numbers if self.lines[number].strip()), "")
            return digest(bare(line).encode())[:8]

        return nearest(range(at - 1, -1, -1)), nearest(range(at + count, len(self.lines)))

    def _sections(self, lines: tuple[str, ...]) -> list[str]:
        """For each place, a hash of the headings and bullets that these lines would stand under there."""
        depth, outline = _depth(_first(lines)), list[tuple[int, str]]()
        found = [name := digest(b"")[:8]]
        for line in self.plain():
            if line.strip() and (own := _depth(line)) < depth:
                outline = [*(above for above in outline if above[0] < own), (own, line.strip())]
                name = digest("\n".join(text for _, text in outline).encode())[:8]
            found.append(name)
        return found

    def _copies(self, lines: tuple[str, ...], section: str) -> list[int]:
        places = self.places(lines)
        sections = self._sections(lines) if places else []
        return [at for at in places if sections[at] == section]

    def has_again(self, hunk: Hunk) -> bool:
        """Whether someone has put back what the hunk removed."""
        if not any(map(str.strip, hunk.removed)):
            return False
        if hunk.section:
            return len(self._copies(hunk.removed, hunk.section)) > hunk.copies
        return any(self.fit(hunk, at) == 3 for at in self.places(hunk.removed))

    def _openings(self, hunk: Hunk) -> list[int]:
        """Where lines can go in: under what they stood under, and without taking over what follows."""
        places = range(len(self.lines) + 1)
        if not hunk.section or not any(map(str.strip, hunk.added)):
            return list(places)
        lines, sections, depth = self.plain(), self._sections(hunk.added), _depth(_first(hunk.added))
        following = [0] * len(places)
        for at in reversed(places[:-1]):
            following[at] = _depth(lines[at]) if lines[at].strip() else following[at + 1]
        renamed = hunk.section not in sections  # If so, the lines that stood around these still tell the place.
        return [
            at
            for at in places
            if (sections[at] == hunk.section and following[at] <= depth)
            or (renamed and following[at] <= depth and self.fit(hunk, at) == 3)
        ]

    def fit(self, hunk: Hunk, at: int) -> int:
        """How much this place is like the hunk's own: 2 for the same line above, plus 1 for the same line below."""
        above, below = self._neighbours(at, len(hunk.removed))
        return 2 * (above == hunk.above) + (below == hunk.below)

    def locate(self, hunk: Hunk) -> int | None:
        """Where the hunk belongs now: between its old neighbours, else beside one, else nearest its old place."""
        places = self.places(hunk.removed) if hunk.removed else self._openings(hunk)
        if hunk.at in places and self.fit(hunk, hunk.at) == 3:
            return hunk.at
        return max(places, key=lambda at: (self.fit(hunk, at), -abs(at - hunk.at)), default=None)
