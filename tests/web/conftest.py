"""One server and one browser serve all these tests. Without Chromium they are skipped, except in CI."""

import os
import shutil

import pytest
from distilling_support import PRIVATE_NOTE, bullets, memory
from web_support import LIKES, NOTES, serving, start_afresh

from support import isolate, write


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (program or os.environ.get("NEEDS_BROWSER")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program or "chromium")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("workspace"), NOTES)
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("home"))
        with serving(root) as address:
            patch.undo()
            yield root, address


@pytest.fixture
def root(site):
    start_afresh(site[0], NOTES)
    return site[0]


@pytest.fixture
def stranger(browser):
    """A browser that has not been given the token."""
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def page(browser, site, root):
    """Signed in. The test fails if a script does, or if anything is asked of another address."""
    base, faults = site[1].partition("/?")[0], []
    with browser.new_context(base_url=f"{base}/") as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(f"{base}/") or faults.append(request.url))
        page.goto(site[1])
        page.locator(".building").wait_for(state="detached", timeout=120_000)
        yield page
    assert faults == []


@pytest.fixture
def proposals(page, root):
    """The cards of Review, with three waiting."""
    write(root, {PRIVATE_NOTE: bullets(*LIKES)})
    memory(root).consolidate()
    page.goto("./review")
    assert page.locator(".proposal").count() == 3
    return page.locator(".proposal")
