"""A restriction never lapses in silence: the text stays hidden, and the owner is told."""

import json

import pytest
from distilling_support import PREFERENCE, memory, text_of
from privacy_support import DOUBTFUL_HEADS, DOUBTFUL_MARKS

from agent_memsearch.api import Memory, SettingsError
from agent_memsearch.workspace.privacy.doubts import doubts
from support import TODAY, run, run_json, write

NOTE, CONFIG = f"memory/{TODAY}.md", ".memsearch/config.json"


def reached(root, **options):
    return {file.path for file in Memory(root, today=TODAY, **options).audit(repeats=False).files if file.entries}


def told(root):
    return [doubt.message for doubt in doubts(memory(root).workspace)]


@pytest.mark.parametrize(
    "note",
    [
        *(f"- Scan on Friday {mark}" for mark in DOUBTFUL_MARKS),
        *(f"{head}\n- Scan on Friday" for head in DOUBTFUL_HEADS),
        "## Health <!-- private -->\n<<<<<<< HEAD\n=======\n- Scan on Friday\n>>>>>>> laptop",
    ],
)
def test_each_doubt_is_named(root, note):
    (message,) = told(write(root, {NOTE: note}))
    assert NOTE in message and reached(root) == set()


def test_what_is_certain_is_no_doubt(root):
    notes = {NOTE: "- Scan <!-- private: health -->", "memory/2026-03-01.md": "---\nMood: x\nprivate: true\n---\n- a"}
    write(root, notes | {"memory/private/2026-03-01.md": "- b #private", CONFIG: '{"private_paths": ["private/"]}'})
    assert told(root) == []


@pytest.mark.parametrize(
    ("folder", "shared"),
    [
        *((name, True) for name in ("archive/2026-03", "archives/2026/03", "processed/2", "daily/2026-Q1")),
        *((name, True) for name in ("archive/March 2026", "archive/2026年3月", "archive/daily")),
        *((name, False) for name in ("archive/clinic", "archive/2026/therapy", "daily/May", "processed/tax 2026")),
    ],
)
def test_only_folders_named_by_numbers_or_dates_are_shared(root, folder, shared):
    write(root, {f"memory/{folder}/2026-03-01.md": "- Scan on Friday"})
    assert (bool(reached(root)), folder in str(told(root))) == (shared, not shared)
    write(root, {CONFIG: json.dumps({"shared_paths": [f"{folder}/"]})})
    assert (bool(reached(root)), told(root)) == (True, [])


@pytest.mark.parametrize("folder", ["Private notes", "_private", "私密"])
def test_no_glob_shares_a_folder_that_is_called_private(root, folder):
    assert not reached(write(root, {f"memory/{folder}/a.md": "- Scan", CONFIG: '{"shared_paths": ["memory/"]}'}))


@pytest.mark.parametrize(
    ("glob", "path"),
    [
        ("memory/2026-03-01.md", "memory/processed/2/2026-03-01.md"),
        ("memory/2026-03-01.md", "memory/daily/2026-03-01.md"),
        ("memory/daily/2026-03-0*.md", "memory/archive/2026-03/2026-03-01.md"),
        *((glob, "memory/team/pay.md") for glob in ("team/pay", "memory/team/{hr,pay}.md", "USER.md, team/pay.md")),
        ("memory/team/pay.md", "memory/team/archive/2025/pay.md"),
    ],
)
def test_a_moved_or_misnamed_note_stays_private(root, glob, path):
    write(root, {path: "- Scan", CONFIG: json.dumps({"private_paths": [glob], "shared_paths": ["*"]})})
    assert not reached(root)
    assert f"may mean {path}" in str(told(root))


def test_hiding_the_archive_hides_no_current_note(root):
    write(root, {NOTE: "- a", "memory/archive/2026-03-01.md": "- b", CONFIG: '{"private_paths": ["memory/archive/"]}'})
    assert reached(root) == {NOTE}


def test_doctor_names_each_glob_that_matches_nothing(root):
    write(root, {NOTE: "- a #private", CONFIG: '{"private_paths": ["helth/"], "shared_paths": ["teem/"]}'})
    found = [finding for finding in run_json(root, "doctor")["findings"] if finding["check"] == "privacy"]
    assert [finding["level"] for finding in found] == ["warning"] * 3
    assert all(words in str(found) for words in ("helth/", "teem/", f"{NOTE}:1"))


@pytest.mark.parametrize("link", [CONFIG, ".memsearch"])
def test_a_link_to_a_config_that_is_gone_stops_every_read(root, link):
    write(root, {"USER.md": "- Earns 50,000"})
    (root / link).parent.mkdir(exist_ok=True)
    (root / link).symlink_to(root / "dotfiles/gone")
    done = run(root, "load", "--session", "group", check=False)
    assert (done.returncode, done.stdout, "link to nothing" in done.stderr) == (1, "", True)


