"""The day is the user's, wherever the machine stands."""

import json
from datetime import datetime, timedelta

import pytest

from agent_memsearch.api import Memory
from agent_memsearch.hosts.doctor.examination import diagnose
from agent_memsearch.workspace.notes.zones import zone_named
from support import run, run_json, write

EVENING = json.dumps({"role": "user", "text": "We decided on oak for the shelves.", "time": "2026-03-15T02:30:00Z"})


@pytest.mark.parametrize(
    ("line", "hours"),
    [
        ("- **Timezone:** Pacific Time", -8),
        ("- Timezone: EST", -5),
        ("TZ: Sydney (AEST)", 11),
        ("| Time zone | Lisbon |", 0),
        ("- 时区：北京时间", 8),
        ("- Timezone: CST (UTC+8)", 8),
        ("- Timezone: CST", None),
        ("- Timezone: IST", None),
        ("- Timezone: Paris, Texas", None),
        ("- Timezone: Sydney or Perth", None),
        ("- Her sister's time zone makes calls to Japan hard", None),
    ],
)
def test_a_zone_is_read_only_where_it_can_mean_one(line, hours):
    zone = zone_named(line)
    assert (zone and zone.utcoffset(datetime(2026, 1, 1)) / timedelta(hours=1)) == hours


def test_openclaws_zone_holds_for_its_own_agents_unless_ours_is_set(root, tmp_path, monkeypatch):
    write(root, {"USER.md": "- Timezone: Asia/Tokyo\n"})
    config = {"agents": {"defaults": {"workspace": str(root), "userTimezone": "America/Denver"}}}
    write(tmp_path, {"openclaw/openclaw.json": json.dumps(config), "other/MEMORY.md": ""})
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path / "openclaw"))
    assert "2026-03-14" in run_json(root, "capture", "--from", "-", stdin=EVENING)["items"][0]["path"]
    assert Memory(tmp_path / "other").workspace.named_zone is None
    monkeypatch.setenv("MEMSEARCH_TIMEZONE", "Asia/Dubai")
    assert str(Memory(root).workspace.zone) == "Asia/Dubai"


@pytest.mark.parametrize(("stated", "warned"), [("CST", True), ("Middle Earth", True), ("(optional)", False)])
def test_a_zone_that_cannot_be_read_is_named_and_a_blank_is_not(root, stated, warned):
    write(root, {"USER.md": f"- **Timezone:** {stated}\n"})
    done = run(root, "load", "--session", "main")
    assert (f"{stated!r} (USER.md:1)" in done.stderr) == warned
    levels = [found.level for found in diagnose(Memory(root)) if found.check == "zone"]
    assert ("warning" in levels) == warned
