"""Steps that every format shares between its rows and a clean series of readings."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from itertools import pairwise

from weather.formats.options import FileOptions
from weather.formats.table import Column, FileError, Row
from weather.formats.times import in_utc_after, read_times, series_is_day_first
from weather.metar import station_code
from weather.readings import Reading

ROWS_PER_STEP = 5000


def one_station(rows: Sequence[Row], column: Column | None, wanted: str | None) -> Sequence[Row]:
    """Gauges are never added together, so a file of several needs a choice."""
    if column is None:
        return rows
    # A spreadsheet drops the leading zero of a USGS site number.
    found = {station_code(column.text(row)).lstrip("0"): column.text(row) for row in rows}
    names = ", ".join(sorted(found.values())[:12])
    if wanted is None:
        if "" in found and len(found) > 1:
            blank = next(row for row in rows if not station_code(column.text(row)).lstrip("0"))
            raise column.error(blank, "the station is missing")
        if len(found) > 1:
            raise FileError(f"it holds several stations ({names}); choose one with --station")
        return rows
    code = station_code(wanted).lstrip("0")
    if code not in found:
        raise FileError(f"it has no station {wanted}, only {names}")
    return [row for row in rows if station_code(column.text(row)).lstrip("0") == code]


def standard_time(zone: tzinfo, when: datetime) -> tzinfo:
    """NOAA's files never change their clocks."""
    local = when.replace(tzinfo=zone)
    return timezone((local.utcoffset() or timedelta()) - (local.dst() or timedelta()))


def with_clock(when: datetime | date) -> datetime:
    """Among times, a bare date is midnight: spreadsheets leave 00:00 out."""
    return when if isinstance(when, datetime) else datetime.combine(when, time())


def timed_rows(
    rows: Sequence[Row], column: Column, options: FileOptions, clock: Column | None = None
) -> list[tuple[Row, datetime | date]]:
    day_first = options.day_first or series_is_day_first(map(column.text, rows))
    timed: list[tuple[Row, datetime | date]] = []
    for first in range(0, len(rows), ROWS_PER_STEP):
        part = rows[first : first + ROWS_PER_STEP]
        timed += zip(part, read_times(part, column, clock, day_first), strict=True)
        if options.progress:
            options.progress(len(timed) / len(rows))
    return timed


def oldest_first(
    rows: Sequence[Row], column: Column, options: FileOptions, clock: Column | None = None
) -> list[tuple[Row, datetime | date]]:
    timed = timed_rows(rows, column, options, clock)
    wall = [with_clock(when).replace(tzinfo=None) for _, when in timed]
    backward = sum(later < earlier for earlier, later in pairwise(wall))
    return timed[::-1] if backward * 2 >= len(timed) else timed


def ordered_moments(
    timed: Sequence[tuple[Row, datetime | date]], zones: Sequence[tzinfo]
) -> list[tuple[Row, datetime]]:
    """Each row's moment in UTC, in time order."""
    moments: list[tuple[Row, datetime]] = []
    for (row, when), zone in zip(timed, zones, strict=True):
        previous = moments[-1][1] if moments else None
        moments.append((row, in_utc_after(with_clock(when), zone, previous)))
    return sorted(moments, key=lambda pair: pair[1])


def counted_once(readings: Sequence[tuple[Row, Reading]]) -> list[Reading]:
    """Drop repeated rows, and refuse rows that disagree about the same time."""
    kept: list[Reading] = []
    last_row = 0
    for row, reading in sorted(readings, key=lambda pair: pair[1].end):
        if kept and (reading.end, reading.depth) == (kept[-1].end, kept[-1].depth):
            continue
        if kept and (reading.start < kept[-1].end or reading.end == kept[-1].end):
            raise FileError(
                f"its period overlaps row {last_row}, which would count rain twice", row.number
            )
        kept.append(reading)
        last_row = row.number
    return kept
