"""Take the README's picture of the web page, on a copy of the example workspace. It needs `chromium` on PATH."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parent


def page_picture() -> None:
    with subprocess.Popen(["memsearch", "ui", "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1100, "height": 590})
                page.goto(server.stdout.readline().strip())
                page.locator(".building").wait_for(state="detached")
                page.get_by_label("Question or message").fill("which day do deploys go out?")
                page.locator(".hit").first.wait_for()
                page.screenshot(path=DOCS / "web.png")
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = shutil.copytree(DOCS.parent / "examples/workspace", Path(scratch, "examples/workspace"))
        os.environ.update(MEMSEARCH_WORKSPACE=str(workspace), MEMSEARCH_DAEMON="off")
        page_picture()


if __name__ == "__main__":
    main()
