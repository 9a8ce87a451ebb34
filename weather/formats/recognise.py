"""Pick a gauge file's format from its header."""

from collections.abc import Sequence
from dataclasses import dataclass

from weather.formats import ambient, cocorahs, davis, ghcn, hobo, iem, lcd, plain, usgs
from weather.formats.options import FileOptions
from weather.formats.table import FileError, Row, Table, find_table
from weather.formats.times import date_read_either_way
from weather.readings import Reading

COLUMNS_WITH_DATES = 4
# Plain is last because its header is the least particular.
FORMATS = (
    ("IEM airport reports", iem.recognises, iem.read),
    ("USGS series", usgs.recognises, usgs.read),
    ("NCEI Local Climatological Data", lcd.recognises, lcd.read),
    ("GHCN-daily", ghcn.recognises, ghcn.read),
    ("CoCoRaHS reports", cocorahs.recognises, cocorahs.read),
    ("HOBO logger", hobo.recognises, hobo.read),
    ("Ambient Weather", ambient.recognises, ambient.read),
    ("Davis WeatherLink", davis.recognises, davis.read),
    ("Plain", plain.recognises, plain.read),
)


@dataclass(frozen=True, slots=True)
class GaugeFile:
    format: str
    readings: list[Reading]
    """One gauge's, in order and without overlap. There is at least one."""
    warning: str | None = None


def recognise_rows(rows: Sequence[Row], options: FileOptions) -> GaugeFile:
    """Raises FileError."""
    for name, recognises, read in FORMATS:
        table = find_table(rows, recognises)
        if table is None:
            continue
        readings = read(table, options) if table.rows else []
        if not readings:
            raise FileError("there are no readings under the header", table.header.number)
        return GaugeFile(name, readings, None if options.day_first else _doubt_on_dates(table))
    names = ", ".join(name for name, *_ in FORMATS[:-1])
    raise FileError(
        "no row reads as the header of a rain file. Expected start,end,inches; a date or time "
        f"column with a rain column; or one of: {names}, NWS observations"
    )


def _doubt_on_dates(table: Table) -> str | None:
    cells = (cell for row in table.rows for cell in row.cells[:COLUMNS_WITH_DATES])
    unsure = date_read_either_way(cells)
    return unsure and f"{unsure} was read with the month first. If that is wrong, give --day-first."
