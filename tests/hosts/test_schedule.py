import json
import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from agent_memsearch.api import AccessError, InputError, Memory
from agent_memsearch.hosts.doctor import job_checks
from agent_memsearch.hosts.jobs import schedule
from agent_memsearch.hosts.jobs import unattended as scheduled
from agent_memsearch.hosts.jobs.runner import Member
from agent_memsearch.hosts.jobs.setups import SETUP_PATH, read_setup
from agent_memsearch.workspace.runs import read_runs
from machine import Machine, webhook
from support import run, run_json, write

THEIRS = {"id": "theirs", "name": "memsearch_nightly_ada", "enabled": True}


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "bin")


@pytest.fixture
def agents(tmp_path):
    folders = {name: write(tmp_path / name, {"MEMORY.md": "- A fact.\n"}) for name in ("ada", "bo")}
    return folders | {"twin": folders["ada"]}


def install(machine, *folders, env=None, **options):
    variables = machine.variables() | (env or {})
    changes = schedule.install(schedule.scheduled_members(folders, [], variables), variables, **options)
    return {change.job.name: (change.op, change.job.cron) for change in changes}


def test_openclaw_gets_each_agents_jobs_once(root, machine, agents):
    machine.with_openclaw(agents, [THEIRS])
    write(Path(os.environ["HOME"]), {".openclaw/openclaw.json": "{}"})
    assert "dreaming" in run(root, "schedule", "install", env=machine.env).stderr
    ours = machine.openclaw()["jobs"][1:]
    assert [(job["name"], job["schedule"]["expr"], job["agentId"]) for job in ours] == [
        ("memsearch_capture_ada", "0 * * * *", "ada"),
        ("memsearch_nightly_ada", "0 2 * * *", "ada"),
        ("per_agent_compression_ada", "0 3 * * 0", "ada"),
        ("memsearch_capture_bo", "0 * * * *", "bo"),
        ("memsearch_nightly_bo", "0 2 * * *", "bo"),
        ("per_agent_compression_bo", "10 3 * * 0", "bo"),
    ]
    assert {(job["schedule"]["tz"], job["delivery"]["mode"]) for job in ours} == {(None, "none")}
    assert {op for op, _ in install(machine).values()} == {"keep"}
    assert [job["id"] for job in machine.openclaw()["jobs"][1:]] == [job["id"] for job in ours]
    assert len(run_json(root, "schedule", "list", "--agent", "bo", env=machine.env)["jobs"]) == 3
    run(root, "schedule", "uninstall", env=machine.env)
    assert [job["id"] for job in machine.openclaw()["jobs"]] == ["theirs"]
    assert read_setup(agents["bo"]) is None


def test_times_are_settings_and_slots_run_over_midnight(machine, agents):
    machine.with_openclaw(agents)
    times = {"COMPRESS_DAY": "Sat", "COMPRESS_TIME": "23:55", "NIGHTLY_TIME": "4:30", "INTERVAL_HOURS": "6"}
    env = {f"MEMSEARCH_{key}": value for key, value in times.items()}
    crons = [cron for name in ("ada", "bo") for _, cron in install(machine, agents[name], env=env).values()]
    assert crons == ["0 */6 * * *", "30 4 * * *", "55 23 * * 6", "0 */6 * * *", "30 4 * * *", "5 0 * * 0"]


def test_jobs_picks_and_a_stopped_job_stays_stopped(root, machine):
    machine.with_crontab().table.write_text("0 1 * * * backup\n")
    install(machine, root, dry_run=True)
    assert machine.table.read_text() == "0 1 * * * backup\n" and read_setup(root) is None
    install(machine, root)
    install(machine, root)
    assert (machine.folder / "writes").read_text() == "write\n"
    machine.table.write_text(machine.table.read_text().replace("backup\n", "backup\n#").replace("\n0 ", "\n#0 "))
    install(machine, root, jobs=["capture,reindex"])
    jobs = {job.name: job for job in schedule.list_jobs(None, machine.variables()).jobs}
    assert not jobs["memsearch_capture_workspace"].enabled and len(jobs) == 2
    assert jobs["memsearch_nightly_workspace"].argv[-4:] == ("run", "index", "--workspace", str(root))
    with pytest.raises(InputError, match="no job 'dream'"):
        install(machine, root, jobs=["dream"])


