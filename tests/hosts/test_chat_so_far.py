"""Which earlier turns and loaded notes reach the engine, from each caller."""

import json
import sys
from datetime import date

import pytest
from chat_support import OWNER, claude_hook, needs_node, plugin_blocks, record, transcript
from daemon_support import runtime_folder
from test_mcp import call, refusal, talk

from agent_memsearch.api import InputError, Memory
from support import run, write

# In every process that a test starts, the daemon too, the block is then the request as the engine gets it.
ECHO = """
import json
from agent_memsearch.api import Context
from agent_memsearch.api.engine import Engine

answer = Engine.answer

def echo(self, request):
    if request.op != "context":
        return answer(self, request)
    return Context(json.dumps({"before": request.before, "loaded": request.loaded}))

Engine.answer = echo
"""
MAIN = ("--session", "main")
GROUP = {**OWNER, "sessionKey": "agent:main:telegram:group:-5", "chatId": "-5"}
STRANGER = {**OWNER, "senderId": "2002", "chatId": "2002"}


@pytest.fixture(autouse=True)
def echoing(environment, root, tmp_path, monkeypatch):
    write(root, {".memsearch/config.json": '{"owner_ids": ["telegram:1001"]}'})
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path / "echo", {"sitecustomize.py": ECHO})), prepend=":")


@pytest.fixture
def daemon(echoing, root, monkeypatch):
    with runtime_folder() as runtime:
        monkeypatch.setenv("MEMSEARCH_RUNTIME_DIR", str(runtime))
        monkeypatch.setenv("MEMSEARCH_DAEMON", "on")
        memory = Memory(root, daemon=True)
        memory.context("start", session="main")
        yield memory


@pytest.fixture(params=["in process", "daemon"])
def either_way(request):
    if request.param == "daemon":
        request.getfixturevalue("daemon")


def prompted(root, **fields):
    return json.loads(claude_hook(root, "UserPromptSubmit", prompt="and him?", **fields))


def said(role, text, sender=None, **fields):
    about = {"__openclaw": {"senderId": sender}} if sender else {}
    return {"role": role, "content": [{"type": "text", "text": text}], **about, **fields}


def test_the_api_cuts_a_chat_to_size(daemon):
    def sent(**given):
        return json.loads(daemon.context("and him?", session="main", **given).text)

    assert sent() == {"before": [], "loaded": []}
    assert sent(before="one turn", loaded="MEMORY.md") == {"before": ["one turn"], "loaded": ["MEMORY.md"]}
    assert sent(before=[*map(str, range(100_000)), "", " \n"])["before"] == [str(n) for n in range(99_994, 100_000)]
    long, cut = sent(before=iter([f"start {'x' * 40_000_000} end", "杭州 \ud83d"]))["before"]
    assert (len(long), long[:5], long[-3:], cut) == (4000, "start", "end", "杭州 ?")


@pytest.mark.parametrize("name", ["before", "loaded"])
@pytest.mark.parametrize("value", [7, None, b"turn", {"role": "user"}, ["fine", None], [{"role": "user"}]])
def test_what_is_not_text_is_refused(root, name, value):
    with pytest.raises(InputError, match=f"^{name} .* as strings$"):
        Memory(root).context("and him?", session="main", **{name: value})


@pytest.mark.parametrize("more", [["and him?"], ["and him?", "--timeout=60"], ["--batch"]])
def test_the_command_takes_any_text_as_a_turn(root, either_way, more):
    turns = ["--before", "- a bullet with -w", "--before=a=b $(x)", "--before", "", "--before", "--json"]
    printed = run(root, "context", *MAIN, *turns, "--before=杭州\n--", "--json", *more, stdin="one\ntwo\n").stdout
    expected = {"before": ["- a bullet with -w", "a=b $(x)", "--json", "杭州\n--"], "loaded": []}
    blocks = [json.loads(json.loads(line)["text"]) for line in printed.splitlines()]
    assert blocks == [expected] * (2 if more == ["--batch"] else 1)


