"""Where a new bullet goes in a note, so that it is an entry of its own and no private mark changes its reach."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..files.text import regular, without_comments
from ..notes.blocks import FENCE, HEADING, Kind, heading_of, split_blocks
from ..notes.conventions import localized, title_key
from ..notes.entries import Entry, leads_a_list, parse_entries, shared_lines
from ..notes.front_matter import privacy_of
from ..privacy.mark_spellings import has_mark, may_hide
from ..privacy.marks import WAY_OUT, private_lines


class Insertion(NamedTuple):
    """Insert `lead` (blank lines and headings), the bullet and `trail` before line `at`, counted from 0."""

    at: int
    lead: list[str]
    trail: list[str]


def hidden_lines(lines: list[str]) -> set[int]:
    """The lines with text, counted from 0, that a private mark hides from groups."""
    if not lines or not (may_hide("\n".join(lines)) or privacy_of(lines)):
        return set()
    return {number for number in private_lines(lines, list(split_blocks(lines))) if lines[number].strip()}


def is_marked(text: str) -> bool:
    """Whether a caller's text asks, by a private mark of any form, to be kept from groups."""
    return has_mark(regular(text)) or bool(hidden_lines(regular(text).splitlines()))


def shifted(numbers: set[int], at: int, removed: int, added: int) -> set[int]:
    """Where those of the lines that survive an edit stand after it."""
    return {n if n < at else n + added - removed for n in numbers if not at <= n < at + removed}


def _as_shared(lines: list[str]) -> list[str]:
    return [line for _, line in shared_lines("\n".join(lines))]


def _level(entry: Entry) -> int:
    return heading_of(entry.text)[0]


def is_under(path: Sequence[str], headings: Sequence[str]) -> bool:
    """Whether the path of titles ends in the last of these, and the others stand above it in order."""
    above = iter(map(title_key, path[:-1]))
    nearest = bool(path) and title_key(path[-1]) == title_key(headings[-1])
    return nearest and all(title_key(title) in above for title in headings[:-1])


def _is_led(entries: list[Entry]) -> bool:
    """Whether the last entry is in a list that a line such as `Anna:` leads, and so would be about that."""
    lead = next((at for at in reversed(range(len(entries) - 1)) if entries[at].kind is not Kind.BULLET), None)
    return lead is not None and leads_a_list(entries[lead], entries[lead + 1])


