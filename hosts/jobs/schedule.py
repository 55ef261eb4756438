"""Installing, listing and removing the scheduled jobs."""

import itertools
import logging
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from ...adapters.agent_homes import user_home
from ...adapters.agents import configured_agents, find_openclaw
from ...adapters.crontab import Crontab
from ...adapters.openclaw_config import config_path
from ...adapters.openclaw_cron import OpenClawCron
from ...adapters.schedulers import KEY_PREFIX, CronJob, Scheduler, Timing
from ...workspace.errors import InputError, MemsearchError, ServiceError, SettingsError
from ...workspace.layout import Workspace
from ...workspace.locate import find_workspace
from ...workspace.notes.zones import zone_of
from ...workspace.privacy.sessions import ceiling, require_main
from ...workspace.runs import SETUP_PATH
from ...workspace.settings import WEEKDAYS, Settings
from .distiller_choice import choose
from .fleet import find_members
from .runner import DISTILLING, MEMSEARCH, Member
from .setups import (
    JOB_NAMES,
    JOBS,
    Setup,
    carried_variables,
    forget_setup,
    job_key,
    job_keys,
    read_setup,
)

log = logging.getLogger("agent_memsearch")

_MINUTES_A_DAY = 24 * 60
_GUARDED_ON_A_MAC = ("Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage")


@dataclass(frozen=True)
class JobChange:
    """`op` is `add`, `update`, `keep` or `remove`."""

    op: str
    job: CronJob


@dataclass(frozen=True)
class Installed:
    """Our jobs, and for each scheduler that could not be asked, why."""

    jobs: list[CronJob] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)


def schedulers(env: Mapping[str, str], via: str | None) -> list[Scheduler]:
    """The scheduler of that name, else those that this machine has, OpenClaw's first."""
    every: list[Scheduler] = [OpenClawCron(env), Crontab(env)]
    if via is None:
        return [scheduler for scheduler in every if scheduler.available()]
    if named := [scheduler for scheduler in every if scheduler.name == via]:
        return named
    raise InputError(f"there is no scheduler {via!r}; use openclaw or crontab")


def scheduled_members(
    workspaces: Sequence[Path], agent_ids: Sequence[str], env: Mapping[str, str], config: Path | None = None
) -> list[Member]:
    """The named members; else all of OpenClaw's agents; else, without OpenClaw, the workspace that we are in."""
    has_openclaw = find_openclaw(env) or config_path(env).is_file()
    if not (workspaces or agent_ids or has_openclaw):
        workspaces = [find_workspace(None, env)]
    return find_members(workspaces, agent_ids, env, config)


def parse_jobs(names: Sequence[str]) -> tuple[str, ...]:
    """The jobs that were named, singly or with commas, in the order in which they run."""
    picked = {word.replace("reindex", "index") for name in names for word in re.findall(r"[^,\s]+", name.lower())}
    if unknown := sorted(picked - set(JOBS)) or ([] if picked else [""]):
        raise InputError(f"there is no job {unknown[0]!r}; pick among {', '.join(JOBS)}")
    return tuple(job for job in JOBS if job in picked)


def _keys(members: Sequence[Member]) -> set[str]:
    return job_keys(*(member.workspace for member in members))


def _zone(workspace: Workspace, env: Mapping[str, str]) -> tzinfo | None:
    """The user's zone, or None for the machine's."""
    if name := workspace.settings.schedule_timezone:
        return ZoneInfo(name)
    return workspace.named_zone or zone_of(env.get("TZ", ""))


def _capture_timing(settings: Settings, zone: tzinfo | None) -> Timing:
    minutes = round(settings.interval_hours * 60)
    if 0 < minutes < 60:
        return Timing(f"*/{minutes}", "*", "*", zone)
    hours, rest = divmod(minutes, 60)
    if rest or not 1 <= hours <= 24:
        raise SettingsError("cron can't keep that interval_hours; use whole hours up to 24, or less than one")
    return Timing("0", {1: "*", 24: "0"}.get(hours, f"*/{hours}"), "*", zone)


def _nightly_timing(settings: Settings, zone: tzinfo | None) -> Timing:
    return Timing(str(settings.nightly_time.minute), str(settings.nightly_time.hour), "*", zone)


