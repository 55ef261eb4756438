"""With `group_chats: separate`, what one group said stays with it and the owner."""

import asyncio
import os

import pytest
from daemon_support import runtime_folder
from distilling_support import PREFERENCE, memory, notes_of
from mcp import Client, StdioServerParameters

from agent_memsearch.api import AccessError, InputError, Memory
from agent_memsearch.workspace.privacy.groups import group_name
from support import MEMSEARCH, TODAY, run, run_json, write

MANAGERS, GENERAL = (f"agent:main:slack:channel:{name}" for name in ("managers", "general"))
NEWS, QUESTION = "We decided to close the harbour depot in May.", "What is happening with the harbour depot?"
OWN_NOTE, PRIVATE_NOTE = f"memory/groups/{group_name(MANAGERS)}/{TODAY}.md", f"memory/private/{TODAY}.md"


@pytest.fixture(autouse=True)
def profile(root):
    write(root, {"USER.md": "- Name: Noor\n"})


def said(text, session=None):
    return {"role": "user", "text": text, "session": session}


def holders(root, words="harbour depot"):
    """The notes that hold the words. A saved chat that holds them lies in the folder of such a note."""
    paths = [path for path, data in notes_of(root).items() if words.encode() in data]
    notes = [path for path in paths if "/chats/" not in path]
    assert {path.partition("/chats/")[0] for path in paths if path not in notes} <= {
        p.rpartition("/")[0] for p in notes
    }
    return notes


