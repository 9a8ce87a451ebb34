"""Airport reports as the Iowa Environmental Mesonet gives them, live or saved."""

from collections.abc import Sequence
from datetime import UTC

from weather.formats.depths import read_depth
from weather.formats.options import FileOptions
from weather.formats.series import one_station, timed_rows, with_clock
from weather.formats.table import Row, Table
from weather.formats.times import in_utc
from weather.metar import Report, hourly_readings, hundredths_in, station_code, weather_in
from weather.readings import HUNDREDTH, Reading, Unit


def recognises(table: Table) -> bool:
    return table.has("station") and table.has("valid", "valid utc")


def read(table: Table, options: FileOptions) -> list[Reading]:
    rows = one_station(table.rows, table.column("station"), options.station)
    return hourly_readings(read_reports(table, rows, options), options.reset_minute)


def read_reports(table: Table, rows: Sequence[Row], options: FileOptions) -> list[Report]:
    stations = table.require("station")
    depths = table.require("p01i", "p01m")
    unit: Unit = "in" if table.has("p01i") else "mm"
    texts = table.column("metar")
    codes = table.column("wxcodes", "presentwx")
    older_layout = table.has("presentwx") or any("DEBUG" in row.cells[0] for row in table.titles)
    reports = []
    for row, when in timed_rows(rows, table.require("valid", "valid utc"), options):
        text = texts.text(row).upper() if texts else ""
        weather = codes.text(row).upper() if codes else weather_in(text)
        depth = read_depth(row, depths, unit)
        hundredths = hundredths_in(text)
        # Millimetres are rounded from the report's own hundredths of an inch.
        if hundredths is not None and (depth is None or unit == "mm"):
            depth = hundredths * HUNDREDTH
        # In older downloads M is a dry hour, but a five-minute row says nothing of its hour.
        if depth is None and older_layout and "MADISHF" not in text:
            depth = 0
        at = in_utc(with_clock(when), options.zone or UTC)
        station = station_code(stations.text(row))
        reports.append(Report(station, at, depth, "" if weather == "M" else weather, text))
    return reports
