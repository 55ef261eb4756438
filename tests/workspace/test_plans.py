"""The plan-and-apply mechanism, with no model."""

import json
import os
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_memsearch.api import AccessError, InputError, Memory, WorkspaceError
from agent_memsearch.workspace.notes.blocks import Kind
from agent_memsearch.workspace.notes.conventions import day_note
from agent_memsearch.workspace.notes.entries import parse_entries, shared_lines
from agent_memsearch.workspace.notes.stamps import Stamp, read_stamp
from agent_memsearch.workspace.privacy.sessions import Audience, Session
from agent_memsearch.workspace.writing.plans import Add, Move, Origin, Remove, Source, Update, Write
from agent_memsearch.workspace.writing.writer import Writer
from support import TODAY, write

NOW = datetime.fromisoformat(TODAY).replace(hour=10, tzinfo=UTC)
NOTE = f"memory/{TODAY}.md"
MEMORY = "# Memory\n\n## People\n- Ana runs the shop.\n- Bo keeps the books.\n\n## Lessons\n- Test the restore.\n"
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "mixed ends": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "trailing blanks": lambda text: (text.replace(".\n", ".  \n") + "\n\n").encode(),
}


def apply(root, *changes, session=Session.MAIN, dry_run=False):
    with Writer(Memory(root).workspace, "test", NOW, session, dry_run) as writer:
        return writer.apply(changes)


def undo(root, change=None):
    return Memory(root).undo(change, session="main")


def files(root):
    paths = (path for path in root.rglob("*") if path.is_file() and not {".history", ".annotations"} & set(path.parts))
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths if "embeddings" not in path.parts}


def visible(root, path=NOTE):
    return [line for _, line in shared_lines((root / path).read_text()) if line.strip()]


def test_adds_under_a_heading_and_makes_missing_ones(root):
    write(root, {"MEMORY.md": MEMORY.replace("## People", "## 👥 people:")})
    apply(root, Add("MEMORY.md", "Cy drives.", ("People",)), Add("MEMORY.md", "Can weld.", ("Lessons", "Skills")))
    expected = MEMORY.replace("books.\n", "books.\n- Cy drives.\n") + "\n### Skills\n- Can weld.\n"
    assert (root / "MEMORY.md").read_text() == expected.replace("## People", "## 👥 people:")


def test_a_plan_may_edit_the_note_that_it_creates(root):
    apply(root, Add("MEMORY.md", "a"), Add("MEMORY.md", "b"), Remove("MEMORY.md", 3, "- a"))
    assert (root / "MEMORY.md").read_text() == "# Long-term memory\n\n- b\n"
    undo(root)
    assert not files(root)


def test_a_dated_note_is_only_appended_to(root):
    before = "# Day\n\n## Today's Items\n- first\n\n## Raw Log\nno newline"
    inode = (write(root, {NOTE: before}) / NOTE).stat().st_ino
    apply(root, Add(NOTE, "second", ("Today's Items",)), Add(NOTE, "third", ("Today's Items",)))
    assert (root / NOTE).read_text() == before + "\n\n## Today's Items\n- second\n- third\n"
    assert (root / NOTE).stat().st_ino == inode
    with pytest.raises(InputError, match="record"):
        apply(root, Update(NOTE, 4, "- first", "other"))


@pytest.mark.parametrize("form", SAVED_AS)
def test_untouched_bytes_stay_and_undo_restores_all(root, form):
    write(root, {"MEMORY.md": SAVED_AS[form](MEMORY), NOTE: SAVED_AS[form]("# Day\n- one\n- two\n")})
    (root / "MEMORY.md").chmod(0o640)
    before = files(root)
    apply(
        root,
        Add("MEMORY.md", "Cy drives.", ("People",)),
        Update("MEMORY.md", 4, "- Ana runs the shop.", "Ana owns the shop."),
        Remove("MEMORY.md", 8, "- Test the restore."),
        Add(NOTE, "three"),
    )
    changed = (b"Cy drives", b"Ana ", b"restore")
    old, new = (data.splitlines(keepends=True) for data in (before["MEMORY.md"], files(root)["MEMORY.md"]))
    assert [x for x in old if not any(w in x for w in changed)] == [x for x in new if not any(w in x for w in changed)]
    assert re.findall(r"- \w+", (root / NOTE).read_text()) == ["- one", "- two", "- three"]
    assert (root / "MEMORY.md").stat().st_mode & 0o777 == 0o640
    undo(root)
    assert files(root) == before


