"""Plain files: periods, a series of times, or a site gauge's daily readings."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo
from itertools import pairwise
from typing import TypeAlias

from weather.formats.depths import UNIT_WORDS, UNREAD_UNITS, read_depth, unit_of
from weather.formats.options import FileOptions
from weather.formats.sequences import Paired
from weather.formats.series import (
    ROWS_PER_STEP,
    Timed,
    counted_once,
    oldest_first,
    one_station,
    ordered_moments,
    with_clock,
)
from weather.formats.table import Column, FileError, Row, Table, plain_name
from weather.formats.times import in_utc, in_utc_after, read_times, series_is_day_first
from weather.readings import Reading

STARTS = ("start", "start time", "starts", "from", "begin", "since")
ENDS = ("end", "end time", "ends", "to", "until")
TIMES = ("datetime", "date time", "timestamp", "when", "date", "day", "time", *ENDS)
DEPTH_WORDS = {"rain", "rainfall", "precip", "precipitation", "prcp", "depth", "amount"}
# A rate or a running total beside the depth must never be taken for it.
NOT_DEPTH_WORDS = {
    *("rate", "hr", "h", "intensity", "cumulative", "accumulated", "accumulation", "accum"),
    *("running", "ytd", "mtd", "yearly", "monthly", "snow", "pressure", "attributes"),
}
DAY_TOTAL_WORDS = {"daily", "today"}

Period: TypeAlias = tuple[Row, datetime, datetime]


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
    rows = one_station(table.rows, table.column("station"), options.station)
    if table.has(*STARTS):
        starts, ends = table.require(*STARTS), table.require(*ENDS)
        dates = (column.text(row) for row in rows for column in (starts, ends))
        options = replace(options, day_first=options.day_first or series_is_day_first(dates))
        periods = _stated_periods(oldest_first(rows, starts, options), ends, options)
    else:
        times = table.require(*TIMES)
        clock = table.column("time")
        clock = clock if clock != times else None
        if DAY_TOTAL_WORDS.intersection(plain_name(depths.heading).split()):
            _refuse_day_counter(oldest_first(rows, times, options, clock), depths)
        periods = _from_one_column(oldest_first(rows, times, options, clock), options)
    return counted_once(
        (row, Reading(start, end, read_depth(row, depths, unit))) for row, start, end in periods
    )


def _depth_columns(table: Table) -> list[Column]:
    columns = []
    for index, name in enumerate(table.names):
        words = set(name.split())
        named = words & DEPTH_WORDS or name in UNIT_WORDS or name in UNREAD_UNITS
        if named and not words & NOT_DEPTH_WORDS and not name.endswith(("in hour", "mm hour")):
            columns.append(Column(index, table.header.cells[index]))
    return columns


def _refuse_day_counter(timed: Timed, depths: Column) -> None:
    for (_, earlier), (row, later) in pairwise(timed):
        if earlier != later and earlier.toordinal() == later.toordinal():
            raise depths.error(
                row,
                "a day has several rows, so this looks like a running total; "
                "give the rain since the row before",
            )


def _stated_periods(timed: Timed, ends: Column, options: FileOptions) -> Iterator[Period]:
    zone = options.zone or options.local_zone
    start = end = None
    for rows, firsts in _in_parts(timed):
        lasts = read_times(rows, ends, day_first=options.day_first)
        for row, first, last in zip(rows, firsts, lasts, strict=True):
            start = in_utc_after(with_clock(first), zone, start)
            # Most periods begin as the last one ends, and one object can then serve for both.
            if end is not None and start == end:
                start = end
            end = in_utc_after(with_clock(last), zone, start)
            if end <= start:
                raise ends.error(row, "the period must end after it starts")
            yield row, start, end


def _in_parts(timed: Timed) -> Iterator[tuple[list[Row], list[datetime | date]]]:
    """It empties `timed` as it goes, which makes room for the readings."""
    for first in range(0, len(timed), ROWS_PER_STEP):
        rows, times = timed.items[first : first + ROWS_PER_STEP], timed.values[:ROWS_PER_STEP]
        del timed.values[:ROWS_PER_STEP]
        yield list(rows), times


def _from_one_column(timed: Timed, options: FileOptions) -> Iterator[Period]:
    zone = options.zone or options.local_zone
    if any(isinstance(when, datetime) for when in timed.values):
        return _since_the_row_before(ordered_moments(timed, [zone] * len(timed)))
    return ((row, *day_to_reading(day, options, zone)) for row, day in timed)


def _since_the_row_before(moments: Paired[Row, datetime]) -> Iterator[Period]:
    first = moments.values[0]
    # The first row has none before it, so it covers as long as the second does.
    start = first - next((end - first for end in moments.values if end > first), timedelta(hours=1))
    for row, end in moments:
        yield row, start, end
        start = end


def day_to_reading(day: date, options: FileOptions, zone: tzinfo) -> tuple[datetime, datetime]:
    read_at = datetime.combine(day, options.read_at)
    return in_utc(read_at - timedelta(days=1), zone), in_utc(read_at, zone)
