"""Writes sheets as an XLSX workbook, for `spreadsheet.write_xlsx`."""

import io
import re
from collections.abc import Iterable

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from app.content.spreadsheet import FORMULA_START, Sheet, Value, storable

_TEXT_FORMAT = "@"
_TITLE_LENGTH = 31
_NOT_IN_TITLES = re.compile(r"[\\/*?:\[\]\x00-\x1f]")
_LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(sheets: Iterable[Sheet]) -> bytes:
    """Give the file, with titles that are legal and distinct."""
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = "Parlour"
    for sheet in sheets:
        _fill(book.create_sheet(_title(sheet.title, book.sheetnames)), sheet)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def _title(wanted: str, taken: list[str]) -> str:
    base = title = _NOT_IN_TITLES.sub(" ", storable(wanted))[:_TITLE_LENGTH].strip("' ") or "Sheet"
    number = 1
    while title.lower() in map(str.lower, taken):
        number += 1
        title = f"{base[: _TITLE_LENGTH - len(str(number)) - 1]} {number}"
    return title


def _fill(page: Worksheet, sheet: Sheet) -> None:
    longest: dict[int, int] = {}
    for row in sheet.rows:
        page.append([_cell(page, value) for value in row])
        for column, value in enumerate(row):
            longest[column] = max(longest.get(column, 0), len(str(value)))
    for column, width in enumerate(sheet.widths or [min(60, max(8, size + 2)) for size in longest.values()]):
        dimension = page.column_dimensions[get_column_letter(column + 1)]
        dimension.width = width
        if sheet.text_columns:
            dimension.number_format = _TEXT_FORMAT
    if sheet.has_header and sheet.rows:
        page.freeze_panes = "A2"
        for cell in page[1]:
            cell.font = Font(name="Calibri", size=11, bold=True)
            cell.alignment = Alignment(wrap_text=True, vertical="top")


def _cell(page: Worksheet, value: Value) -> Cell | Value:
    if not isinstance(value, str):
        return value
    cell = Cell(page, row=1, column=1, value=_LOOKS_ESCAPED.sub("_x005F_", storable(value)))
    if cell.data_type != "s" or FORMULA_START.match(value):
        # The prefix keeps it text even when someone edits the cell.
        cell.data_type = "s"
        cell.quotePrefix = True
    return cell
