"""A change on the page happens once, is what was shown, loses nothing typed, and can be taken back."""

import re

import pytest
from distilling_support import PRIVATE_NOTE, bullets, memory, text_of
from web_support import LIKES, NOTE, press

from support import TODAY, write

expect = pytest.importorskip("playwright.sync_api").expect

PORTS = "## Staging\n" + bullets("The staging server listens on port 8080.", "The staging server listens on port 8443.")
SECRET = "ghp_" + "a1B2" * 9


def click_twice(page, name, pause):
    """At one spot, whatever has come to be there by the second time."""
    button = page.get_by_role("button", name=name, exact=True).first
    button.click(trial=True)
    box = button.bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(pause)


def commands(root):
    return [event.command for event in memory(root).history(session="main")]


@pytest.mark.parametrize("pause", [0, 150, 350, 450])
@pytest.mark.parametrize("verb", ["Accept", "Reject"])
def test_a_double_click_decides_one_proposal(page, root, proposals, verb, pause):
    click_twice(page, verb, pause)
    expect(page.locator(".outcome")).to_contain_text(f"{verb}ed 1 proposal.")
    expect(proposals).to_have_count(2)
    assert commands(root) == ["review", "consolidate"]


@pytest.mark.parametrize("pause", [0, 350])
@pytest.mark.parametrize(("ask", "confirm"), [("Forget here…", "Forget it"), ("Make private…", "Make it private")])
def test_a_double_click_makes_one_change_and_shows_its_banner(page, root, ask, confirm, pause):
    before = text_of(root, NOTE)
    page.goto(f"./line?path={NOTE}&line=5")
    click_twice(page, ask, pause)
    expect(page.locator("dialog .removed")).to_be_visible()
    assert commands(root) == []
    click_twice(page, confirm, pause)
    expect(page.locator(".outcome")).to_be_visible()
    press(page, "Undo…")
    click_twice(page, "Undo it", pause)
    expect(page.locator(".outcome")).to_contain_text("taken back")
    assert len(commands(root)) == 2 and text_of(root, NOTE) == before


def test_back_after_a_change_leads_to_the_same_place_with_no_form_to_send_again(page, root):
    write(root, {NOTE: bullets(*(f"Stall {number} sells apples." for number in range(1, 200)))})
    page.goto(f"./note?path={NOTE}")
    page.get_by_label("Change line 120").click()
    expect(page.locator("#text")).to_be_visible()
    address = page.url
    press(page, "Forget here…")
    press(page, "Forget it")
    expect(page.locator(".outcome")).to_be_visible()
    expect(page.locator(".wanted")).to_have_count(0)
    page.go_back()
    expect(page.get_by_text("Stall 121 sells")).to_be_in_viewport()
    expect(page.locator(".outcome, .wanted")).to_have_count(0)
    page.goto(address)
    expect(page.locator(".gone")).to_be_in_viewport()
    expect(page.locator(".wanted")).to_have_count(0)
    assert commands(root) == ["forget"]


def test_back_after_a_decision_shows_what_waits_now(page, proposals):
    proposals.first.get_by_role("button", name="Reject").click()
    expect(proposals).to_have_count(2)
    page.go_back()
    expect(proposals).to_have_count(2)
    expect(page.locator(".outcome")).to_have_count(0)


@pytest.mark.parametrize("verb", ["Accept", "Reject"])
def test_undoing_a_decision_brings_the_proposal_back(page, root, proposals, verb):
    before = text_of(root, "USER.md")
    proposals.first.get_by_role("button", name=verb).click()
    expect(proposals).to_have_count(2)
    press(page, "Undo…")
    expect(page.locator("dialog")).to_contain_text("waits again")
    press(page, "Undo it")
    expect(proposals).to_have_count(3)
    assert text_of(root, "USER.md") == before


