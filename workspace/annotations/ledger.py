"""What the jobs and the owner have dealt with, so that an entry which was deleted doesn't come back, in any clone."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from ..layout import Workspace
from .store import OWNER, Dealt, keep_for_good, stored

WRITTEN = "written"
"""The section for entries as a job worded them."""
BOTH_TRUE = "both true"
"""The section for pairs of lines that the owner says don't disagree."""


class Ledger:
    """Each section holds hashes, with the day of the latest note to make each statement.

    Every file that a job writes has a section. What a shared file's holds depends on shared notes alone.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.sections: dict[str, dict[str, date]] = defaultdict(dict)
        self._unsaved: dict[tuple[str, date], list[str]] = defaultdict(list)
        for dealt in sorted(stored(workspace, Dealt, [OWNER]), key=lambda dealt: dealt.day):
            self.sections[dealt.section].update(dict.fromkeys(dealt.keys, dealt.day))

    def settled_on(self, section: str, keys: Iterable[str]) -> date | None:
        """When these were dealt with, if every one was."""
        days = [self.sections[section.casefold()].get(key) for key in keys]
        return min(filter(None, days)) if days and all(days) else None

    def settle(self, section: str, keys: Iterable[str], day: date = date.min) -> None:
        known = self.sections[section.casefold()]
        for key in keys:
            if key not in known or known[key] < day:
                known[key] = day
                self._unsaved[section.casefold(), day].append(key)

    def save(self) -> None:
        """The caller holds the writers' lock."""
        new = [Dealt(section, tuple(keys), day) for (section, day), keys in self._unsaved.items()]
        keep_for_good(self.workspace, new)
        self._unsaved.clear()
