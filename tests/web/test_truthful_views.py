"""A view shows what the notes say and what its controls say, however one came to it."""

import json
import os
import re

import pytest
from distilling_support import bullets, memory
from web_support import NOTE, serving

from support import TODAY, run, write

expect = pytest.importorskip("playwright.sync_api").expect

CLINIC = "When is the clinic appointment?"


def configure(root, **settings):
    write(root, {".memsearch/config.json": json.dumps(settings)})


def hold_searches(page):
    page.route("**/results?*", lambda route: None)


def test_back_finds_the_search_that_was_running_when_a_result_was_clicked(page):
    box = page.get_by_label("Question or message")
    box.fill("ticket printer")
    expect(page.locator(".hit").first).to_contain_text("north office")
    hold_searches(page)
    box.fill("old barn")
    page.locator(".hit").first.click()
    expect(page.locator(".wanted")).to_be_visible()
    page.go_back()
    expect(box).to_have_value("old barn")
    expect(page.locator(".hit").first).to_contain_text("old barn")


def test_the_owners_block_never_stands_under_the_switch_of_a_group(page):
    page.goto(f"./?q={CLINIC}&as=main")
    expect(page.locator("pre.block")).to_contain_text("second Friday")
    hold_searches(page)
    page.get_by_text("As a group").click()
    assert "second Friday" not in page.locator("#results").text_content()
    page.get_by_role("link", name="History").click()
    page.go_back()
    expect(page.get_by_label("As a group")).to_be_checked()
    expect(page.locator("#results")).to_contain_text("a group chat")
    expect(page.locator("#results")).not_to_contain_text("second Friday")


def test_back_on_privacy_has_the_filter_of_its_list(page):
    page.goto("./privacy")
    page.get_by_text("Groups see").click()
    expect(page.locator(".readers li")).to_have_count(3)
    page.go_back()
    expect(page.locator(".readers li")).to_have_count(4)
    expect(page.locator("[name=seen][value='']")).to_be_checked()


def test_a_query_during_a_large_first_index_gets_results(stranger, tmp_path):
    notes = {
        f"memory/topics/{note}.md": bullets(*(f"Crate {note}-{line} went to stall {line}." for line in range(100)))
        for note in range(120)
    }
    with serving(write(tmp_path, notes | {NOTE: bullets("The heron nests by the weir.")})) as address:
        stranger.goto(address)
        stranger.get_by_label("Question or message").fill("heron")
        expect(stranger.locator(".hit, #results .error").first).to_contain_text("by the weir")
        expect(stranger.locator("#results")).to_contain_text("by their words alone")


def test_a_result_from_extra_paths_opens_its_note_to_read(page, root, tmp_path):
    write(tmp_path, {"vault/boats.md": "# Boats\n\n- The dinghy needs a new rudder.\n"})
    configure(root, extra_paths=[str(tmp_path / "vault")])
    page.goto("./?q=dinghy+rudder")
    page.locator(".hit").first.click()
    expect(page.locator(".wanted")).to_contain_text("new rudder")
    expect(page.locator("main")).to_contain_text("never edits")
    expect(page.locator("a.number")).to_have_count(0)


FILLER = [f"Step {number} of the routine was carried out as usual." for number in range(900)]
DEEP = [*FILLER[:700], "The heron nests by the weir.", *FILLER[700:]]


@pytest.mark.parametrize("text", ["```\n" + "\n".join(DEEP) + "\n```", " ".join(DEEP)], ids=["code", "one line"])
def test_a_result_from_deep_in_a_long_block_is_in_view(page, root, text):
    write(root, {NOTE: text + "\n"})
    page.goto("./?q=heron+weir")
    page.locator(".hit", has_text="heron").first.click()
    expect(page.locator("#cited")).to_be_attached()
    top = page.evaluate(
        "() => (window.find('heron nests', true), getSelection().getRangeAt(0).getBoundingClientRect().top)"
    )
    assert 0 < top < page.viewport_size["height"]
    assert abs(page.locator("#cited").bounding_box()["y"] - top) < page.viewport_size["height"] / 2