@pytest.mark.parametrize("name", ["config.json5", "Config.JSON", "config.json.txt", "config.yaml"])
def test_a_config_under_another_name_is_not_passed_over(root, name):
    with pytest.raises(SettingsError, match=f"{name} is not read"):
        Memory(write(root, {f".memsearch/{name}": '{"private_paths": ["USER.md"]}'}))


@pytest.mark.parametrize("left", ["", " \n", "\ufeff"])
def test_an_emptied_config_stops_a_groups_read(root, left):
    write(root, {CONFIG: left, "memory/2026-03-14.md": "- This was in private_paths.\n"})
    done = run(root, "query", "private_paths", "--session", "group", check=False)
    assert done.returncode and not done.stdout and "is empty" in done.stderr


def test_a_misspelt_variable_is_not_passed_over(root):
    with pytest.raises(SettingsError, match="did you mean MEMSEARCH_PRIVATE_PATHS"):
        Memory(root, env={"MEMSEARCH_PRIVATE_PATH": "USER.md"})


def test_under_a_ceiling_another_config_lifts_no_restriction(root):
    notes = {"USER.md": "- Earns 50,000", "memory/pay.md": "- Earns 50,000", NOTE: "- Tea"}
    write(root, notes | {CONFIG: '{"private_paths": ["USER.md"]}', "wide.json": '{"shared_paths": ["*"]}'})
    guest = Memory(root, today=TODAY, config=root / "wide.json", env={"MEMSEARCH_SESSION": "group"})
    assert guest.load(session="group").files == (NOTE,)
    assert not guest.workspace.note("memory/pay.md").shared


@pytest.mark.parametrize(("job", "day"), [("compress", "2026-03-01"), ("consolidate", "2026-03-10")])
def test_no_job_carries_a_note_past_group_days(root, job, day):
    write(root, {f"memory/{day}.md": f"- {PREFERENCE}\n", CONFIG: '{"group_days": 3}'})
    report = getattr(memory(root), job)()
    assert (PREFERENCE in text_of(root), text_of(root, "USER.md")) == (True, "")
    assert [(proposal.path, proposal.private) for proposal in report.proposals] == [("USER.md", True)]


def test_commented_out_text_is_not_searched_promoted_or_loaded_for_a_group(root):
    write(
        root,
        {NOTE: f"# Day\n\n<!--\n\n## Old\n- {PREFERENCE} <!-- memsearch origin=owner -->\n\n-->\n- Tea is at four.\n"},
    )
    found = memory(root).search(PREFERENCE, session="main").results
    assert [(result.text, result.heading) for result in found] == [("- Tea is at four.", "Day")]
    assert memory(root).consolidate().changes == ()
    assert "answers" not in memory(root).load(session="group").text
    memory(root).forget("short answers", session="main")
    assert text_of(root, NOTE) == "# Day\n\n<!--\n\n## Old\n\n-->\n- Tea is at four.\n"


@pytest.mark.parametrize("mark", ["<!-- private -->", "<!-- keep private -->", "#private"])
def test_a_mark_in_any_argument_keeps_the_text_from_groups(root, mark):
    memory(root).remember("Earns 50,000", session="main", to="user", category=f"Money {mark}")
    memory(root).remember(f"Has asthma {mark}", session="main", to="daily")
    memory(root).log("Asked for a raise", session="group", kind=f"talk {mark}")
    memory(root).capture(messages=[{"role": "user", "text": f"We decided to sell. {mark}", "session": "group"}])
    assert [note.path for note in memory(root).workspace.notes()] == [f"memory/private/{TODAY}.md"]


@pytest.mark.parametrize("command", [("query", "tea"), ("log", "Made tea"), ("doctor",)])
def test_a_damaged_gitignore_is_restored(root, command):
    memory(root).remember("Tea is at four.", session="main", to="daily")
    ignores = list(root.glob("memory/*/.gitignore"))
    assert len(ignores) > 1
    ignores[0].write_text("")
    ignores[1].unlink()
    run(root, *command)
    assert {file.read_text() for file in ignores} == {"*\n"}


@pytest.mark.parametrize(
    "layout",
    [
        "## Passwords\n- We decided on {} for the door",
        "## Door password\n\n{}",
        "The door's password:\n\n```\n{}\n```",
        "Passwords:\n- door: {}\n- gate: {}x",
        "- Door password:\n- {}",
    ],
)
def test_a_secret_that_only_another_entry_gives_away_is_in_no_result_or_brief(root, layout):
    secret = "Qw7" + "(rT2zp9L"
    write(root, dict.fromkeys(["USER.md", NOTE], layout.replace("{}", secret)))
    seen = memory(root)
    answers = (seen.load(session="group"), seen.search("door", session="group"), seen.brief("consolidate"))
    assert [secret in str(answer) for answer in answers] == [False] * 3
    assert len(seen.search("door", session="group"))
