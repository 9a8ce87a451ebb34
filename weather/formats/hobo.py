"""HOBO event loggers: a running count of the bucket's tips, at a fixed offset from UTC."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from decimal import Decimal, InvalidOperation
from itertools import pairwise

from weather.formats.options import FileOptions
from weather.formats.sequences import those
from weather.formats.series import oldest_first, ordered_moments
from weather.formats.table import Column, FileError, Row, Table
from weather.readings import Reading, to_depth

# A tip is logged as it happens, so the time before it was dry.
TIP_TAKES = timedelta(minutes=1)

_OFFSET = re.compile(r"GMT\s*([-+])([01]?\d):?([0-5]\d)", re.IGNORECASE)
MOST_TIPS = 10**9


def recognises(table: Table) -> bool:
    return bool(_starting(table, "date time gmt", "time gmt") and _starting(table, "event"))


def read(table: Table, options: FileOptions) -> list[Reading]:
    times = _starting(table, "date time gmt", "time gmt")[0]
    counts = _starting(table, "event")[0]
    if options.tip is None:
        raise FileError(
            "it counts tips, and does not say how much one is; give --tip, such as --tip 0.01",
            column=counts.heading,
        )
    # Rows that note a download or a battery check have no count.
    rows = those(table.rows, counts.text)
    days = table.column("date")
    timed = oldest_first(rows, days or times, options, times if days else None)
    zones = [_zone(times, options)] * len(timed)
    count_at: dict[datetime, int] = {}
    for row, at in ordered_moments(timed, zones):
        count = _count(row, counts)
        count_at[at] = max(count, count_at.get(at, 0))

    readings = []
    for (before, counted), (at, count) in pairwise(count_at.items()):
        tips = count - counted
        if tips < 0:
            # The logger was launched again, and nothing tells what fell while it was off.
            readings.append(Reading(before, at, None))
            continue
        start = at - TIP_TAKES if tips == 1 and at - before > TIP_TAKES else before
        if start > before:
            readings.append(Reading(before, start, 0))
        readings.append(Reading(start, at, to_depth(options.tip * tips)))
    return readings


def _starting(table: Table, *prefixes: str) -> list[Column]:
    return [
        Column(index, table.header.cells[index])
        for index, name in enumerate(table.names)
        if name.startswith(prefixes)
    ]


def _zone(times: Column, options: FileOptions) -> tzinfo:
    found = _OFFSET.search(times.heading)
    if found is None:
        if options.zone is None:
            raise FileError("it names no offset; give --timezone", column=times.heading)
        return options.zone
    offset = timedelta(hours=int(found[2]), minutes=int(found[3]))
    return timezone(-offset if found[1] == "-" else offset)


def _count(row: Row, column: Column) -> int:
    try:
        count = Decimal(column.text(row).replace(",", "."))
        if 0 <= count < MOST_TIPS and count == int(count):
            return int(count)
    except InvalidOperation:
        pass
    raise column.error(row, f'"{column.text(row)}" is not a whole count of tips')
