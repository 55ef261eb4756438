"""What a look at the folders found."""

import os
import re
import stat
from dataclasses import dataclass, field
from functools import cached_property

from ..privacy.layers import Note


@dataclass
class Scan:
    """What is on disk now. `skipped` maps what can't be followed, all of it private, to the reason.

    `excluded` are the workspace's notes that `exclude_paths` leaves out.
    """

    notes: dict[str, tuple[Note, os.stat_result]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    has_links: bool = False

    @cached_property
    def shared(self) -> dict[str, tuple[Note, os.stat_result]]:
        return {path: found for path, found in self.notes.items() if found[0].shared and not found[0].group}

    @cached_property
    def of_the_group(self) -> dict[str, tuple[Note, os.stat_result]]:
        return {path: found for path, found in self.notes.items() if found[0].shared and found[0].group}

    @cached_property
    def chats(self) -> dict[str, tuple[Note, os.stat_result]]:
        return {path: found for path, found in self.notes.items() if found[0].is_chat}

    @cached_property
    def without_chats(self) -> dict[str, tuple[Note, os.stat_result]]:
        return {path: found for path, found in self.notes.items() if not found[0].is_chat}

    def add(self, note: Note, status: os.stat_result) -> None:
        path = note.path
        if not path.isascii() and re.search("[\ud800-\udfff]", path):
            self.skipped[ascii(path)] = f"{path!a} has a name that is not UTF-8; rename it"
        elif stat.S_ISREG(status.st_mode):
            self.notes[path] = (note, status)
