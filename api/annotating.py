"""Running `annotate` with the items that the caller gives, or with the distiller's model."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from ..adapters.language_models import configured_model, disclose, sends_chats
from ..indexer.indexes import mending
from ..upkeep.annotating.intake import Intake
from ..upkeep.annotating.items import Items, as_items, items_in_file
from ..upkeep.annotating.results import Annotated
from ..upkeep.annotating.rounds import Chats, backlog, brief, read_with
from ..workspace.annotations.store import OWNER
from ..workspace.errors import InputError
from ..workspace.runs import recording
from .access import Access


def _take_from_owner(intake: Intake, items: Items) -> Annotated:
    """An answer to a brief is a model's, and is checked as one."""
    shelf = intake.shelf(OWNER)
    intake.take(items, shelf, intake.by_place, by_model=items.read is not None)
    for path, first, last in items.read or ():
        if ids := intake.finder.of(path):
            intake.mark_read(shelf, (each.id for each in ids.between(first, last)))
    return intake.store()


def _recent_chats(access: Access) -> Chats:
    first = access.today() - timedelta(access.workspace.settings.recent_days)
    return (
        (lambda note: not note.is_imported and (note.date or first) >= first) if sends_chats(access.workspace) else None
    )


def annotate(
    access: Access, items: str | Iterable[Mapping[str, Any]] | None, distiller: str | None, dry_run: bool
) -> Annotated:
    workspace, intake = access.workspace, Intake(access.writer("annotate", dry_run))
    if items is not None:
        if distiller:
            raise InputError("given annotations take the place of a distiller; pass one of them")
        return _take_from_owner(intake, items_in_file(items) if isinstance(items, str) else as_items(items))
    model, indexes = configured_model(workspace, access.env, distiller), access.indexes()
    if dry_run:
        return mending(lambda: backlog(intake, indexes, _recent_chats(access)))
    if model is None:
        raise InputError(
            "annotating takes a language model, and the distiller is builtin; "
            "pass --distiller openclaw, claude-code, codex or llm, or give your own annotations with --from FILE"
        )
    with recording(workspace, "annotate") as run:
        disclose(workspace, model)
        indexes.build()
        done = read_with(model, intake, indexes, _recent_chats(access))
        indexes.build()
        run.counts = done.counts
    return done


def annotation_brief(access: Access) -> str:
    intake = Intake(access.writer("annotate", dry_run=True))
    return mending(lambda: brief(intake, access.indexes(), _recent_chats(access)))