def test_a_pair_shows_headings_and_dates_and_both_are_true_can_be_undone(page, root):
    write(root, {"MEMORY.md": PORTS.replace("8443.", "8443. (2026-03-01) <!-- memsearch origin=owner -->")})
    page.goto("./review")
    expect(page.locator(".pair > div")).to_contain_text(["Under Staging"] * 2)
    expect(page.locator(".pair > div")).to_contain_text(["No date", "1 Mar 2026"])
    press(page, "Both are true")
    expect(page.locator(".pair")).to_have_count(0)
    page.get_by_role("link", name="History").click()
    expect(page.locator(".event")).to_contain_text("both true")
    press(page, "Undo…")
    press(page, "Undo it")
    expect(page.locator(".outcome")).to_be_visible()
    page.goto("./review")
    expect(page.locator(".pair")).to_have_count(1)


def test_a_proposal_whose_line_was_edited_is_refused_with_the_reason(page, root):
    rule = "Always send the invoices on Monday."
    write(root, {"MEMORY.md": bullets(rule), NOTE: bullets("Invoices are no longer sent on Monday.")})
    plan = [{"op": "remove", "path": "MEMORY.md", "old": rule, "sources": [{"path": NOTE, "line": 1}]}]
    memory(root).consolidate(plan=plan)
    page.goto("./review")
    write(root, {"MEMORY.md": (edited := bullets("Always send the invoices on Monday morning."))})
    page.locator(".proposal").get_by_role("button", name="Accept").click()
    expect(page.locator("dialog")).to_contain_text("has been edited or removed since")
    assert text_of(root) == edited and len(memory(root).review().proposals) == 1


@pytest.mark.parametrize("verb", ["Accept", "Reject"])
def test_what_the_agent_appends_to_a_source_stops_no_decision(page, root, proposals, verb):
    write(root, {PRIVATE_NOTE: text_of(root, PRIVATE_NOTE) + bullets("Ordered paper.")})
    proposals.first.get_by_role("button", name=verb).click()
    expect(proposals).to_have_count(2)


def test_typed_text_and_ticks_outlast_settling_a_pair_and_a_look_at_a_source(page, root, proposals):
    write(root, {"MEMORY.md": PORTS})
    page.reload()
    proposals.first.locator("textarea").fill("Sits by the aisle.")
    for card in (1, 2):
        proposals.nth(card).get_by_role("checkbox").check()
    press(page, "Only this is true")
    expect(page.locator(".pair")).to_have_count(0)
    proposals.first.locator(".sources .place").click()
    page.go_back()
    expect(proposals.first.locator("textarea")).to_have_value("Sits by the aisle.")
    press(page, "Accept ticked")
    expect(proposals).to_have_count(1)
    assert [line in text_of(root, "USER.md") for line in LIKES].count(True) == 2


def test_cancelling_a_preview_keeps_the_typed_text(page, root):
    page.goto(f"./line?path={NOTE}&line=5")
    page.locator("#text").fill("The printer is upstairs.")
    press(page, "Correct…")
    press(page, "Cancel")
    expect(page.locator("dialog")).to_be_hidden()
    expect(page.locator("#text")).to_have_value("The printer is upstairs.")
    assert commands(root) == []


def test_a_typed_correction_outlasts_a_look_at_the_line_that_changed_under_it(page, root):
    page.goto(f"./line?path={NOTE}&line=5")
    page.locator("#text").fill("The printer is upstairs.")
    write(root, {NOTE: text_of(root, NOTE).replace("north office", "south office")})
    press(page, "Correct…")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="See the note as it is now").click()
    expect(opened.value.get_by_text("south office")).to_be_visible()
    press(page, "Close")
    expect(page.locator("#text")).to_have_value("The printer is upstairs.")


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ("# 2026-03-14\n", "# 2026-03-14\n- A new first line.\n", None),
        ("north office", "south office", "was changed or removed since it was shown"),
        ("office.\n", "office.\n  - Its key is with Noor.\n", "was changed or removed since it was shown"),
    ],
)
def test_a_change_goes_through_only_if_it_is_still_the_one_that_was_shown(page, root, old, new, refusal):
    page.goto(f"./line?path={NOTE}&line=5")
    press(page, "Forget here…")
    expect(page.locator(".removed")).to_be_visible()
    write(root, {NOTE: (edited := text_of(root, NOTE).replace(old, new))})
    press(page, "Forget it")
    expect(page.locator("dialog" if refusal else ".outcome")).to_contain_text(refusal or "forgotten")
    assert text_of(root, NOTE) == (
        edited if refusal else edited.replace("- The ticket printer is in the north office.\n", "")
    )


