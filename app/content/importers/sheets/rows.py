"""Rows of text, as CSV files and workbooks both give them, and the splitting of CSV."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

from app.content.importers.decoding import filled_lines
from app.content.importers.limits import MAX_CELL, MAX_CELLS, MAX_ROWS, Quota
from app.content.importers.pictures import Media
from app.content.importers.result import SkippedItem
from app.engine.messages import Message

SEPARATORS = "\t;,|"
MAX_COLUMNS = 64
_MARKDOWN_RULE = re.compile(r"^ *+\|? *+:?-++:? *+(?:\| *+:?-++:? *+)++\|? *+$", re.MULTILINE)
_BAR = re.compile(r"(?<!\\)\|")
_BREAK = re.compile(r"(?<=[^`])<br ?/?>(?=[^`])")
_SAMPLE_ROWS = 60
_SAMPLE_CHARACTERS = 100_000
_DECLARED = re.compile(r'\s*+"?sep=(.)"?[,;\t ]*+$', re.IGNORECASE | re.MULTILINE)
_AS_FORMULA = re.compile(r'="(\d[\d.,/: -]*+)"')
_DEFUSED = re.compile(r"'[=+\-@][^']*+")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]
    errors: dict[int, Message] = field(default_factory=dict)
    """By column: what to say of a workbook's cell that has no text to give."""
    styles: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """By column: a workbook cell's bold, colour and fill."""

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def check(self, columns: list[int]) -> None:
        """Raise `SkippedItem` if one of these cells has no text to give."""
        for column in columns:
            if column in self.errors:
                raise SkippedItem("bad_cell", self.errors[column])


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[Row]
    """Without the empty ones."""
    name: str = ""
    is_csv: bool = False
    is_term_list: bool = False
    """Whether its format says that each row is a term and its definition."""
    media: dict[int, list[Media]] = field(default_factory=dict)
    """The pictures that start on each line."""


def samples(text: str) -> dict[str, list[Row]]:
    """The first rows by each separator that the file might use."""
    declared = _DECLARED.match(text)
    start = text[:_SAMPLE_CHARACTERS]
    return {
        separator: list(islice(_rows(start, separator), _SAMPLE_ROWS))
        for separator in (declared.group(1) if declared else SEPARATORS)
    }


def csv_table(text: str, separator: str) -> Table:
    return Table(list(_rows(text, separator)), is_csv=True)


def _rows(text: str, separator: str) -> Iterator[Row]:
    """Split CSV, or the tables in Markdown. Those have no quoting, and the text around them is passed over."""
    if separator != "|" or not _MARKDOWN_RULE.search(text, 0, _SAMPLE_CHARACTERS):
        yield from split_rows(text, separator)
        return
    quota = Quota(MAX_ROWS, Message("rows", reason="counted_rows"))
    for number, line in filled_lines(text):
        if "|" in line and not _MARKDOWN_RULE.fullmatch(line):
            quota.spend()
            cells = _BAR.split(line.strip().removeprefix("|").removesuffix("|"), MAX_COLUMNS)
            yield Row(number, [_BREAK.sub("\n", cell.strip()[:MAX_CELL]).replace("\\|", "|") for cell in cells])


@cache
def _patterns(separator: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    mark = re.escape(separator)
    padding = "" if separator == " " else " *+"
    return (
        re.compile(rf'(?:{padding}"((?:[^"]++|"")*+)"{padding}|([^{mark}\n]*+))({mark}|\n|\Z)'),
        re.compile(rf"[{mark}\s]*\n"),
    )


def split_rows(text: str, separator: str) -> Iterator[Row]:
    """Split CSV into rows, keeping as text a quote that does not enclose its whole cell.

    The `csv` module reads `"Emma" is by?` without its quotes, and an unclosed quote swallows the rows after it. Both
    pass unnoticed, and its strict mode refuses the file instead.
    """
    cell_pattern, empty_rows = _patterns(separator)
    rows, cells_read = (
        Quota(MAX_ROWS, Message("rows", reason="counted_rows")),
        Quota(MAX_CELLS, Message("cells", reason="counted_cells")),
    )
    declared = _DECLARED.match(text)
    position = declared.end() if declared else 0
    line, counted = 1, 0
    while position < len(text):
        if empty := empty_rows.match(text, position):
            position = empty.end()
        line += text.count("\n", counted, position)
        counted = position
        cells = []
        while found := cell_pattern.match(text, position):
            cells_read.spend()
            quoted, bare, end = found.groups()
            cells.append(_as_typed((bare if quoted is None else quoted.replace('""', '"')).strip()))
            position = found.end()
            if end != separator:
                break
        if any(cells):
            rows.spend()
            yield Row(line, cells)


def _as_typed(cell: str) -> str:
    """Undo the two ways in which exports keep a spreadsheet from reading text as a number or formula."""
    if found := _AS_FORMULA.fullmatch(cell):
        cell = found.group(1)
    elif _DEFUSED.fullmatch(cell):
        cell = cell[1:]
    return cell[:MAX_CELL]