def test_a_new_note_follows_the_layout_language_and_line_ends(root):
    write(root, {"memory/daily/2026-03-14.md": "# 2026-03-14\r\n\r\n## 工作记录\r\n- 修好了登录\r\n"})
    path = day_note(Memory(root).workspace, NOW.date(), Audience.SHARED)
    apply(root, Add(path, "上线了", ("Today's Items",)))
    apply(root, Add(path, "done", ("Today's Items",)))
    assert files(root)[f"memory/daily/{TODAY}.md"].decode() == f"# {TODAY}\r\n\r\n## 今日事项\r\n- 上线了\r\n- done\r\n"


def test_a_shared_note_never_takes_after_private_ones(root):
    write(root, {"MEMORY.md": "# 长期记忆\r\n- 喜欢绿茶\r\n", "memory/private/2026-03-14.md": "## 私事\r\n"})
    apply(root, Add(NOTE, "one", ("Today's Items",)))
    assert files(root)[NOTE].decode() == f"# {TODAY}\n\n## Today's Items\n- one\n"


def test_a_stamp_reads_back_and_dates_its_entry(root):
    write(root, {"memory/my notes.md": "- a --> b\n"})
    source = Source("memory/my notes.md", 1)
    apply(root, Add("MEMORY.md", "# a --> b <!-- c", day=NOW.date(), origin=Origin.OWNER, sources=(source,)))
    entry = parse_entries((root / "MEMORY.md").read_text())[-1]
    assert read_stamp(entry.text) == Stamp("# a --> b <!-- c", NOW.date(), Origin.OWNER, (source,))
    assert entry.date == NOW.date()


PIECES = ["# h", "## h", "```", "~~~", "<!--", "-->", "<!-- private -->", "---", "===", "\n", "\r", " ", "- ", "x", "|"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*PIECES, "<！－－私密－－>", "\u2028", "\x1b[2J", "<!\u200b--"]), max_size=8))
def test_added_text_stays_one_entry(tmp_path_factory, pieces):
    root = write(tmp_path_factory.mktemp("text"), {NOTE: "# Day\n- before\n"})
    apply(root, Add(NOTE, "".join(pieces) + " word"), Add(NOTE, "after"))
    entries = parse_entries((root / NOTE).read_text())
    assert [(entry.kind, entry.private) for entry in entries[1:]] == [(Kind.BULLET, False)] * 3
    assert "<!--" not in entries[2].text


LINES = ["# Day", "## Today's Items", "## Own <!-- private -->", "# All <!-- private -->", "<!-- private -->", ""]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*LINES, "```", "- a", "- b <!-- private -->", "text", "list:"]), max_size=7),
    st.booleans(),
)
def test_an_add_is_seen_and_changes_no_other_lines_reach(tmp_path_factory, lines, dated):
    path = NOTE if dated else "USER.md"
    root = write(tmp_path_factory.mktemp("marks"), {path: "\n".join(["# Title", "intro", "", *lines, ""])})
    before, seen = files(root), visible(root, path)
    apply(root, Add(path, "fresh", ("Today's Items",)))
    now_seen = visible(root, path)
    # Only a mark together with a stray fence can leave no place in view; the entry then stays hidden.
    assert "- fresh" in now_seen or ("```" in lines and "private" in "".join(lines))
    content = [[line for line in these if not line.startswith(("#", "```", "- fresh"))] for these in (seen, now_seen)]
    assert content[0] == content[1]
    assert any(entry.text == "- fresh" for entry in parse_entries((root / path).read_text()))
    undo(root)
    assert files(root) == before


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(["## Today's Items", "## Other", "- a", "text"]), max_size=3),
    st.sampled_from(
        [
            "\n## Own <!-- private -->\n- secret\n",
            "## TODAY'S ITEMS! <!-- private -->\n- secret\n\n",
            "\n# All <!-- private -->\n\n## Today's Items\n- secret\n",
            "\n### Deep <!-- private -->\nsecret",
            "- secret <!-- private -->\n",
            "- secrets: <!-- private -->\n  - one\n",
        ]
    ),
    st.sampled_from([NOTE, "USER.md"]),
)
def test_what_a_group_sees_of_an_add_does_not_show_that_the_note_ends_in_private(tmp_path_factory, lines, end, path):
    def seen(private):
        root = write(tmp_path_factory.mktemp("ends"), {path: "\n".join(["# Day", *lines, "- last", private])})
        for text, heading in (("first", "Today's Items"), ("second", "Today's Items"), ("third", "10:00 - note")):
            apply(root, Add(path, text, (heading,)))
        note = (root / path).read_text()
        entries = [(entry.text, entry.headings) for entry in parse_entries(note) if not entry.private]
        return "\n".join(line for _, line in shared_lines(note)), entries

    assert seen(end) == seen("")


