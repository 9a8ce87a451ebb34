"""NCEI's Local Climatological Data: airport reports in local standard time, among summaries."""

import re
from datetime import UTC, datetime, timedelta

from weather.formats.depths import fixed_unit, read_depth
from weather.formats.options import FileOptions
from weather.formats.series import one_station, standard_time, timed_rows, with_clock
from weather.formats.table import Column, Row, Table
from weather.formats.times import in_utc
from weather.metar import Report, hourly_readings, hundredths_in
from weather.readings import HUNDREDTH, Depth, Reading, Unit

ROUTINE, SPECIAL = "FM-15", "FM-16"

_STAMP = re.compile(r"\b(\d\d)(\d\d)(\d\d)Z\b")


def recognises(table: Table) -> bool:
    return table.has("hourlyprecipitation") and table.has("date")


def read(table: Table, options: FileOptions) -> list[Reading]:
    stations, depths = table.require("station"), table.require("hourlyprecipitation")
    weather, remarks = table.column("hourlypresentweathertype"), table.column("rem")
    kinds = _report_types(table)
    rows = one_station(table.rows, stations, options.station)
    rows = [row for row in rows if kinds.text(row).upper() in (ROUTINE, SPECIAL)]
    if not rows:
        return []
    # The two versions share a header. Only the second has station ids that start with letters.
    version_2 = stations.text(rows[0])[:1].isalpha()
    unit = fixed_unit(depths, "mm" if version_2 else "in", options.unit)
    reports = []
    for row, when in timed_rows(rows, table.require("date"), options):
        text = remarks.text(row).upper() if remarks else ""
        at = _moment(with_clock(when), text, options)
        falling = weather.text(row).upper() if weather else ""
        depth = _depth(row, depths, unit, text)
        reports.append((kinds.text(row).upper(), Report("", at, depth, falling, text)))
    return hourly_readings(_routine_first(reports), options.reset_minute)


def _report_types(table: Table) -> Column:
    """Version 1 has this column twice."""
    if table.has("report type"):
        return Column(table.names.index("report type"), "REPORT_TYPE")
    return table.require("report type")


def _depth(row: Row, column: Column, unit: Unit, text: str) -> Depth | None:
    written = column.text(row)
    if not written and " RMK" in text:
        return (hundredths_in(text) or 0) * HUNDREDTH
    # NOAA's own daily totals include the figures that it marks as suspect.
    figure = Row(row.number, [written.rstrip("sS")])
    return read_depth(figure, Column(0, column.heading), unit)


def _moment(when: datetime, text: str, options: FileOptions) -> datetime:
    """The report's own time in UTC settles the zone, unless the user has named one."""
    stamp = _STAMP.search(text)
    if stamp and not options.zone and not when.tzinfo and int(stamp[3]) == when.minute:
        ahead = (int(stamp[2]) - when.hour) % 24
        moment = when.replace(tzinfo=UTC) + timedelta(hours=ahead)
        if moment.day == int(stamp[1]):
            return moment
    return in_utc(when, standard_time(options.zone or options.local_zone, when))


def _routine_first(reports: list[tuple[str, Report]]) -> list[Report]:
    """NOAA checks the routine figures, so a special one counts only in an hour that lacks its."""
    checked = {each.at for kind, each in reports if kind == ROUTINE and each.depth is not None}
    kept = []
    closes_at = None
    for kind, report in sorted(reports, key=lambda pair: (pair[1].at, pair[0] == ROUTINE))[::-1]:
        if kind == ROUTINE and report.at in checked:
            closes_at = report.at
        elif closes_at and closes_at - report.at < timedelta(hours=1):
            report = Report(report.station, report.at, None, report.weather, report.text)
        kept.append(report)
    return kept
