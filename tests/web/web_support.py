"""The real `memsearch ui` in a process of its own, and the notes that its tests start from."""

import os
import signal
import subprocess
from contextlib import contextmanager

from support import MEMSEARCH, TODAY, write

NOTE = "memory/2026-03-14.md"
NOTES = {
    "MEMORY.md": "# Memory\n\n## Health\n- The clinic appointment is every second Friday.\n",
    "USER.md": "# User\n\n- Name: Noor\n",
    "memory/2026-02-02.md": "# 2026-02-02\n\n- We decided to rent the old barn for the spring fair.\n",
    NOTE: (
        "# 2026-03-14\n\n## Spring fair\n- The **banners** for the spring fair arrive on Monday.\n"
        "- The ticket printer is in the north office.\n- 春季集市的横幅周一送到。\n- اللافتات تصل يوم الاثنين\n"
    ),
}
LIKES = [f"The user prefers {what}." for what in ("aisle seats on flights", "tea without milk", "short weekly reports")]


def press(page, name):
    page.get_by_role("button", name=name).first.click()


@contextmanager
def serving(root, *flags):
    """Gives the address that the command prints."""
    command = [MEMSEARCH, "ui", "--no-open", "--workspace", str(root), "--today", TODAY, *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ, **pipes) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGTERM)
            assert "Traceback" not in (said := server.communicate(timeout=30)[1]), said


def start_afresh(root, notes):
    """The index stays, since the server has it open."""
    for path in [
        *root.rglob("*.md"),
        *root.rglob("*.jsonl"),
        *root.glob("memory/.state/*.json"),
        *root.glob("memory/embeddings/replies/*"),
        *root.glob(".memsearch/**/*.json"),
        *root.glob("memory/.history/[0-9]*"),
    ]:
        path.unlink()
    write(root, notes)
