"""Reads questions in rows: our template, and those of Kahoot, Blooket, Gimkit and Quizizz."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from openpyxl.utils import get_column_letter

from app.content.importers import answers, tables
from app.content.importers.answers import LETTERS, MatchKind
from app.content.importers.bank import Bank
from app.content.importers.columns import MAX_COLUMNS, Columns, find_columns, missing_column
from app.content.importers.lexicon import key, keys
from app.content.importers.result import SkippedItem, UnusableFile, excerpt, needs_media, other_type, several_answers
from app.content.importers.tables import Row, Table
from app.engine.messages import Message

NO_HEADER = Message(
    "No header row was found. Put one above the questions, with the columns question, a, b, c, d and answer.",
    reason="header_missing",
)
_TITLE_ROWS = 10
# A spreadsheet that has a decimal comma stores 1,3 as the number 1.3.
_NUMBER_LIST = re.compile(r"[1-5](?:[,.] ?[1-5])++")
_ANSWER_BY_NUMBER = ("kahoot", "blooket", "quizizz")
_QUIZIZZ_INSTRUCTIONS = "textofthequestion"
_BLOOKET_TYPED_ANSWER = "typing"


@dataclass
class _Section:
    """A header and the rows under it."""

    line: int
    columns: Columns
    rows: list[Row] = field(default_factory=list)


def separator_of(text: str) -> str | None:
    """The separator under which the text has a header row, and the most rows that fit it."""
    fitting: dict[str, tuple[bool, int]] = {}
    for separator, rows in tables.samples(text).items():
        if sections := _sections(rows):
            splits_header = any(row.line == sections[0].line and len(row.cells) > 1 for row in rows)
            full_rows = sum(len(row.filled()) > 2 for section in sections for row in section.rows)
            fitting[separator] = splits_header, full_rows
    return max(fitting, key=fitting.__getitem__, default=None)


def headless_separator_of(text: str) -> str | None:
    return next((mark for mark, rows in tables.samples(text).items() if _guess_section(rows)), None)


def read(sheets: list[Table], bank: Bank) -> str:
    """Read every sheet that holds questions, and name the tool whose layout the first has."""
    found = [(sheet, _sections(sheet.rows)) for sheet in sheets]
    if not any(sections for _, sections in found):
        found = [(sheet, _guess_section(sheet.rows)) for sheet in sheets]
        bank.warn(
            Message(
                "There is no header row, so the columns were read as question, options and answer.",
                reason="header_assumed",
            )
        )
    usable = [(sheet, sections) for sheet, sections in found if sections]
    if not usable:
        raise UnusableFile(NO_HEADER)
    for sheet, sections in found:
        if not sections and any(len(row.filled()) > 2 for row in sheet.rows):
            bank.warn(
                Message(
                    'The sheet "{sheet}" has no header row and was not read.',
                    reason="sheet_unread",
                    sheet=excerpt(sheet.name),
                )
            )
    for sheet, sections in usable:
        bank.part = sheet.name if len(usable) > 1 else ""
        for row in sheet.rows:
            if row.line < sections[0].line and _is_whole_question(row):
                bank.skip(
                    row.line,
                    SkippedItem(
                        "malformed", Message("This row is above the header; move it below.", reason="row_above_header")
                    ),
                )
        for section in sections:
            _SectionReader(section, bank, sheet).read()
    return usable[0][1][0].columns.tool


def _split_single_cell(row: Row, width: int | None) -> Row:
    """Split a row that sits in one cell. A spreadsheet with another list separator opens a CSV file that way."""
    if row.cells[0] and len(row.filled()) == 1:
        for mark in tables.SEPARATORS:
            if 3 <= row.cells[0].count(mark) < MAX_COLUMNS:
                cells = next(tables.split_rows(row.cells[0], mark), row).cells
                if len(cells) == width or find_columns(cells):
                    return Row(row.line, cells)
    return row


def _sections(rows: list[Row]) -> list[_Section]:
    sections: list[_Section] = []
    for written in rows:
        row = _split_single_cell(written, sections[-1].columns.width if sections else None)
        columns = find_columns(row.cells)
        # Further down, "Question 7" with the options 1, 2, 3, 4 must not pass for a new header.
        if columns and not (sections and answers.matches(*_answer_and_options(row, sections[-1].columns))):
            sections.append(_Section(row.line, columns))
        elif sections:
            sections[-1].rows.append(row)
    return sections


def _answer_and_options(row: Row, columns: Columns) -> tuple[str, list[str]]:
    return row.cell(columns.answer), [row.cell(column) for column in columns.options]


def _is_whole_question(row: Row) -> bool:
    cells = row.filled()
    return 4 <= len(cells) <= 8 and bool(answers.matches(cells[-1], cells[1:-1]))


def _guess_section(rows: list[Row]) -> list[_Section]:
    """Read a table that has no header in our own order of columns, if most answers bear that out."""
    for row in rows[:_TITLE_ROWS]:
        if missing := missing_column(row.cells):
            raise UnusableFile(
                Message(
                    "The header on line {line} has no column for the {missing}; head the columns question, a, b, "
                    "c, d and answer.",
                    reason="header_lacks_column",
                    line=row.line,
                    missing=missing,
                )
            )
    whole = [row for row in rows if _is_whole_question(row) and not row.cells[0].isdecimal()]
    spans = Counter(max(column for column, cell in enumerate(row.cells) if cell) for row in whole)
    for last, count in spans.most_common(1):
        if count * 2 > len(rows) and last < 8:
            width = max(len(row.cells) for row in whole)
            return [_Section(0, Columns(question=0, answer=last, options=range(1, last), width=width), rows)]
    return []


class _SectionReader:
    def __init__(self, section: _Section, bank: Bank, sheet: Table) -> None:
        self._picture_rows = sheet.picture_rows
        self._columns = columns = section.columns
        self._bank = bank
        self._rows = list(self._question_rows(section.rows))
        lengths = Counter(len(row.cells) for row in self._rows)
        # Some programs end every row with a separator. One longer row means a separator inside a text.
        usual = lengths.most_common(1)[0][0] if lengths else 0
        self._width = max(columns.width, usual) if sheet.is_csv else None
        written = [] if columns.answer_is_option else [_answer_and_options(row, columns) for row in self._rows]
        every = [answers.matches(*each) for each in written]
        self._usual_kinds = {way for matches in every if len(matches) == 1 for way in matches}
        zeros = sum(answer == "0" and answer not in options for answer, options in written)
        reaches_last = any(
            matches.get("number") == len(options) - 1 and "text" not in matches
            for matches, (_, options) in zip(every, written, strict=True)
        )
        self._zeros = 0 if reaches_last else zeros

    def _question_rows(self, rows: list[Row]) -> Iterator[Row]:
        """Yield the rows that hold questions, without those that a template only numbers or fills with advice."""
        read = self._columns.read()
        for row in rows:
            instructions = self._columns.tool == "quizizz" and key(row.cell(self._columns.question)).startswith(
                _QUIZIZZ_INSTRUCTIONS
            )
            if any(map(row.cell, read)) and not instructions:
                yield row

    def read(self) -> None:
        for column, name in self._columns.unknown.items():
            if any(row.cell(column) for row in self._rows):
                self._bank.warn(
                    Message('The column "{column}" was not read.', reason="column_unread", column=excerpt(name))
                )
        for row in self._rows:
            with self._bank.item(row.line):
                self._check(row)
                text = row.cell(self._columns.question)
                answer, options = _answer_and_options(row, self._columns)
                if self._columns.answer_is_option:
                    self._bank.add_unordered(text, answer, options)
                else:
                    complete = text and sum(map(bool, options)) > 1
                    self._bank.add(text, options, [self._right(answer, options)] if complete else [])

    def _check(self, row: Row) -> None:
        columns = self._columns
        kind = row.cell(columns.type)
        if key(kind) in keys("other_types"):
            raise other_type(kind)
        if columns.tool == "blooket" and _BLOOKET_TYPED_ANSWER in row.cells[columns.answer + 1 :]:
            raise other_type("typed answer")
        overflows = any(row.cells[columns.width :])
        if self._width is not None and (overflows or len(row.cells) > self._width):
            raise SkippedItem(
                "malformed",
                Message(
                    "The row has more cells than the header; put double quotes around text that holds the separator.",
                    reason="row_too_wide",
                ),
            )
        if overflows:
            self._bank.note(Message("Cells to the right of the header were not read.", reason="cells_beyond_header"))
        check_cells(row, columns.read())
        if row.line in self._picture_rows or any(map(row.cell, columns.media)):
            raise needs_media()

    def _right(self, answer: str, options: list[str]) -> int:
        matches = answers.matches(answer, options)
        # These tools answer by number, but a teacher may have borrowed the layout and written texts.
        if self._columns.tool in _ANSWER_BY_NUMBER and "text" not in self._usual_kinds and "number" in matches:
            matches = {"number": matches["number"]}
        elif self._columns.tool in _ANSWER_BY_NUMBER and _NUMBER_LIST.fullmatch(answer):
            raise several_answers()
        if not matches:
            raise answers.no_match_error(answer, options)
        if "number" in matches and self._zeros > 1:
            raise SkippedItem(
                "ambiguous_answer",
                Message(
                    "This file seems to number options from 0; write the answers as letters.",
                    reason="options_from_zero",
                ),
            )
        if "number" in matches and self._zeros:
            self._bank.note(
                Message(
                    "The answer was counted from 1, though another in the file is 0; check it.",
                    reason="answer_counted_from_one",
                )
            )
        if len(set(matches.values())) == 1:
            return next(iter(matches.values()))
        return self._disambiguate(answer, matches)

    def _disambiguate(self, answer: str, matches: dict[MatchKind, int]) -> int:
        """Read an answer that is one option's label and another's text as the file's other rows do, or skip it."""
        label: MatchKind = "letter" if "letter" in matches else "number"
        usual = self._usual_kinds.intersection(matches)
        if len(usual) == 1:
            (way,) = usual
            self._bank.note(
                Message(
                    "The answer could be an option's {label} or an option's text. "
                    "It was read as an option's {read_as}, as in the other rows; check it.",
                    reason="answer_read_as_others",
                    label=label,
                    read_as=way,
                )
            )
            return matches[way]
        by_label, by_text = (
            str(index + 1) if label == "letter" else LETTERS[index].upper()
            for index in (matches[label], matches["text"])
        )
        raise SkippedItem(
            "ambiguous_answer",
            Message(
                'The answer "{answer}" is ambiguous: '
                "it is one option's {label} and another's text. "
                "Write {by_label} if you mean the {label}, or {by_text} if you mean the text.",
                reason="answer_ambiguous",
                answer=excerpt(answer),
                label=label,
                by_label=by_label,
                by_text=by_text,
            ),
        )


def check_cells(row: Row, columns: list[int]) -> None:
    for column in columns:
        if column in row.errors:
            raise SkippedItem(
                "bad_cell",
                Message(
                    "Cell {cell} {cause}; format it as text and type its content again.",
                    reason="cell_unusable",
                    cell=f"{get_column_letter(column + 1)}{row.line}",
                    cause=row.errors[column],
                ),
            )
