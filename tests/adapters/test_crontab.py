from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent_memsearch.adapters.crontab import Crontab, in_zone
from agent_memsearch.adapters.schedulers import CronJob, Timing
from agent_memsearch.api import InputError, ServiceError
from machine import Machine


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "bin").with_crontab()


def job(*argv):
    return CronJob("memsearch:nightly:0a", "ours", "0 2 * * *", None, argv, "crontab")


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("a %\\'\"$`#;*记", min_size=1, max_size=12))
def test_any_path_comes_through_cron_and_the_shell(machine, word):
    crontab, ours = Crontab(machine.variables()), job("printf", "%s", word)
    crontab.change([ours], [])
    assert crontab.jobs() == [ours]
    machine.table.write_text(machine.table.read_text().replace(">/dev/null", ""))
    assert machine.fire("ours").stdout == word
    assert "\\\\" not in machine.table.read_text()


def test_other_lines_keep_their_bytes_and_cron_tz_stays_below_ours(machine):
    theirs = b"MAILTO=me\r\n# caf\xe9 memsearch\n\nCRON_TZ=Asia/Tokyo\n0 1 * * * memsearch index # mine\n"
    machine.table.write_bytes(theirs)
    crontab = Crontab(machine.variables())
    crontab.change([job("true")], [])
    assert machine.table.read_bytes().index(b"ours") < machine.table.read_bytes().index(b"CRON_TZ")
    crontab.change([], crontab.jobs())
    assert machine.table.read_bytes() == theirs


def test_a_table_that_cannot_be_listed_is_not_overwritten(machine):
    (machine.folder / "refuse").touch()
    with pytest.raises(ServiceError, match="not allowed"):
        Crontab(machine.variables()).change([job("true")], [])


def test_a_line_break_is_refused(machine):
    with pytest.raises(InputError, match="line break"):
        Crontab(machine.variables()).change([job("a\nb")], [])
    assert not machine.table.exists()


@pytest.mark.parametrize(
    ("zone", "month", "expected"),
    [
        ("Asia/Shanghai", 1, "10 3 * * 0"),
        ("UTC", 1, "10 19 * * 6"),
        ("Asia/Kolkata", 1, "40 0 * * 0"),
        ("America/New_York", 1, "10 14 * * 6"),
        ("America/New_York", 7, "10 15 * * 6"),
    ],
)
def test_times_move_to_the_machines_zone(zone, month, expected):
    timing = Timing("10", "3", "0", ZoneInfo("Asia/Shanghai"))
    assert in_zone(timing, ZoneInfo(zone), datetime(2026, month, 14, tzinfo=UTC)) == expected
