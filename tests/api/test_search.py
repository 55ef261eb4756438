"""Search through `Memory`: keywords, filters, and notes as people save them."""

import unicodedata
from datetime import date

import pytest
from reading_support import ENTRIES, NOTES, best, opened, texts

from agent_memsearch.api import InputError, Layer, QueryError, Result
from agent_memsearch.retrieval.search import Searcher
from agent_memsearch.workspace.files.text import MAX_FILE_BYTES
from support import write

WORK = """\
- 周五决定把数据库迁到杭州机房
- Redis的备份脚本昨晚超时
- 周末去苏州看展览
- PAY-1423 is about refunds
- PAY-1432 is about refunds
- Rolled back to v2.14.1 at noon
- Rolled back to v2.1.14 at noon
- Ran scripts/rotate_keys.sh by hand
- Ran scripts/rotate_logs.sh by hand
- She was migrating the ledgers
- The office is NEAR the harbour, NOT downtown
"""


def test_a_result_is_typed_and_cited(root):
    result = best(write(root, NOTES), "deployment decisions")
    assert isinstance(result, Result)
    assert (result.citation, result.text) == ("memory/2026-03-14.md:4", "- We decided to deploy on Tuesdays only.")
    assert (result.layer, result.date, result.heading) == (Layer.DAILY, date(2026, 3, 14), "2026-03-14 > Releases")


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("数据库", 1),
        ("杭州", 1),
        ("Redis备份失败", 2),
        ("PAY-1423", 4),
        ("pay-1432", 5),
        ("v2.14.1", 6),
        ("2.1.14", 7),
        ("scripts/rotate_keys.sh", 8),
        ("rotate_logs", 9),
        ("migrate ledger", 10),
    ],
)
def test_found_by_keywords_alone_and_with_vectors(root, question, line):
    memory = opened(write(root, {"memory/work.md": WORK}))
    with memory._access.indexes().corpus(["shared", "private"]) as corpus:
        assert Searcher(corpus, memory.today(), encoder=None).search(question, 1)[0].start_line == line
    assert best(root, question).start_line == line


def test_query_syntax_is_just_text(root):
    write(root, {"memory/work.md": WORK})
    forms = [
        '"{}',
        '"{}"',
        "{}*",
        "-{}",
        "NEAR({} x)",
        "NOT {}",
        "{} AND",
        "body:{}",
        "^{}",
        "{}'; --",
        "\0{}\ud800",
        "{}\\",
    ]
    for form in forms:
        assert "harbour" in best(root, form.format("harbour")).text, form
    for signs in ('"', "*", "-", "()", "%", "🙂"):
        assert all(text in WORK for text in texts(root, signs))


@pytest.mark.parametrize(
    ("asked", "topic"), [("What do you know about Redis?", "Redis"), ("关于杭州你知道什么", "杭州")]
)
def test_what_do_you_know_about_searches_for_the_topic(root, asked, topic):
    memory = opened(write(root, {"memory/work.md": WORK}))
    assert memory.search(asked, session="main") == memory.search(topic, session="main")


def test_filters_never_empty_the_top(root):
    crowd = "".join(f"- Deployment number {number} went well.\n" for number in range(400))
    write(root, {**NOTES, "memory/2026-03-10.md": crowd})

    def paths(**filters):
        return {result.path for result in opened(root).search("deployment", session="main", k=5, **filters)}

    assert paths(layer="long-term") == {"MEMORY.md"}
    assert paths(layer=["profile", Layer.OTHER]) == {"USER.md", "SOUL.md", "memory/boats.md"}
    assert paths(until="2026-03-01") == {"memory/2026-03-01.md"}
    assert paths(since=date(2026, 3, 14), until="2026-3-14") == {"memory/2026-03-14.md"}
    assert paths(since="2026-03-16") == paths(layer="profile", since="2020-01-01") == set()


def test_a_dated_heading_in_an_undated_note_is_filtered_by_its_date(root):
    write(root, {"memory/log.md": "## 2026-02-09\n- Painted the shed.\n## 2026-01-05\n- Painted the gate.\n"})
    assert texts(root, "painted", until="2026-01-31") == ["- Painted the gate."]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"text": " \u00a0\n"}, QueryError, "empty"),
        ({"text": "x" * 200_001}, QueryError, "limit of 200,000"),
        ({"k": 0}, InputError, "1 or more"),
        ({"layer": "weekly"}, InputError, "use long-term, daily"),
        ({"since": "03/04/2026"}, InputError, "YYYY-MM-DD"),
        ({"since": "2026-03-02", "until": "2026-03-01"}, InputError, "swap"),
        ({"session": "owner"}, InputError, "use main, group or subagent"),
        ({"session": None}, InputError, "use main, group or subagent"),
    ],
)
def test_bad_arguments_are_named(root, options, error, message):
    with pytest.raises(error, match=message):
        opened(root).search(**{"text": "x", "session": "main", **options})


