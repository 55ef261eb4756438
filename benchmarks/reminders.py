"""Which of 500 ordinary tool calls get a rule's reminder in a workspace, and what the hook costs.

usage: python benchmarks/reminders.py WORKSPACE...    (it indexes each, so pass copies)
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from agent_memsearch.api import Memory
from agent_memsearch.hosts.hooks.tool_calls import rules_for
from agent_memsearch.hosts.jobs.runner import MEMSEARCH
from agent_memsearch.indexer.location import index_folder

CALLS = [line.split(" ", 1) for line in (Path(__file__).parent / "sets/tool-calls.txt").read_text().splitlines()]


def quickest(command: list[str], stdin: str = "") -> float:
    times = []
    for _ in range(20):
        start = time.perf_counter()
        subprocess.run(command, input=stdin, text=True, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def main() -> None:
    for name in sys.argv[1:]:
        memory, reminded = Memory(name), 0
        memory.status(session="main")
        for kind, text in CALLS:
            rules = rules_for({"command" if kind == "run" else "path": text}, str(index_folder(memory.workspace)))
            reminded += bool(rules)
            for place in filter(None, map(memory.place_of, rules[:1])):
                [rule] = memory.note(place.path, first=place.line, last=place.line).passages
                print(f"  {text[:80]}\n      {rule.text[:200]}")
        print(f"{name}: {reminded} of {len(CALLS)} calls")
    request = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s", "tool_input": {"command": "ls -la"}})
    hook = quickest([*MEMSEARCH, "hook", "claude-code", "--workspace", sys.argv[-1]], request)
    print(f"the hook takes {hook:.0f} ms, and Python alone {quickest([sys.executable, '-c', 'pass']):.0f} ms")


if __name__ == "__main__":
    main()
