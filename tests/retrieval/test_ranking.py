import json
import math

import pytest

from agent_memsearch.api import Memory
from support import TODAY, build_set, run, run_json, write

FILLER = {
    "memory/2026-01-10.md": "- Watered the ferns\n- Lunch with the printer's rep\n- Renewed the parking permit\n",
    "memory/2026-01-11.md": "- Sorted the receipts\n- The lift is out of order\n- Ordered more envelopes\n",
}


def search(root, files, text, **options):
    return Memory(write(root, FILLER | files), today=TODAY).search(text, session="main", **options)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("what did we ship yesterday?", "2026-03-14"),
        ("what did we ship on Feb 20?", "2026-02-20"),
        ("what did we ship in May 2023?", "2023-05-09"),
        ("what did we ship last week?", "2026-03-04"),
        ("上周 shipped 什么", "2026-03-04"),
    ],
)
def test_time_words_steer_the_search(root, text, day):
    shipped = {"2026-03-14": "the map", "2026-02-20": "the basket", "2023-05-09": "the quiz", "2026-03-04": "the chat"}
    files = {f"memory/{when}.md": f"- Shipped {what}\n" for when, what in shipped.items()}
    assert search(root, files, text)[0].path == f"memory/{day}.md"


def test_time_words_work_on_a_line_that_repeats(root):
    files = {
        f"memory/2026-03-{day:02}.md": "- The nightly export finished without any errors\n" for day in range(1, 15)
    }
    assert search(root, files, "did the export finish yesterday?")[0].path == "memory/2026-03-14.md"


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("The metrics server listens on port 7001", "The metrics server now listens on port 7002", "metrics port"),
        ("Our parcel courier is Swiftly", "Switched the parcel courier from Swiftly to Pigeon", "parcel courier"),
        ("The grant deadline is April 3", "The grant deadline was pushed to May 8", "when is the grant deadline?"),
        ("Code editor: vim", "The code editor is now helix", "which code editor?"),
        ("图片缓存保留 7 天", "图片缓存改为保留 30 天", "图片缓存保留多久"),
    ],
)
def test_a_changed_fact_gives_its_newest_statement_first(root, old, new, text):
    found = search(root, {"memory/2026-02-01.md": f"- {old}\n", "memory/2026-03-01.md": f"- {new}\n"}, text)
    assert [result.text for result in found[:2]] == [f"- {new}", f"- {old}"]
    assert found[0].superseded_by is None
    assert (found[1].superseded_by.path, found[1].superseded_by.line) == ("memory/2026-03-01.md", 1)


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("The metrics server listens on port 7001", "The mail server listens on port 2525", "server port"),
        ("Refunded 3 customers", "Refunded 5 customers", "refunded customers"),
        ("Ana: Thanks, Ben! I love my choir.", "Ana: Thanks, Ben! I moved house on Friday.", "what does Ana love?"),
    ],
)
def test_a_fact_that_still_holds_is_not_marked(root, old, new, text):
    found = search(root, {"memory/2026-02-01.md": f"- {old}\n", "memory/2026-03-01.md": f"- {new}\n"}, text)
    assert {f"- {old}", f"- {new}"} <= {result.text for result in found}
    assert not any(result.superseded_by for result in found)


def test_an_old_fact_does_not_decay(root):
    files = {
        "memory/2019-01-01.md": "- The safe's key is behind the atlas\n",
        "memory/2026-03-14.md": "- Cut a new key\n",
    }
    assert search(root, files, "where is the key to the safe?")[0].path == "memory/2019-01-01.md"


def test_a_repeated_line_is_one_result_that_cites_the_original(root):
    line = "- The boiler is serviced every October by Hartley and Sons\n"
    files = {f"memory/2026-01-{day:02}.md": line for day in range(2, 32)} | {"memory/backups/2025-01-01.md": line}
    found = [result for result in search(root, files, "boiler service") if "boiler" in result.text]
    assert [(result.path, result.copies, len(result.also)) for result in found] == [("memory/2026-01-02.md", 30, 30)]


def test_a_short_line_under_another_heading_is_another_result(root):
    found = search(root, {"memory/hosts.md": "## Mail\n- Status: down\n## Wiki\n- Status: down\n"}, "status down")
    assert {result.heading for result in found[:2]} == {"Mail", "Wiki"}


def test_a_periodic_report_does_not_crowd_out_the_rest(root):
    report = "".join(f"- Disk check {n}: the backup disk is {n % 90}% full\n" for n in range(400))
    files = {"memory/reports.md": report, "memory/2026-03-01.md": "- Bought a bigger backup disk\n"}
    assert "memory/2026-03-01.md" in [result.path for result in search(root, files, "backup disk", k=5)]


def test_a_typo_is_forgiven(root):
    files = {"memory/2026-03-01.md": "- Grafana needs its certificate renewed\n- Graham needs a chair\n"}
    found = search(root, files, "garfana certifcate")
    assert (found[0].start_line, found.terms) == (1, ("grafana", "certif"))


def test_a_short_hash_finds_the_full_one(root):
    files = {"memory/2026-03-01.md": "- Reverted 1b2c3d4e5f60718\n- Reverted 9f3ac41d07be552\n"}
    assert search(root, files, "9f3ac41")[0].start_line == 2


@pytest.mark.parametrize("flags", [[], ["--deep"]])
def test_the_explanation_sums_to_the_score(root, flags):
    write(root, FILLER | {"MEMORY.md": "- Envelopes come from the shop on the corner\n"})
    results = run_json(root, "query", "who sells envelopes?", "--explain", *flags)["results"]
    assert "corner" in results[0]["text"]
    assert ("reranker" in results[0]["explanation"]) == bool(flags)
    assert [result["score"] for result in results] == sorted((result["score"] for result in results), reverse=True)
    for result in results:
        assert 1 / (1 + math.exp(-sum(result["explanation"].values()))) == pytest.approx(result["score"], rel=1e-3)


def test_an_english_reranker_leaves_chinese_alone(root):
    files = {"memory/2026-03-01.md": "- 数据库迁到了杭州机房\n- 午饭吃了面条\n"}
    assert search(root, files, "数据库在哪里", deep=True) == search(root, {}, "数据库在哪里")


def test_a_question_finds_a_note_in_the_other_language(root, monkeypatch):
    monkeypatch.setenv("MEMSEARCH_MODEL", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    files = {"memory/2026-03-01.md": "- 我对花生过敏\n- 办公室的空调坏了\n- The dentist appointment is at noon\n"}
    assert search(root, files, "what food am I allergic to?")[0].start_line == 1
    assert search(root, files, "几点看牙医？")[0].start_line == 3


def test_recall_on_a_messy_workspace_stays_above_its_floor(tmp_path):
    folder = build_set(tmp_path, "messy-en")
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    asked = "".join(question["q"] + "\n" for question in questions)
    answers = run(folder / "workspace", "query", "--batch", "--today", "2026-05-20", stdin=asked).stdout.splitlines()
    found = {}
    for question, answer in zip(questions, answers, strict=True):
        hit = any(
            result["path"] == place["path"] and result["start_line"] <= place["start"] <= result["end_line"]
            for result in json.loads(answer)["results"]
            for place in question["evidence"]
        )
        found.setdefault(question["kind"], []).append(hit)
    floors = {"identifier": 1, "keyword": 0.9, "typo": 0.85, "temporal": 0.85, "updated": 0.85, "paraphrase": 0.55}
    assert {kind: floor for kind, floor in floors.items() if sum(found[kind]) / len(found[kind]) < floor} == {}
