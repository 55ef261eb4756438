"""OpenClaw's cron, which lives in its running Gateway."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from ..workspace.errors import ServiceError
from .agents import find_openclaw, openclaw_json, run_openclaw
from .crontab import in_zone
from .openclaw_config import config_path, config_value, read_config
from .schedulers import KEY_PREFIX, CronJob, Timing

_DREAMING_KEY = "memory-core:memory-dreaming-promotion"


class OpenClawCron:
    name = "openclaw"
    makes_up_missed = True

    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env

    def available(self) -> bool:
        return find_openclaw(self.env) is not None

    def when(self, timing: Timing) -> tuple[str, str | None]:
        if timing.zone is None or isinstance(timing.zone, ZoneInfo):
            return timing.expression, timing.zone and timing.zone.key
        # OpenClaw takes only a zone's name, and an offset such as UTC+5:30 has none.
        return in_zone(timing, UTC, datetime.now(UTC)), "UTC"

    def _listed(self) -> dict[str, dict[str, Any]]:
        """Everyone's jobs, by declaration key."""
        jobs = config_value(openclaw_json(["cron", "list", "--all", "--json"], self.env), "jobs")
        if not isinstance(jobs, list):
            raise ServiceError("`openclaw cron list --json` printed no list of jobs; check `openclaw --version`")
        return {str(key): job for job in jobs if (key := config_value(job, "declarationKey"))}

    def jobs(self) -> list[CronJob]:
        return [
            CronJob(
                key,
                job.get("name", ""),
                config_value(job, "schedule", "expr") or "",
                config_value(job, "schedule", "tz"),
                tuple(config_value(job, "payload", "argv") or ()),
                self.name,
                job.get("enabled") is not False,
                job.get("agentId"),
            )
            for key, job in self._listed().items()
            if key.startswith(KEY_PREFIX)
        ]

    def change(self, put: Sequence[CronJob], remove: Sequence[CronJob]) -> None:
        for job in put:
            options = {
                "--name": job.name,
                "--declaration-key": job.key,
                "--cron": job.cron,
                "--tz": job.zone,
                "--agent": job.agent,
                "--command-argv": json.dumps(job.argv),
                # Only an admin can add a job, and OpenClaw's own variables must not make it read as a group.
                "--command-env": "MEMSEARCH_SESSION=main",
                # The jobs keep their own time limit; this one only has to outlast a wait in the queue.
                "--timeout-seconds": "43200",
            }
            words = [word for flag, value in options.items() if value for word in (flag, value)]
            run_openclaw(["cron", "add", *words, "--exact", "--no-deliver"], self.env)
        listed = self._listed() if remove else {}
        for job in remove:
            if job.key in listed:
                run_openclaw(["cron", "rm", str(listed[job.key]["id"])], self.env)

    def dreaming_schedule(self) -> str | None:
        """The cron expression of OpenClaw's own consolidation, or None where that is off or OpenClaw is absent."""
        if not config_path(self.env).is_file():
            return None
        plugin = config_value(read_config(self.env), "plugins", "entries", "memory-core")
        dreaming = config_value(plugin, "config", "dreaming")
        if config_value(plugin, "enabled") is False or config_value(dreaming, "enabled") is False:
            return None
        return str(config_value(dreaming, "frequency") or "0 3 * * *")

    def skips_missed(self) -> bool:
        """Whether the owner has told it to drop what fell due while the Gateway was off."""
        return config_value(read_config(self.env), "cron", "skipMissedJobs") is True

    def is_dreaming(self) -> bool:
        """Whether that consolidation is running at this moment."""
        return self._listed().get(_DREAMING_KEY, {}).get("status") == "running"
