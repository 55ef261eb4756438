"""A follow-up gets the right line only thanks to the earlier turns, by every route."""

import json

import pytest
from chat_support import OWNER, claude_hook, needs_node, plugin_blocks, record, transcript
from daemon_support import runtime_folder
from test_mcp import call, talk

from agent_memsearch.api import Memory
from support import run, run_json, write

FOLLOW_UP = "and when is the call with him?"
TIMES = {"Tomas Brandt": "14:30", "Ravi Menon": "09:15"}
NOTES = {
    "memory/2026-03-10.md": "- Tomas Brandt is our accountant.\n- The staging server listens on port 8443.\n",
    "memory/2026-03-11.md": "- Call with Tomas Brandt on Thursday at 14:30.\n",
    "memory/2026-03-12.md": "- Call with Ravi Menon on Monday at 09:15.\n",
    "memory/2026-03-13.md": "- Ravi Menon is the landlord of the workshop.\n- The bins go out on Wednesday.\n",
    ".memsearch/config.json": '{"owner_ids": ["telegram:1001"]}',
}


@pytest.fixture(autouse=True)
def notes(environment, root):
    Memory(write(root, NOTES)).index()


@pytest.fixture(params=["in process", "daemon"])
def either_way(request, notes, root, monkeypatch):
    with runtime_folder() as runtime:
        if request.param == "daemon":
            monkeypatch.setenv("MEMSEARCH_RUNTIME_DIR", str(runtime))
            monkeypatch.setenv("MEMSEARCH_DAEMON", "on")
            Memory(root, daemon=True).search("warm", session="main")
        yield


def turns(name):
    return [f"Did {name} send the papers?", f"Yes, {name} sent them this morning."]


def flags(name):
    first, second = turns(name)
    return ["--session", "main", "--before", first, f"--before={second}"]


def check(recall):
    """The message is the same each time, so only the turns can put each person's call ahead of the other's."""
    for name, time in TIMES.items():
        ahead, found, _ = recall(name).partition(time)
        assert found and not any(other in ahead for other in TIMES.values()), name


def test_the_api(root, either_way):
    check(lambda name: Memory(root, daemon=True).context(FOLLOW_UP, session="main", before=turns(name)).text)


@pytest.mark.parametrize("more", [[], ["--timeout", "60"]])
def test_the_command(root, either_way, more):
    check(lambda name: run_json(root, "context", FOLLOW_UP, *flags(name), *more)["text"])


def test_every_line_of_a_batch(root):
    def recall(name):
        first, second = run(root, "context", "--batch", *flags(name), stdin=f"{FOLLOW_UP}\n" * 2).stdout.splitlines()
        assert first == second
        return json.loads(second)["text"]

    check(recall)


def test_mcp(root):
    blocks = {}

    async def conversation(client):
        for name in TIMES:
            blocks[name], _ = await call(client, "context", message=FOLLOW_UP, before=turns(name))

    talk(root, "main", conversation)
    check(blocks.get)


def test_claude_codes_hook(root, tmp_path, either_way):
    def recall(name):
        path = transcript(tmp_path, map(record, ("user", "assistant", "user"), [*turns(name), FOLLOW_UP]))
        return claude_hook(root, "UserPromptSubmit", prompt=FOLLOW_UP, session_id=name, transcript_path=str(path))

    check(recall)


@needs_node
def test_openclaws_plugin(root, tmp_path, either_way):
    def recall(name):
        asked, answered = turns(name)
        messages = [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
        return plugin_blocks(root, tmp_path, [{"who": OWNER, "event": {"prompt": FOLLOW_UP, "messages": messages}}])[0]

    check(recall)
