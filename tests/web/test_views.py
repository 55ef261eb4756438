"""Each view's main path, in a real browser."""

import pytest
from distilling_support import DECISION, bullets, memory, text_of
from web_support import LIKES, NOTE, press, serving, start_afresh

from support import TODAY, run, write

expect = pytest.importorskip("playwright.sync_api").expect

VIEWS = ["/", "/?q=fair", "/topic?q=spring+fair", "/review", "/history", "/privacy", "/health", f"/note?path={NOTE}"]
VIEWS += ["/replies", "/privacy/secrets", "/privacy/repeats", "/privacy/doubts", f"/line?path={NOTE}&line=5"]


def test_ask_searches_as_one_types_and_a_hit_opens_its_note_at_the_line(page):
    page.get_by_label("Question or message").press_sequentially("ticket printer")
    expect(page.locator(".hit").first).to_contain_text("north office")
    expect(page).to_have_url("./?q=ticket+printer")
    page.locator(".hit").first.click()
    expect(page.locator(".wanted")).to_contain_text("north office")
    expect(page.locator("article strong")).to_have_text("banners")
    assert page.get_by_text("اللافتات").evaluate("line => getComputedStyle(line).direction") == "rtl"


def test_ask_filters_by_layer_and_dates(page):
    page.get_by_label("Question or message").fill("spring fair")
    page.locator("[name=until]").fill("2026-02-28")
    expect(page.locator(".hit")).to_have_count(1)
    expect(page.locator(".hit")).to_contain_text("old barn")
    page.locator("[name=until]").fill("")
    page.get_by_label("Layer").select_option("long-term")
    expect(page.locator(".hit")).to_contain_text(["clinic"])


def test_ask_shows_each_session_its_exact_block_and_why(page, root):
    message = "When is the clinic appointment?"
    page.get_by_label("Question or message").fill(message)
    page.get_by_text("As main").click()
    expect(page.locator("pre.block")).to_contain_text("second Friday")
    assert page.locator("pre.block").text_content() == memory(root).context(message, session="main").text
    page.locator(".why summary").first.click()
    expect(page.locator(".why").first).to_contain_text("Words in common")
    for label, who in (("As a group", "a group chat"), ("As a subagent", "a subagent")):
        page.get_by_text(label).click()
        expect(page.locator("#results")).to_contain_text(who)
        expect(page.locator("#results")).not_to_contain_text("second Friday")


def test_topic_has_a_timeline_that_leads_to_its_sources(page):
    page.get_by_role("link", name="Topic", exact=True).click()
    page.get_by_label("Topic").fill("spring fair")
    press(page, "Show")
    expect(page.locator(".timeline time")).to_have_text(["14 Mar 2026", "2 Feb 2026"])
    page.locator(".timeline .place").last.click()
    expect(page.locator(".wanted")).to_contain_text("old barn")


def test_review_by_keyboard_edits_accepts_and_rejects(page, root, proposals):
    expect(proposals.first.locator(".sources .wanted")).to_contain_text(LIKES[0])
    page.keyboard.type("je")
    page.keyboard.type(" Near the front.")
    page.keyboard.press("Control+Enter")
    expect(proposals).to_have_count(2)
    expect(proposals.first).to_be_focused()
    page.keyboard.press("r")
    expect(proposals).to_have_count(1)
    assert f"{LIKES[0]} Near the front." in text_of(root, "USER.md") and "milk" not in text_of(root, "USER.md")


def test_review_accepts_several_together(page, root, proposals):
    page.get_by_label("All on this page").check()
    press(page, "Accept ticked")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    assert all(line in text_of(root, "USER.md") for line in LIKES)


def test_one_click_settles_two_facts(page, root):
    write(
        root,
        {"MEMORY.md": bullets("The staging server listens on port 8080.", "The staging server listens on port 8443.")},
    )
    page.goto("./review")
    page.get_by_role("button", name="Only this is true").last.click()
    expect(page.locator(".outcome")).to_contain_text("taken out")
    assert text_of(root) == bullets("The staging server listens on port 8443.")


def test_history_shows_a_night_as_a_diff_and_undoes_it(page, root):
    write(root, {f"memory/{TODAY}.md": bullets(DECISION)})
    before = text_of(root)
    memory(root).consolidate()
    page.goto("./history")
    expect(page.locator(".event").first).to_contain_text("Nightly consolidation")
    page.locator(".added", has_text=DECISION).get_by_role("link").click()
    expect(page.locator("#text")).to_contain_text(DECISION)
    page.go_back()
    press(page, "Undo…")
    expect(page.locator(".removed", has_text=DECISION)).to_be_visible()
    assert DECISION in text_of(root)
    press(page, "Undo it")
    expect(page.get_by_text("Undone by change")).to_be_visible()
    assert text_of(root) == before


