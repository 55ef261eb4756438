"""Moving the entries that links have outdated from MEMORY.md and USER.md to the archive."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ...workspace.annotations.store import How
from ..judging.lines import Line
from .filing import Filed
from .material import Candidate, Material

_RETIRED, _PROPOSED = "retired", "doubt:retired"  # Sections of the ledger.


def _outdated(material: Material, lines: list[Line], *, shared_only: bool) -> Iterator[tuple[str, Candidate]]:
    """The removal of each such line that is a whole entry, with its id. None that was put back after an earlier one."""
    for line in lines:
        entry, link = material.finder.at(line.place), material.link_from(line.place, shared_only=shared_only)
        if entry and link and line.editable and line.number == entry.entry.start_line:
            new = material.finder.find(link.new)
            # A problem that stands beside its fix misleads nobody, and the fix can't be read without it.
            beside = new and (new.note, new.entry.headings) == (entry.note, entry.entry.headings)
            stays = (beside and link.how is How.SETTLED) or entry.id in material.ledger.sections[_RETIRED]
            if line.raw == entry.entry.text and not stays:
                yield entry.id, Candidate(line.path, "", (), private=False, replaces=line, successor=new and new.place)


def retire_outdated(material: Material, filed: Filed) -> None:
    """Add the removals to what is filed, as far as `max_removed_share` allows. The rest wait for the next run.

    A line that groups read is retired only for a link that they know of. For any other, that is proposed.
    """
    workspace = material.workspace
    for path in (material.memory, material.user):
        shared = material.is_shared(path)
        lines = material.lines(path, shared_only=shared)
        touched = {each.replaces for each in filed.accepted if each.replaces and each.path == path}
        room = max(math.ceil(workspace.settings.max_removed_share * len(lines)) - len(touched.intersection(lines)), 0)
        sure = dict(_outdated(material, [line for line in lines if line not in touched], shared_only=shared))
        retired = dict(list(sure.items())[:room])
        filed.accepted += retired.values()
        material.ledger.settle(_RETIRED, retired)
        rest = [line for line in material.lines(path) if shared and line not in touched]
        for entry_id, removal in _outdated(material, rest, shared_only=False):
            if entry_id not in sure and entry_id not in material.ledger.sections[_PROPOSED]:
                filed.offered.append(replace(removal, doubt="it is outdated, which groups don't know"))
                material.ledger.settle(_PROPOSED, [entry_id])
