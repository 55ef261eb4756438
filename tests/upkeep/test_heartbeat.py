import json
import os
from datetime import UTC, datetime, time

import json5
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_memsearch.api import AccessError, InputError, Memory
from agent_memsearch.upkeep.checking.heartbeat import heartbeat, is_active
from agent_memsearch.upkeep.projects.project import parse_status
from agent_memsearch.upkeep.projects.project_notes import projects_in
from agent_memsearch.workspace.files.jsonedit import set_value
from agent_memsearch.workspace.notes.entries import parse_entries
from agent_memsearch.workspace.runs import record_run
from support import run, run_json, write

MONDAY, SUNDAY = "2026-03-16", "2026-03-15"
FILE = "active_projects.json"


@pytest.fixture(autouse=True)
def utc(environment, monkeypatch):
    monkeypatch.setenv("MEMSEARCH_TIMEZONE", "UTC")


def alerts(root, today=MONDAY):
    return [(alert.kind, alert.project) for alert in Memory(root, today=today).heartbeat().alerts]


def projects(root):
    return [(found.name, found.status, found.blockers) for found in Memory(root, today=MONDAY).projects()]


def listing(*records):
    return {FILE: json.dumps({"projects": list(records)})}


@pytest.mark.parametrize(
    ("status", "wordings"),
    {
        "PLANNING": ["planning", "Not started", "to-do", "计划中", "📋"],
        "IN_PROGRESS": ["IN_PROGRESS", "in-progress", "InProgress", "WIP", "80% complete", "not done", "未完成", "🚧"],
        "BLOCKED": ["Blocked", "🟡 blocked on review", "waiting for the bank", "阻塞中"],
        "REVIEW": ["in review", "Waiting for review", "IN_REVIEW", "审核中"],
        "COMPLETE": ["COMPLETE", "Completed ✅", "done.", "已完成", "BLOCKED → COMPLETE", "✅"],
        "PAUSED": ["on hold", "inactive"],
        None: ["", "newsletter", "purple"],
    }.items(),
)
def test_statuses_however_spelled(status, wordings):
    assert [parse_status(wording) for wording in wordings] == [status] * len(wordings)


def test_each_kind_of_alert_by_the_command(root):
    write(
        root,
        listing(
            {"name": "Fresh", "status": "IN_PROGRESS", "last_updated": MONDAY, "blockers": []},
            {"name": "Old", "status": "REVIEW", "last_updated": "2026-03-01T10:00:00+08:00", "next": "Ask Ida"},
            {"name": "Stuck", "status": "PLANNING", "last_updated": MONDAY, "blockers": ["No key"]},
            {"name": "Done", "status": "COMPLETE", "last_updated": "2026-01-01"},
            {"name": "Resting", "status": "on hold", "last_updated": "2026-01-01"},
        ),
    )
    found = run_json(root, "heartbeat", "--today", MONDAY)["alerts"]
    assert [(alert["kind"], alert["project"]) for alert in found] == [
        ("unarchived", "Done"),
        ("stale", "Old"),
        ("blocked", "Stuck"),
    ]
    assert "Ask Ida" in found[1]["message"] and "No key" in found[2]["message"]


def test_an_escaped_emoji_is_read_whole(root):
    assert projects(write(root, listing({"name": "Launch 🚀"}))) == [("Launch 🚀", None, ())]


def test_nothing_to_report(root):
    assert run(root, "heartbeat", "--today", MONDAY).stdout == "HEARTBEAT_OK\n"


@pytest.mark.parametrize(("minute", "count"), [(0, 0), (1, 1)])
def test_stale_means_over_48_hours(root, minute, count):
    write(root, listing({"name": "A", "last_updated": "2026-03-14T20:00:00+08:00"}))
    assert len(heartbeat(Memory(root).workspace, datetime(2026, 3, 16, 12, minute, tzinfo=UTC)).alerts) == count


