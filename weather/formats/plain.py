"""Plain files: periods, a series of times, or a site gauge's daily readings."""

from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo

from weather.formats.depths import UNIT_WORDS, UNREAD_UNITS, read_depth, unit_of
from weather.formats.options import FileOptions
from weather.formats.series import (
    counted_once,
    oldest_first,
    one_station,
    ordered_moments,
    with_clock,
)
from weather.formats.table import Column, FileError, Row, Table
from weather.formats.times import in_utc, in_utc_after, read_times, series_is_day_first
from weather.readings import Reading

STARTS = ("start", "start time", "starts", "from", "begin", "since")
ENDS = ("end", "end time", "ends", "to", "until")
TIMES = ("datetime", "date time", "timestamp", "when", "date", "day", "time", *ENDS)
DEPTH_WORDS = {"rain", "rainfall", "precip", "precipitation", "prcp", "depth", "amount"}
# A rate or a running total beside the depth must never be taken for it.
NOT_DEPTH_WORDS = {"rate", "hr", "h", "cumulative", "accumulated", "snow", "pressure", "attributes"}


def recognises(table: Table) -> bool:
    return table.has(*TIMES) and bool(_depth_columns(table))


def read(table: Table, options: FileOptions) -> list[Reading]:
    table.refuse_spilled_rows()
    depths, *others = _depth_columns(table)
    if others:
        raise FileError(
            f'both "{depths.heading}" and "{others[0].heading}" look like the rain; keep one',
            table.header.number,
        )
    unit = unit_of(depths, options.unit)
    zone = options.zone or options.local_zone
    rows = one_station(table.rows, table.column("station"), options.station)
    if table.has(*STARTS):
        starts, ends = table.require(*STARTS), table.require(*ENDS)
        dates = (column.text(row) for row in rows for column in (starts, ends))
        options = replace(options, day_first=options.day_first or series_is_day_first(dates))
        periods = _stated_periods(oldest_first(rows, starts, options), ends, options)
    else:
        times = table.require(*TIMES)
        clock = table.column("time")
        timed = oldest_first(rows, times, options, clock if clock != times else None)
        if any(isinstance(when, datetime) for _, when in timed):
            periods = _since_the_row_before(timed, zone)
        else:
            periods = [(row, *day_to_reading(day, options, zone)) for row, day in timed]
    return counted_once(
        [(row, Reading(start, end, read_depth(row, depths, unit))) for row, start, end in periods]
    )


def _depth_columns(table: Table) -> list[Column]:
    columns = []
    for index, name in enumerate(table.names):
        words = set(name.split())
        named = words & DEPTH_WORDS or name in UNIT_WORDS or name in UNREAD_UNITS
        if named and not words & NOT_DEPTH_WORDS:
            columns.append(Column(index, table.header.cells[index]))
    return columns


def _stated_periods(
    timed: list[tuple[Row, datetime | date]], ends: Column, options: FileOptions
) -> list[tuple[Row, datetime, datetime]]:
    periods: list[tuple[Row, datetime, datetime]] = []
    zone = options.zone or options.local_zone
    end_times = read_times([row for row, _ in timed], ends, day_first=options.day_first)
    for (row, first), last in zip(timed, end_times, strict=True):
        start = in_utc_after(with_clock(first), zone, periods[-1][1] if periods else None)
        end = in_utc_after(with_clock(last), zone, start)
        if end <= start:
            raise ends.error(row, "the period must end after it starts")
        periods.append((row, start, end))
    return periods


def _since_the_row_before(
    timed: list[tuple[Row, datetime | date]], zone: tzinfo
) -> list[tuple[Row, datetime, datetime]]:
    moments = ordered_moments(timed, [zone] * len(timed))
    first = moments[0][1]
    # The first row has none before it, so it covers as long as the second does.
    step = next((end - first for _, end in moments if end > first), timedelta(hours=1))
    starts = [first - step, *(end for _, end in moments[:-1])]
    return [(row, start, end) for (row, end), start in zip(moments, starts, strict=True)]


def day_to_reading(day: date, options: FileOptions, zone: tzinfo) -> tuple[datetime, datetime]:
    read_at = datetime.combine(day, options.read_at)
    return in_utc(read_at - timedelta(days=1), zone), in_utc(read_at, zone)