class Placer:
    """Finds the place for one bullet. `title` is the note's own, for a new note and to leave a section."""

    def __init__(self, lines: list[str], title: str, chinese: bool, shared: bool, outside: frozenset[str]) -> None:
        self._outside = outside
        self.lines = lines
        self.title = f"# {localized(title, chinese)}"
        self._name = title
        self.chinese = chinese
        self.entries = parse_entries("\n".join(lines))
        self.headings = [entry for entry in self.entries if entry.kind is Kind.HEADING]
        # In a note that no group reads, a marked section is as good a place as any.
        self._hidden_lines = hidden_lines if shared else lambda lines: set[int]()
        self.hidden = self._hidden_lines(lines)

    def place(self, bullet: list[str], headings: Sequence[str], append_only: bool) -> Insertion | None:
        """The best place. The bullet is hidden only if no place is in view; None if each would expose a line."""
        inside = () if append_only else self._inside(headings)
        places = [*inside, *self._at_end_for_groups(bullet, headings), *self._at_end(headings)]
        for visible in (True, False):
            for place in places:
                if self._is_sound(place, bullet, visible):
                    return place
        return None

    def _is_sound(self, place: Insertion, bullet: list[str], visible: bool) -> bool:
        added = [*place.lead, *bullet, *place.trail]
        after = [*self.lines[: place.at], *added, *self.lines[place.at :]]
        hidden, were_hidden = self._hidden_lines(after), shifted(self.hidden, place.at, 0, len(added))
        if not visible:
            return were_hidden <= hidden
        start = place.at + len(place.lead)
        if hidden - set(range(place.at, start)) != were_hidden:
            return False
        entries = parse_entries("\n".join(after))
        own = next((entry for entry in entries if entry.start_line == start + 1), None)
        return (
            own is not None
            and own.end_line == start + len(bullet)
            and not own.managed
            and self._outside.isdisjoint(own.headings)
            and not _is_led(
                [entry for entry in entries if entry.start_line <= start + 1 and entry.start_line - 1 not in hidden]
            )
        )

    def _spaced(self, at: int, new_headings: Sequence[str], closing: Sequence[str] = ()) -> Insertion:
        """A place with the blank lines that Markdown wants around it."""
        lead = list(closing)
        after_list = any(entry.end_line == at and entry.kind in (Kind.BULLET, Kind.HEADING) for entry in self.entries)
        if closing or (at and self.lines[at - 1].strip() and (new_headings or not after_list)):
            lead.append("")
        for heading in new_headings:
            lead += [heading, ""]
        if new_headings and new_headings[-1] != self.title:
            lead.pop()
        return Insertion(at, lead, [""] if at < len(self.lines) and self.lines[at].strip() else [])

    def _new(self, titles: Sequence[str], level: int) -> list[str]:
        return [f"{'#' * min(depth, 6)} {localized(title, self.chinese)}" for depth, title in enumerate(titles, level)]

    def _open_fence(self, start: int, end: int) -> str | None:
        """The marker of the last fence in these lines that nothing closes."""
        code = {n for e in self.entries if e.kind is Kind.CODE for n in range(e.start_line - 1, e.end_line)}
        fences = [found[1] for n in range(start, end) if n not in code and (found := FENCE.match(self.lines[n]))]
        return fences[-1] if len(fences) % 2 else None

    def _inside(self, titles: Sequence[str]) -> Iterator[Insertion]:
        """The end, then the start, of each section with these titles; then new sections under their parents."""
        for depth in range(len(titles), 0, -1):
            for heading in self.headings:
                if heading.start_line - 1 in self.hidden or not is_under(heading.headings, titles[:depth]):
                    continue
                missing = self._new(titles[depth:], _level(heading) + 1)
                later = (other for other in self.headings if other.start_line > heading.start_line)
                ends = (other.start_line - 1 for other in later if not missing or _level(other) <= _level(heading))
                end = next(ends, len(self.lines))
                inside = [entry for entry in self.entries if heading.start_line <= entry.start_line <= end]
                last = inside[-1].end_line
                underlined = not HEADING.match(heading.text)
                if not self._open_fence(heading.end_line, end):
                    yield self._spaced(max(last, heading.end_line + underlined), missing)
                if not missing:
                    yield self._spaced(heading.end_line + underlined, [])

    def _at_end_for_groups(self, bullet: list[str], titles: Sequence[str]) -> Iterator[Insertion]:
        """The end of a note with marks, laid out as if what they hide weren't there, so that groups can't tell.

        Any heading that it takes to leave a private section is a `WAY_OUT`, and hidden itself.
        """
        if not self.hidden:
            return
        shown = _as_shared(self.lines)
        ends_hidden = not any(line.strip() for line in self.lines[max(self.hidden) + 1 :])
        while ends_hidden and shown and not shown[-1].strip():
            shown.pop()
        seen = Placer(shown, self._name, self.chinese, shared=True, outside=self._outside)
        lead = next((place.lead for place in seen._at_end(titles) if seen._is_sound(place, bullet, True)), None)
        if lead is not None:
            section = ["", f"{self._new(titles[-1:] or [self._name], 2)[0]} {WAY_OUT}"]
            title = ["", f"{self.title} {WAY_OUT}"]
            for way_out in ([], section, title, title * 2):
                if _as_shared([*self.lines, *way_out, *lead, *bullet]) == _as_shared([*shown, *lead, *bullet]):
                    yield Insertion(len(self.lines), [*way_out, *lead], [])

    def _at_end(self, titles: Sequence[str]) -> Iterator[Insertion]:
        """The end of the note: in its last section, under repeated headings, or under its title once more."""
        end = len(self.lines)
        last = self.headings[-1] if self.headings else None
        # Spell a repeated heading as the note does.
        spelled = {title_key(heading.headings[-1]): heading.headings[-1] for heading in self.headings}
        new = self._new([without_comments(spelled.get(title_key(title), title)) for title in titles], 2)
        if not any(line.strip() for line in self.lines):
            yield self._spaced(end, [self.title, *new])
        fence = self._open_fence(last.end_line if last else 0, end)
        # A fence left open further up is closed only as the last way out of a private section.
        earlier = self._open_fence(0, end)
        for closing in ([fence], []) if fence else ([], [earlier]) if earlier else ([],):
            if not titles or (last and is_under(last.headings, titles)):
                yield self._spaced(end, [], closing)
            elif len(titles) > 1 and last and _level(last) > 1 and self._shares_parent(last, titles):
                yield self._spaced(end, self._new(titles[-1:], _level(last)), closing)
            # A mark alone on the last line hides the section that follows it, so the second title is the way out.
            for above in ([], [self.title], [self.title, self.title]):
                yield self._spaced(end, [*above, *new], closing)

    @staticmethod
    def _shares_parent(heading: Entry, titles: Sequence[str]) -> bool:
        parents = [title_key(title) for title in titles[:-1]]
        return [title_key(title) for title in heading.headings[:-1]][-len(parents) :] == parents
