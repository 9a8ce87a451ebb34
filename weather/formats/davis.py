"""Davis WeatherLink exports: two header lines and a rule over columns aligned with spaces."""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from weather.formats.depths import read_depth, unit_of
from weather.formats.options import FileOptions
from weather.formats.series import counted_once, oldest_first, ordered_moments
from weather.formats.table import Column, FileError, Row, Table, packed
from weather.readings import Reading

USUAL_STEP = timedelta(minutes=30)
LONG_AGO = datetime.min.replace(tzinfo=UTC)

_HALF_OF_THE_DAY = re.compile(r"(?<=:\d\d) +(?=[ap]m?\b)", re.IGNORECASE)


def recognises(table: Table) -> bool:
    words = [word.lower() for word in _cells(table.header)]
    return words[:2] == ["date", "time"] and "rain" in words and "rate" in words


def read(table: Table, options: FileOptions) -> list[Reading]:
    headings = _cells(table.header)
    # The lower header line has one word for each column. "Rain Rate" is "Rate" there.
    depths = Column([word.lower() for word in headings].index("rain"), "Rain")
    unit = unit_of(depths, options.unit)
    upper_lines = [title.cells for title in table.titles]
    rows = packed(
        Row(row.number, _cells(row))
        for row in table.rows
        if "".join(row.cells).strip("- ") and row.cells not in upper_lines
    )
    for row in rows:
        if len(row.cells) != len(headings):
            raise FileError(
                f"it has {len(row.cells)} columns, and the header {len(headings)}", row.number
            )
    timed = oldest_first(rows, Column(0, "Date"), options, Column(1, "Time"))
    moments = ordered_moments(timed, [options.zone or options.local_zone] * len(timed))
    steps = Counter(end - start for start, end in pairwise(moments.values) if start < end)
    step = min(steps, key=lambda each: (-steps[each], each), default=USUAL_STEP)
    # A row holds one archive interval, so a longer gap before it is unknown.
    return counted_once(
        (row, Reading(max(before, end - step), end, read_depth(row, depths, unit)))
        for (row, end), before in zip(moments, [LONG_AGO, *moments.values], strict=False)
    )


def _cells(row: Row) -> list[str]:
    """A line of aligned columns arrives whole, or split at its decimal commas."""
    if len(row.cells[0].split()) < 2:
        return list(row.cells)
    return _HALF_OF_THE_DAY.sub("", ",".join(row.cells)).split()