def test_a_turn_that_is_missing_is_a_usage_error(root, daemon):
    assert run(root, "context", "and him?", *MAIN, "--before", check=False).returncode == 2


def test_mcp(root):
    async def conversation(client):
        text, _ = await call(client, "context", message="and him?", before=["one", "two"])
        assert json.loads(text) == {"before": ["one", "two"], "loaded": []}
        assert json.loads((await call(client, "context", message="and him?", before=None))[0])["before"] == []
        assert "before.0" in await refusal(client, "context", message="and him?", before=[{"role": "user"}])

    talk(root, "main", conversation)


def test_claude_code_passes_only_what_was_said(root, tmp_path, either_way):
    recalled = '<recalled-notes kind="background">\n> An old note\n</recalled-notes>'
    records = [
        record("user", "Too long ago"),
        record("assistant", "Also too long ago"),
        record("user", f"<system-reminder>Be brief</system-reminder>Who does our taxes?\n{recalled}"),
        record("assistant", [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Let me look."}]),
        record("assistant", [{"type": "tool_use", "name": "Read", "input": {}}]),
        record("user", [{"type": "tool_result", "content": "A file's text"}]),
        record("assistant", "A subagent's words", isSidechain=True),
        record("assistant", "Tomas."),
        record("user", "<command-name>/cost</command-name>"),
        record("user", "A skill's text", isMeta=True),
        record("user", "[Request interrupted by user]"),
        record("user", "and him?", timestamp="no time at all"),
        {"type": "file-history-snapshot"},
        record("assistant", "Whom do you mean?"),
    ]
    expected = ["Who does our taxes?", "Let me look.\nTomas.", "and him?", "Whom do you mean?"]
    for written in ([], [record("user", "and him?")]):
        assert prompted(root, transcript_path=str(transcript(tmp_path, records + written)))["before"] == expected


def test_a_huge_damaged_or_missing_transcript_is_no_failure(root, tmp_path, daemon):
    path = tmp_path / "s1.jsonl"
    with path.open("wb") as file:
        file.seek(20_000_000_000)
        file.write(b'\n\xff\n[1]\n{"message": 7}\n%b\n{"type": "us' % json.dumps(record("user", "Tomas")).encode())
    assert prompted(root, transcript_path=str(path))["before"] == ["Tomas"]
    path.unlink()
    for named in (str(path), str(tmp_path), "", "a\0b", None, 7):
        assert prompted(root, transcript_path=named)["before"] == []


def test_a_note_counts_as_loaded_while_claude_code_holds_all_of_it(root, tmp_path, either_way):
    today = f"memory/{date.today()}.md"
    write(root, {"MEMORY.md": "- Mara collects maps.\n", "SOUL.md": "Be kind.\n" * 3000, today: "- Lunch at noon.\n"})
    assert prompted(root)["loaded"] == []
    claude_hook(root, "SessionStart", source="startup")
    assert prompted(root)["loaded"] == [today, "MEMORY.md"]
    assert prompted(root, session_id="another")["loaded"] == []
    assert json.loads(run(root, "context", "and him?", *MAIN, "--conversation=s1").stdout)["loaded"] == []
    write(root, {today: "- Lunch at noon.\n- Tea at four.\n"})
    assert prompted(root)["loaded"] == ["MEMORY.md"]
    claude_hook(root, "PreCompact", transcript_path=str(transcript(tmp_path, [record("user", "Hello")])))
    assert prompted(root)["loaded"] == []


def test_an_older_plugin_sends_neither(root):
    request = json.dumps({"hook_event_name": "context", "text": "and him?", "session": "main"})
    answer = json.loads(run(root, "hook", "openclaw", "--timeout", "60", stdin=request).stdout)
    assert json.loads(answer["text"]) == {"before": [], "loaded": []}


@needs_node
def test_openclaw_passes_only_what_was_said(root, tmp_path, either_way):
    envelope = 'Conversation info: ⟦openclaw:ctx⟧\n```json\n{"sender_id": "1001"}\n```\n\n[Tue 2026-09-01 08:00 UTC] '
    messages = [
        {"role": "user", "content": f"{envelope}Who does our taxes? $(x)"},
        said("user", "Injected by the host", runtimeContextCarrier=True),
        {"role": "assistant", "content": [{"type": "toolCall", "name": "read"}]},
        said("toolResult", "A file's text"),
        said("assistant", "[[reply_to_current]] Tomas."),
        said("user", "Read HEARTBEAT.md if it exists."),
        said("assistant", "HEARTBEAT_OK"),
        said("user", "From another session", provenance={"kind": "inter_session"}),
        None,
        said("user", f"{envelope}and him?"),
    ]
    runs = [{"who": OWNER, "event": {"prompt": "and him?", **given}} for given in ({"messages": messages}, {})]
    before = [json.loads(block)["before"] for block in plugin_blocks(root, tmp_path, runs)]
    assert before == [["Who does our taxes? $(x)", "Tomas."], []]


def requests_sent(root, folder, runs, config=None):
    """What the plugin sends, to a command that gives it back."""
    script = "import json; print(json.dumps({'text': input(), 'owner_ids': ['telegram:1001']}))"
    blocks = plugin_blocks(root, folder, runs, config, command=[sys.executable, "-Ic", script])
    return list(map(json.loads, blocks))


@needs_node
def test_openclaw_keeps_one_chats_turns_from_another(root, tmp_path):
    messages = [said("user", "mine", "1001"), said("assistant", "to me")]
    messages += [said("user", "theirs", "2002"), said("assistant", "to them")]

    def texts(chats, config=None):
        runs = [{"who": who, "event": {"prompt": "and him?", "messages": messages}} for who in chats]
        return [[one["text"] for one in sent["messages"]] for sent in requests_sent(root, tmp_path, runs, config)]

    assert texts([OWNER, STRANGER, GROUP]) == [["mine", "to me"], [], ["mine", "to me", "theirs", "to them"]]
    assert texts([OWNER, {**OWNER, "chatId": "-5"}], {"session": {"groupScope": "main"}}) == [[], []]


@needs_node
def test_a_note_counts_as_loaded_if_openclaw_puts_all_of_it_in_this_prompt(root, tmp_path):
    texts = {"SOUL.md": "s" * 300, "IDENTITY.md": "Claw", "USER.md": "u" * 4001, "MEMORY.md": "m" * 20_000 + "\n"}
    write(root, texts | {"IDENTITY.md": "Edited since"})
    files = [{"name": name, "path": str(root / name), "content": text} for name, text in texts.items()]
    bootstrap = {"workspaceDir": str(root), "bootstrapFiles": files}
    usual = {"who": OWNER, "event": {"prompt": "and him?"}, "bootstrap": bootstrap}

    def loaded(runs, **agents):
        return [sent["loaded"] for sent in requests_sent(root, tmp_path, runs, {"agents": agents})]

    assert json.loads(plugin_blocks(root, tmp_path, [usual])[0])["loaded"] == ["SOUL.md", "MEMORY.md"]
    others = [{"bootstrap": None}, {"who": GROUP}, {"who": STRANGER}, {"event": {"currentUserMessage": "and him?"}}]
    assert loaded([usual, *(usual | other for other in others)]) == [["SOUL.md", "MEMORY.md"], [], [], [], []]
    assert loaded([usual], defaults={"bootstrapTotalMaxChars": 24_000}) == [["SOUL.md"]]
    assert loaded([usual], entries={"main": {"bootstrapMaxChars": 500}}) == [["SOUL.md"]]
    assert loaded([usual], defaults={"contextInjection": "never"}) == [[]]
