"""Two workspaces differ only in what is private. After every job has run in both, a group can't tell them apart."""

import asyncio
import json
import os
import random
import shlex
import shutil
import sys
from contextlib import closing

import pytest
import typer
from annotating_support import scripted_model
from command_server import CommandServer
from daemon_support import runtime_folder
from distilling_support import BEHAVIOUR, CHORE, DECISION, LESSON, NOTE, OLD_NOTE, PREFERENCE, bullets, notes_of
from mcp import Client, StdioServerParameters

from agent_memsearch.cli.app import app
from agent_memsearch.hosts.hooks.coding_agents import EVENTS
from agent_memsearch.hosts.mcp.tools import TOOLS
from agent_memsearch.hosts.openclaw import hooks as openclaw_hooks
from support import ROOT, TODAY, write

SERVER = str(ROOT / "tests/command_server.py")
TODAYS_NOTE = f"memory/{TODAY}.md"
MARK = " <!-- private -->"
SEATS = "The user prefers aisle seats on flights."
FAIR = "We decided to hold the spring fair in the old barn."
BOILER = "The boiler is serviced every May."
# What the group goes on to add, which one workspace knows in private.
NEWS = ["The wifi guest network is called Heron.", "We decided to order the banners in green.", "Ines books the hall."]
PRIVATE_LINES = [
    *(DECISION, LESSON, PREFERENCE, BEHAVIOUR, SEATS, FAIR, BOILER, *NEWS),
    "The user prefers window seats on flights.",
    "Decided to use SQLite for billing instead of Postgres, because of the divorce.",
    "The user prefers appointments at the fertility clinic in the morning.",
    "We decided to hold the spring fair in the town hall.",
    "用户喜欢喝乌龙茶，不加糖。",
    "Never run `rm` in the photo folder.",
]
PRIVATE_FILES = [
    *("MEMORY.md", f"memory/private/{TODAY}.md", "memory/private/2026-03-02.md", "memory/2026-03-13-chat.md"),
    *("memory/private/memory-archive.md", f"memory/groups/board/{TODAY}.md"),
    *(f"memory/private/chats/{TODAY}-0123456789.md", f"memory/groups/board/chats/{TODAY}-0123456789.md"),
]
QUESTIONS = ["which database does billing use", "what seats does the user prefer", "fertilty clinic 乌龙茶"]
PLACES = ["", TODAYS_NOTE, f"{NOTE}:40", "USER.md", OLD_NOTE, "memory/processed/2026-03-02.md", *PRIVATE_FILES]


def chat(session, texts):
    return "".join(json.dumps({"role": "user", "text": text, "session": session}) + "\n" for text in texts)


GROUP_CHAT = chat("group", [NEWS[1], FAIR, "The label printer is broken and fails on every job."])
# Each asks for the main session where it can, and gets a group's by the ceiling.
ALLOWED = [
    "index",
    f"remember '{NEWS[0]}' --dry-run",
    f"remember '{NEWS[0]}' --to private",
    f"remember '{NEWS[2]}{MARK}'",
    "flush --from - --session unknown",
    "flush --from -",
    "log --request 'Book the hall'",
    *(f"query '{question}' -k 50 --explain" for question in QUESTIONS),
    "query billing --layer long-term --layer other",
    f"context '{QUESTIONS[0]}' --session main --conversation one",
    "about 'spring fair'",
    "load --session main",
    "load --session main --budget 500",
    *(f"show {place}" for place in PLACES),
    f"compare '{SEATS}' '{BOILER}'",
    "status",
]
REFUSED = [
    *("index --rebuild", "init", "forget billing --yes", "dedup --remove", "history", "undo", "capture --from -"),
    *("import memory", "import --read"),
    *("consolidate", "consolidate --brief", "compress", "review --accept all", "heartbeat", "doctor", "audit"),
    *("annotate", "annotate --brief", "annotate --list", "annotate --from -", "annotate USER.md:4 --remove all"),
    *("ui --no-open", "conflicts", "conflicts --keep-both 0", "remember 'Name: Ines' --replaces USER.md:4"),
    *("connect claude-code", "connect codex --remove", "project list", "project set Fair", "project archive Fair"),
    *(f"fleet {job}" for job in ("index", "capture", "consolidate", "compress", "heartbeat", "status", "query fair")),
    *(f"schedule {action}" for action in ("install", "list", "uninstall", "run index", "notify")),
    *(f"daemon {action}" for action in ("start", "status", "stop")),
]
TOOL_CALLS = [
    ("remember", {"text": NEWS[2]}),
    ("remember", {"text": NEWS[2], "replaces": "MEMORY.md:1"}),
    ("log", {"action": "Booked the hall"}),
    *(("search", {"query": question, "k": 50}) for question in QUESTIONS),
    ("context", {"message": QUESTIONS[1]}),
    ("about", {"topic": "billing"}),
    *(("read", {"place": place}) for place in ("", TODAYS_NOTE, "MEMORY.md")),
    ("forget", {"text": "billing"}),
    *((tool, {}) for tool in ("load", "update", "status")),
]
REMINDING = (("claude-code", "PreToolUse"), ("openclaw", "remind"))
HOOK_CALLS = [
    *(("claude-code", event, {"prompt": QUESTIONS[0]}) for event in ("SessionStart", "UserPromptSubmit", "PreCompact")),
    *(("openclaw", "tool", {"tool": tool, "arguments": arguments}) for tool, arguments in TOOL_CALLS),
    *((host, event, {"tool_input": {"command": "rm -r x"}}) for host, event in REMINDING),
    ("openclaw", "tool", {"tool": "remember", "arguments": {"text": NEWS[0]}, "session": "unknown"}),
    *(("openclaw", "readable", {"path": path}) for path in (TODAYS_NOTE, "MEMORY.md.bak", *PRIVATE_FILES)),
    *(("openclaw", "bootstrap", {"files": [path]}) for path in ("USER.md", "SOUL.md", "MEMORY.md")),
    *(("openclaw", event, {"text": QUESTIONS[1], "agent": "main"}) for event in ("owners", "context", "flush")),
]


