"""Input over a limit is refused with little of it read."""

import io
import json
import os
import subprocess

import pytest

from agent_memsearch.adapters import chat_files
from agent_memsearch.hosts.mcp.server import _Messages
from agent_memsearch.workspace.files.streams import MAX_INPUT_BYTES, MAX_TRANSCRIPT_BYTES
from support import MEMSEARCH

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
