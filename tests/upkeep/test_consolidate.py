"""`consolidate` with the built-in distiller."""

import json

import pytest
from distilling_support import (
    CHORE,
    DECISION,
    LESSON,
    NOTE,
    PREFERENCE,
    PRIVATE_NOTE,
    SECRET_PREFERENCE,
    bullets,
    memory,
    notes_of,
    text_of,
)

from agent_memsearch.api import AccessError, Memory
from support import TODAY, run, write

LOG = "memory/consolidation-log.md"
ARCHIVE = "memory/private/memory-archive.md"
BUILD_LOG = """\
## Build
$ npm run build
npm WARN deprecated left-pad@1.3.0: always use String.prototype.padStart()
added 212 packages in 4s
```
error: you must never import this module directly
```
## Lessons learned
"""
DECISIONS = [
    "Decided to host the wiki on our own server, because the hosted plan doubled in price.",
    "Decided to ship parcels by rail instead of by road, because it halves the cost.",
    "We chose Figma as the only design tool, since the agency already uses it.",
    "Agreed to stop selling gift cards for good, because fraud ate the margin.",
    "Decided to write all firmware in Rust rather than C, because of memory safety.",
    "Settled on quarterly board meetings instead of monthly ones, to save preparation.",
]


def test_the_command_promotes_logs_reindexes_and_says_so_last(root):
    write(root, {NOTE: bullets(CHORE, DECISION, PREFERENCE) + BUILD_LOG})
    assert run(root, "consolidate", "--today", TODAY).stdout.endswith("\nCONSOLIDATION_COMPLETE\n")
    promoted = [line for line in text_of(root).split("\n") if line.startswith("- ")]
    assert promoted == [f"- {DECISION} (2026-03-14) <!-- memsearch source={NOTE}:2 -->"]
    assert PREFERENCE in text_of(root, "USER.md")
    assert "added 2" in text_of(root, LOG)
    assert memory(root).index().embedded == 0


def test_counts_show_no_text_and_a_dry_run_changes_nothing(root):
    write(root, {NOTE: bullets(DECISION)})
    before = sorted(root.rglob("*"))
    printed = run(root, "consolidate", "--today", TODAY, "--dry-run", "--counts").stdout
    assert printed == "notes 1, added 1, updated 0, removed 0, archived 0, moved 0, proposed 0\n"
    assert sorted(root.rglob("*")) == before


def test_generated_copies_count_for_nothing_and_a_second_run_changes_nothing(root):
    dreamt = f"<!-- openclaw:dreaming:rem:start -->\n- {LESSON}\n<!-- openclaw:dreaming:rem:end -->\n"
    copies = ["DREAMS.md", "memory/dreaming/light/2026-03-14.md", "memory/.dreams/2026-03-14.md"]
    write(root, {NOTE: bullets(DECISION) + dreamt} | dict.fromkeys(copies, bullets(DECISION, LESSON)))
    (change,) = memory(root).consolidate().changes
    assert (change.text, [source.path for source in change.sources]) == (DECISION, [NOTE])
    before = notes_of(root)
    assert memory(root).consolidate().changes == ()
    assert notes_of(root) == before


def test_what_is_known_or_repeated_is_written_once_under_the_files_own_heading(root):
    write(root, {"MEMORY.md": f"## Lessons\n- Measure first.\n\n## Stack\n- {DECISION}\n"})
    write(root, {NOTE: bullets(DECISION, LESSON), "memory/2026-03-13.md": bullets(LESSON)})
    (change,) = memory(root).consolidate().changes
    assert (change.text, change.heading, len(change.sources)) == (LESSON, "Lessons", 2)


def test_a_changed_fact_replaces_the_old_one_and_both_are_logged(root):
    old, new = "The staging database listens on port 5432.", "The staging database now listens on port 6543."
    write(root, {"MEMORY.md": bullets(old, "The office is in Leeds."), NOTE: bullets(new)})
    assert memory(root).consolidate().counts["updated"] == 1
    assert "5432" not in text_of(root) and new in text_of(root) and "Leeds" in text_of(root)
    assert old in text_of(root, LOG) and new in text_of(root, LOG)


def test_a_changed_preference_leaves_no_stale_copy_in_memory(root):
    write(root, {"MEMORY.md": bullets("The user prefers meetings at 10:00.")})
    write(root, {NOTE: bullets("The user now prefers meetings at 15:00.")})
    memory(root).consolidate()
    assert "15:00" in text_of(root, "USER.md") and "10:00" not in text_of(root)


def test_only_the_latest_of_a_weeks_versions_is_promoted(root):
    old, new = (f"Decided to keep the logs for {days}, because of the audit." for days in ("30 days", "90 days now"))
    write(root, {"memory/2026-03-10.md": bullets(old), NOTE: bullets(new)})
    assert [change.text for change in memory(root).consolidate().changes] == [new]


