"""What `annotate` reports."""

from dataclasses import dataclass
from datetime import date

from ...workspace.writing.plans import Quoted


@dataclass(frozen=True)
class Annotated:
    """Counts of the entries given `cues`, of the `links`, and of the items `skipped`, for the reasons in `faults`.

    `proposed` links wait in `review`. A model was sent `prompts` that held so many `characters`, and about
    `prompts_left` remain. Nothing here holds text of memory. `id` is what `undo` takes.
    """

    cues: int = 0
    links: int = 0
    skipped: int = 0
    proposed: int = 0
    prompts: int = 0
    characters: int = 0
    prompts_left: int = 0
    characters_left: int = 0
    faults: tuple[str, ...] = ()
    dry_run: bool = False
    id: int | None = None

    @property
    def counts(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("cues", "links", "skipped", "proposed", "prompts")}


@dataclass(frozen=True)
class AnnotatedEntry:
    """`outdated` is `replaced` or `settled`, or None for an entry that holds. Its `successor` may be gone."""

    id: str
    path: str
    line: int
    text: str
    date: date | None
    cues: tuple[str, ...] = ()
    outdated: str | None = None
    successor: Quoted | None = None
