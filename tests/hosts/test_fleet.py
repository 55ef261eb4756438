import os

import pytest

from agent_memsearch.api import Memory
from agent_memsearch.hosts.jobs.fleet import query_fleet
from agent_memsearch.hosts.jobs.notifications import announce
from agent_memsearch.hosts.jobs.runner import JobOutcome, Member, run_job
from agent_memsearch.workspace.runs import read_runs
from machine import Machine, webhook
from support import run, run_json, write

NOTE = "memory/2026-03-01.md"


@pytest.fixture
def agents(tmp_path):
    ada = write(tmp_path / "ada", {NOTE: "- The lighthouse lease is renewed every April.\n"})
    bo = write(tmp_path / "bo", {NOTE: "- Sourdough needs a twelve hour proof.\n- The oven runs hot.\n"})
    broken = write(tmp_path / "broken", {".memsearch/config.json": '{"modle": 1}'})
    (tmp_path / "link").symlink_to(ada)
    return {"broken": broken, "ada": ada, "gone": tmp_path / "gone", "bo": bo, "twin": tmp_path / "link"}


def test_each_workspace_runs_once_whatever_befalls_the_others(root, tmp_path, agents):
    machine = Machine(tmp_path / "bin").with_openclaw(agents)
    done = run(root, "fleet", "index", env=machine.env, check=False)
    assert done.returncode == 1 and "did you mean 'model'" in done.stdout
    assert [line for line in done.stdout.splitlines() if not line.startswith(" ")] == [
        "broken: index FAILED",
        "ada+twin: index ok, files 1, chunks 1, embedded 1, removed 0",
        "gone: index FAILED",
        "bo: index ok, files 1, chunks 2, embedded 2, removed 0",
    ]
    assert not agents["gone"].exists()
    assert read_runs(Memory(agents["bo"]).workspace)[0].counts["chunks"] == 2


def test_query_labels_each_hit_and_nothing_crosses(agents):
    members = [Member(agents[name], (name,)) for name in ("broken", "bo", "ada")]
    found = query_fleet("when is the lighthouse lease renewed?", members, os.environ)
    assert {hit["agent"] for hit in found.results} == {"ada"}
    assert [failure.agent for failure in found.failures] == ["broken"]
    assert all(hit["text"] in (agents[hit["agent"]] / NOTE).read_text() for hit in found.results)


def test_named_workspaces_need_no_openclaw(root, tmp_path, agents):
    write(agents["bo"], {"active_projects.json": '{"Oven": "blocked"}'})
    env = Machine(tmp_path / "bin").env
    ada, bo = run_json(root, "fleet", "heartbeat", "-w", agents["ada"], "-w", agents["bo"], env=env)["agents"]
    assert (ada["counts"], bo["result"]["alerts"][0]["project"]) == ({"alerts": 0}, "Oven")
    assert "--workspace" in run(root, "fleet", "status", env=env, check=False).stderr


def test_a_group_may_not_ask_the_fleet(root, agents):
    done = run(root, "fleet", "query", "lease", "-w", agents["ada"], env={"MEMSEARCH_SESSION": "group"}, check=False)
    assert (done.returncode, done.stdout) == (1, "") and "may not" in done.stderr


def test_a_job_that_overruns_is_stopped_and_recorded(root):
    outcome = run_job("index", Member(root), {**os.environ, "MEMSEARCH_JOB_TIMEOUT_MINUTES": "0.0001"})
    assert not outcome.ok and "job_timeout_minutes" in read_runs(Memory(root).workspace)[0].error


def test_each_webhook_hears_only_of_its_own_workspaces(agents):
    with webhook() as first, webhook() as second:
        write(agents["ada"], {".memsearch/config.json": f'{{"notify_url": "{first.url}"}}'})
        write(agents["bo"], {".memsearch/config.json": f'{{"notify_url": "{second.url}", "notify_counts": false}}'})
        runs = [
            (Member(agents[name]), JobOutcome(name, agents[name], job, counts={"added": 4}, result={"text": "lease"}))
            for name in ("ada", "bo")
            for job in ("capture", "compress")
        ]
        announce(runs, {})
    assert [body["text"] for _, body in first.posts] == ["memsearch: all well\nada: compress ok, added 4"]
    assert [body for _, body in second.posts] == [
        {
            "text": "memsearch: all well\nbo: compress ok",
            "runs": [{"agent": "bo", "job": "compress", "ok": True, "counts": {}}],
        }
    ]


def test_a_trial_notification(root):
    assert "no webhook is set" in run(root, "schedule", "notify", check=False).stderr
    with webhook() as hook:
        run(root, "schedule", "notify", env={"MEMSEARCH_NOTIFY_URL": hook.url})
    assert "this is a test" in hook.posts[0][1]["text"]


@pytest.mark.parametrize(
    ("job", "counts"), [("capture", {"items": 0, "turns": 0}), ("status", {"files": 1, "chunks": 2})]
)
def test_counts_come_from_the_real_commands(agents, job, counts):
    outcome = run_job(job, Member(agents["bo"]), os.environ)
    assert (outcome.error, outcome.counts) == (None, counts)
