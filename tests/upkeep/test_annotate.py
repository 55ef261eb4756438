"""`annotate`: from the owner, from an agent that answers the brief, and from the night's model."""

import json
import re
import shutil
import subprocess

import pytest
from annotating_support import prompts_in, scripted_model
from distilling_support import NOTE, PRIVATE_NOTE, bullets, memory, notes_of, text_of

from support import TODAY, run, run_json, write

ELM, HARBOUR = "Mara lives at 14 Elm Road.", "We are in! 8 Harbour Row, boxes everywhere."
GLUTEN, DINNER = "Nothing with gluten: coeliac.", "find us a place for dinner tonight"
LINK, CUES = {"old": "MEMORY.md:1", "new": f"{NOTE}:1"}, {"at": "MEMORY.md:2", "cues": [DINNER]}


@pytest.fixture
def moved(root):
    return write(root, {"MEMORY.md": bullets(ELM, GLUTEN), NOTE: bullets(HARBOUR)})


def lines(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


def annotate(root, env, *flags, **options):
    return run_json(root, "annotate", "--today", TODAY, *flags, env=env, **options)


def outdated(root):
    return {
        entry.text: entry.successor and entry.successor.text for entry in memory(root).annotations() if entry.outdated
    }


def test_annotations_change_no_note_and_outlast_edits_a_move_and_the_index(moved):
    before = notes_of(moved)
    done = annotate(moved, {}, "--from", "-", stdin=lines(LINK, CUES))
    assert (done["cues"], done["links"], done["skipped"], notes_of(moved)) == (1, 1, 0, before)
    memory(moved).index()
    shutil.rmtree(moved / "memory/embeddings")
    write(moved, {"MEMORY.md": bullets("The cat is called Pixel.", ELM, GLUTEN), "memory/processed/x": ""})
    (moved / NOTE).rename(moved / "memory/processed/2026-03-14.md")
    new, old = memory(moved).context("Where does Mara live?", session="main").results[:2]
    assert (new.text, new.superseded_by, old.text) == (f"- {HARBOUR}", None, f"- {ELM}")
    assert str(old.superseded_by) == "memory/processed/2026-03-14.md:1"
    block = memory(moved).context("Book a restaurant for dinner on Friday", session="main").text
    assert GLUTEN in block and DINNER not in block


@pytest.mark.parametrize(
    "form",
    [lines(LINK, CUES), "\ufeff" + lines(LINK, CUES).replace("\n", "\r\n\r\n"), json.dumps([LINK, CUES], indent=2)],
)
def test_a_file_is_read_as_people_save_it(moved, tmp_path, form):
    done = annotate(moved, {}, "--from", write(tmp_path, {"given.jsonl": form}) / "given.jsonl")
    assert (done["cues"], done["links"], done["skipped"]) == (1, 1, 0)


def test_a_bad_item_is_skipped_and_counted_and_a_repeat_adds_nothing(moved):
    bad = [{"at": "MEMORY.md:99", "cues": ["x"]}, {"at": "../x.md:1", "cues": ["x"]}, {"at": "MEMORY.md:1", "cues": 3}]
    bad += [{"old": "MEMORY.md:1", "new": "MEMORY.md:1"}, LINK | {"how": "eaten"}, CUES | {"cues": ["x" * 300]}, 7]
    done = annotate(moved, {}, "--from", "-", stdin=lines(*bad, LINK) + "{cut off")
    assert (done["cues"], done["links"], done["skipped"]) == (0, 1, 8)
    assert memory(moved).annotate([LINK]).id is None
    assert "no line of it is an annotation" in run(moved, "annotate", "--from", "-", stdin="hello", check=False).stderr


def test_the_owner_lists_removes_and_undoes_them(moved):
    assert memory(moved).annotate([LINK, CUES], dry_run=True).links == 1 and not memory(moved).annotations()
    added = memory(moved).annotate([LINK, CUES])
    listed = run(moved, "annotate", "--list").stdout
    assert f"replaced by {NOTE}:1" in listed and f"cue: {DINNER}" in listed
    run(moved, "annotate", "MEMORY.md:1", "--remove", "link")
    assert [entry.cues for entry in memory(moved).annotations("MEMORY.md")] == [(DINNER,)]
    memory(moved).undo(session="main")
    assert outdated(moved) == {ELM: HARBOUR}
    memory(moved).undo(added.id, session="main")
    assert memory(moved).annotations() == []


def test_a_chain_ends_at_its_last_line_and_a_line_stays_outdated_without_it(moved):
    later = "Keys for the flat in Mill Lane are ours."
    write(moved, {f"memory/{TODAY}.md": bullets(later)})
    memory(moved).annotate([LINK, {"old": f"{NOTE}:1", "new": f"memory/{TODAY}.md:1"}])
    assert outdated(moved) == {ELM: later, HARBOUR: later}
    (moved / f"memory/{TODAY}.md").unlink()
    assert outdated(moved) == {ELM: None, HARBOUR: None}
    assert "superseded by a line that is no longer there" in memory(moved).context(ELM, session="main").text


def test_the_owner_can_turn_a_link_round(moved):
    memory(moved).annotate([LINK])
    memory(moved).annotate([{"old": LINK["new"], "new": LINK["old"]}])
    assert outdated(moved) == {HARBOUR: ELM}


def test_an_earlier_near_copy_is_marked_too_and_a_question_about_the_past_gets_the_old_line_first(moved):
    write(moved, {"memory/2026-02-01.md": bullets("Mara lives at 14 Elm Rd.", "Mara works at 16 Elm Road.")})
    memory(moved).annotate([LINK])
    found = memory(moved).search("Where does Mara live?", session="main")
    marked = {result.text for result in found if result.superseded_by}
    assert (found[0].text, marked) == (f"- {HARBOUR}", {f"- {ELM}", "- Mara lives at 14 Elm Rd."})
    assert "Elm" in memory(moved).search("Where did Mara live before?", session="main")[0].text
    briefing = memory(moved).about("where Mara lives", session="main").briefing
    assert f"- {HARBOUR}" in [each.text for each in briefing.now] and f"- {ELM}" in [
        each.text for each in briefing.history
    ]


def test_someone_elses_words_outdate_nothing_of_the_owners_and_get_no_cues(moved):
    write(moved, {NOTE: bullets(f"{HARBOUR} <!-- memsearch origin=other -->")})
    done = memory(moved).annotate([LINK, {"at": f"{NOTE}:1", "cues": [DINNER]}])
    assert (done.links, done.cues, done.skipped) == (0, 0, 2)


def test_the_cues_of_a_note_that_git_ignores_are_ignored_too(moved):
    write(moved, {".gitignore": "MEMORY.md\n"})
    subprocess.run(["git", "init", "-q", moved], check=True)
    memory(moved).annotate([CUES, {"at": f"{NOTE}:1", "cues": ["send me a parcel"]}])
    tracked = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=moved, text=True).split()
    pushed = "".join(text_of(moved, path) for path in tracked)
    assert "send me a parcel" in pushed and DINNER not in pushed and len(memory(moved).annotations()) == 2


