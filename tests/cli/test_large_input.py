"""Input over a limit is refused with little of it read."""

import io
import json
import os
import subprocess
import tracemalloc

import pytest

from agent_memsearch.adapters import chat_files
from agent_memsearch.hosts.mcp.server import _Messages
from agent_memsearch.workspace.files.streams import MAX_INPUT_BYTES, MAX_TRANSCRIPT_BYTES
from agent_memsearch.workspace.notes.front_matter import Privacy, privacy_of
from support import MEMSEARCH, TODAY, run, write

SIZE = 300_000_000


@pytest.mark.parametrize(
    "command",
    [
        *("query -", "query --batch", "context - --session main", "remember -", "log -", "compare --batch"),
        *("consolidate --plan -", "capture --from -", "flush --from -", "capture --from /dev/stdin", "hook openclaw"),
    ],
)
def test_it_is_refused(root, tmp_path, command):
    with (tmp_path / "large").open("w+b") as large:
        large.truncate(SIZE)
        done = subprocess.run([MEMSEARCH, *command.split(), "-w", root], stdin=large, capture_output=True, text=True)
        read = os.lseek(large.fileno(), 0, os.SEEK_CUR)
    assert (done.returncode, "over the limit" in done.stderr) == (0 if "hook" in command else 1, True)
    assert read < 1.1 * (MAX_TRANSCRIPT_BYTES if "--from" in command else MAX_INPUT_BYTES)


def test_the_end_of_a_very_long_transcript_is_read(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(chat_files, "MAX_TRANSCRIPT_BYTES", 1000)
    (tmp_path / "chat.jsonl").write_text("".join(json.dumps({"text": number}) + "\n" for number in range(500)))
    numbers = [record["text"] for _, record in chat_files.read_records(tmp_path / "chat.jsonl")]
    assert numbers == list(range(429, 500)) and "very long" in caplog.text


@pytest.mark.parametrize(
    "form", ['{"id": 7, "params": {"text": "%s"}}', '{"params": {"id": 1, "text": "%s"}, "id": 7}']
)
def test_the_mcp_server_keeps_the_id_of_a_message_that_is_too_large_and_goes_on(form):
    messages = _Messages(io.BytesIO((form % ("x" * 3 * MAX_INPUT_BYTES) + "\n{}\n").encode()), "utf-8")
    assert (json.loads(messages.readline())["id"], messages.readline()) == (7, "{}\n")


def test_front_matter_is_not_multiplied_by_its_aliases():
    many = ", ".join(["*a"] * 900)
    block = f"---\na: &a {'x' * 2000}\nb: &b [{many}]\n" + "".join(f"k{n}: *b\n" for n in range(300)) + "---"
    tracemalloc.start()
    privacy, peak = privacy_of(block.split("\n")), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert privacy is Privacy.OPEN and peak < 100_000_000


def test_a_program_that_prints_without_end_is_stopped(root):
    write(root, {f"memory/{TODAY}.md": "- We decided to host the shop on Hetzner.\n"})
    done = run(root, "consolidate", "--today", TODAY, env={"MEMSEARCH_LLM_COMMAND": "yes"}, check=False)
    assert done.returncode == 1 and "over the limit of 2 MB" in done.stderr


def test_a_long_plan_that_is_cut_off_is_refused(root):
    plan = json.dumps({"changes": [{"op": "add", "text": "x" * 100}] * 5000})[:-20]
    done = run(root, "consolidate", "--plan", "-", stdin=plan, check=False)
    assert done.returncode == 1 and "the plan is not valid JSON" in done.stderr
