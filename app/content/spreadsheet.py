"""CSV and XLSX files that open right in a spreadsheet: text stays text, and numbers stay numbers."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Value = str | int | float | bool | None

_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SIGN = r"[=+\-@＝＋－＠]"
FORMULA_START = re.compile(rf'^(?=[\s"]*+{_SIGN}|[\t\r])')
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
    """A workbook of one or more sheets.

    Its writer is loaded only now, since openpyxl and what it imports take 25 MB. So a server calls this in its pool.
    """
    from app.content.xlsx import write_workbook

    return write_workbook(sheets)


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def _csv_value(value: Value) -> Value:
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, str):
        return value
    return _INNER_FORMULA_START.sub(r"\g<0>'", FORMULA_START.sub("'", storable(value)))
