import pytest

from agent_memsearch.api import AccessError, Memory
from support import TODAY, run, write

TOKEN = "ghp_" + "a1B2c3" * 6
NOTE = f"memory/{TODAY}.md"
NOTES = {
    "MEMORY.md": "- Mira is allergic to penicillin.\n"
    f"- Deploys go out on Tuesday. ({TODAY}) <!-- memsearch source={NOTE}:5 -->\n",
    "USER.md": "- Likes short answers.\n",
    "memory/2026-03-01.md": "- The buoy was repainted.\n",
    NOTE: f"# Log\n- Mira has a penicillin allergy.\n- CI uses {TOKEN}\n- The safe takes {TOKEN} <!-- private -->\n"
    "- Deploys go out on Tuesday.\n",
    "memory/dreaming/light/2026-03-02.md": "- The buoy was repainted.\n",
    "memory/salaries.md": "- Ida earns 51,000.\n",
}


def test_reach_and_flags(root):
    audit = Memory(write(root, NOTES), today=TODAY).audit("group")
    assert [(file.path, len(file.entries), file.hidden) for file in audit.files] == [
        ("USER.md", 1, 0),
        ("memory/2026-03-01.md", 1, 0),
        (NOTE, 3, 1),
    ]
    assert [(flag.kind, flag.path, flag.line) for flag in audit.flags] == [("credential", NOTE, 3), ("repeat", NOTE, 2)]
    assert (audit.flags[1].private.path, audit.flags[1].private.line) == ("MEMORY.md", 1)
    assert TOKEN not in repr(audit)


@pytest.mark.parametrize("session", ["group", "subagent"])
def test_it_lists_all_that_a_search_can_return(root, session):
    memory = Memory(write(root, NOTES), today=TODAY)
    files = memory.audit(session, repeats=False).files
    hits = memory.search("penicillin buoy deploys token answers CI", session=session, k=50).results
    assert {(hit.path, hit.start_line) for hit in hits} == {(f.path, e.start_line) for f in files for e in f.entries}


def test_a_fact_inside_a_longer_line_is_a_repeat_and_a_shared_topic_is_not(root):
    shared = "- Told the caterer that Mira is allergic to penicillin.\n- The pharmacy closes at six on Fridays.\n"
    audit = Memory(write(root, {"MEMORY.md": NOTES["MEMORY.md"], NOTE: shared})).audit()
    assert [flag.line for flag in audit.flags] == [1]


def test_a_short_fact_with_another_value_is_flagged(root):
    notes = {"MEMORY.md": "- The studio rent is 900 euros.\n", NOTE: "- The studio rent is 950 euros.\n"}
    assert [flag.line for flag in Memory(write(root, notes)).audit().flags] == [1]


@pytest.mark.parametrize("command", ["audit", "dedup"])
def test_a_long_list_of_findings_is_behind_a_flag(root, command):
    lines = "".join(f"- The ferry number {number} leaves from pier {number * 7}.\n" for number in range(1, 15))
    write(root, {"MEMORY.md": lines, NOTE: lines})
    few, every = run(root, command).stdout, run(root, command, "--all").stdout
    assert (few.count("The ferry"), every.count("The ferry")) == (10, 14) and "and 4 more; --all" in few


def test_the_command(root):
    printed = run(write(root, NOTES), "audit", "--session", "group", "--entries", "--today", TODAY).stdout
    assert f"{NOTE}:2 resembles MEMORY.md:1" in printed and "Likes short answers" in printed
    assert TOKEN not in printed and "safe" not in printed


def test_only_the_owner_audits(root):
    with pytest.raises(AccessError):
        Memory(root, env={"MEMSEARCH_SESSION": "group"}).audit("group")


def test_near_copies_are_found_in_every_groups_notes_and_the_sensitive_ones_lead(root):
    private = [
        "The staging gateway listens on port 8443.",
        "She takes lithium for her bipolar disorder.",
        "她欠银行三十万元贷款。",
    ]
    notes = {
        "MEMORY.md": "".join(f"- {line}\n" for line in private),
        "memory/2026-03-01.md": f"- {private[0]}\n",
        "memory/groups/choir/2026-03-02.md": "- Greta takes lithium for her bipolar disorder.\n",
        NOTE: "- 王芳欠银行三十万元贷款。\n",
    }
    flags = Memory(write(root, notes), today=TODAY).audit().flags
    assert {(flag.path, flag.private.line) for flag in flags} == {
        (path, line) for line, path in enumerate(notes) if line
    }
    assert flags[0].sensitive and "gateway" in flags[-1].text and not flags[-1].sensitive
