"""With the models cached, no command opens a socket to the outside or leaves a telemetry file."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from agent_memsearch.api import Memory
from support import MEMSEARCH, write

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace, which sees native code's sockets too")


def isolation():
    """Where the machine allows it, a failure of this test reaches nobody either."""
    works = shutil.which("unshare") and not subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode
    return ["unshare", "-rn"] if works else []


@pytest.mark.parametrize(
    ("command", "backend"), [("query tea --deep", "auto"), ("index", "auto"), ("query tea", "torch")]
)
def test_no_socket_and_no_trace(root, tmp_path, command, backend):
    Memory(write(root, {"MEMORY.md": "- Tea is at four.\n"})).search("tea", session="main", deep=True)
    if backend == "torch":
        Memory(root, env=os.environ | {"MEMSEARCH_BACKEND": backend}).search("tea", session="main")
    env = {name: value for name, value in os.environ.items() if not re.search("TELEMETRY|OFFLINE|TRACK|^CI$", name)}
    calls = tmp_path / "calls"
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o", calls]
    arguments = [*isolation(), *trace, MEMSEARCH, *command.split(), "-w", root]
    done = subprocess.run(arguments, env=env | {"MEMSEARCH_BACKEND": backend}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "exited with 0" in calls.read_text()
    assert [line for line in calls.read_text().splitlines() if "AF_INET" in line] == []
    assert [path for path in Path(env["HOME"]).rglob("*") if path.is_file()] == []
