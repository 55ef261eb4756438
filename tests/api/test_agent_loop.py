import asyncio
import subprocess
import sys

from agent_memsearch import api
from support import ROOT, write


def test_the_example_agent_recalls_what_its_session_may_see(root):
    def chat(session, messages):
        command = [sys.executable, ROOT / "examples/agent_loop.py", root, session]
        return subprocess.run(command, input=messages, capture_output=True, text=True, check=True).stdout

    question = "where is the spare key?\n"
    assert "flowerpot" in chat("main", f"remember that the spare key is under the flowerpot\n{question}")
    assert "flowerpot" not in chat("group", question)


def test_tasks_of_one_event_loop_read_and_write_at_once(root):
    memory = api.Memory(write(root, {"MEMORY.md": "# Memory\n"}))

    async def keep_and_find(ticket):
        await asyncio.to_thread(memory.log, f"Closed {ticket}", session="main")
        return (await asyncio.to_thread(memory.search, ticket, session="main"))[0].text

    async def together(tickets):
        return await asyncio.gather(*map(keep_and_find, tickets))

    tickets = [f"OPS-{number}" for number in range(100, 108)]
    assert all(ticket in text for ticket, text in zip(tickets, asyncio.run(together(tickets)), strict=True))


def test_the_api_page_names_every_method_and_error():
    page = (ROOT / "docs/api.md").read_text()
    methods = [name for name in dir(api.Memory) if not name.startswith("_")]
    errors = [name for name in api.__all__ if name.endswith("Error")]
    assert [name for name in methods + errors if f"`{name}" not in page] == []
    assert all(issubclass(getattr(api, name), api.MemsearchError) for name in errors)
