"""USGS gauge series: inches since the row before, in local clock time."""

from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from weather.formats.depths import read_depth
from weather.formats.options import FileOptions
from weather.formats.series import counted_once, oldest_first, one_station, ordered_moments
from weather.formats.table import Column, Row, Table
from weather.formats.times import ZONE_HOURS
from weather.readings import Reading

LONGEST_STEP = timedelta(hours=1)
USUAL_STEP = timedelta(minutes=15)


def recognises(table: Table) -> bool:
    return table.has("datetime", "date time") and table.has("tz cd") and table.has("rain")


def read(table: Table, options: FileOptions) -> list[Reading]:
    table.refuse_spilled_rows()
    rows = one_station(table.rows, table.column("site no"), options.station)
    depths, zones = table.require("rain"), table.require("tz cd")
    timed = oldest_first(rows, table.require("datetime", "date time"), options)
    readings: list[tuple[Row, Reading]] = []
    for row, end in ordered_moments(timed, [_zone(row, zones, options) for row, _ in timed]):
        start = end - USUAL_STEP
        if readings and end - readings[-1][1].end <= LONGEST_STEP:
            start = readings[-1][1].end
        readings.append((row, Reading(start, end, read_depth(row, depths, "in"))))
    return counted_once(readings)


def _zone(row: Row, column: Column, options: FileOptions) -> tzinfo:
    name = column.text(row)
    if not name:
        return options.zone or options.local_zone
    if name.upper() in ZONE_HOURS:
        return timezone(timedelta(hours=ZONE_HOURS[name.upper()]))
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise column.error(row, f'"{name}" is not a time zone such as America/Chicago') from None