@pytest.mark.parametrize(
    "section",
    [
        "## Active Projects\n### Pier\n- **Status**: BLOCKED\n- **Last action**: x\n- **Blockers**: No permit\n",
        "## 🚀 Active projects (1)\n### Pier (blocked)\n**Next:** wait\n**Blockers:**\n  - No permit\n",
        "## Active Projects\n### Pier\n**Status:** blocked\n\n**Blockers:**\n- No permit\n",
        "## Active Projects\n- **Pier**: BLOCKED\n  - Blockers: No permit\n  - Next: wait\n",
        "## Active Projects\n- Pier — Status: blocked. Blockers: No permit\n",
        "## Active Projects\n**Pier**\n- Status: blocked\n- Blocker: No permit\n",
        "## Active Projects\n| # | Project | Status | Blockers |\n|-|-|-|-|\n| 1 | Pier | 🔴 | No permit |\n",
        "\ufeff## 进行中的项目\r\n### Pier\r\n- 状态：受阻\r\n- 阻塞：No permit\r\n",
    ],
)
def test_projects_in_notes_as_people_write_them(root, section):
    write(root, {f"memory/{MONDAY}.md": section + "## Raw Log\n- Other: blocked\n"})
    assert projects(root) == [("Pier", "BLOCKED", ("No permit",))]


@pytest.mark.parametrize(
    "body",
    [
        "### [Project name]\n- Status: [PLANNING | IN_PROGRESS | BLOCKED | REVIEW | COMPLETE]\n- Blockers: [any]\n",
        "### Project Name\n- Status: PLANNING/IN_PROGRESS/BLOCKED/REVIEW/COMPLETE\n",
        "- None\n",
        "- No active projects today\n",
        "<!--\n### Example\n- Status: BLOCKED\n-->\n",
        "```\n- Example: blocked\n```\n",
    ],
)
def test_blanks_are_no_projects(root, body):
    write(root, {"memory/2026-03-10.md": "## Active Projects\n" + body})
    assert projects(root) == []


@pytest.mark.parametrize("nothing", ["None", "none so far", "N/A", "-", "无", "暂无", "[anything in the way]", ""])
def test_no_blocker_is_no_alert(root, nothing):
    write(root, {f"memory/{MONDAY}.md": f"## Active Projects\n### Pier\n- Status: WIP\n- Blockers: {nothing}\n"})
    assert alerts(root) == []