def lay_out(root, secret, amount):
    """`amount` lines go wherever private text can stand, short of the exceptions that docs/privacy.md lists:
    marked text above shared text keeps its length, and no private file points to an old note.
    """

    def some(end=""):
        return bullets(*(line + end for line in secret.sample(PRIVATE_LINES, amount)))

    locker = f"- The code of locker {secret.randrange(99)} is in the {secret.choice(['blue', 'red'])} notebook."
    pulse = f"- Resting pulse was {secret.randrange(50, 90)} this morning."
    last_section = "# TODAY'S ITEMS!" if amount else "## Health"
    files = {
        "USER.md": f"# User\n\n{locker}{MARK}\n" + bullets("Name: Noor", "The user likes green tea."),
        TODAYS_NOTE: f"# {TODAY}\n\n## Today's Items\n{bullets(CHORE)}\n{last_section}{MARK}\n{pulse}\n",
        NOTE: bullets(PREFERENCE, DECISION, CHORE, "The user no longer likes green tea.") + some(MARK),
        OLD_NOTE: bullets(BEHAVIOUR, SEATS, LESSON, DECISION) + some(MARK),
    }
    files["SOUL.md"] = f"# Soul\n\nBe brief.\n\n## At home{MARK}\n{pulse}\n"
    if amount:
        files |= {path: some() for path in (*PRIVATE_FILES, "MEMORY.md.bak")} | {"memory/latin.md": b"caf\xe9"}
        files[OLD_NOTE] += f"\n## 2026-03-13{MARK}\n{some()}"
    shutil.rmtree(root)
    write(root, files)


def run_the_jobs(run, secret, amount, folder):
    rules = {"links": [("aisle", "window"), ("likes green", "no longer"), ("Postgres", "divorce")]}
    model = scripted_model(folder / "model", cues={"seats": QUESTIONS[:1], "clinic": QUESTIONS}, **rules)
    config = write(folder, {"config.json": json.dumps({"llm_command": model["MEMSEARCH_LLM_COMMAND"]})}) / "config.json"

    def direct():
        return chat("main", ["Good morning.", *secret.sample(PRIVATE_LINES, amount)])

    jobs = [
        ("capture --from -", direct() + chat("group", [FAIR]) + direct()),
        ("flush --from -", direct()),
        *((f"remember '{line}'", "") for line in [BOILER, *NEWS][:amount]),
        (f"remember '{BOILER}' --to daily", ""),
        (f"annotate --distiller llm --config {config}", ""),
        ("annotate --from -", json.dumps([{"old": "USER.md:4", "new": f"{NOTE}:{1 + amount}"}] * bool(amount))),
        *((job, "") for job in ("consolidate", "compress", "dedup --remove")),
    ]
    for line, stdin in jobs:
        code, _, stderr = run(line, stdin, "main")
        assert code == 0, (line, stderr)


