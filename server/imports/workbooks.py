"""The sheets of an XLSX workbook, as the rows of text that a CSV file would give."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice
from typing import Any

import openpyxl

from weather.formats.table import FileError, Row

ZIP_MARK = b"PK\x03\x04"
LAST_ROW = 1_048_576
HALF_A_SECOND = timedelta(milliseconds=500)


def read_sheets(data: bytes, most_rows: int, most_bytes: int) -> dict[str, list[Row]]:
    """The visible sheets by name, each cut off at `most_rows`."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > most_bytes:
                raise FileError(f"it is larger than {most_bytes // 1024**2} MB when unpacked")
        # openpyxl warns of styles and extensions that it drops, none of which is data.
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return {
                sheet.title: list(islice(_rows(sheet), most_rows))
                for sheet in workbook.worksheets
                if sheet.sheet_state == "visible"
            }
    except FileError:
        raise
    # A damaged part surfaces as whatever its parser happens to raise.
    except Exception:
        raise FileError("it is not an XLSX workbook, or is damaged; save it again") from None


def _rows(sheet: Any) -> Iterator[Row]:
    # Many programs state a sheet's size wrongly, which would cut rows off in silence.
    sheet.reset_dimensions()
    for number, row in enumerate(islice(sheet.iter_rows(), LAST_ROW), 1):
        cells = [_text(cell.value, cell.number_format or "") for cell in row]
        if any(cells):
            yield Row(number, cells)


def _text(value: object, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        moment = (value + HALF_A_SECOND).replace(microsecond=0)
        date_only = moment.time() == time() and "h" not in number_format.lower()
        return moment.date().isoformat() if date_only else moment.isoformat(" ")
    if isinstance(value, float):
        value = int(value) if value.is_integer() else float(f"{value:.15g}")
    if type(value) is int and re.fullmatch("0+", number_format):
        return str(value).zfill(len(number_format))
    return str(value).strip()
