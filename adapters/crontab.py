"""The user's crontab. A line of ours ends in a comment that holds its key and name."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from ..workspace.errors import InputError, ServiceError
from .schedulers import KEY_PREFIX, CronJob, Timing

_OUR_LINE = re.compile(
    rf"\s*(?P<off>#[#\s]*)?(?P<cron>@\w+|\S+(?:\s+\S+){{4}})\s+(?P<command>.*) "
    rf"# (?P<key>{KEY_PREFIX}\w+:[0-9a-f]+) (?P<name>\S+)\s*"
)
# Cron mails whatever a job prints. A good run has nothing to say; a failure goes to stderr.
_QUIET = ">/dev/null"


def machine_zone() -> tzinfo:
    """The zone that cron runs in, which the user's own TZ variable does not change."""
    try:
        with Path("/etc/localtime").open("rb") as file:
            return ZoneInfo.from_file(file)
    except (OSError, ValueError):
        return UTC


def in_zone(timing: Timing, zone: tzinfo, now: datetime) -> str:
    """The expression that means the same in `zone` at the next run. Most crons can't be given a zone."""
    if not (timing.zone and timing.hour.isdigit()):
        return timing.expression
    start = now.astimezone(timing.zone).replace(hour=int(timing.hour), minute=int(timing.minute))
    days = (start + timedelta(ahead) for ahead in range(8))
    moment = next(day for day in days if day >= now and timing.weekday in ("*", f"{day:%w}")).astimezone(zone)
    return f"{moment.minute} {moment.hour} * * {'*' if timing.weekday == '*' else f'{moment:%w}'}"


def last_due(cron: str, now: datetime) -> datetime | None:
    """When a line was last due. None if it has no five fields to say so, as with `@reboot`."""
    try:
        return next(CronSim(cron, now.astimezone(machine_zone()), reverse=True)).astimezone(UTC)
    except (CronSimError, StopIteration):
        return None


def _quote(word: str) -> str:
    """A word that comes through cron, which reads `%` as a line break, and then the shell."""
    if re.search("[\n\r]", word):
        raise InputError(f"a crontab can't hold the line break in {word!r}; rename the folder")
    # Crons disagree on `\\` and `\\%`, so a quote always follows a backslash of the user's.
    return shlex.quote(word).replace("\\", "\\''").replace("%", "\\%")


def _line(job: CronJob) -> str:
    command = " ".join(map(_quote, job.argv))
    return f"{'' if job.enabled else '# '}{job.cron} {command} {_QUIET} # {job.key} {job.name}"


def _job(line: str) -> CronJob | None:
    if not (found := _OUR_LINE.fullmatch(line)):
        return None
    try:
        argv = tuple(word for word in shlex.split(found["command"].replace("\\%", "%")) if word != _QUIET)
    except ValueError:
        argv = ()
    return CronJob(found["key"], found["name"], found["cron"], None, argv, Crontab.name, enabled=not found["off"])


class Crontab:
    name = "crontab"
    makes_up_missed = False

    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = {**env, "LC_ALL": "C"}
        self.program = shutil.which("crontab", path=env.get("PATH"))

    def available(self) -> bool:
        return self.program is not None

    def when(self, timing: Timing) -> tuple[str, str | None]:
        return in_zone(timing, machine_zone(), datetime.now(UTC)), None

    def _run(self, flag: str, table: bytes = b"") -> bytes:
        if self.program is None:
            raise ServiceError("the `crontab` command is not on PATH; install cron, or use OpenClaw's: --via openclaw")
        try:
            done = subprocess.run([self.program, flag], input=table, env=self.env, capture_output=True, timeout=60)
        except subprocess.TimeoutExpired:
            raise ServiceError(f"`crontab {flag}` gave no answer in 60 s; try it by hand") from None
        said = " ".join(done.stderr.decode(errors="replace").split())
        # Any other failure to list must not pass for an empty table, which we would then write over the real one.
        if done.returncode and not (flag == "-l" and re.search("no crontab|can't open .*No such file", said)):
            raise ServiceError(f"`crontab {flag}` failed ({said or done.returncode}); nothing was changed")
        return done.stdout

    def _lines(self) -> list[str]:
        table = os.fsdecode(self._run("-l"))
        return table.removesuffix("\n").split("\n") if table else []

    def jobs(self) -> list[CronJob]:
        return [job for line in self._lines() if (job := _job(line))]

    def change(self, put: Sequence[CronJob], remove: Sequence[CronJob]) -> None:
        keys = {job.key for job in (*put, *remove)}
        lines = [line for line in self._lines() if not ((job := _job(line)) and job.key in keys)]
        # Where CRON_TZ is understood, it moves the times of all lines below it.
        place = next((place for place, line in enumerate(lines) if re.match(r"\s*CRON_TZ\s*=", line)), len(lines))
        lines[place:place] = map(_line, put)
        self._run("-", os.fsencode("".join(f"{line}\n" for line in lines)))