WRITERS = {
    "capture by key": lambda memory: memory.capture(messages=[said(NEWS, f"{MANAGERS}:thread:7")]),
    "capture": lambda memory: memory.capture(messages=[said(NEWS)], chat=MANAGERS),
    "flush by key": lambda memory: memory.flush(messages=[said(NEWS, MANAGERS)], session="group"),
    "flush": lambda memory: memory.flush(messages=[said(NEWS)], session="group", chat=MANAGERS),
    "log": lambda memory: memory.log(NEWS, session="group", chat=MANAGERS),
    "remember": lambda memory: memory.remember(NEWS, session="main", chat=MANAGERS),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_it_is_recalled_there_and_by_the_owner_alone(root, writer):
    WRITERS[writer](memory(root))
    assert holders(root) == [OWN_NOTE]
    askers = [("group", MANAGERS), ("main", None), ("group", GENERAL), ("main", GENERAL), ("group", None)]
    for session, chat in [*askers, ("subagent", None)]:
        who, sees = {"session": session, "chat": chat}, (session, chat) in askers[:2]
        assert ("depot" in memory(root).context(QUESTION, **who).text) == sees
        assert ("depot" in memory(root).load(**who).text) == sees
        if not sees:
            with pytest.raises(InputError, match="no note"):
                memory(root).show(OWN_NOTE, **who)
    own = sum(1 for _ in (root / OWN_NOTE).parent.rglob("*.md"))  # The note, and any saved chat.
    assert [len(memory(root).audit(chat=chat).files) for chat in (MANAGERS, GENERAL, None)] == [1 + own, 1, 1 + own]
    assert memory(root).audit(chat=MANAGERS).flags == ()


def test_what_an_unnamed_group_says_goes_to_the_private_note(root):
    memory(root).capture(messages=[said(NEWS, "group")])
    memory(root).flush(messages=[said(NEWS)], session="group")
    for session in ("group", "subagent"):
        memory(root).log(NEWS, session=session)
        memory(root).remember(NEWS, session=session)
    assert holders(root) == [PRIVATE_NOTE]


def test_a_flush_leaves_out_another_groups_turns(root):
    memory(root).flush(messages=[said(NEWS, MANAGERS), said(PREFERENCE, GENERAL)], session="group", chat=GENERAL)
    write(root, {".memsearch/config.json": '{"direct_chats": "shared"}'})
    memory(root).flush(messages=[said(NEWS, MANAGERS)], session="main")
    assert holders(root) == [] and holders(root, "short answers")


def test_a_group_knows_its_own_lines_and_nobody_elses(root):
    write(root, {"MEMORY.md": f"- {NEWS}\n", PRIVATE_NOTE: f"- {NEWS}\n"})
    turns = [said(NEWS, chat) for chat in (MANAGERS, GENERAL, MANAGERS)]
    assert [len(memory(root).capture(messages=turns).items) for _ in range(2)] == [2, 0]
    assert memory(root).remember(NEWS, session="group", chat=MANAGERS).skipped[0].sources[0].path == OWN_NOTE


def test_the_jobs_carry_nothing_into_a_file_that_another_group_reads(root):
    old = OWN_NOTE.replace(TODAY, "2026-03-01")
    write(root, dict.fromkeys([OWN_NOTE, old], f"- {PREFERENCE}\n- {NEWS[:-1]}, because the lease ends.\n"))
    memory(root).consolidate()
    memory(root).compress()
    memory(root).dedup(session="main", remove=True)
    assert holders(root) == holders(root, "short answers") == [old, OWN_NOTE]


def test_a_mark_holds_in_a_groups_note(root):
    write(root, {OWN_NOTE: "## Pay <!-- private -->\n- Ola earns most.\n"})
    memory(root).capture(messages=[said(NEWS, MANAGERS)])
    loaded = memory(root).load(session="group", chat=MANAGERS).text
    assert ("depot" in loaded, "earns" in loaded) == (True, False)
    assert "earns" not in str(memory(root).search("earns", session="group", chat=MANAGERS).results)


def test_when_groups_are_given_one_audience_none_sees_the_earlier_notes(root):
    write(root, {OWN_NOTE: f"- {NEWS}\n"})
    memory(root).index()
    write(root, {".memsearch/config.json": '{"group_chats": "shared"}'})
    assert memory(root).context(QUESTION, session="group", chat=MANAGERS).text == ""
    memory(root).forget("harbour depot", session="main", purge=True)
    assert not any(b"harbour" in file.read_bytes() for file in root.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("variables", "chat", "sees"),
    [
        ({"MEMSEARCH_CHAT": MANAGERS}, None, True),
        ({"MEMSEARCH_CHAT": GENERAL}, MANAGERS, False),
        ({"OPENCLAW_SHELL": "exec"}, MANAGERS, False),
        ({"MEMSEARCH_SESSION": "group"}, MANAGERS, True),
    ],
)
def test_the_environment_is_a_ceiling(root, variables, chat, sees):
    guest = Memory(write(root, {OWN_NOTE: f"- {NEWS}\n"}), today=TODAY, env=variables)
    assert ("depot" in guest.load(session="main", chat=chat).text) == sees
    with pytest.raises(AccessError):
        guest.history(session="main")


def test_each_chat_has_one_safe_folder():
    keys = ["a:group:1", "a:group:-1", "a:group/1", "../../x", ".", "群聊", "群组", "x" * 500, "team"]
    names = list(map(group_name, keys))
    assert len(set(names)) == len(keys) and all(name.replace("-", "").isalnum() for name in names)
    assert list(map(group_name, names)) == names
    assert group_name(f"{MANAGERS.upper()}:topic:3") == group_name("slack:channel:managers")
    assert {group_name(key) for key in ("agent:main:main", "agent:main:slack:direct:u7", "")} == {None}


def test_by_command_and_through_the_daemon(root):
    run(root, "log", NEWS, "--session", "group", "--chat", MANAGERS, "--today", TODAY)
    with runtime_folder() as runtime:
        env = {"MEMSEARCH_DAEMON": "on", "MEMSEARCH_RUNTIME_DIR": str(runtime)}
        for chat in (MANAGERS, GENERAL, MANAGERS):
            for command in ("query", "context"):
                found = run_json(root, command, QUESTION, "--session", "group", "--chat", chat, env=env)["results"]
                assert ("depot" in str(found)) == (chat == MANAGERS)
        assert run_json(root, "daemon", "status", env=env)["requests"] >= 6


def test_an_mcp_server_is_fixed_to_its_chat(root):
    async def talk(chat, *calls):
        arguments = ["mcp", "--session", "main", "--chat", chat, "--workspace", str(root)]
        async with Client(StdioServerParameters(command=MEMSEARCH, args=arguments, env=dict(os.environ))) as client:
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    search = ("search", {"query": QUESTION})
    assert "depot" in asyncio.run(talk(MANAGERS, ("log", {"details": NEWS}), search))[1]
    found, refusal = asyncio.run(talk(GENERAL, search, ("forget", {"text": "depot"})))
    assert "depot" not in found and "may not" in refusal
