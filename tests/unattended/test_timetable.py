from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from netroas.web.scheduler import Timetable

at = datetime.fromisoformat


def runs(schedule, start, hours, zone="America/Sao_Paulo", retry=False, last_run=None):
    """The local times of the runs, as a clock ticks by minutes."""
    zone = ZoneInfo(zone)
    timetable = Timetable(at(last_run or start))
    times = []
    for minute in range(hours * 60):
        now = at(start) + timedelta(minutes=minute)
        if timetable.is_due(schedule, zone, now):
            timetable.note_run(now, now, retry=retry)
            times.append(f"{now.astimezone(zone):%d %H:%M}")
    return times


def test_a_cron_line_is_read_in_the_projects_zone():
    assert runs("0 6 * * *", "2026-05-01T00:00Z", 48) == ["01 06:00", "02 06:00"]


@pytest.mark.parametrize(
    ("schedule", "start", "hours", "expected"),
    [
        ("30 2 * * *", "2026-03-08T00:00Z", 36, ["08 03:00", "09 02:30"]),
        ("30 1 * * *", "2026-11-01T00:00Z", 36, ["01 01:30", "02 01:30"]),
        ("0 * * * *", "2026-11-01T04:30Z", 3, ["01 01:00", "01 01:00", "01 02:00"]),
    ],
)
def test_a_clock_change_neither_drops_nor_doubles_a_run(schedule, start, hours, expected):
    assert runs(schedule, start, hours, "America/New_York") == expected


def test_missed_hours_are_covered_by_one_run():
    times = runs("0 * * * *", "2026-05-03T12:20Z", 1, last_run="2026-05-01T00:00Z")
    assert times == ["03 09:20", "03 10:00"]


def test_a_run_made_while_the_clock_was_ahead_holds_nothing_up():
    assert runs("0 * * * *", "2026-05-03T12:20Z", 1, last_run="2027-01-01T00:00Z") == ["03 10:00"]


def test_a_passing_fault_is_retried_ever_more_slowly():
    times = runs("0 6 * * *", "2026-05-01T08:30Z", 2, retry=True)
    assert times == ["01 06:00", "01 06:05", "01 06:15", "01 06:35", "01 07:15"]
