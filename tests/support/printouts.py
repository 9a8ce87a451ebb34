"""Reading what the reports send."""

import csv
import io

from openpyxl import load_workbook
from pypdf import PdfReader


def pages_of(response):
    assert response.status_code == 200, response.text
    assert response.mimetype == "application/pdf"
    return PdfReader(io.BytesIO(response.data)).pages


def words_of(response):
    """A PDF's text on one line."""
    return " ".join(word for page in pages_of(response) for word in page.extract_text().split())


def rows_of(response, table):
    assert response.mimetype == "text/csv"
    rows = csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"), newline=""))
    return [row for row in rows if row["table"] == table]


def workbook_of(response):
    assert response.status_code == 200, response.text
    return load_workbook(io.BytesIO(response.data))