def test_a_section_that_grew_after_its_preview_is_not_forgotten(page, root):
    page.goto(f"./line?path={NOTE}&line=3")
    press(page, "Forget here…")
    expect(page.locator(".removed").first).to_be_visible()
    write(root, {NOTE: (grown := text_of(root, NOTE) + bullets("The band is booked."))})
    press(page, "Forget it")
    expect(page.locator("dialog")).to_contain_text("other lines than those you were shown")
    assert text_of(root, NOTE) == grown


def test_a_correction_keeps_the_comment(page, root):
    write(root, {"MEMORY.md": bullets("The rent is 900 euros. <!-- see the lease -->")})
    page.goto("./line?path=MEMORY.md&line=1")
    page.locator("#text").fill("The rent is 950 euros.")
    press(page, "Correct…")
    press(page, "Correct it")
    expect(page.locator(".wanted")).to_contain_text("950 euros")
    expect(page.locator(".wanted")).to_contain_text("see the lease")


def test_forgetting_a_line_with_a_secret_everywhere_spares_other_secrets(page, root):
    other = bullets(f"CI uses {SECRET[:-4]}zZ9y")
    write(root, {"MEMORY.md": bullets(f"CI uses {SECRET}"), NOTE: bullets(f"CI uses {SECRET}") + other})
    page.goto("./line?path=MEMORY.md&line=1")
    press(page, "Forget everywhere…")
    expect(page.locator(".removed")).to_have_count(2)
    assert SECRET not in page.content()
    press(page, "Forget all of it")
    expect(page.locator(".outcome")).to_be_visible()
    assert (text_of(root), text_of(root, NOTE)) == ("", other)


@pytest.mark.parametrize(("button", "left"), [("Keep it private", " <!-- private -->"), ("Share it", "")])
def test_one_click_settles_a_doubtful_mark(page, root, button, left):
    write(root, {f"memory/{TODAY}.md": bullets("The rent went up <!-- privat? -->")})
    page.goto("./privacy/doubts")
    expect(page.locator("main")).to_contain_text("The rent went up <!-- privat? -->")
    press(page, button)
    expect(page.get_by_text("There are no doubts")).to_be_visible()
    assert text_of(root, f"memory/{TODAY}.md") == bullets(f"The rent went up{left}")


def test_one_click_shares_a_line_again_but_more_is_shown_first(page, root):
    write(root, {NOTE: "- The rent went up. <!-- private -->\n\n## Health <!-- private -->\n- A cough.\n- A rash.\n"})
    page.goto(f"./line?path={NOTE}&line=1")
    press(page, "Share it again")
    expect(page.locator(".outcome")).to_contain_text(re.compile("no longer marked.*The rent went up", re.S))
    page.get_by_label("Change line 4").click()
    expect(page.locator(".heading .badge")).to_have_text("Main only")
    press(page, "Share it again")
    expect(page.locator("dialog")).to_contain_text("(groups see it too): A rash.")
    assert memory(root).show(NOTE, session="group").text.strip() == "- The rent went up."


def test_a_diff_numbers_old_lines_as_they_stood(page, root):
    write(root, {NOTE: bullets("Zebra one.", "Stays.", "Zebra two.", "Stays too.", "Zebra three.")})
    memory(root).forget("zebra", session="main")
    page.goto("./history")
    expect(page.locator(".removed .number")).to_have_text(["1", "3", "5"])
