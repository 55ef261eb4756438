"""The methods of `Memory` that distil notes into long-term memory."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Literal

from ..workspace.dates import parse_date
from ..workspace.errors import InputError
from .base import MemoryBase, public

if TYPE_CHECKING:
    from ..upkeep.distilling.distillers import Distiller
    from ..upkeep.distilling.results import Distillation, Review
    from ..upkeep.distilling.runs import Compression, Consolidation

PlanData = Mapping[str, Any] | Sequence[Any]
"""A plan as parsed JSON: `{"changes": [...]}`, or the list alone."""


class Distilling(MemoryBase):
    @public
    def consolidate(
        self,
        *,
        dry_run: bool = False,
        distiller: str | None = None,
        plan: PlanData | None = None,
        partial: bool = False,
        since: date | str | None = None,
        again: bool = False,
    ) -> Distillation:
        """Promote what lasts from recent notes to MEMORY.md and USER.md, then reindex.

        `distiller` is "builtin"; the agent's own model, by "openclaw", "claude-code" or "codex"; or "llm". By
        default it is the setting's. A model is sent the notes, in a dry run too. `plan` is the agent's own, made
        from `brief`; it is refused whole for one bad change, unless `partial`. `since` reads further back.
        `again` also reconsiders what earlier runs dealt with, so it brings deleted entries back, though never
        forgotten ones.
        """
        return self._distil(self._job("consolidate", dry_run, since, again), distiller, plan, partial)

    @public
    def compress(
        self,
        *,
        dry_run: bool = False,
        distiller: str | None = None,
        plan: PlanData | None = None,
        partial: bool = False,
        again: bool = False,
    ) -> Distillation:
        """Distil the notes that are over a week old, move them to `processed/`, and reindex. See `consolidate`."""
        return self._distil(self._job("compress", dry_run, None, again), distiller, plan, partial)

    @public
    def brief(
        self, job: Literal["consolidate", "compress"], *, since: date | str | None = None, again: bool = False
    ) -> str:
        """What an agent needs to write the job's `plan` itself. It holds private memory."""
        return self._job(job, True, since, again).brief()

    @public
    def review(
        self,
        *,
        accept: Collection[int] | Literal["all"] = (),
        reject: Collection[int] | Literal["all"] = (),
        edits: Mapping[int, str] | None = None,
        dry_run: bool = False,
    ) -> Review:
        """The changes that wait for the owner, after accepting and rejecting those with the given ids.

        `edits` gives the owner's own words for some of those that are accepted.
        """
        from ..upkeep.distilling.review import review

        self.require_main("review proposals")
        if any(isinstance(choice, str) and choice != "all" for choice in (accept, reject)):
            raise InputError('accept and reject take a list of ids, or "all"')
        result = review(self._writer("review", dry_run=dry_run or not (accept or reject)), accept, reject, edits or {})
        return replace(result, dry_run=dry_run)

    def _job(self, name: str, dry_run: bool, since: date | str | None, again: bool) -> Consolidation | Compression:
        from ..upkeep.distilling.checkpoints import Backlog
        from ..upkeep.distilling.runs import Compression, Consolidation

        if name not in ("consolidate", "compress"):
            raise InputError(f"there is no job {name!r}; use consolidate or compress")
        self.require_main(name)
        writer = self._writer(name, dry_run=dry_run)
        if name == "compress":
            return Compression(writer, again)
        starts = (None if since is None else parse_date(since, "since"), Backlog.of(self.workspace).since)
        return Consolidation(writer, again, min(filter(None, starts), default=None))

    def _distiller(self, name: str | None, plan: PlanData | None, partial: bool, dry_run: bool) -> Distiller:
        from ..adapters.language_models import configured_model, disclose
        from ..upkeep.distilling.distillers import AgentPlan, Asking, BuiltIn
        from ..upkeep.distilling.plan_format import as_plan

        if plan is not None:
            if name:
                raise InputError("a plan takes the place of a distiller; pass one of them")
            return AgentPlan(self._indexes.encoder, as_plan(plan), partial)
        if partial:
            raise InputError("--partial is for a plan; pass --plan FILE too, or leave it out")
        if model := configured_model(self.workspace, self.env, name):
            disclose(self.workspace, model, dry_run=dry_run)
            return Asking(self._indexes.encoder, model)
        return BuiltIn(self._indexes.encoder)

    def _distil(
        self, job: Consolidation | Compression, name: str | None, plan: PlanData | None, partial: bool
    ) -> Distillation:
        from ..upkeep.distilling.checkpoints import Backlog
        from ..workspace.runs import recording

        workspace, nightly = self.workspace, str(job.job) == "consolidate"
        if job.writer.dry_run:
            return job.run(self._distiller(name, plan, partial, dry_run=True), self._indexes.encoder)
        # A refused plan is its author's to mend, and no failure of the job.
        with recording(workspace, str(job.job), unless=InputError) as run:
            distiller = self._distiller(name, plan, partial, dry_run=False)
            if nightly and plan is None:
                # Beforehand, since a run that is stopped for taking too long gets no last word.
                Backlog.hold(workspace, self.today() - timedelta(workspace.settings.recent_days))
            result = job.run(distiller, self._indexes.encoder)
            if nightly:
                Backlog.clear(workspace)
            self._indexes.build()
            run.counts, run.warnings = result.counts, list(result.warnings)
        return result
