"""Whose words a statement holds, and whom it is about, where the note doesn't record it."""

from collections.abc import Iterable

from ...language.lexicon import captured, pattern, words
from ...language.markup import split_label
from ...language.subjects import unstated
from ...language.words import has_cjk, tokens
from ...workspace.writing.plans import Origin
from .statements import Statement


class Voices:
    """`profile` is the lines of USER.md that groups can read, which name the owner."""

    def __init__(self, profile: Iterable[str]) -> None:
        named = (rest for label, rest in map(split_label, profile) if pattern("name_label").fullmatch(label))
        said = (token.run or token.word for names in named for token in tokens(names.casefold()))
        self.names = frozenset(name for name in said if len(name) > 1 and not name.isdigit())

    def _is_own(self, speaker: str) -> bool:
        speaker, own = speaker.casefold(), self.names | words("ourselves")
        return speaker in own or speaker.startswith(tuple(filter(has_cjk, own)))

    def is_hearsay(self, statement: Statement) -> bool:
        """Whether it may repeat a page or a third person. No such line may shape the agent, so doubt counts."""
        if pattern("page").search(f"{statement.heading}\n{statement.text}"):
            return True
        if statement.origin is Origin.OWNER:
            return False
        label = statement.label
        if pattern("group").search(statement.heading) or (
            label and not pattern("own_label").search(label) and not self._is_own(label)
        ):
            return True
        parts = (statement.heading, statement.text)
        speakers = [captured(found) for part in parts for found in pattern("attributed").finditer(part)]
        return not all(map(self._is_own, speakers))

    def is_about_owner(self, statement: Statement) -> bool:
        """Not if it opens with someone else's name, nor if it names nobody and stands under some subject."""
        if found := pattern("opening_name").match(statement.text):
            unnamed_owner = not any(name.isascii() for name in self.names) and not statement.record.subject
            return self._is_own(captured(found)) or unnamed_owner
        said = (token.run or token.word.partition("'")[0] for token in tokens(statement.text)[:3])
        named = any(self._is_own(word) and not pattern("pronoun").match(word) for word in said if word)
        return named or all(map(self._is_own, unstated(statement.record)))
