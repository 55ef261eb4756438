"""The one map of which section of MEMORY.md or USER.md takes which kind of statement."""

from collections.abc import Sequence
from typing import NamedTuple

from ..embeddings.encoder import Encoder
from ..language.chats import is_generated
from ..language.lexicon import pattern
from ..language.records import Record
from ..language.subjects import names_in
from ..language.surroundings import under, under_headings
from ..retrieval.kinds import LineKind, read_kinds
from ..workspace.notes import blocks
from ..workspace.notes.dates import find_dates
from ..workspace.notes.entries import Entry
from ..workspace.privacy.layers import Note
from ..workspace.writing.placing import is_under


class Section(NamedTuple):
    """`headings` is the path that `init` makes. `titled` names the ways in which people title it, best first."""

    headings: tuple[str, ...]
    titled: tuple[str, ...]

    def among(self, titles: Sequence[str]) -> tuple[str, ...]:
        """A file's own section for this, else ours. "Anna's preferences" is no section for anyone else's.

        Nor is "Memory Architecture", which is about the file itself, for any other architecture.
        """
        titles = [title for title in titles if not names_in(title)]
        if self not in (PREFERENCES, PERSONAL):
            titles = [title for title in titles if not pattern("file_title").search(title)]
        own = ((title,) for name in self.titled for title in titles if pattern(f"section.{name}").search(title))
        return next(own, self.headings)


PREFERENCES = Section(("User Preferences",), ("preferences",))
PERSONAL = Section(("User Profile",), ("profile",))
IDENTITY = Section(("Key Facts",), ())
CONTEXT = Section(("Project Context",), ("architecture", "projects"))
DECISIONS = Section(("Important Decisions",), ("decisions",))
RULES = DECISIONS._replace(titled=("rules", "decisions"))
LESSONS = Section(("Learned Patterns",), ("lessons", "patterns"))
PATTERNS = LESSONS._replace(titled=("patterns", "lessons"))
SKILLS = Section(("Learned Patterns", "Skills Acquired"), ())

NAMED = {"preference": PREFERENCES, "project": CONTEXT, "decision": DECISIONS, "pattern": PATTERNS, "skill": SKILLS}
OF_KIND = {
    LineKind.PREFERENCE: PREFERENCES,
    LineKind.PERSONAL: PERSONAL,
    LineKind.IDENTITY: IDENTITY,
    LineKind.FACT: CONTEXT,
    **dict.fromkeys((LineKind.PASSING, LineKind.TASK, LineKind.PROGRESS, LineKind.ISSUE), CONTEXT),
    LineKind.CHANGE: CONTEXT,
    LineKind.DECISION: DECISIONS,
    LineKind.RULE: RULES,
    LineKind.BEHAVIOUR: RULES,
    LineKind.LESSON: LESSONS,
}
_FAMILIES = ((PREFERENCES, PERSONAL, IDENTITY), (CONTEXT,), (DECISIONS, RULES), (LESSONS,))


def section_for(text: str, encoder: Encoder) -> Section:
    """That of the text's likeliest kind, within the family of kinds that is likeliest as a whole."""
    if pattern("skill").search(text):
        return SKILLS
    [chances] = read_kinds([text], encoder)
    families = ([kind for kind in OF_KIND if OF_KIND[kind] in family] for family in _FAMILIES)
    return OF_KIND[chances.likeliest(max(families, key=chances.of_any))]


def section_titles(entries: list[Entry]) -> list[str]:
    """The titles of the sections that an entry may be added to."""
    headings = [entry for entry in entries if entry.kind is blocks.Kind.HEADING and not is_generated(entry)]
    return [entry.headings[-1] for entry in headings if not find_dates(entry.headings[-1])]


def other_subjects(note: Note, entries: list[Entry], headings: Sequence[str]) -> frozenset[str]:
    """The titles that a line for the section `headings` must stay out from under, or it would be about them."""
    paths = [entry.headings for entry in entries if entry.kind is blocks.Kind.HEADING]
    if under(Record(), *headings).subject:
        # A title that stands under several subjects, as Config may under each project, names none of them.
        named = {path for path in paths if is_under(path, headings)}
        above = {under_headings(note, path[:-1]).subject for path in named}
        parents = (path[-2] for path in named if len(above) > 1 and under_headings(note, path[:-1]).subject)
        return frozenset(parents)
    subjects = {path: under_headings(note, path).subject for path in (*paths, *(path[:-1] for path in paths))}
    return frozenset(path[-1] for path in paths if subjects[path] != subjects[path[:-1]])