@pytest.mark.parametrize(
    ("ask", "confirm", "after"),
    [
        ("Correct…", "Correct it", "~~The ticket printer is in the north office.~~"),
        ("Forget here…", "Forget it", "Monday.\n- 春季"),
        ("Forget everywhere…", "Forget all of it", "Monday.\n- 春季"),
        ("Make private…", "Make it private", "north office. <!-- private -->"),
    ],
)
def test_a_line_is_changed_only_after_the_change_is_shown(page, root, ask, confirm, after):
    before = text_of(root, NOTE)
    page.goto(f"./note?path={NOTE}")
    page.get_by_label("Change line 5").click()
    page.locator("#text").fill("The ticket printer is in the south office.")
    press(page, ask)
    expect(page.locator(".removed").first).to_contain_text("north office")
    assert text_of(root, NOTE) == before
    press(page, confirm)
    expect(page.locator(".outcome")).to_be_visible()
    assert after in text_of(root, NOTE) and memory(root).history(session="main")


def test_privacy_says_who_sees_what_masks_secrets_and_lists_doubts(page, root):
    secret = "ghp_" + "a1B2" * 9
    clinic = "The clinic appointment is every second Friday."
    write(root, {f"memory/{TODAY}.md": bullets(f"CI uses {secret}", "The rent went up <!-- privat? -->", clinic)})
    page.goto("./privacy")
    expect(page.locator(".readers li", has_text="MEMORY.md").first).to_contain_text("Main only")
    expect(page.locator(".readers li", has_text=TODAY)).to_contain_text("Groups, subagents")
    for tab, said in (("Secrets", "CI uses [REDACTED]"), ("Repeats", clinic), ("Doubts", f"memory/{TODAY}.md:2")):
        page.get_by_role("link", name=tab).click()
        expect(page.locator("main")).to_contain_text(said)
    for address in ("/privacy/secrets", f"/note?path=memory/{TODAY}.md", f"/line?path=memory/{TODAY}.md&line=1"):
        assert secret not in page.goto(f".{address}").text()


def test_health_has_charts_limits_and_a_jobs_failure(page, root):
    run(root, "consolidate", "--today", TODAY, env={"MEMSEARCH_LLM_COMMAND": "/bin/false"}, check=False)
    page.goto("./health")
    expect(page.locator(".chart")).to_have_count(2)
    expect(page.locator(".gauge").first).to_contain_text("4 of 500 lines")
    expect(page.locator(".jobs")).to_contain_text("llm_command failed")
    press(page, "doctor")
    expect(page.locator("main")).to_contain_text("permissions: ok")


def test_no_view_lists_everything_at_once(page, root):
    write(root, {f"memory/topics/{n}.md": "" for n in range(100)} | {NOTE: "- The same line.\n" * 1000})
    page.goto("./privacy")
    expect(page.locator(".readers li")).to_have_count(40)
    page.goto(f"./note?path={NOTE}&line=900")
    expect(page.locator(".wanted")).to_be_in_viewport()
    assert page.locator(".passage").count() <= 300


def test_every_view_fits_a_phone_and_has_a_dark_form(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for view in VIEWS:
        page.goto(f".{view}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).color"))
    assert len(colours) == 2


def test_an_empty_view_says_what_to_do(page, root):
    start_afresh(root, {})
    for view in ("/", "/replies", "/review", "/history", "/privacy", "/health"):
        page.goto(f".{view}")
        expect(page.locator(".empty code").first).to_contain_text("memsearch")


def test_the_index_is_built_behind_a_progress_bar(stranger, tmp_path):
    lines = (f"Crate {number} of apples went to stall {number * 7} of the market." for number in range(600))
    with serving(write(tmp_path, {NOTE: bullets(*lines)})) as address:
        stranger.goto(address)
        expect(stranger.locator(".building progress")).to_be_visible()
        expect(stranger.locator(".building")).to_have_count(0)


def test_a_line_is_followed_after_an_edit_and_its_annotations_are_added_and_removed(page, root):
    page.goto(f"note?path={NOTE}")
    write(root, {NOTE: text_of(root, NOTE).replace("## Spring fair\n", "## Spring fair\n- A new first line.\n")})
    page.get_by_label("Change line 5").click()
    expect(page.locator(".wanted")).to_contain_text("ticket printer")
    page.get_by_label("Cues are messages").fill("print the tickets\nwhere do I go first")
    page.get_by_role("button", name="Add cues").click()
    expect(page.locator(".outcome")).to_be_visible()
    page.get_by_label("If a later line").fill("MEMORY.md:4")
    page.get_by_role("button", name="It was replaced").click()
    expect(page.locator("main")).to_contain_text("It was replaced by")
    listed = run(root, "annotate", "--list").stdout
    assert f"{NOTE}:6" in listed and "replaced by MEMORY.md:4" in listed and "cue: print the tickets" in listed
    page.get_by_role("button", name="It still holds").click()
    page.get_by_role("button", name="Remove all").click()
    expect(page.get_by_role("button", name="Remove all")).to_have_count(0)
    assert run(root, "annotate", "--list").stdout == "No annotations.\n"
