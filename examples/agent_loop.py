"""An agent that recalls before it responds.

    python examples/agent_loop.py WORKSPACE main|group

It reads one message a line. `respond` is where your language model goes: here it shows the prompt that it would get.
"""

import asyncio
import sys

from agent_memsearch.api import Memory, MemsearchError


async def respond(prompt: str) -> str:
    return f"The model would be asked:\n{prompt}\n"


async def answer(memory: Memory, session: str, message: str) -> str:
    if message.lower().startswith("remember that "):
        await asyncio.to_thread(memory.remember, message[len("remember that ") :], session=session)
        return "Noted."
    try:
        recalled = (await asyncio.to_thread(memory.context, message, session=session)).text
    except MemsearchError as error:  # A reply without memory beats no reply.
        print(error, file=sys.stderr)
        recalled = ""
    return await respond(f"{recalled}\n\n{message}".strip())


async def main(workspace: str, session: str) -> None:
    memory = Memory(workspace)
    while message := await asyncio.to_thread(sys.stdin.readline):
        print(await answer(memory, session, message.strip()))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
