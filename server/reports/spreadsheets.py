"""Rows as CSV or XLSX, in which text can never become a formula."""

import csv
import io
from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

Cell = str | int | float | None
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
WIDEST_COLUMN = 50


def as_csv(rows: Sequence[Sequence[Cell]]) -> bytes:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if _looks_like_formula(cell) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(title: str, rows: Sequence[Sequence[Cell]]) -> bytes:
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes = title, "B2"
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column)
            if isinstance(value, str):
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value)
                cell.data_type, cell.number_format = "s", "@"
                cell.quotePrefix = _looks_like_formula(value)
            else:
                cell.value = value
    for column, cells in enumerate(zip(*rows, strict=True), 1):
        sheet.cell(1, column).font = Font(bold=True)
        width = min(max(len(str(cell or "")) for cell in cells) + 2, WIDEST_COLUMN)
        sheet.column_dimensions[get_column_letter(column)].width = width
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _looks_like_formula(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.lstrip(" \n").startswith(FORMULA_STARTS)