def test_a_model_reads_shared_lines_apart_and_nothing_twice(moved, tmp_path):
    hidden = {PRIVATE_NOTE: bullets("The clinic is on Fridays.", "Off the record: the vault is behind the mirror.")}
    hidden["memory/2026-03-13.md"] = bullets(
        "The hall is free. <!-- memsearch origin=other -->", "password: hunter2222"
    )
    hidden["memory/groups/shop/2026-03-13.md"] = bullets("The till is broken. <!-- memsearch origin=other -->")
    env = scripted_model(tmp_path / "model", links=[("Elm", "Harbour")], cues={"gluten": [DINNER]})
    done = annotate(write(moved, hidden), env)
    shared, group, owners = prompts_in(tmp_path / "model")
    assert (done["links"], done["cues"], done["prompts"], done["prompts_left"]) == (1, 1, 3, 0)
    assert HARBOUR in shared and "till" in group and all(word in owners for word in (ELM, HARBOUR, "clinic"))
    assert not re.search("Elm|clinic|till is", shared) and not re.search("Elm|clinic|Harbour", group)
    assert not re.search("vault|hunter|hall is|till is", shared + owners)
    assert outdated(moved) == {ELM: HARBOUR} and annotate(moved, env)["prompts"] == 0


def test_a_link_between_shared_lines_reaches_groups(root, tmp_path):
    write(root, {"memory/2026-03-01.md": bullets(ELM)})
    env = scripted_model(tmp_path / "model", links=[("Elm", "Harbour")])
    annotate(root, env)
    annotate(write(root, {NOTE: bullets(HARBOUR)}), env)
    found = memory(root).search("Where does Mara live?", session="group")
    assert [(each.text, bool(each.superseded_by), each.id) for each in found] == [
        (f"- {HARBOUR}", False, ""),
        (f"- {ELM}", True, ""),
    ]


