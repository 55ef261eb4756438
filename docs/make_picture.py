"""Draw the README's pictures from real runs on a copy of the example workspace. web.png needs `chromium` on PATH."""

import io
import os
import pty
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.text import Text

DOCS = Path(__file__).parent
COMMAND = 'memsearch query "deployment decisions" -k 4'


def terminal_picture() -> None:
    printed = bytearray()

    def keep(terminal: int) -> bytes:
        printed.extend(data := os.read(terminal, 4096))
        return data

    pty.spawn(shlex.split(COMMAND), keep)
    console = Console(record=True, width=100, file=io.StringIO())
    console.print(Text.from_ansi(f"$ {COMMAND}\n{printed.decode()}".replace("\r\n", "\n").rstrip()))
    # The viewer's own monospaced font will do, so that the picture fetches nothing.
    picture = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title=""), flags=re.DOTALL)
    (DOCS / "query.svg").write_text(picture, encoding="utf-8")


def page_picture() -> None:
    with subprocess.Popen(["memsearch", "ui", "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1100, "height": 590})
                page.goto(server.stdout.readline().strip())
                page.locator(".building").wait_for(state="detached")
                page.get_by_label("Question or message").fill("when do deploys go out?")
                page.locator(".hit").first.wait_for()
                page.screenshot(path=DOCS / "web.png")
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = shutil.copytree(DOCS.parent / "examples/workspace", Path(scratch, "examples/workspace"))
        os.environ.update(MEMSEARCH_WORKSPACE=str(workspace), MEMSEARCH_DAEMON="off", TERM="xterm")
        terminal_picture()
        page_picture()


if __name__ == "__main__":
    main()