@pytest.mark.parametrize(
    "kept",
    [
        "<!-- openclaw:dreaming:deep:start -->\n- {}\n<!-- openclaw:dreaming:deep:end -->\n",
        "## Promoted From Short-Term Memory (2026-03-01)\n<!-- openclaw-memory-promotion:k -->\n- {}\n",
        "- {}\n  - Ask Ines before changing it.\n",
        "## 2026-03-15\n- {}\n",
    ],
)
def test_managed_nested_and_newer_entries_stay_as_they_are(root, kept):
    kept = kept.format("The staging database listens on port 5432.")
    write(root, {"MEMORY.md": kept, NOTE: bullets("The staging database now listens on port 6543.")})
    memory(root).consolidate()
    assert text_of(root).startswith(kept)


def test_a_deleted_line_stays_away_even_if_a_later_note_repeats_it(root):
    write(root, {NOTE: bullets(DECISION)})
    memory(root).consolidate()
    write(root, {"MEMORY.md": "# Memory\n", "memory/2026-03-16.md": bullets(DECISION)})
    assert memory(root, "2026-03-16").consolidate().changes == ()
    assert memory(root, "2026-03-30").compress().counts["added"] == 0
    assert memory(root, "2026-03-30").consolidate(since="2026-03-01", again=True).counts["added"] == 1


def test_a_forgotten_line_stays_away(root):
    write(root, {"MEMORY.md": bullets(DECISION)})
    memory(root).forget(DECISION, session="main")
    write(root, {NOTE: bullets(DECISION)})
    assert memory(root).consolidate(again=True).changes == ()


def test_undo_takes_a_run_back(root):
    write(root, {"MEMORY.md": "# Memory\r\n\r\n- The office is in Leeds.", NOTE: bullets(DECISION, PREFERENCE)})
    before = notes_of(root)
    memory(root).undo(memory(root).consolidate().id, session="main")
    assert notes_of(root) == before


def test_missed_nights_are_made_up_for(root):
    write(root, {"memory/2026-02-01.md": bullets(LESSON)})
    assert memory(root, "2026-02-20").consolidate().changes == ()
    write(root, {"memory/2026-02-22.md": bullets(DECISION)})
    assert [change.text for change in memory(root).consolidate().changes] == [DECISION]


def test_an_unreadable_note_is_named_and_read_once_it_is_mended(root):
    write(root, {NOTE: bullets(DECISION).encode("utf-16"), "memory/2026-03-13.md": bullets(LESSON)})
    result = memory(root).consolidate()
    assert result.counts["added"] == 1 and result.notices == (f"{NOTE} is not UTF-8; save it as UTF-8",)
    memory(root, "2026-04-10").consolidate()
    write(root, {NOTE: bullets(DECISION)})
    assert memory(root, "2026-04-11").consolidate().counts["added"] == 1


def test_a_failure_prints_no_completion_line(root):
    write(root, {NOTE: bullets(DECISION), "MEMORY.md": "- café\n".encode("latin-1")})
    done = run(root, "consolidate", "--today", TODAY, check=False)
    assert (done.returncode, done.stdout) == (1, "") and "MEMORY.md is not UTF-8" in done.stderr


def test_the_same_trouble_on_three_days_is_a_pattern(root):
    trouble = "The photo sync failed with a timeout after {} minutes; reran it."
    write(root, {f"memory/2026-03-{day}.md": bullets(trouble.format(day), CHORE) for day in (10, 12, 14)})
    (change,) = memory(root).consolidate().changes
    assert (change.text, len(change.sources)) == ("Recurring: " + trouble.format(14), 3)


def test_a_chinese_workspace_gets_chinese_headings(root):
    decision = "决定以后所有报表都用 PostgreSQL 生成，因为 Excel 太容易出错。"
    write(root, {NOTE: "# 日志\n" + bullets("今天回复了三封邮件。", decision)})
    memory(root).consolidate()
    assert f"## 重要决定\n- {decision}" in text_of(root) and "邮件" not in text_of(root)


def test_a_nearly_full_file_stays_within_its_limit_and_keeps_every_hand_written_line(root):
    by_hand = "".join(
        f"- Shelf {number:03} of the store room holds {'spare parts, ' * 12}etc.\n" for number in range(99)
    )
    by_hand += "x" * (19_800 - len(by_hand) - 1) + "\n"
    write(
        root, {"MEMORY.md": by_hand} | {f"memory/2026-02-{14 + n * 2}.md": bullets(d) for n, d in enumerate(DECISIONS)}
    )
    result = memory(root).consolidate(since="2026-02-13")
    assert len(text_of(root)) < 20_000 and text_of(root).startswith(by_hand)
    assert all(decision in text_of(root) + text_of(root, ARCHIVE) for decision in DECISIONS[:5])
    assert "MEMORY.md is full" in result.notices[0]