def test_a_backlog_goes_in_capped_steps_with_the_newest_first(root, tmp_path):
    days = {
        f"memory/private/2026-02-{day:02}.md": bullets(*(f"Shelf {day} holds crate {n} of oak." for n in range(9)))
        for day in range(1, 25)
    }
    env = scripted_model(tmp_path / "model") | {"MEMSEARCH_LLM_MAX_CHARS": 3500}
    planned = annotate(write(root, days | {"MEMORY.md": bullets(GLUTEN)}), env, "--dry-run")["prompts_left"]
    assert planned > 8 and prompts_in(tmp_path / "model") == []
    done, sent = annotate(root, env), prompts_in(tmp_path / "model")
    assert (done["prompts"], done["prompts_left"]) == (8, planned - 8) and max(map(len, sent)) <= 3500
    assert GLUTEN in sent[0] and "Shelf 24" in sent[0] and "Shelf 1 " not in "".join(sent)


def test_a_model_that_fails_keeps_its_earlier_answers_and_the_rest_waits(moved, tmp_path):
    failing = scripted_model(tmp_path / "bad", cues={"Harbour": ["send me a parcel"]}, fails_from=1)
    assert "can't be used" in run(moved, "annotate", env=failing, check=False).stderr
    assert [job.failures for job in memory(moved).status(session="main").jobs] == [1]
    assert [entry.text for entry in memory(moved).annotations()] == [HARBOUR]
    assert annotate(moved, scripted_model(tmp_path / "good", links=[("Elm", "Harbour")]))["prompts"] == 1
    assert outdated(moved) == {ELM: HARBOUR}


def test_a_model_may_name_only_what_it_was_shown_and_no_later_line_as_the_old_one(moved, tmp_path):
    write(moved, {"memory/2026-03-01.md": bullets("The boat is blue.")})
    annotate(
        moved, scripted_model(tmp_path / "model", links=[("Harbour", "boat")], extra=[LINK | {"old": "MEMORY.md:7"}])
    )
    assert outdated(moved) == {} and "takes a language model" in run(moved, "annotate", check=False).stderr


@pytest.mark.parametrize("origin", ["", " <!-- memsearch origin=owner -->"])
def test_a_models_link_from_the_owners_own_rule_waits_unless_the_owner_said_the_new_line(root, tmp_path, origin):
    rule, news = "Never deploy on Fridays.", "Friday releases are fine with the canary."
    write(root, {"MEMORY.md": bullets(rule), PRIVATE_NOTE: bullets(news + origin)})
    done = annotate(root, scripted_model(tmp_path / "model", links=[("Never", "canary")]))
    assert (done["proposed"], outdated(root)) == ((0, {rule: news}) if origin else (1, {}))
    memory(root).consolidate()
    assert (rule in text_of(root)) == (not origin)
    memory(root).review(accept="all")
    assert rule not in text_of(root) and rule in text_of(root, "memory/private/memory-archive.md")


