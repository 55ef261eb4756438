"""The MCP server, through the SDK's own client over stdio."""

import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters, types

from agent_memsearch.retrieval.context import OPENING
from support import MEMSEARCH, TODAY, run, write

NOTES = {
    "MEMORY.md": "# Memory\n\n## People\n\n- Mara's birthday is on 9 June.\n- Mara collects old maps.\n",
    "memory/imports/codex/MEMORY.md": "- Mara's birthday is on 9 June.\n",
    "memory/2026-03-14.md": "# 2026-03-14\n\n- The birthday cake order goes through the office manager.\n",
    "memory/2026-03-13.md": "# 2026-03-13\n\n- The staging server listens on port 8443.\n",
}


def talk(root, session, conversation, env=None, mode="auto", name="test", flags=()):
    arguments = ["mcp", "--session", session, "--workspace", str(root), "--today", TODAY, *flags]
    server = StdioServerParameters(command=MEMSEARCH, args=arguments, env=os.environ | (env or {}))

    async def connected():
        async with Client(server, mode=mode, client_info=types.Implementation(name=name, version="1")) as client:
            await conversation(client)

    asyncio.run(connected())


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text, result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def test_a_main_session_reads_writes_and_forgets(root):
    async def conversation(client):
        text, data = await call(client, "search", query="when is Mara's birthday", since=None)
        assert "9 June" in text and "9 June" in data["results"][0]["text"]
        assert "8443" in (await call(client, "context", message="which port does staging listen on?"))[0]
        assert "old maps" in (await call(client, "about", topic="Mara"))[0]
        assert "old maps" in (await call(client, "read", place="MEMORY.md:5"))[0]
        assert "MEMORY.md" in (await call(client, "load"))[1]["files"]
        assert (await call(client, "status"))[1]["files"] == 4

        await call(client, "remember", text="I prefer window seats on trains.")
        await call(client, "log", action="Booked the train to Porto.")
        assert "window seats" in (root / "MEMORY.md").read_text()
        assert "Porto" in (root / f"memory/private/{TODAY}.md").read_text()

        _, listed = await call(client, "forget", text="9 June")
        await call(client, "forget", text="9 June", confirm="yes")
        assert len(listed["matches"]) == 2 and "9 June" in (root / "MEMORY.md").read_text()
        _, done = await call(client, "forget", text="9 June", confirm=listed["confirm"])
        assert len(done["changes"]) == 2 and "9 June" not in (root / "MEMORY.md").read_text()

        (root / "memory/2026-03-13.md").unlink()
        run(root, "index")
        _, data = await call(client, "search", query="staging port")
        assert data["results"] and all(hit["text"] and "8443" not in hit["text"] for hit in data["results"])

    talk(write(root, NOTES), "main", conversation)


@pytest.mark.parametrize(
    "client",
    [{"name": "claude-code"}, {"name": "codex-mcp-client", "mode": "legacy"}, {"flags": ["--text-only"]}],
)
def test_a_host_that_prefers_json_to_text_gets_the_framed_text_alone(root, client):
    async def conversation(client):
        for tool, field in {"search": "query", "about": "topic", "context": "message"}.items():
            text, data = await call(client, tool, **{field: "staging server port"})
            assert data is None and text.count(OPENING) == text.count("8443") == 1

    talk(write(root, NOTES), "main", conversation, **client)


def test_nothing_widens_a_group_session(root):
    async def conversation(client):
        assert {"forget", "update"}.isdisjoint(tool.name for tool in (await client.list_tools()).tools)
        for tool, arguments in (
            ("search", {"query": "Mara's birthday"}),
            ("search", {"query": "Mara's birthday", "layer": "long-term"}),
            ("context", {"message": "When is Mara's birthday?"}),
            ("about", {"topic": "birthday"}),
            ("load", {}),
        ):
            assert "June" not in str(await call(client, tool, **arguments))
        assert "session: Extra inputs" in await refusal(client, "search", query="birthday", session="main")
        assert "may not" in await refusal(client, "forget", text="birthday")
        assert "may not" in await refusal(client, "update")
        assert "may not" in await refusal(client, "read")
        assert "no note" in await refusal(client, "read", place="memory/../MEMORY.md")

        _, data = await call(client, "remember", text="Mara's birthday is on 9 June.")
        assert [change["path"] for change in data["changes"]] == [f"memory/private/{TODAY}.md"]  # It names no group.

        assert "8443" in (await call(client, "search", query="staging port"))[0]
        write(root, {".memsearch/config.json": '{"private_paths": ["2026-03-13.md"]}'})
        assert "8443" not in (await call(client, "search", query="staging port"))[0]

    talk(write(root, NOTES), "main", conversation, {"MEMSEARCH_SESSION": "group"})


def test_the_handshake_needs_no_model_and_errors_are_worded(root, tmp_path):
    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert {"search", "context", "read", "remember", "forget", "status"} <= {tool.name for tool in tools}
        assert all(tool.description and "session" not in tool.input_schema["properties"] for tool in tools)
        assert "query: Field required" in await refusal(client, "search")
        assert "since" in await refusal(client, "search", query="x", since="last week")
        assert "no tool 'find'" in await refusal(client, "find")
        assert "old maps" in (await call(client, "read"))[0]

    talk(write(root, NOTES), "main", conversation, {"MEMSEARCH_MODEL": str(tmp_path / "no-model")}, mode="legacy")


def test_the_session_must_be_named(root):
    assert "--session" in run(root, "mcp", check=False).stderr
    assert "use main, group or subagent" in run(root, "mcp", "--session", "owner", check=False).stderr