def test_our_oldest_entries_make_room_but_not_one_that_a_person_reworded(root, monkeypatch):
    write(root, {f"memory/2026-03-{10 + n}.md": bullets(d) for n, d in enumerate(DECISIONS[:3])})
    memory(root).consolidate()
    write(root, {"MEMORY.md": text_of(root).replace("doubled", "tripled"), NOTE: bullets(DECISIONS[3])})
    monkeypatch.setenv("MEMSEARCH_MEMORY_MAX_LINES", str(text_of(root).count("\n") + 1))
    assert memory(root).consolidate().counts["archived"] == 1
    assert "tripled" in text_of(root) and "by rail" not in text_of(root) and DECISIONS[3] in text_of(root)
    found = memory(root).search("parcels by rail", session="main")[0]
    assert ARCHIVE in [place.path for place in (found, *found.also)]
    assert ARCHIVE not in repr(memory(root).search("parcels by rail", session="group"))


def test_hand_written_lines_over_the_limit_are_reported_and_kept(root, monkeypatch):
    monkeypatch.setenv("MEMSEARCH_USER_MAX_CHARS", "20")
    write(root, {"USER.md": "- Lives in Ghent with two cats.\n"})
    assert "USER.md has 32 characters against a limit of 20" in memory(root).consolidate().notices[0]
    assert text_of(root, "USER.md") == "- Lives in Ghent with two cats.\n"


def test_someone_elses_preference_is_not_the_users(root):
    write(root, {"USER.md": "- Name: Noor\n", NOTE: bullets("Felix prefers phone calls to email.")})
    assert [change.path for change in memory(root).consolidate().changes] == ["MEMORY.md"]


def test_a_private_preference_goes_to_memory_and_waits_for_review(root):
    write(root, {PRIVATE_NOTE: bullets(SECRET_PREFERENCE), NOTE: f"- {PREFERENCE} <!-- private -->\n"})
    assert memory(root).consolidate().counts["proposed"] == 2
    assert SECRET_PREFERENCE in text_of(root) and not (root / "USER.md").exists()
    assert f"2. Add in USER.md, from {PRIVATE_NOTE}:1 (private" in run(root, "review").stdout

    result = json.loads(run(root, "review", "--accept", "1", "--reject", "all", "--json").stdout)
    assert (result["accepted"], result["rejected"], result["proposals"]) == ([1], [2], [])
    assert PREFERENCE in text_of(root, "USER.md") and "fertility" not in text_of(root, "USER.md")
    memory(root, "2026-03-30").compress()
    assert memory(root).review().proposals == ()


def test_review_names_a_wrong_id_and_changes_nothing(root):
    write(root, {PRIVATE_NOTE: bullets(SECRET_PREFERENCE)})
    memory(root).consolidate()
    assert "no proposal 7 is waiting" in run(root, "review", "--accept", "1,7", check=False).stderr
    assert memory(root).review(accept="all", dry_run=True).changes[0].text == SECRET_PREFERENCE
    assert len(memory(root).review().proposals) == 1 and not (root / "USER.md").exists()


def test_a_purge_reaches_the_review_queue(root):
    write(root, {PRIVATE_NOTE: bullets(SECRET_PREFERENCE)})
    memory(root).consolidate()
    memory(root).forget(SECRET_PREFERENCE, session="main", purge=True)
    assert not [path for path in root.rglob("*") if path.is_file() and b"fertility" in path.read_bytes()]


@pytest.mark.parametrize("name", ["consolidation.json", "promoted.json", "proposals.json"])
@pytest.mark.parametrize("damaged", ['{"memsearch_format": 1, "last_run": [], "settled": 1, "waiting": 1}', '{"mems'])
def test_a_damaged_state_file_is_kept_aside(root, name, damaged):
    write(root, {f"memory/.state/{name}": damaged})
    assert memory(root).consolidate().status == "CONSOLIDATION_COMPLETE"
    assert [path.read_text() for path in (root / "memory/.state").glob("*.kept-*")] == [damaged]


def test_a_group_may_run_none_of_it(root):
    group = Memory(root, env={"MEMSEARCH_SESSION": "group"})
    for call in (group.consolidate, group.compress, group.review, lambda: group.brief("consolidate")):
        with pytest.raises(AccessError):
            call()


def test_a_private_preference_goes_under_the_section_that_init_made_for_it(root):
    memory(root).init()
    write(root, {PRIVATE_NOTE: bullets(PREFERENCE)})
    memory(root).consolidate()
    assert memory(root).search(PREFERENCE, session="main", layer="long-term")[0].heading.endswith("> User Preferences")
