"""A site's log, from a spreadsheet."""

from collections.abc import Sequence
from datetime import date, datetime

from inspections.calendars import Calendar
from inspections.log_rows import HEADINGS, LogEntry, RowError, read_row
from inspections.rulebook import Rulebook
from server.imports.tables import read_table
from weather.formats.table import Column, FileError, Row, Table
from weather.formats.times import in_utc, read_times


def read_log(
    data: bytes, rulebook: Rulebook, sheet: str | None = None
) -> list[tuple[int, LogEntry]]:
    """Each entry with its row's number. Raises FileError."""
    table = read_table(data, _is_header, sheet)
    if table is None:
        raise FileError('no row reads as the header of a log: it needs a "when" or "date" column')
    table.refuse_spilled_rows()
    columns = {
        field: column for field, names in HEADINGS.items() if (column := table.column(*names))
    }
    clock = table.column("time") if table.column("time") != columns["when"] else None
    times = _times(table.rows, columns["when"], clock, rulebook.calendar)
    entries = []
    for row, when in zip(table.rows, times, strict=True):
        cells = {field: column.text(row) for field, column in columns.items()} | {"when": when}
        if cells.get("since"):
            (cells["since"],) = _times([row], columns["since"], None, rulebook.calendar)
        try:
            entries.append((row.number, read_row(cells, rulebook)))
        except RowError as error:
            heading = columns[error.field].heading if error.field in columns else None
            raise FileError(str(error), row.number, heading) from None
    return entries


def _is_header(table: Table) -> bool:
    """A title such as "Date:, 6/3/2026" names one column. The header names only columns."""
    known = sum(table.has(*names) for names in HEADINGS.values())
    has_figures = any(character.isdigit() for cell in table.header.cells for character in cell)
    return table.has(*HEADINGS["when"]) and (known > 1 or not has_figures)


def _times(
    rows: Sequence[Row], column: Column, clock: Column | None, calendar: Calendar
) -> list[str]:
    def text(when: datetime | date) -> str:
        if isinstance(when, datetime):
            return calendar.iso(in_utc(when, calendar.zone))
        return when.isoformat()

    return [text(when) for when in read_times(rows, column, clock)]
