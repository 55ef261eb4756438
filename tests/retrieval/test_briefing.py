from agent_memsearch.api import Memory
from support import TODAY, run, run_json, write

ORCHARD = {
    "MEMORY.md": (
        "- Orchard is our largest customer\n- Never ring Orchard before ten\n- Tea is kept in the left cupboard\n"
    ),
    "memory/2026-01-05.md": "- Orchard visited the workshop\n",
    "memory/2026-02-01.md": "- Orchard asked for a discount\n- Fixed the door\n",
    "memory/2026-02-10.md": "- We decided to give Orchard free delivery, because a discount would spread\n",
    "memory/2026-03-02.md": "- Orchard signed for another year\n- [ ] Post Orchard the countersigned copy\n",
}


def test_a_briefing_gives_what_holds_then_rules_decisions_open_items_and_history(root):
    assert run(write(root, ORCHARD), "about", "Orchard").stdout.splitlines() == [
        "Now",
        "- Orchard is our largest customer  [MEMORY.md:1]",
        "- 2026-03-02  Orchard signed for another year  [memory/2026-03-02.md:1]",
        "",
        "Rules",
        "- Never ring Orchard before ten  [MEMORY.md:2]",
        "",
        "Decisions",
        "- 2026-02-10  We decided to give Orchard free delivery, because a discount would spread"
        "  [memory/2026-02-10.md:1]",
        "",
        "Open",
        "- 2026-03-02  [ ] Post Orchard the countersigned copy  [memory/2026-03-02.md:2]",
        "",
        "History",
        "- 2026-01-05  Orchard visited the workshop  [memory/2026-01-05.md:1]",
        "- 2026-02-01  Orchard asked for a discount  [memory/2026-02-01.md:1]",
    ]


def test_the_passages_are_given_by_layer_too(root):
    found = run_json(write(root, ORCHARD | {"USER.md": "- Used to work at Orchard\n"}), "about", "Orchard")
    sizes = {name: len(found[name]) for name in ("long_term", "profile", "timeline", "notes")}
    assert sizes == {"long_term": 2, "profile": 1, "timeline": 5, "notes": 0}
    assert sum(map(len, found["briefing"].values())) == 8


def test_a_group_is_briefed_from_shared_notes_alone(root):
    found = Memory(write(root, ORCHARD)).about("Orchard", session="group")
    paths = {result.path for part in found.briefing.parts().values() for result in part}
    assert paths == ORCHARD.keys() - {"MEMORY.md"}


def test_an_unknown_topic_says_so(root):
    assert run(write(root, ORCHARD), "about", "volcanoes").stdout == "Memory holds nothing about volcanoes.\n"


def test_a_busy_topic_does_not_bury_the_line_that_ended_it(root):
    parts = ["pump", "valve", "filter", "hose", "timer", "tank", "nozzle", "gauge", "lid", "float"]
    doings = ["Cleaned", "Measured", "Tightened", "Painted", "Tested", "Moved"]
    files = {
        f"memory/2026-01-{day + 1:02}.md": "".join(f"- {doing} the {part} of Drizzle\n" for doing in doings)
        for day, part in enumerate(parts)
    }
    files["MEMORY.md"] = "- Drizzle was shut down for good on 2026-02-03; the beds are watered by hand\n"
    page = run(write(root, files), "about", "Drizzle", "--today", TODAY).stdout
    assert page.splitlines()[:2] == ["Now", f"{files['MEMORY.md'].strip()}  [MEMORY.md:1]"]


def test_an_outdated_line_appears_only_as_such(root):
    files = {
        "memory/2026-02-01.md": "- The metrics server listens on port 7001\n",
        "memory/2026-03-01.md": "- The metrics server now listens on port 7002\n",
    }
    briefing = Memory(write(root, files)).about("metrics server", session="main").briefing
    assert [result.path for result in briefing.now] == ["memory/2026-03-01.md"]
    assert "7001 (superseded)" in run(root, "about", "metrics server").stdout
