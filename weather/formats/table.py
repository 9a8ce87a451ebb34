"""Rows of text under a header, and the error that points at one of them."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from weather.formats.sequences import Picked, those

MOST_TITLE_ROWS = 60


class FileError(ValueError):
    """A file cannot be read as it stands. The message says why, and how to mend it."""

    def __init__(self, cause: str, row: int | None = None, column: str | None = None) -> None:
        place = [f"row {row}"] if row else []
        if column:
            place.append(f'column "{column}"')
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)


# Not frozen, which would double the cost of making one each time that a packed row is read.
@dataclass(slots=True)
class Row:
    number: int
    cells: Sequence[str]


def packed(rows: Iterable[Row]) -> Sequence[Row]:
    """The same rows in little more room than their text. No cell may hold a NUL."""
    text, numbers, bounds = bytearray(), array("I"), array("I", [0])
    for row in rows:
        text += "\0".join(row.cells).encode(errors="replace")
        numbers.append(row.number)
        bounds.append(len(text))

    def row_at(index: int) -> Row:
        return Row(numbers[index], text[bounds[index] : bounds[index + 1]].decode().split("\0"))

    return Picked(row_at, range(len(numbers)))


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    heading: str

    def text(self, row: Row) -> str:
        return row.cells[self.index] if self.index < len(row.cells) else ""

    def error(self, row: Row, cause: str) -> FileError:
        return FileError(cause, row.number, self.heading)


def plain_name(heading: str) -> str:
    """`Rain (in.)` and `rain_in` are both `rain in`."""
    return " ".join(re.findall(r"[^\W_]+", heading.replace('"', " in ").lower()))


class Table:
    def __init__(self, header: Row, rows: Sequence[Row] = (), titles: Sequence[Row] = ()) -> None:
        self.header = header
        self.titles = titles
        self.rows = those(rows, lambda row: row.cells != header.cells and not _is_comment(row))
        self.names = [plain_name(cell) for cell in header.cells]

    def column(self, *names: str) -> Column | None:
        """The column with the first of these names that the header has."""
        for name in names:
            if self.names.count(name) > 1:
                raise FileError(f'two columns are called "{name}"; keep one', self.header.number)
            if name in self.names:
                index = self.names.index(name)
                return Column(index, self.header.cells[index])
        return None

    def has(self, *names: str) -> bool:
        return any(name in self.names for name in names)

    def require(self, *names: str) -> Column:
        column = self.column(*names)
        if column is None:
            raise FileError(f'the header has no "{names[0]}" column', self.header.number)
        return column

    def refuse_spilled_rows(self) -> None:
        """An unquoted separator shifts every later cell, which would be misread in silence."""
        width = max(index for index, cell in enumerate(self.header.cells) if cell) + 1
        for row in self.rows:
            if any(row.cells[width:]):
                raise FileError(
                    f"it has more cells than the header's {width}; "
                    "put quotes around a cell that holds the separator",
                    row.number,
                )


def find_table(rows: Sequence[Row], is_header: Callable[[Table], bool]) -> Table | None:
    """Skip titles and comments down to the first row that reads as the header."""
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if is_header(Table(row)):
            return Table(row, rows[index + 1 :], list(rows[:index]))
    return None


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#") and not any(row.cells[1:])
