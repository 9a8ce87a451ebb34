"""Ambient Weather exports: the day's rain as a counter. The hourly column is a rate."""

from datetime import datetime, timedelta

from weather.formats.depths import read_depth, unit_of
from weather.formats.options import FileOptions
from weather.formats.series import oldest_first, ordered_moments, with_clock
from weather.formats.table import Table
from weather.readings import HUNDREDTH, Depth, Reading

COUNTERS = ("daily rain in", "daily rain mm", "daily rain")
LONGEST_STEP = timedelta(hours=1)
DAY = timedelta(days=1)
SMALL_DIP = 2 * HUNDREDTH


def recognises(table: Table) -> bool:
    beside = ("hourly rain", "rain rate", "event rain", "weekly rain", "simple date")
    ambient = any(name.startswith(beside) for name in table.names)
    return ambient and table.has("date") and table.has(*COUNTERS)


def read(table: Table, options: FileOptions) -> list[Reading]:
    table.refuse_spilled_rows()
    counters = table.require(*COUNTERS)
    unit = unit_of(counters, options.unit)
    timed = oldest_first(table.rows, table.require("date"), options)
    wall_clock = {row.number: with_clock(when) for row, when in timed}
    readings = []
    before: datetime | None = None
    highest = 0
    for row, at in ordered_moments(timed, [options.zone or options.local_zone] * len(timed)):
        counter = read_depth(row, counters, unit)
        if counter is None or at == before:
            continue
        if before is not None:
            wall = wall_clock[row.number]
            midnight = at - (wall - wall.replace(hour=0, minute=0, second=0))
            new_day = before < midnight
            if at - before >= DAY or _was_reset(counter, highest, new_day):
                highest = 0
            # A gap across midnight can hide a reset, and rain before it, so that time is unknown.
            if new_day and at - before > LONGEST_STEP:
                before = min(midnight, at - timedelta(minutes=1))
            readings.append(Reading(before, at, max(counter - highest, 0)))
        before, highest = at, max(highest, counter)
    return readings


def _was_reset(counter: Depth, highest: Depth, new_day: bool) -> bool:
    """The console's clock need not agree with the file's, so a reset can come at any hour."""
    if counter == 0:
        return True
    return highest - counter > SMALL_DIP and (new_day or counter * 2 < highest)