def test_an_open_fence_does_not_trap_an_add_in_a_private_section(root):
    write(root, {NOTE: "# Day\n## Own <!-- private -->\n```sh\n# comment\nsecret\n"})
    apply(root, Add(NOTE, "fresh", ("Today's Items",)))
    assert visible(root) == ["# Day", "## Today's Items", "- fresh"]


def test_an_open_fence_at_the_end_is_closed_first(root):
    write(root, {NOTE: "# Day\n```sh\nmake test\n"})
    apply(root, Add(NOTE, "fresh"))
    assert (root / NOTE).read_text() == "# Day\n```sh\nmake test\n```\n\n- fresh\n"


@pytest.mark.parametrize(
    "change",
    [
        Add("USER.md", "x", sources=(Source("MEMORY.md", 4),)),
        Add("USER.md", "x", sources=(Source(NOTE, 4),)),
        Add(NOTE, "x", sources=(Source("/somewhere/chat.jsonl", 1),)),
        Add(NOTE, "x", audience=Audience.PRIVATE),
        Add("USER.md", "x", sources=(Source("MEMORY.md", 4),), audience=Audience.SHARED),
        Write("AGENTS.md", "x", sources=(Source("MEMORY.md", 4),)),
        Add("MEMORY.md", "x", sources=(Source(NOTE, 2),)),
        Add("SOUL.md", "x"),
        Move(NOTE, f"memory/private/{TODAY}.md"),
        Move("MEMORY.md", "memory/2026-03-01.md"),
        Remove(NOTE, 3, "## Own <!-- private -->"),
    ],
)
def test_one_forbidden_change_stops_the_whole_plan(root, change):
    note = "# Day\n- heard <!-- memsearch origin=other -->\n## Own <!-- private -->\n- secret\n"
    before = files(write(root, {"MEMORY.md": MEMORY, NOTE: note}))
    with pytest.raises(AccessError):
        apply(root, Add("memory/topic.md", "fine"), change)
    assert files(root) == before


def test_the_start_of_a_private_range_is_not_removed(root):
    write(root, {NOTE: "# Day\n\n<!-- begin private -->\n\n- secret\n\n<!-- end private -->\n"})
    with pytest.raises(AccessError):
        apply(root, Remove(NOTE, 3, "<!-- begin private -->"))


def test_approved_private_text_is_shared_without_naming_its_note(root):
    write(root, {"memory/private/divorce.md": "- Likes tea.\n"})
    apply(root, Add("USER.md", "Likes tea.", sources=(Source("memory/private/divorce.md", 1),), approved=True))
    assert (root / "USER.md").read_text() == "# User\n\n- Likes tea.\n"


def test_an_update_keeps_its_marker_and_its_private_mark(root):
    write(root, {"USER.md": "# User\n1. Earns 50 <!-- private -->\n"})
    apply(root, Update("USER.md", 2, "1. Earns 50 <!-- private -->", "Earns 60"))
    assert (root / "USER.md").read_text() == "# User\n1. Earns 60 <!-- private -->\n"


@pytest.mark.parametrize("change", [Add("MEMORY.md", "x"), Add("memory/2026-03-14.md", "x"), Remove(NOTE, 1, "- a")])
def test_a_group_only_adds_to_todays_note(root, change):
    write(root, {NOTE: "- a\n", ".memsearch/config.json": '{"group_chats": "shared"}'})
    with pytest.raises(AccessError):
        apply(root, change, session=Session.GROUP)
    report = apply(root, Add(NOTE, "b"), session=Session.GROUP)
    assert (len(report.changes), report.id, report.diff) == (1, None, "")


@pytest.mark.parametrize("path", ["../out.md", "memory/.history/a.md", "memory/embeddings/a.md", "run.sh", "USER.md"])
def test_nothing_outside_memory_is_written(root, path):
    (root / "USER.md").symlink_to(root.parent / "out.md")
    with pytest.raises(InputError):
        apply(root, Write(path, "x"))
    assert not (root.parent / "out.md").exists()


def test_a_link_stays_a_link(root):
    write(root, {"memory/core.md": MEMORY})
    (root / "MEMORY.md").symlink_to("memory/core.md")
    apply(root, Add("MEMORY.md", "Cy drives.", ("People",)))
    assert (root / "MEMORY.md").is_symlink()
    assert "Cy drives." in (root / "memory/core.md").read_text()


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_a_file_that_cannot_be_read_is_not_written(root, encoding):
    before = files(write(root, {NOTE: "# 笔记\n- tea\n".encode(encoding)}))
    with pytest.raises(WorkspaceError, match="UTF-8"):
        apply(root, Add(NOTE, "x"))
    assert files(root) == before


