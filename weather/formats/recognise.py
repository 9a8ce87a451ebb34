"""Pick a gauge file's format from its header."""

from collections.abc import Sequence

from weather.formats import iem, plain, usgs
from weather.formats.options import FileOptions
from weather.formats.table import FileError, Row, find_table
from weather.readings import Reading

# Plain is last because its header is the least particular.
FORMATS = (
    (iem.recognises, iem.read),
    (usgs.recognises, usgs.read),
    (plain.recognises, plain.read),
)


def read_gauge_rows(rows: Sequence[Row], options: FileOptions) -> list[Reading]:
    """One gauge's readings, in order and without overlap. Raises FileError."""
    for recognises, read in FORMATS:
        table = find_table(rows, recognises)
        if table is None:
            continue
        if not table.rows:
            raise FileError("there are no readings under the header", table.header.number)
        return read(table, options)
    raise FileError(
        "no row reads as the header of a rain file. Expected start,end,inches; a date or time "
        "column with a rain column; a USGS series; or an IEM airport download"
    )
