"""Reads the sheets of an XLSX workbook as tables of text.

The parts are streamed here because openpyxl's read-only mode fails on workbooks that people have. It finds no sheet in
one saved as Strict Open XML, and refuses the whole file over an unknown font family or attribute, or a part that is
listed and absent. It also silently reads an inline 10³ as 103, gives a formula that was never calculated as an empty
cell, and does not see pictures.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from xml.etree.ElementTree import Element

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import get_column_letter

from app.content.importers import pictures
from app.content.importers.archive import WORKBOOK, Archive
from app.content.importers.lexicon import lexicon
from app.content.importers.limits import MAX_CELL, MAX_FILLED_CELLS, MAX_FORMAT_CHARACTERS, MAX_ROWS, Quota
from app.content.importers.markup import super_or_subscript
from app.content.importers.pictures import Media, Picture
from app.content.importers.report import Report
from app.content.importers.result import UnusableFile, excerpt
from app.content.importers.sheets import cell_format
from app.content.importers.sheets.rows import MAX_COLUMNS, Row, Table
from app.content.importers.styled import colour_name
from app.engine.messages import Message

_MAX_SHEETS = 200
_COLUMN = re.compile(r"[A-Z]{1,3}")
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_MARKED_NUMBER = re.compile(r"\d[.,]\d")
_DIRECTIONS = {"superscript": "sup", "subscript": "sub"}
_DAY_AND_MONTH = ("d-mmm", "mmm-yy", "m/d", "d/m")


class _CellError(Exception):
    """Why a cell has no text to give."""


def _unusable(column: int, line: int, cause: Message) -> Message:
    return Message(
        "Cell {cell} {cause}; format it as text and type its content again.",
        reason="cell_unusable",
        cell=f"{get_column_letter(column + 1)}{line}",
        cause=cause,
    )


class Workbook:
    def __init__(self, archive: Archive, report: Report) -> None:
        self._archive = archive
        self._report = report
        self._writing = lexicon(report.language).writing
        self._rows = Quota(MAX_ROWS, Message("rows", reason="counted_rows"))
        self._cells = Quota(MAX_FILLED_CELLS, Message("filled cells", reason="counted_filled_cells"))
        self._format_characters = Quota(
            MAX_FORMAT_CHARACTERS, Message("characters of number formats", reason="counted_format_characters")
        )
        self._from_1904 = False
        links = self._links(WORKBOOK)
        self._paths = links["worksheet"]
        self._strings = [
            _rich_text(item) for path in links["sharedStrings"].values() for _, item in archive.elements(path, {"si"})
        ]
        self._formats = [code for path in links["styles"].values() for code in self._number_formats(path)]
        self._looks = [look for path in links["styles"].values() for look in self._cell_looks(path)]

    def _links(self, part: str) -> defaultdict[str, dict[str, str]]:
        """The paths of the parts that one refers to, by their type and then their id."""
        folder, name = posixpath.split(part)
        listing = f"{folder}/_rels/{name}.rels"
        links: defaultdict[str, dict[str, str]] = defaultdict(dict)
        if listing.lower() in self._archive.members:
            for _, link in self._archive.elements(listing, {"Relationship"}):
                path = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
                if path.lower() in self._archive.members:
                    links[link.get("Type", "").rpartition("/")[2]][link.get("Id", "")] = path
        return links

    def tables(self) -> Iterator[Table]:
        sheets = Quota(_MAX_SHEETS, Message("sheets", reason="counted_sheets"))
        for _, element in self._archive.elements(WORKBOOK, {"workbookPr", "sheet"}):
            if element.tag == "workbookPr":
                self._from_1904 |= element.get("date1904") in ("1", "true")
                continue
            sheets.spend()
            name = element.get("name", "")
            link = next((value for label, value in element.items() if label.endswith(":id")), "")
            if element.get("state", "visible") != "visible":
                self._report.warn(
                    Message('The hidden sheet "{sheet}" was not read.', reason="sheet_hidden", sheet=excerpt(name))
                )
            elif link not in self._paths:
                self._report.warn(
                    Message(
                        'The sheet "{sheet}" is a chart or is damaged, and was not read.',
                        reason="sheet_damaged",
                        sheet=excerpt(name),
                    )
                )
            elif rows := list(self._sheet_rows(self._paths[link])):
                yield Table(rows, name, media=self._pictures(self._paths[link]))

    def _number_formats(self, path: str) -> list[str]:
        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        # These follow the settings of the computer that shows them.
        codes |= {"14": self._writing.short_date, "22": f"{self._writing.short_date} h:mm"}
        used: list[str] = []
        for _, element in self._archive.elements(path, {"numFmts", "cellXfs"}):
            if element.tag == "numFmts":
                codes |= {each.get("numFmtId", ""): each.get("formatCode", "")[:255] for each in element}
            else:
                used = [style.get("numFmtId", "0") for style in element]
        return [codes.get(number, "General") for number in used]

    def _cell_looks(self, path: str) -> list[tuple[str, ...]]:
        """The bold, colour and fill of each cell style, by which a table may mark its right options."""
        lists = {element.tag: element for _, element in self._archive.elements(path, {"fonts", "fills", "cellXfs"})}
        fonts = {str(at): _font_look(font) for at, font in enumerate(lists.get("fonts", []))}
        fills = {str(at): _colour(fill.find("*/fgColor")) for at, fill in enumerate(lists.get("fills", []))}
        used = ((each.get("fontId", ""), fills.get(each.get("fillId", ""))) for each in lists.get("cellXfs", []))
        return [(*fonts.get(font, ()), *([f"{fill} fill"] if fill else [])) for font, fill in used]

    def _sheet_rows(self, path: str) -> Iterator[Row]:
        line = 0
        for _, element in self._archive.elements(path, {"row"}):
            line = _whole_number(element.get("r", "")) or line + 1
            row = self._row(line, element)
            if row.cells:
                self._rows.spend()
                yield row

    def _pictures(self, sheet: str) -> dict[int, list[Media]]:
        """The pictures that lie on a sheet, by the line of their top edge."""
        found: defaultdict[int, list[Media]] = defaultdict(list)
        for path in self._links(sheet)["drawing"].values():
            images = self._links(path)["image"]
            for _, anchor in self._archive.elements(path, {"oneCellAnchor", "twoCellAnchor"}):
                top = _whole_number(anchor.findtext("from/row", ""))
                for picture in anchor.iter("pic") if top is not None else ():
                    links = (link for blip in picture.iter("blip") for link in blip.attrib.values() if link in images)
                    alt = "".join(each.get("descr", "") for each in picture.iter("cNvPr"))
                    data = next((self._archive.read(images[link]) for link in links), None)
                    found[(top or 0) + 1].append(Picture(data, alt) if data else pictures.ELSEWHERE)
        return dict(found)

    def _row(self, line: int, element: Element) -> Row:
        row = Row(line, [])
        column = -1
        for cell in element:
            letters = _COLUMN.match(cell.get("r", ""))
            column = _column_index(letters.group()) if letters else column + 1
            if len(cell) == 0:
                continue
            if column >= MAX_COLUMNS:
                self._report.warn(
                    Message("Only the first {limit} columns were read.", reason="columns_cut", limit=MAX_COLUMNS)
                )
                continue
            self._cells.spend()
            try:
                text = self._text(cell, line).strip()
            except _CellError as fault:
                text, row.errors[column] = "#", _unusable(column, line, fault.args[0])
            if text:
                row.cells.extend([""] * (column + 1 - len(row.cells)))
                row.cells[column] = text
                style = _whole_number(cell.get("s", ""))
                if style and style < len(self._looks):
                    row.styles[column] = self._looks[style]
        return row

    def _text(self, cell: Element, line: int) -> str:
        kind, value = cell.get("t", "n"), (cell.findtext("v") or "")[:MAX_CELL]
        if (inline := cell.find("is")) is not None:
            return _rich_text(inline)
        if not value:
            if cell.find("f") is not None and kind != "str":
                raise _CellError(Message("holds a formula that was never calculated", reason="formula_not_calculated"))
            return ""
        match kind:
            case "s":
                index = _whole_number(value)
                if index is None or index >= len(self._strings):
                    raise UnusableFile(
                        Message(
                            "The workbook is damaged: some of its text is missing. Save it again.",
                            reason="workbook_text_missing",
                        )
                    )
                return self._strings[index]
            case "b":
                return "TRUE" if value in ("1", "true") else "FALSE"
            case "e":
                raise _CellError(Message('shows the error "{error}"', reason="cell_shows_error", error=excerpt(value)))
            case "n" | "d":
                return self._number(value, kind, _whole_number(cell.get("s", "0")) or 0, line)
        return _unescaped(value)

    def _number(self, value: str, kind: str, style: int, line: int) -> str:
        code = self._formats[style] if style < len(self._formats) else "General"
        self._format_characters.spend(len(code))
        with suppress(ValueError, ArithmeticError):
            number = float(value) if kind == "n" else _serial(value)
            text = cell_format.format_cell(number, code, self._writing, from_1904=self._from_1904 and kind == "n")
            if code.replace("\\", "").lower() in _DAY_AND_MONTH:
                self._report.warn(
                    Message(
                        "A cell holds a date. If you typed something like 1/2, format the cell as text.",
                        reason="cell_holds_date",
                    ),
                    line,
                )
            elif self._writing.decimal_mark != "." and _MARKED_NUMBER.search(text):
                self._warn_of_marks(code, line)
            return text
        raise _CellError(Message("holds a number that its format cannot show", reason="number_not_shown"))

    def _warn_of_marks(self, code: str, line: int) -> None:
        if not is_date_format(code):
            self._report.warn(
                Message(
                    "A workbook does not record its decimal mark, so numbers are written as in 1,234.5. To keep "
                    "another mark, format the cell as text.",
                    reason="decimal_mark_assumed",
                ),
                line,
            )


def _font_look(font: Element) -> list[str]:
    is_on = {each.tag for each in font if each.get("val") not in ("0", "false", "none")}
    shown = ("bold" if "b" in is_on else None, "underline" if "u" in is_on else None, _colour(font.find("color")))
    return list(filter(None, shown))


def _colour(colour: Element | None) -> str | None:
    """Name a colour. A theme's first four are its blacks, whites and greys."""
    if colour is None:
        return None
    theme = _whole_number(colour.get("theme", "")) or 0
    return f"accent {theme}" if theme > 3 else colour_name(colour.get("rgb", "")[-6:])


def _serial(moment: str) -> float:
    """Convert an ISO date or time, which strict workbooks store, to the day count that the others store."""
    day = "" if "-" in moment[:5] else "1899-12-30T"
    since = datetime.fromisoformat(day + moment).replace(tzinfo=None) - datetime.fromisoformat("1899-12-30")
    return since.total_seconds() / 86400


def _whole_number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _column_index(letters: str) -> int:
    index = 0
    for letter in letters:
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


def _rich_text(item: Element) -> str:
    pieces = [item.findtext("t") or ""]
    for run in item.findall("r"):
        text = (run.findtext("t") or "")[:MAX_CELL]
        alignment = run.find("rPr/vertAlign")
        direction = None if alignment is None else _DIRECTIONS.get(alignment.get("val", ""))
        pieces.append(super_or_subscript(text, direction) if direction else text)
    return _unescaped("".join(pieces).strip()[: 8 * MAX_CELL])[:MAX_CELL]


def _unescaped(text: str) -> str:
    text = _ESCAPED.sub(lambda found: chr(int(found.group(1), 16)), text)
    return text.replace("\r\n", "\n").replace("\r", "\n")