def _compression_timings(settings: Settings, zone: tzinfo | None) -> Iterator[Timing]:
    """The weekly slots, in the order in which agents take them."""
    start = settings.compress_time.hour * 60 + settings.compress_time.minute
    for minutes in itertools.count(start, settings.compress_stagger_minutes):
        days, minute = divmod(minutes, _MINUTES_A_DAY)
        weekday = (WEEKDAYS.index(settings.compress_day) + days) % 7
        yield Timing(str(minute % 60), str(minute // 60), str(weekday), zone)


def _member_jobs(
    member: Member,
    settings: Settings,
    zone: tzinfo | None,
    picked: Sequence[str],
    scheduler: Scheduler,
    taken: Sequence[CronJob],
) -> Iterator[CronJob]:
    """The member's jobs. Its compression takes the first slot that no compression in `taken` has."""
    name = re.sub(r"[^\w.-]+", "_", member.agents[0] if member.agents else member.workspace.name)

    def job(kind: str, timing: Timing, *steps: str) -> CronJob:
        argv = (*MEMSEARCH, "schedule", "run", *steps, "--workspace", str(member.workspace))
        when = scheduler.when(timing)
        return CronJob(job_key(kind, member.workspace), f"{JOB_NAMES[kind]}_{name}", *when, argv, scheduler.name)

    if "capture" in picked:
        yield job("capture", _capture_timing(settings, zone), "capture")
    if nightly := [step for step in picked if step in ("consolidate", "index")]:
        yield job("nightly", _nightly_timing(settings, zone), *nightly)
    if "compress" in picked:
        busy = {(other.cron, other.zone) for other in taken if other.key.startswith(f"{KEY_PREFIX}compress:")}
        slots = list(itertools.islice(_compression_timings(settings, zone), len(busy) + 1))
        yield job("compress", next((slot for slot in slots if scheduler.when(slot) not in busy), slots[0]), "compress")
    # Every run makes up for the missed ones, so this is needed only where no other comes each hour.
    if not scheduler.makes_up_missed and not ("capture" in picked and settings.interval_hours <= 1):
        yield job("missed", Timing("30", "*", "*", zone), "--missed")


def _change(wanted: CronJob, existing: CronJob | None) -> JobChange:
    if existing is None:
        return JobChange("add", wanted)
    # A job that the user has stopped stays stopped.
    wanted = replace(wanted, enabled=existing.enabled)
    return JobChange("keep" if wanted == replace(existing, agent=wanted.agent) else "update", wanted)


def dreaming_warning(jobs: Sequence[str], env: Mapping[str, str]) -> tuple[str, str] | None:
    """Where OpenClaw's dreaming runs beside jobs that distil, what that means and what to do about it."""
    if set(jobs) & set(DISTILLING) and (schedule := OpenClawCron(env).dreaming_schedule()):
        return (
            f"OpenClaw's dreaming also rewrites MEMORY.md (at `{schedule}`), and may drop entries; "
            "our jobs wait for it and leave its blocks alone",
            "to have one consolidator, run `openclaw config set plugins.entries.memory-core.config.dreaming.enabled "
            "false`, or `memsearch schedule install --jobs capture,index`",
        )
    return None


def access_warning(root: Path, via: str, env: Mapping[str, str]) -> tuple[str, str] | None:
    """Where macOS may keep cron out of the workspace, what that means and what to do about it."""
    guarded = [Path("/Volumes"), *(user_home(env).resolve() / name for name in _GUARDED_ON_A_MAC)]
    if sys.platform == "darwin" and via == Crontab.name and any(map(root.is_relative_to, guarded)):
        return (
            f"macOS keeps cron out of {root} unless it has Full Disk Access, and its jobs then fail unrecorded",
            "add /usr/sbin/cron under System Settings > Privacy & Security > Full Disk Access, or move the workspace",
        )
    return None


def _choose(members: Sequence[Member], env: Mapping[str, str], via: str | None) -> Scheduler:
    """The scheduler to install in. A workspace's jobs are never in two."""
    used = {setup.via for member in members if (setup := read_setup(member.workspace))}
    found = schedulers(env, via or min(used, default=None))
    if not found:
        raise ServiceError("neither `openclaw` nor `crontab` is on PATH; install one of them")
    for other in used - {found[0].name}:
        if list_jobs(members, env, via=other).jobs:
            raise InputError(f"jobs are installed in {other} already; run `memsearch schedule uninstall` first")
    return found[0]


def _installable(members: Sequence[Member], env: Mapping[str, str]) -> dict[Member, Workspace]:
    """The members whose workspaces open. OpenClaw lists an agent before its first run has made its folder."""
    opened, errors = {}, []
    for member in members:
        try:
            opened[member] = member.open(env)
        except MemsearchError as error:
            errors.append((member, error))
    if errors and not opened:
        raise errors[0][1]
    for member, error in errors:
        log.warning("%s gets no jobs: %s", member.label, error)
    return opened


def plan_jobs(
    members: Mapping[Member, Workspace], picked: Sequence[str], scheduler: Scheduler, env: Mapping[str, str]
) -> list[JobChange]:
    """What it takes for the members' jobs to be exactly the picked ones."""
    keys, installed = _keys(list(members)), scheduler.jobs()
    existing = {job.key: job for job in installed if job.key in keys}
    taken = [job for job in installed if job.key not in keys]
    changes = []
    for member, workspace in members.items():
        # With several agents, OpenClaw skips a job that none of them owns.
        owner = (*member.agents, configured_agents(env)[0].id)[0] if scheduler.name == OpenClawCron.name else None
        wanted = list(_member_jobs(member, workspace.settings, _zone(workspace, env), picked, scheduler, taken))
        changes += [_change(replace(job, agent=owner), existing.pop(job.key, None)) for job in wanted]
        taken += wanted
    return changes + [JobChange("remove", job) for job in existing.values()]


def _say_variables(setups: Mapping[Path, Setup], dry_run: bool) -> None:
    """By name alone. One that an earlier install saved may be what a job still needs."""
    kept = {name for setup in setups.values() for name in setup.environment()}
    earlier = {name for root in setups if (setup := read_setup(root)) for name in setup.environment()}
    verb = "would keep" if dry_run else "keep"
    dropped = f"; and no longer {', '.join(sorted(earlier - kept))}" if earlier - kept else ""
    log.warning("the jobs %s these variables, in %s: %s%s", verb, SETUP_PATH, ", ".join(sorted(kept)), dropped)


def install(
    members: Sequence[Member],
    env: Mapping[str, str],
    *,
    via: str | None = None,
    jobs: Sequence[str] = JOBS,
    distiller: str | None = None,
    dry_run: bool = False,
) -> list[JobChange]:
    """Make the members' scheduled jobs exactly the picked ones. A `distiller` is saved as their setting."""
    require_main(ceiling(env), "manage schedules")
    picked = parse_jobs(jobs)
    opened = _installable(members, env)
    scheduler = _choose(list(opened), env, via)
    choices = []
    for member in opened:
        config = str(member.config) if member.config else None
        setup = Setup(scheduler.name, picked, member.agents, config, carried_variables(env))
        choices.append(choose(member, setup, distiller, env))
    changes = plan_jobs(opened, picked, scheduler, env)
    _say_variables({choice.member.workspace: choice.setup for choice in choices}, dry_run)
    if warning := dreaming_warning(picked, env):
        log.warning("%s; %s", *warning)
    for member in opened:
        if warning := access_warning(member.workspace, scheduler.name, env):
            log.warning("%s; %s", *warning)
    for choice in choices:
        choice.announce(dry_run)
    if dry_run:
        return changes
    put = [change.job for change in changes if change.op in ("add", "update")]
    remove = [change.job for change in changes if change.op == "remove"]
    # The setup goes first, so that no job ever runs without it.
    for choice in choices:
        choice.save()
    if put or remove:
        scheduler.change(put, remove)
    return changes


def list_jobs(members: Sequence[Member] | None, env: Mapping[str, str], *, via: str | None = None) -> Installed:
    """The members' jobs, or with None all of ours."""
    require_main(ceiling(env), "manage schedules")
    installed = Installed()
    keys = None if members is None else _keys(members)
    for scheduler in schedulers(env, via):
        try:
            installed.jobs.extend(job for job in scheduler.jobs() if keys is None or job.key in keys)
        except ServiceError as error:
            installed.problems[scheduler.name] = str(error)
    return installed


def uninstall(
    members: Sequence[Member] | None, env: Mapping[str, str], *, via: str | None = None, dry_run: bool = False
) -> Installed:
    """Remove the jobs that `list_jobs` finds, and return them."""
    installed = list_jobs(members, env, via=via)
    for scheduler in schedulers(env, via):
        if dry_run or scheduler.name in installed.problems:
            continue
        jobs = [job for job in installed.jobs if job.via == scheduler.name]
        if jobs:
            scheduler.change([], jobs)
        folders = {member.workspace for member in members or ()} | {Path(*job.argv[-1:]) for job in jobs}
        for folder in folders:
            if (setup := read_setup(folder)) and setup.via == scheduler.name:
                forget_setup(folder)
    return installed
