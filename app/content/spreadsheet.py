"""CSV and XLSX files that open right in a spreadsheet: text stays text, and numbers stay numbers."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

Value = str | int | float | bool | None

_TEXT_FORMAT = "@"
_TITLE_LENGTH = 31
_NOT_IN_TITLES = re.compile(r"[\\/*?:\[\]\x00-\x1f]")
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_SIGN = r"[=+\-@＝＋－＠]"
_FORMULA_START = re.compile(rf'^(?=[\s"]*+{_SIGN}|[\t\r])')
# A reader that splits on another separator overlooks our quotes, and starts cells and rows inside the text.
# A signed number in a list, as in "(2, -3)", is left alone: alone in a cell, it is only a number.
_INNER_FORMULA_START = re.compile(
    rf'(?:[;\t\r\n]|,(?! *+[+-][0-9.]++[)\]]?(?:,|\Z)))(?:"|[^\S\t\r\n])*+(?={_SIGN})',
)


@dataclass(frozen=True)
class Sheet:
    title: str
    rows: Sequence[Sequence[Value]]
    has_header: bool = True
    """The first row is bold, and stays in view."""
    widths: Sequence[int] = ()
    """In characters. By default, each column fits its content."""
    text_columns: bool = False
    """What is typed into the columns later stays text, so 1/2 does not become a date."""


def write_csv(rows: Iterable[Sequence[Value]]) -> bytes:
    """UTF-8 with a BOM. CSV has no types, so an apostrophe goes before whatever could run as a formula."""
    output = io.StringIO()
    csv.writer(output).writerows([_csv_value(value) for value in row] for row in rows)
    return output.getvalue().encode("utf-8-sig")


def write_xlsx(sheets: Iterable[Sheet]) -> bytes:
    """A workbook of one or more sheets. Titles are made legal and distinct."""
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = "Parlour"
    for sheet in sheets:
        _fill(book.create_sheet(_title(sheet.title, book.sheetnames)), sheet)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def _storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def _csv_value(value: Value) -> Value:
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, str):
        return value
    return _INNER_FORMULA_START.sub(r"\g<0>'", _FORMULA_START.sub("'", _storable(value)))


def _title(wanted: str, taken: list[str]) -> str:
    base = title = _NOT_IN_TITLES.sub(" ", _storable(wanted))[:_TITLE_LENGTH].strip("' ") or "Sheet"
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
    cell = Cell(page, row=1, column=1, value=_LOOKS_ESCAPED.sub("_x005F_", _storable(value)))
    if cell.data_type != "s" or _FORMULA_START.match(value):
        # The prefix keeps it text even when someone edits the cell.
        cell.data_type = "s"
        cell.quotePrefix = True
    return cell