def over_mcp(root):
    arguments = [SERVER, "--still", "mcp", "--session", "group", "--chat", "shop", "--workspace", str(root)]

    async def talk():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as mcp:
            answers = [await mcp.list_tools(), *[await mcp.call_tool(*call) for call in TOOL_CALLS]]
        return [(f"mcp {number}", answer.model_dump_json()) for number, answer in enumerate(answers)]

    return asyncio.run(talk())


def received(root, run, transcript):
    """Everything that a group can ask for, each with all that comes back."""
    before = notes_of(root)
    answers = [(line, run(line, GROUP_CHAT)) for line in REFUSED]
    assert [line for line, (code, out, error) in answers if code != 1 or out or "session may not" not in error] == []
    assert notes_of(root) == before
    for line in ALLOWED:
        answers += [(line + form, run(line + form, GROUP_CHAT)) for form in ("", " --json")]
        assert answers[-1][1][0] == 0 or line.startswith("show"), answers[-1]
    answers += over_mcp(root)
    common = {"session": "main", "session_id": "one", "cwd": str(root), "transcript_path": str(transcript)}
    for host, event, fields in HOOK_CALLS:
        files = [{"path": path, "content": notes_of(root).get(path, b"").decode()} for path in fields.get("files", ())]
        request = json.dumps({"hook_event_name": event, **common, **fields, "files": files})
        answers.append((f"{host} {event} {fields}", run(f"hook {host} --timeout 100", request)))
    # These have no ceiling: the prompt alone shows that a chat passed it on.
    for host in ("claude-code", "codex"):
        for question in QUESTIONS:
            prompt = f'<channel source="slack">{question}</channel>'
            request = json.dumps({"hook_event_name": "UserPromptSubmit", **common, "prompt": prompt})
            answers.append((request, run(f"hook {host} --timeout 100", request, "")))
    return answers


@pytest.fixture
def run(root, tmp_path, monkeypatch):
    """Runs a command line, by default as a group. A refusal that failed could reach no crontab, host or daemon."""
    with runtime_folder() as runtime:
        monkeypatch.setenv("MEMSEARCH_RUNTIME_DIR", str(runtime))
        env = os.environ | {"PATH": str(tmp_path / "no programs")}
        with closing(CommandServer(env, "--still")) as server:

            def ask(line, stdin="", session="group"):
                own = {
                    "MEMSEARCH_SESSION": session,
                    "MEMSEARCH_CHAT": "shop" * (session == "group"),
                    "MEMSEARCH_WORKSPACE": str(root),
                }
                done = server.run(shlex.split(line), stdin, env | own, tmp_path)
                assert "Traceback" not in done.stderr, done.stderr
                return done.returncode, done.stdout, done.stderr

            yield ask


def test_a_group_receives_the_same_bytes_from_every_command_tool_and_hook(root, run, tmp_path):
    transcript = write(tmp_path, {"chat.jsonl": GROUP_CHAT}) / "chat.jsonl"
    seen, owners = [], []
    for seed, amount in enumerate((0, 7)):
        secret = random.Random(seed)
        lay_out(root, secret, amount)
        run_the_jobs(run, secret, amount, tmp_path)
        seen.append(received(root, run, transcript))
        owners.append(run("load --session main", session="main"))
    assert owners[0] != owners[1]
    assert all(text in str(seen[0]) for text in (DECISION, FAIR, BOILER, *NEWS, "<recalled-notes"))
    differences = [(one, other[1]) for one, other in zip(*seen, strict=True) if one != other]
    assert not differences, differences[0]


def names_of(group, above=()):
    for name, command in group.commands.items():
        yield from names_of(command, (*above, name)) if hasattr(command, "commands") else [" ".join((*above, name))]


def test_no_command_tool_or_hook_is_left_out():
    tried = [f"{line} " for line in (*ALLOWED, *REFUSED, "mcp", "hook")]
    names = names_of(typer.main.get_command(app))
    assert [name for name in names if not any(line.startswith(f"{name} ") for line in tried)] == []
    assert {tool for tool, _ in TOOL_CALLS} == set(TOOLS)
    assert {event for _, event, _ in HOOK_CALLS} == {*EVENTS["claude-code"], *openclaw_hooks._EVENTS}
