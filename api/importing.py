"""Importing past chats, and having a language model read them."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tqdm import tqdm

from ..adapters.language_models import configured_model
from ..adapters.past_chats import PastChats
from ..indexer.indexes import mending
from ..upkeep.annotating.intake import Intake
from ..upkeep.annotating.rounds import backlog, read_with
from ..upkeep.capturing import importing
from ..upkeep.capturing.results import ChatsRead, Imported
from ..upkeep.distilling.distillers import Asking
from ..upkeep.distilling.old_chats import in_steps
from ..workspace.errors import InputError
from ..workspace.files.tilde import expanded
from ..workspace.privacy.sessions import Audience
from .access import Access


def _bar(access: Access, unit: str, items: Iterable[Any] | None = None) -> tqdm:
    quiet = not access.progress
    return tqdm(items, "reading", unit=f" {unit}", delay=2, mininterval=1, leave=False, disable=quiet)


def import_chats(access: Access, path: str | os.PathLike[str], dry_run: bool) -> Imported:
    """Their words are indexed when it returns. Their vectors are not."""
    past = PastChats(expanded(path), access.workspace, access.env, access.now())
    done = importing.import_chats(access.writer("import", dry_run), _bar(access, "chats", iter(past)))
    done = replace(done, skipped=tuple(past.damaged))
    if dry_run:
        return done
    indexes = access.indexes()
    mending(indexes.sync_chats)
    return replace(done, pending=indexes.pending([Audience.CHATS]))


def read_chats(access: Access, distiller: str | None, dry_run: bool) -> ChatsRead:
    """Annotating comes first, so that nothing outdated is kept. Each step is stored, and a second run goes on."""
    model, indexes = configured_model(access.workspace, access.env, distiller), access.indexes()
    if model is None and not dry_run:
        raise InputError("reading chats takes a language model; pass --distiller openclaw, claude-code, codex or llm")
    if model is None or dry_run:
        intake = Intake(access.writer("annotate", dry_run=True))
        prompts = mending(lambda: backlog(intake, indexes, lambda _: True)).prompts_left
        return ChatsRead(prompts + sum(step.prompts() for step in in_steps(intake.writer)), dry_run=True)
    prompts = cues = links = changes = 0
    with _bar(access, "prompts") as bar:
        while (read := read_with(model, Intake(access.writer("annotate")), indexes, lambda _: True)).prompts:
            prompts, cues, links = prompts + read.prompts, cues + read.cues, links + read.links
            bar.update(read.prompts)
        for step in in_steps(access.writer("consolidate")):
            if needed := step.prompts():
                changes += len(step.run(Asking(indexes.encoder, model), indexes.encoder).changes)
                prompts += needed
                bar.update(needed)
    return ChatsRead(prompts, False, cues, links, changes)