def test_an_empty_workspace_has_no_results(root):
    assert (texts(root, "anything"), opened(root).index().chunks) == ([], 0)


CLEAN = """\
# Trip

## Café
- Zoë booked the crêperie for 8 people.
- It closes at ten. <!-- private -->

Pack the tent.
"""
SAVED = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "a stray NUL": CLEAN.replace("booked", "boo\0ked"),
    "no final newline": CLEAN.rstrip(),
    "pasted with colour codes": CLEAN.replace("## Café", "\x1b[1m## Café\x1b[0m"),
    "a fence left open": CLEAN.replace("\n\n## ", "\n```sh\n## "),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_note_as_people_save_it_gives_the_same_results(tmp_path, form):
    clean, saved = (
        opened(write(tmp_path / name, {"memory/2026-03-15.md": text}))
        for name, text in (("a", CLEAN), ("b", SAVED[form]))
    )
    for session, count in (("main", 3), ("group", 2)):
        found = saved.search("Zoe creperie", session=session)
        assert found == clean.search("Zoe creperie", session=session)
        assert (len(found), found[0].start_line) == (count, 4)


def test_front_matter_only_shifts_the_lines(root):
    write(root, {"memory/trip.md": "---\ntags: [trip]\n---\n" + CLEAN, "memory/bare.md": "Water the ferns."})
    assert (best(root, "crêperie").citation, best(root, "crêperie").heading) == ("memory/trip.md:7", "Trip > Café")
    assert (best(root, "ferns").citation, best(root, "ferns").heading) == ("memory/bare.md:1", "")
    assert len(texts(root, "tags")) == 4


@pytest.mark.parametrize("name", ["2026-3-5.md", "20260305.md", "2026-03-05.MD", "daily/2026年3月/2026-03-05.md"])
def test_names_as_people_write_them(tmp_path, name):
    result = best(write(tmp_path / "mon café", {f"memory/{name}": CLEAN}), "tent", "group")
    assert (result.path, result.date, result.layer) == (f"memory/{name}", date(2026, 3, 5), Layer.DAILY)


def test_the_end_of_a_100_kb_line_is_found_by_meaning(root):
    line = "The usual routine went on as planned. " * 2700 + "Then a walrus climbed onto the pier."
    result = best(write(root, {"memory/long.md": f"# Log\n{line}\n"}), "sea mammal")
    assert result.citation == "memory/long.md:2"
    assert "walrus" in result.text
    assert len(result.text) < 600


def test_the_envelope_of_a_saved_chat_is_not_searched(root):
    envelope = 'Sender (untrusted metadata):\n```json\n{"label": "harbour-bot", "id": "77"}\n```\n'
    write(root, {"memory/2026-03-02-chat.md": f"user: {envelope}\nMeet me at the harbour.\nassistant: NO_REPLY\n"})
    results = opened(root).search("harbour", session="main")
    assert [(result.start_line, result.text) for result in results] == [(6, "Meet me at the harbour.")]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("- café".encode("cp1252"), "is not UTF-8; save it as UTF-8"),
        ("- 杭州".encode("gbk"), "is not UTF-8; save it as UTF-8"),
        ("- tea".encode("utf-16"), "is not UTF-8; save it as UTF-8"),
        (b"x" * (MAX_FILE_BYTES + 1), "is over the limit of 8 MB; split it"),
    ],
    ids=["cp1252", "gbk", "utf-16", "large"],
)
def test_a_note_that_cannot_be_read_is_skipped_with_its_reason(root, content, reason, caplog):
    opened(write(root, NOTES)).index()
    write(root, {"memory/boats.md": content})
    assert len(texts(root, "dinghy")) == ENTRIES - 1
    assert caplog.messages == [f"skipped: memory/boats.md {reason}"]
    assert opened(root).status(session="main").skipped == {"memory/boats.md": f"memory/boats.md {reason}"}
    write(root, NOTES)
    assert best(root, "dinghy").path == "memory/boats.md"
    assert opened(root).status(session="main").skipped == {}