@pytest.mark.parametrize(
    "line",
    ["~~$900~~ $400", "src/__init__.py", "2*3*4 and 2**3 or 4**5", "src/**/a and lib/**/b", r"\\nas\_old\*.txt"],
)
def test_signs_are_shown_as_written(page, root, line):
    write(root, {NOTE: bullets(f"The **kiln** has {line}")})
    for view in ("topic?q=kiln", "?q=kiln", f"note?path={NOTE}"):
        page.goto(f"./{view}")
        expect(page.locator("main")).to_contain_text(f"The kiln has {line}", timeout=1000)


def test_any_group_shows_what_each_would_get(page, root):
    memory(root).remember("The choir rehearses in the boathouse.", session="group", chat="choir")
    memory(root).remember("Raffle tickets cost two euros.", session="group", chat="raffle")
    page.goto("./?q=where+does+the+choir+rehearse%3F&as=group")
    expect(page.locator("[name=chat]")).to_have_value("")
    expect(page.locator("#results h2").first).to_contain_text("the group chat choir")
    expect(page.locator("pre.block").first).to_contain_text("boathouse")


def test_secrets_has_those_of_the_files_that_hosts_load(page, root):
    write(root, {"TOOLS.md": bullets("CI uses ghp_" + "a1B2" * 9)})
    page.goto("./privacy/secrets")
    expect(page.locator(".said li")).to_contain_text(re.compile(r"CI uses \[REDACTED].*TOOLS.md:1.*Groups reach", re.S))


def test_a_failed_or_overdue_job_shows_on_every_view(page, root):
    run(root, "consolidate", "--today", TODAY, env={"MEMSEARCH_LLM_COMMAND": "/bin/false"}, check=False)
    setup = ".memsearch/.state/schedule.json"
    os.utime(write(root, {setup: json.dumps({"memsearch_format": 1, "jobs": ["capture"]})}) / setup, (1e9, 1e9))
    for view in ("", "topic", "replies", "review", "history", "privacy", "health", f"note?path={NOTE}"):
        page.goto(f"./{view}")
        expect(page.locator(".job")).to_contain_text(["capture job is overdue", "consolidate job failed"])


def test_replies_shows_what_was_given_and_why_until_it_is_forgotten(page, root):
    for message, session in (("thanks", "main"), (CLINIC, "subagent"), (CLINIC, "main")):
        memory(root).context(message, session=session)
    page.goto(f"./?q={CLINIC}&as=main")  # A trial is no reply.
    page.get_by_role("link", name="Replies").click()
    expect(page.locator(".reply > summary")).to_contain_text(["1 entry", "was relevant", "small talk"])
    expect(page.locator(".reply")).to_have_count(3)
    expect(page.locator(".hit")).to_contain_text("second Friday")
    expect(page.locator(".why summary")).to_contain_text("Why: ")
    memory(root).forget("clinic", session="main")
    page.reload()
    expect(page.locator(".reply").first).to_contain_text("1 entry has been changed or forgotten")
    assert "Friday" not in page.content()


def test_on_a_phone_no_name_is_squeezed_into_a_column_of_letters(page, root):
    group, name = "agent:main:telegram:group:-1001234567890123", "memory/projects/the-spring-fair-committee-minutes.md"
    memory(root).remember("The choir rehearses in the boathouse.", session="group", chat=group)
    memory(root).context("where does the choir rehearse?", session="group", chat=group)
    write(root, {name: bullets("The fair opens at nine."), "MEMORY.md": bullets("Rent is 900.", "Rent is 950.")})
    page.set_viewport_size({"width": 360, "height": 700})
    lines = "all => all.map(it => it.getBoundingClientRect().height / parseFloat(getComputedStyle(it).lineHeight))"
    for view in ("", "?q=choir+fair", "?q=choir&as=group", "topic?q=fair", "replies", "review", "history", "privacy"):
        page.goto(f"./{view}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        assert max(page.locator(".place, .badge, .file bdi").evaluate_all(lines), default=0) < 3.5, view