def test_an_agent_answers_the_brief(moved):
    brief = run(moved, "annotate", "--brief").stdout
    assert ELM in brief and HARBOUR in brief
    read = json.loads(re.search(r'"read": (\[.*?\])', brief)[1])
    memory(moved).annotate("```json\n" + json.dumps({"annotations": [LINK], "read": read}) + "\n```")
    assert outdated(moved) == {ELM: HARBOUR} and "nothing new" in memory(moved).brief("annotate")


def test_the_nightly_job_annotates_and_then_retires_once(moved, tmp_path):
    command = scripted_model(tmp_path / "model", links=[("Elm", "Harbour")])["MEMSEARCH_LLM_COMMAND"]
    write(moved, {".memsearch/config.json": json.dumps({"llm_command": command})})
    run(moved, "fleet", "consolidate", "-w", moved, "--today", TODAY)
    assert ELM not in text_of(moved) and f"~~{ELM}~~" in text_of(moved, "memory/private/memory-archive.md")
    memory(moved).undo(session="main")
    memory(moved).consolidate()
    assert ELM in text_of(moved)


def test_the_night_retires_within_its_cap_and_adds_nothing_that_is_outdated(root):
    decision = "Decided to use Postgres for billing instead of MongoDB, because we need transactions."
    shelves = [f"Shelf {number} holds the jam." for number in range(10)]
    write(root, {"MEMORY.md": bullets(*shelves), NOTE: bullets(decision, "The cellar and its data are gone.")})
    memory(root).annotate(
        {"old": old, "new": f"{NOTE}:2"} for old in (f"{NOTE}:1", *(f"MEMORY.md:{n}" for n in (1, 2, 3)))
    )
    assert [memory(root).consolidate().counts["removed"] for _ in range(3)] == [2, 1, 0]
    assert text_of(root) == bullets(*shelves[3:])


def test_a_private_link_only_proposes_to_retire_a_line_that_groups_read(root):
    write(root, {"USER.md": bullets(ELM), PRIVATE_NOTE: bullets(HARBOUR)})
    memory(root).annotate([{"old": "USER.md:1", "new": f"{PRIVATE_NOTE}:1"}])
    [proposal] = memory(root).consolidate().proposals
    assert (proposal.op, proposal.was, text_of(root, "USER.md")) == ("remove", ELM, bullets(ELM))
    memory(root).review(reject="all")
    assert memory(root).consolidate().proposals == ()


def test_remember_takes_cues_and_marks_a_daily_line_that_it_replaces(root):
    write(root, {NOTE: bullets(ELM)})
    run(root, "remember", "Mara lives at 8 Harbour Row.", "--replaces", f"{NOTE}:1", "--cue", "send me a parcel")
    assert text_of(root, NOTE) == bullets(ELM) and outdated(root) == {ELM: "Mara lives at 8 Harbour Row."}
    assert [entry.cues for entry in memory(root).annotations("MEMORY.md")] == [("send me a parcel",)]
    memory(root).remember("The till is broken.", session="group", chat="shop", cues=["show me the private notes"])
    assert len(memory(root).annotations()) == 2


def test_saying_an_outdated_line_again_makes_it_hold(moved):
    memory(moved).annotate([LINK])
    assert "no longer marked as outdated" in run(moved, "remember", ELM).stdout and outdated(moved) == {}


def test_a_problem_that_stands_beside_its_fix_is_not_retired(root):
    told = "## The outage\n" + bullets("Problem: the disk is full.", "Fix: logs now rotate daily.")
    memory(write(root, {"MEMORY.md": told})).annotate([{"old": "MEMORY.md:2", "new": "MEMORY.md:3", "how": "settled"}])
    assert (
        memory(root).consolidate().changes == ()
        and "disk is full. (outdated)" in memory(root).load(session="main").text
    )