def test_a_stale_plan_follows_its_line_or_stops(root):
    write(root, {"MEMORY.md": MEMORY})
    apply(root, Remove("MEMORY.md", 1, "- Bo keeps the books."))
    assert (root / "MEMORY.md").read_text() == MEMORY.replace("- Bo keeps the books.\n", "")
    with pytest.raises(InputError, match="no longer reads"):
        apply(root, Remove("MEMORY.md", 4, "- Bo keeps the books."))


def test_a_dry_run_shows_a_diff_and_leaves_no_trace(root):
    write(root, {"MEMORY.md": MEMORY})
    report = apply(root, Update("MEMORY.md", 4, "- Ana runs the shop.", "Ana left."), dry_run=True)
    assert "--- a/MEMORY.md\n+++ b/MEMORY.md\n@@ -4,1 +4,1 @@\n-- Ana runs the shop.\n+- Ana left.\n" in report.diff
    assert sorted(path.name for path in root.rglob("*")) == ["MEMORY.md", "memory"]


def test_secrets_reach_neither_note_nor_journal(root):
    report = apply(root, Add("MEMORY.md", "The router password is Tr0ub4dor&3"))
    stored = b"".join(path.read_bytes() for path in root.rglob("*") if path.is_file())
    assert b"password is [REDACTED]" in stored
    assert b"Tr0ub4dor" not in stored + repr(report).encode()


def test_undo_keeps_later_edits_and_the_heading_that_they_need(root):
    write(root, {"MEMORY.md": MEMORY, NOTE: "# Day\n## Own <!-- private -->\n- secret\n"})
    first = apply(root, Remove("MEMORY.md", 4, "- Ana runs the shop."), Add(NOTE, "ours", ("Today's Items",)))
    apply(root, Add(NOTE, "later", ("Today's Items",)), Move(NOTE, f"memory/archive/{TODAY}.md"))
    write(root, {"MEMORY.md": "By hand.\n\n" + (root / "MEMORY.md").read_text()})
    undo(root, first.id)
    assert (root / "MEMORY.md").read_text() == "By hand.\n\n" + MEMORY
    assert visible(root, f"memory/archive/{TODAY}.md") == ["# Day", "## Today's Items", "- later"]


def test_undo_goes_back_step_by_step_and_can_be_undone(root):
    states = [files(write(root, {NOTE: "# Day\n- old\n"}))]
    for plan in ([Add("MEMORY.md", "a")], [Move(NOTE, f"memory/archive/{TODAY}.md"), Write(NOTE, "# Summary\n")]):
        apply(root, *plan)
        states.append(files(root))
    undo(root)
    assert files(root) == states[1]
    last = undo(root)
    assert files(root) == states[0]
    with pytest.raises(InputError, match="nothing to undo"):
        undo(root)
    with pytest.raises(InputError, match="taken back by"):
        undo(root, 1)
    undo(root, last.id)
    assert files(root) == states[1]


def test_undo_leaves_what_was_reworded_and_takes_no_twin(root):
    write(root, {"MEMORY.md": MEMORY})
    apply(root, Add("MEMORY.md", "Ana runs the shop.", ("Lessons",)))
    edited = files(write(root, {"MEMORY.md": MEMORY + "- Ana ran the shop.\n"}))
    assert [skipped.reason for skipped in undo(root).skipped] == ["edited or removed since"]
    assert files(root) == edited


def test_undo_never_puts_a_private_line_back_in_view(root):
    write(root, {NOTE: "# Day\n- open\n## Own <!-- private -->\n- secret\n"})
    apply(root, Remove(NOTE, 4, "- secret"))
    write(root, {NOTE: "# Day\n- open\n"})
    with pytest.raises(AccessError):
        undo(root)


def test_the_journal_is_private_versioned_pruned_and_survives_damage(root):
    for word in "abc":
        apply(root, Add("MEMORY.md", word))
    folder = root / "memory/.history"
    assert (folder.stat().st_mode & 0o777, (folder / ".gitignore").read_text()) == (0o700, "*\n")
    assert json.loads((folder / "000001.json").read_text())["memsearch_format"] == 1
    os.utime(folder / "000001.json", (0, 0))
    (folder / "000003.json").write_text('{"memsearch_format": 1, "id": []}')
    apply(root, Add("MEMORY.md", "d"))
    assert [event.id for event in Memory(root).history(session="main")] == [4, 2]
    assert len(list(folder.glob("000003.json.kept-*"))) == 1


def test_a_private_mark_in_long_term_memory_does_not_push_entries_out_of_their_section(root):
    write(root, {"MEMORY.md": "<!-- private -->\n" + MEMORY})
    apply(root, Add("MEMORY.md", "Cy drives the van.", ("People",)))
    assert (root / "MEMORY.md").read_text() == "<!-- private -->\n" + MEMORY.replace(
        "books.\n", "books.\n- Cy drives the van.\n"
    )