def test_jobs_work_in_crons_bare_environment(tmp_path, machine):
    fact = "Decided to move the ferry bookings to Postgres because SQLite kept locking."
    root = tmp_path / "100% my 记忆's"
    write(root, {f"memory/{Memory(write(root, {'MEMORY.md': '# Memory'})).today()}.md": f"- {fact}\n"})
    with webhook() as hook:
        install(machine.with_crontab(), root, env={"MEMSEARCH_NOTIFY_URL": hook.url})
        assert "T0KEN" not in machine.table.read_text()
        assert (root / SETUP_PATH).stat().st_mode & 0o077 == 0
        machine.table.write_text(machine.table.read_text().replace(">/dev/null", ""))
        done = machine.fire("memsearch_nightly_100_my_记忆_s")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Postgres" in (root / "MEMORY.md").read_text()
    assert "consolidate ok" in done.stdout and "index ok, files" in done.stdout
    [(_, body)] = hook.posts
    assert body["runs"][0]["counts"]["added"] == 1
    assert "Postgres" not in done.stdout + json.dumps(body)
    recorded = {runs.job: runs.failures for runs in read_runs(Memory(root).workspace)}
    assert recorded.items() >= {"consolidate": 0, "index": 0, "notify": 0}.items()


def test_a_failure_is_recorded_and_announced_without_its_words(root):
    with webhook((500, "", {})) as hook:
        env = {"MEMSEARCH_MODEL": "/no/such-model", "MEMSEARCH_NOTIFY_URL": hook.url}
        done = run(root, "schedule", "run", "index", env=env, check=False)
    assert (done.returncode, done.stdout) == (1, "workspace: index FAILED\n")
    assert "HTTP 500" in done.stderr and "such-model" not in done.stderr + json.dumps(hook.posts)
    assert "index FAILED" in hook.posts[0][1]["text"]
    status = run(root, "status").stdout
    assert "such-model" in status and "HTTP 500" in status


def test_a_gateway_that_is_down_does_not_keep_the_crontab_from_being_cleaned(root, machine):
    install(machine.with_crontab().with_openclaw({}), root, via="crontab")
    with pytest.raises(InputError, match="installed in crontab already"):
        install(machine, root, via="openclaw")
    machine.openclaw(down=True)
    done = run(root, "schedule", "uninstall", env=machine.env, check=False)
    assert done.returncode == 1 and "gateway closed" in done.stderr and machine.table.read_text() == ""


def test_distilling_waits_for_dreaming(root, machine, monkeypatch):
    dreaming = {"id": "d", "declarationKey": "memory-core:memory-dreaming-promotion", "status": "running"}
    machine.with_openclaw({}, [dreaming])
    write(Path(os.environ["HOME"]), {".openclaw/openclaw.json": "{}"})
    monkeypatch.setenv("PATH", machine.env["PATH"])
    monkeypatch.setattr(scheduled, "_POLL_SECONDS", 0)
    [outcome] = scheduled.run_scheduled(["compress"], root)
    # The stand-in's job ends after it is first seen running.
    assert outcome.ok and [call[:2] for call in machine.openclaw()["calls"]] == [["cron", "list"]] * 2


def test_only_the_owner_schedules(root, machine):
    env = machine.with_crontab().variables() | {"MEMSEARCH_SESSION": "group"}
    for call in (schedule.install, schedule.list_jobs, schedule.uninstall):
        with pytest.raises(AccessError):
            call([Member(root)], env)


@pytest.mark.parametrize(
    ("profile", "env", "zone"),
    [
        ("- Timezone: Europe/Lisbon\n", {"TZ": "Asia/Tokyo"}, "Europe/Lisbon"),
        ("- Name: Noor\n", {"TZ": "Asia/Tokyo"}, "Asia/Tokyo"),
        ("- Timezone: Europe/Lisbon\n", {"MEMSEARCH_SCHEDULE_TIMEZONE": "Asia/Shanghai"}, "Asia/Shanghai"),
    ],
)
def test_jobs_keep_the_users_zone_else_the_machines(machine, agents, profile, env, zone):
    machine.with_openclaw({"ada": write(agents["ada"], {"USER.md": profile})})
    install(machine, env=env)
    assert {job["schedule"]["tz"] for job in machine.openclaw()["jobs"]} == {zone}


def test_on_a_mac_doctor_fails_until_cron_has_got_into_a_guarded_folder(machine, monkeypatch):
    root = write(Path(os.environ["HOME"]) / "Documents/notes", {"MEMORY.md": "- A fact.\n"})
    install(machine.with_crontab(), root)
    monkeypatch.setattr(schedule, "sys", SimpleNamespace(platform="darwin"))

    def errors():
        findings = job_checks.schedule(Memory(root, env=machine.variables()))
        return [finding.message for finding in findings if finding.level == "error"]

    assert "Full Disk Access" in str(errors())
    time.sleep(1)  # Starts are recorded to the second.
    machine.fire(next(line for line in machine.table.read_text().splitlines() if "capture" in line).split()[-1])
    assert errors() == []
