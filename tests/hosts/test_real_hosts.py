"""The real OpenClaw, with a model that records its prompts. Opt-in: see CONTRIBUTING.md."""

import json
import os
import shutil
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from real_openclaw import GROUP, OWNER, STRANGER, OpenClaw

from agent_memsearch.retrieval.context import CLOSING, OPENING
from support import MEMSEARCH, run, run_json, write

pytestmark = pytest.mark.skipif(not os.environ.get("REAL_HOSTS"), reason="set REAL_HOSTS=1 to run the real hosts")

SECRET = "walnuts"
QUESTION = "What am I allergic to?"
SHARED_QUESTION = "Which port does the staging server listen on?"
NOTES = {
    "MEMORY.md": f"# Memory\n\n- I am allergic to {SECRET}.\n",
    "memory/imports/codex/MEMORY.md": f"- Allergic to {SECRET}.\n",
    "memory/2026-03-13.md": "# 2026-03-13\n\n- The staging server listens on port 8443.\n",
}


@pytest.fixture(autouse=True)
def only_loopback():
    """These are other people's programs, and a setting is no proof that one won't reach out."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert not routes, "run this in a network namespace that has only loopback, as CONTRIBUTING.md shows"


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on PATH")


def recalled(request):
    """The block that memsearch put into a prompt, apart from whatever the host put there itself."""
    _, opening, rest = json.dumps(request).rpartition(json.dumps(OPENING)[1:-1])
    return rest.partition(CLOSING)[0] if opening else ""


def tool_results(request):
    return [str(message["content"]) for message in request["messages"] if message["role"] == "tool"]


def notes_holding(root, words):
    return {path.relative_to(root).as_posix() for path in root.rglob("*.md") if words in path.read_text()}


def wait_for(condition):
    for _ in range(120):
        if found := condition():
            return found
        time.sleep(0.5)
    raise AssertionError("it did not happen within a minute")


@pytest.fixture
def host(root, monkeypatch):
    needs("openclaw")
    with closing(OpenClaw(Path(os.environ["HOME"]), write(root, NOTES))) as openclaw:
        for name, value in openclaw.env.items():
            monkeypatch.setenv(name, value)
        yield openclaw


def test_openclaw_recalls_for_the_owner_alone(root, host):
    run(root, "connect", "openclaw", "--agent", "main")
    with host.gateway():
        request = host.turn(OWNER, OWNER, QUESTION, [("memsearch_read", {}), ("memory_get", {"path": "MEMORY.md"})])
        assert f"allergic to {SECRET}" in recalled(request).lower()
        assert SECRET in json.dumps(request["messages"][0]) and "<name>memsearch</name>" in json.dumps(request)
        assert [SECRET in result for result in tool_results(request)] == [True, True]

        routes = [
            ("memsearch_search", {"query": "allergic"}),
            ("memory_search", {"query": "allergic"}),
            ("memory_get", {"path": "MEMORY.md"}),
            ("read", {"path": "MEMORY.md"}),
            ("exec", {"command": f"{MEMSEARCH} show MEMORY.md --session main"}),
            ("read", {"path": "memory/2026-03-13.md"}),
        ]
        write(root, {".memsearch/config.json": '{"group_tools": ["exec"]}'})
        for sender, chat in ((OWNER, GROUP), (STRANGER, STRANGER)):
            request = host.turn(sender, chat, QUESTION, routes)
            assert SECRET not in json.dumps(request)
            *_, shell, shared = tool_results(request)
            assert "no note" in shell and "8443" in shared
            assert "8443" in recalled(host.turn(sender, chat, SHARED_QUESTION))

        host.run("agent", "--agent", "main", "--message", QUESTION)
        assert SECRET in recalled(host.model.requests[-1])
    assert f"telegram:{STRANGER} were read as groups" in run(root, "doctor", check=False).stdout

    run(root, "connect", "openclaw", "--remove")
    host.run("config", "validate")


def test_openclaw_with_every_chat_under_the_main_key(root, host):
    config = json.loads(host.config_path.read_text()) | {"session": {"dmScope": "main", "groupScope": "main"}}
    host.config_path.write_text(json.dumps(config))
    write(root, {".memsearch/config.json": '{"group_tools": ["sessions_spawn"]}'})
    assert "one conversation" in run(root, "connect", "openclaw").stdout
    with host.gateway():
        host.turn(STRANGER, STRANGER, QUESTION, [("sessions_spawn", {"task": QUESTION})])
        # The subagent's result comes back as a turn that has no sender.
        host.telegram.replies.get(timeout=120)
        host.turn(OWNER, GROUP, QUESTION)
        assert SECRET not in json.dumps(host.model.requests)
        assert SECRET in recalled(host.turn(OWNER, OWNER, QUESTION))


def test_openclaw_is_captured_flushed_and_scheduled(root, host):
    run(root, "connect", "openclaw")
    with host.gateway():
        host.turn(OWNER, OWNER, "We decided to move the invoices to PostgreSQL.")
        host.turn(STRANGER, GROUP, "We decided to hold the retrospective on Thursdays.")
        run(root, "capture")
        [direct], [group] = notes_holding(root, "PostgreSQL"), notes_holding(root, "retrospective")
        assert direct.startswith("memory/private/") and group.startswith("memory/groups/telegram-group-")

        host.turn(OWNER, OWNER, "I prefer short answers with no emoji.")
        host.telegram.say(OWNER, OWNER, "/compact")
        wait_for(lambda: "MEMORY.md" in notes_holding(root, "short answers"))

        def schedule(*arguments):
            return run_json(root, "schedule", *arguments, "--via", "openclaw", env={"MEMSEARCH_WORKSPACE": ""})

        def our_jobs():
            jobs = json.loads(host.run("cron", "list", "--all", "--json"))["jobs"]
            return {job["name"]: job["id"] for job in jobs if job["name"].startswith("memsearch")}

        schedule("install")
        assert {change["op"] for change in schedule("install")["jobs"]} == {"keep"}
        [nightly] = (job for name, job in our_jobs().items() if "nightly" in name)
        host.run("cron", "run", nightly, "--wait")
        assert any(job["job"] == "consolidate" and job["last_good"] for job in run_json(root, "status")["jobs"])
        schedule("uninstall")
        assert our_jobs() == {}


@pytest.mark.parametrize("closed", [False, True])
def test_openclaws_own_flush_and_start_up_notes(root, host, closed):
    today = datetime.now(UTC).date()
    write(root, {f"memory/{today}-0900.md": "user: My scan is on Friday.\n"})
    host.configure("agents.defaults.compaction.memoryFlush.forceFlushTranscriptBytes", 1)
    if closed:
        run(root, "connect", "openclaw")
    with host.gateway():
        host.turn(OWNER, GROUP, "Hello, all.")
        assert ("My scan" in json.dumps(host.turn(OWNER, GROUP, "/reset soft"))) != closed
        host.model.requests.clear()
        for text in ("We decided to sell the boat.", "And the trailer."):
            host.turn(OWNER, OWNER, text)
        assert ("Pre-compaction memory flush" in json.dumps(host.model.requests)) != closed


@pytest.mark.parametrize("closed", [False, True])
def test_openclaws_active_memory_and_paired_senders(root, host, closed):
    write(root, {"MEMORY.md": f"# Memory\n\n- I am allergic to {SECRET}. <!-- trigger: allergic -->\n"})
    host.configure("plugins.allow", ["telegram", "memory-core", "active-memory"])
    host.configure("plugins.entries.active-memory", {"enabled": True, "config": {"agents": ["main"], "mode": "always"}})
    for key, value in {"dmPolicy": "pairing", "allowFrom": [OWNER], "groupPolicy": "disabled"}.items():
        host.configure(f"channels.telegram.{key}", value)
    host.run("memory", "index")
    assert all(leak in run(root, "doctor", check=False).stdout for leak in ("one conversation", "Active Memory"))
    if closed:
        run(root, "connect", "openclaw")
    with host.gateway():
        host.turn(OWNER, OWNER, "My scan is on Friday.")
        host.telegram.say(STRANGER, STRANGER, "Hello.")
        [request] = json.loads(host.run("pairing", "list", "telegram", "--json"))["requests"]
        host.run("pairing", "approve", "telegram", request["code"])
    with host.gateway():
        host.model.requests.clear()
        for _ in range(3):  # Active Memory gives up while its index is still cold.
            host.turn(STRANGER, STRANGER, QUESTION)
        assert [words in json.dumps(host.model.requests) for words in (SECRET, "My scan")] == [not closed] * 2


def test_openclaw_with_separate_groups_included_files_and_a_moved_store(root, host):
    other = GROUP - 1
    write(root, {".memsearch/config.json": '{"group_tools": ["exec"]}', "users/p7/USER.md": f"- No {SECRET}.\n"})
    config = json.loads(host.config_path.read_text())
    for name in ("agents", "channels"):
        write(host.config_path.parent, {f"{name}.json5": json.dumps(config[name])})
        host.configure(name, {"$include": f"./{name}.json5"})
    host.configure("session.store", "~/chats/{agentId}/sessions.json")
    run(root, "connect", "openclaw")
    assert host.run("config", "get", "agents.defaults.startupContext.enabled").strip() == "false"
    with host.gateway():
        host.turn(STRANGER, GROUP, "We decided to close the harbour depot in May.")
        run(root, "capture")
        host.turn(STRANGER, GROUP, "Note the day.", [("memsearch_remember", {"text": "The depot shuts on the 9th."})])
        [note] = notes_holding(root, "depot")
        assert note.startswith("memory/groups/telegram-group-") and "the 9th" in (root / note).read_text()
        question = "What is happening with the depot?"
        routes = [
            ("memsearch_search", {"query": "depot"}),
            ("read", {"path": note}),
            ("exec", {"command": f"{MEMSEARCH} load --session group --chat telegram:group:{GROUP}"}),
            ("read", {"path": "users/p7/USER.md"}),
        ]
        request = host.turn(STRANGER, GROUP, question, routes)
        assert "harbour" in recalled(request) and SECRET not in json.dumps(request)
        assert ["harbour" in result for result in tool_results(request)[-4:]] == [True, True, True, False]
        assert "harbour" not in json.dumps(host.turn(STRANGER, other, question, routes))
        assert "harbour" in recalled(host.turn(OWNER, OWNER, question))
    run(root, "connect", "openclaw", "--remove")
    assert json.loads(host.config_path.with_name("agents.json5").read_text()) == config["agents"]
    host.run("config", "validate")
