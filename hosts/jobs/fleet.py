"""Many agents at once. Each is handled apart, with its own settings, and only the owner may ask."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from ...adapters.agents import configured_agents, discover_agents, find_agent
from ...api.json_form import as_json
from ...api.memory import Memory
from ...workspace.errors import InputError, MemsearchError, ServiceError
from ...workspace.files.tilde import expanded
from ...workspace.privacy.sessions import Session, ceiling, require_main
from ...workspace.runs import error_message
from .notifications import announce
from .runner import RECORDED_JOBS, JobOutcome, Member, run_job


@dataclass(frozen=True)
class FleetHits:
    """`results` are those of `query`, best first, each with its `agent` and `workspace`.

    They come from the agents that seem to know. If none does, `relevant` is false and they are the nearest of all.
    """

    results: list[dict[str, Any]]
    relevant: bool
    failures: list[JobOutcome]


def find_members(
    workspaces: Sequence[Path], agent_ids: Sequence[str], env: Mapping[str, str], config: Path | None = None
) -> list[Member]:
    """The named workspaces and agents or, where none is named, all of OpenClaw's. Each workspace comes once."""
    require_main(ceiling(env), "manage the fleet")
    folders = [expanded(folder) for folder in workspaces]
    known = []
    if agent_ids or not workspaces:
        try:
            known = discover_agents(env)
        except ServiceError as error:
            raise ServiceError(f"{error}, or name each workspace with --workspace") from None
        folders += [agent.workspace for agent in [find_agent(name, known) for name in agent_ids] or known]
    else:
        # Here the agents only lend their names, so a broken OpenClaw is no reason to stop.
        with suppress(MemsearchError):
            known = configured_agents(env)
    config = config and expanded(config).resolve()
    return [
        Member(folder, tuple(agent.id for agent in known if agent.workspace.resolve() == folder), config)
        for folder in dict.fromkeys(folder.resolve() for folder in folders)
    ]


def run_fleet(
    job: str,
    members: Sequence[Member],
    env: Mapping[str, str],
    *,
    today: date | None = None,
    dry_run: bool = False,
    report: Callable[[JobOutcome], None] = lambda _: None,
) -> list[JobOutcome]:
    """Run the job for each member in turn, then notify. `report` hears of each outcome as it comes."""
    outcomes = []
    for member in members:
        outcomes.append(run_job(job, member, env, today=today, dry_run=dry_run))
        report(outcomes[-1])
    if job in RECORDED_JOBS and not dry_run:
        announce(list(zip(members, outcomes, strict=True)), env)
    return outcomes


def query_fleet(
    text: str, members: Sequence[Member], env: Mapping[str, str], *, k: int = 3, today: date | None = None
) -> FleetHits:
    """Each member's `k` best hits. The members are searched in one process, so they share the model."""
    answers, failures = [], []
    for member in members:
        try:
            memory = Memory(member.workspace, config=member.config, today=today, env=env, daemon=True)
            answers.append((member, memory.search(text, session=Session.MAIN, k=k)))
        except InputError:
            raise
        except Exception as error:  # Whatever is wrong with one agent, the others still answer.
            failures.append(JobOutcome(member.label, member.workspace, "query", ok=False, error=error_message(error)))
    knowing = [(member, hits) for member, hits in answers if hits.relevant]
    results = [
        {"agent": member.label, "workspace": member.workspace, **as_json(hit)}
        for member, hits in knowing or answers
        for hit in hits
    ]
    results.sort(key=lambda hit: -hit["score"])
    return FleetHits(results if knowing else results[:k], bool(knowing), failures)