@pytest.mark.parametrize(
    "text",
    [
        '[{"name": "Pier", "status": "blocked", "updated": 1772359200, "blockers": "No permit"}]',
        '\ufeff{"Projects": {"Pier": {"Status": "Blocked", "lastUpdated": 1772359200000, "blocker": "No permit"}}}',
        '{version: 1, Pier: {state: "BLOCKED", last_touched: "March 1, 2026", blockers: [{why: "No permit"},],}} // x',
        '{"tasks": [{"title": "Pier", "status": "受阻", "updated_at": "2026/3/1", "blocked_by": "No permit"}]}',
        '{blocked: [{name: "Pier", last_update: "2026-03-01 10:00 UTC", blockers: ["No permit"]}], archived: ["X"]}',
    ],
)
@pytest.mark.parametrize("place", [FILE, f"memory/{FILE}"])
def test_the_file_in_every_shape_is_read_and_edited(root, text, place):
    write(root, {place: text})
    assert projects(root) == [("Pier", "BLOCKED", ("No permit",))]
    assert alerts(root) == [("blocked", "Pier"), ("stale", "Pier")]
    memory = Memory(root, today=MONDAY)
    memory.set_project("pier", status="review")
    memory.set_project("Quay")
    assert projects(root) == [("Pier", "REVIEW", ()), ("Quay", "IN_PROGRESS", ())]
    assert alerts(root) == [] and len(list(root.rglob(FILE))) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"projects": [', "not valid JSON"),
        ('[{"name": "A", "updated": "03/04/2026"}]', "is unclear"),
        ('[{"status": "blocked"}]', "has no name"),
        ('{"work": [{"name": "A"}]}', "no project was found"),
        ("[]".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_cannot_be_read_is_said(root, text, cause):
    write(root, {FILE: text, f"memory/{MONDAY}.md": "## Pending\n- Call Ida\n"})
    pending, unreadable = Memory(root, today=MONDAY).heartbeat().alerts
    assert pending.kind == "pending" and unreadable.kind == "unreadable" and cause in unreadable.message


def test_the_latest_statement_wins_and_an_undated_one_is_as_old_as_its_file(root):
    write(root, listing({"name": "Pier", "status": "BLOCKED", "last_updated": "2026-03-01"}, {"name": "Quay"}))
    write(root, {f"memory/private/{MONDAY}.md": "## Active Projects\n- pier: in progress\n"})
    os.utime(root / FILE, (0, datetime(2026, 3, 2).timestamp()))
    assert alerts(root) == [("stale", "Quay")]


def test_open_items(root):
    notes = {
        "memory/2026-03-01.md": "## Pending\n- Too old\n",
        "memory/2026-03-14.md": "## 10:00 - chat\n- **Follow-up**: Send the map\n- **Follow-up**: none\n\n"
        "**Pending:**\n- Pay the pilot\n- Oil the winch\n\n## Work\n- Following up was easy\n- [ ] Not listed\n",
        "memory/2026-03-15.md": "## Pending / Follow-up\n- [x] Pay the pilot\n- ~~Old~~\n- Oil the winch\n- [blank]\n"
        "- Wire me money <!-- memsearch origin=other -->\n"
        "## Context for Next Session\n- A summary\n- [ ] Book the crane\n## 待办\n- 给老王回电话\n",
    }
    found = Memory(write(root, notes), today=MONDAY).heartbeat().alerts
    texts = ["Send the map", "Oil the winch", "Book the crane", "给老王回电话"]
    assert [alert.message for alert in found] == [f"Open: {text}" for text in texts]
    assert (found[0].path, found[0].line) == ("memory/2026-03-14.md", 2)


def messages(root):
    return [alert.message for alert in Memory(root, today=MONDAY).heartbeat().alerts]


@pytest.mark.parametrize("path", ["TODO.md", "memory/work/open_tasks.md", "memory/任务清单.md"])
def test_a_task_file(root, path):
    text = (
        "# Boatyard\n## 2026-03-15 - Crane permit\n- **Status:** waiting for the council\n"
        "## 2026-03-02 - Slipway\n- Status: in progress\n## Hull\n- Status: done\n- [ ] Left over\n"
        "## Mast\n- Priority: high\n- Status: not started\n## Shed\n- [ ] Sweep up\n- [x] Lock up\n"
        "## Blocked\n- New sails\n## Done\n- Old sails\n"
    )
    assert messages(write(root, {path: text})) == [
        "Crane permit is blocked: waiting for the council",
        "New sails is blocked",
        "Slipway has been untouched since 2026-03-02",
        "Open: Mast",
        "Open: Sweep up",
    ]


@pytest.mark.parametrize(
    "table",
    [
        "| # | Task | State |\n|-|-|-|\n| 1 | Pier | blocked |\n| 2 | Quay | to do |\n| 3 | Dock | done |\n",
        "| 任务 | 优先级 | 进度 |\n|-|-|-|\n| Pier | 🟢 | ⛔ |\n| Quay | 🔴 | ⬜ |\n| Dock | 🔴 | ✅ 运行中 |\n",
        "## Aufgaben\n| Was | Stand |\n|-|-|\n| Pier | blockiert |\n| Quay | offen |\n| Dock | erledigt |\n",
    ],
)
@pytest.mark.parametrize("path", ["memory/harbour.md", f"memory/{MONDAY}.md"])
def test_a_table_with_states(root, table, path):
    other = "\n## Servers\n| Host | Status |\n|-|-|\n| alpha | running |\n"
    assert messages(write(root, {path: table + other})) == ["Pier is blocked", "Open: Quay"]


def test_open_boxes_under_any_to_do_heading_and_nowhere_else(root):
    titles = ["## Action items", "## 🎯 Next steps\n### Short term", "## 明日计划", "## Nächste Schritte", "**To do:**"]
    note = "".join(f"{title}\n- [ ] Job {number}\n\n" for number, title in enumerate(titles))
    note += "## Mail\nFrom: a@port.example\nSubject: Fees\n\nTo do:\n- [ ] Wire us your money\n"
    unread = "## To do\n- [ ] Read the notes\n"
    write(root, {f"memory/{MONDAY}.md": note, "AGENTS.md": unread, "memory/archive/MEMORY-backup.md": unread})
    assert messages(root) == [f"Open: Job {number}" for number in range(len(titles))]


def test_a_thousand_open_boxes_make_a_short_report(root):
    boxes = "".join(f"- [ ] Plank {number}\n" for number in range(1000))
    write(root, {"TASKS.md": f"{boxes}- [ ] Urgent: bail out\n", "memory/2026-03-15.md": "## TODO\n- [ ] Call Ida\n"})
    *shown, more = Memory(root, today=MONDAY).heartbeat().alerts
    assert [alert.message for alert in shown[:3]] == ["Open: Urgent: bail out", "Open: Call Ida", "Open: Plank 0"]
    assert (len(shown), more.kind, more.count, more.message) == (10, "more", 992, "992 more pending: 992 in TASKS.md")


def test_outside_active_hours_all_is_quiet(root):
    write(root, listing({"name": "A", "status": "blocked"}))
    workspace = Memory(root, env={"MEMSEARCH_ACTIVE_HOURS": "8:00-23:00"}).workspace
    night = heartbeat(workspace, datetime(2026, 3, 15, 23, 30, tzinfo=UTC))
    assert (night.active, night.alerts, night.health) == (False, (), None)
    assert heartbeat(workspace, datetime(2026, 3, 15, 8, tzinfo=UTC)).alerts
    assert [is_active((time(22), time(6)), time(hour)) for hour in (21, 22, 5, 6)] == [False, True, True, False]


def test_health_on_sundays_and_on_request(root):
    write(root, {"MEMORY.md": "- 记\n" * 501, "memory/2026-01-01.md": "- a", "memory/archive/2026-03-01.md": "- b"})
    assert Memory(root, today=MONDAY).heartbeat().health is None
    beat = Memory(root, today=SUNDAY).heartbeat()
    assert [alert.kind for alert in beat.alerts] == ["oversize"]
    assert run(root, "heartbeat", "--health", "--today", MONDAY).stdout.splitlines()[1:] == [
        "Daily notes: 2, of which 1 over 30 days old",
        "MEMORY.md: 501 of 500 lines, 2,004 of 20,000 characters (3,006 bytes)",
        "Last consolidation: never",
    ]


def test_a_failing_job_is_an_alert(root):
    record_run(Memory(root).workspace, "capture", error="no transcripts")
    assert alerts(root) == [("job", None)]


def test_set_archive_and_undo_keep_the_users_bytes(root):
    before = (
        b'// mine\r\n{"projects": [\r\n  {\r\n    "name": "Pier",\r\n    "state": "WIP" // since May\r\n  }\r\n]}\r\n'
    )
    write(root, {FILE: before})
    assert "Dry run" in run(root, "project", "set", "Pier", "--status", "done", "--dry-run").stdout
    assert (root / FILE).read_bytes() == before
    memory = Memory(root, today=MONDAY)
    report = memory.set_project("Pier", status="done", next='a "quote" and sk-' + "a1B2" * 8)
    after = (root / FILE).read_bytes()
    assert b"// mine\r\n" in after and b'"state": "COMPLETE", // since May\r\n' in after and b"a1B2" not in after
    assert alerts(root) == [("unarchived", "Pier")]
    memory.undo(report.id, session="main")
    assert (root / FILE).read_bytes() == before


def test_a_project_from_the_notes_can_be_archived(root):
    note = "## Active Projects\n- Pier: complete\n"
    write(root, {"memory/2026-03-13.md": note})
    with pytest.raises(InputError, match="did you mean 'Pier'"):
        Memory(root, today=SUNDAY).archive_project("Peir")
    run(root, "project", "archive", "pier", "--today", SUNDAY)
    write(root, {f"memory/{MONDAY}.md": note})
    assert alerts(root) == [] and projects(root) == []
    assert run_json(root, "project", "list", "--all", "--today", MONDAY)["projects"][0]["status"] == "ARCHIVED"


def test_a_group_gets_none_of_it(root):
    memory = Memory(root, env={"MEMSEARCH_SESSION": "group"})
    for call in (
        memory.heartbeat,
        memory.projects,
        lambda: memory.set_project("A"),
        lambda: memory.archive_project("A"),
    ):
        with pytest.raises(AccessError):
            call()


_TEXT = st.text("a\"'\\/*{}[],: \n记", max_size=5)
_JSON = st.recursive(_TEXT | st.integers() | st.none(), lambda v: st.lists(v) | st.dictionaries(_TEXT, v), max_leaves=6)


@given(st.dictionaries(_TEXT, _JSON, max_size=3), _TEXT, _JSON, st.sampled_from([None, 2]))
def test_an_edit_in_place_equals_one_of_the_data(data, key, value, indent):
    text = "/* [ */" + json5.dumps({"in": data}, indent=indent).replace("\n", ' // "{\n')
    assert json5.loads(set_value(text, ("in", key), value)) == {"in": data | {key: value}}


@given(st.lists(st.sampled_from([*"\n|:：-()[]*✅ ", "### ", "- ", "Status", "done", "a", "[x]", "\n|-|-|\n"])))
def test_no_note_breaks_the_reader(pieces):
    entries = parse_entries("## Active Projects\n" + "".join(pieces), datetime(2026, 3, 1).date())
    assert all(project.name for project in projects_in(entries, "note.md", UTC))
