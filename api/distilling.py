"""Running `consolidate` and `compress` with the distiller that the caller or the settings name."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from ..adapters.language_models import configured_model, disclose, sends_chats
from ..embeddings.encoder import Encoder
from ..upkeep.distilling.checkpoints import Backlog
from ..upkeep.distilling.compression import Compression
from ..upkeep.distilling.distillers import AgentPlan, Asking, BuiltIn, Distiller
from ..upkeep.distilling.plan_format import as_plan
from ..upkeep.distilling.results import Distillation
from ..upkeep.distilling.runs import Consolidation
from ..workspace.errors import InputError
from ..workspace.notes.dates import parse_date
from ..workspace.runs import recording
from .access import Access

PlanData = Mapping[str, Any] | Sequence[Any]
"""A plan as parsed JSON: `{"changes": [...]}`, or the list alone."""


def job_named(name: str, access: Access, dry_run: bool, since: date | str | None, again: bool) -> Consolidation:
    if name not in ("consolidate", "compress"):
        raise InputError(f"there is no job {name!r}; use consolidate or compress")
    writer = access.writer(name, dry_run)
    if name == "compress":
        return Compression(writer, again)
    starts = (None if since is None else parse_date(since, "since"), Backlog.of(access.workspace).since)
    job = Consolidation(writer, again, min(filter(None, starts), default=None))
    job.with_chats = sends_chats(access.workspace)
    return job


def distil(access: Access, job: Consolidation, name: str | None, plan: PlanData | None, partial: bool) -> Distillation:
    """Run the job, record the run and reindex. A dry run only runs it."""
    workspace, indexes, nightly = access.workspace, access.indexes(), not isinstance(job, Compression)

    def distiller(encoder: Encoder) -> Distiller:
        if plan is not None:
            if name:
                raise InputError("a plan takes the place of a distiller; pass one of them")
            return AgentPlan(encoder, as_plan(plan), partial)
        if partial:
            raise InputError("--partial is for a plan; pass --plan FILE too, or leave it out")
        if model := configured_model(workspace, access.env, name):
            disclose(workspace, model, dry_run=job.writer.dry_run)
            return Asking(encoder, model)
        job.with_chats = False
        return BuiltIn(encoder)

    if job.writer.dry_run:
        return job.run(distiller(indexes.encoder), indexes.encoder)
    # A refused plan is its author's to mend, and no failure of the job.
    with recording(workspace, str(job.job), unless=InputError) as run:
        chosen = distiller(indexes.encoder)
        if nightly and plan is None:
            # Beforehand, since a run that is stopped for taking too long can't do it afterwards.
            Backlog.hold(workspace, access.today() - timedelta(workspace.settings.recent_days))
        result = job.run(chosen, indexes.encoder)
        if nightly:
            Backlog.clear(workspace)
        indexes.build()
        run.counts, run.warnings = result.counts, list(result.warnings)
    return result
