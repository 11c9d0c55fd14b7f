"""Finds the tables of questions in a file, and their headers: our template, quiz tools' and teachers' own."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from app.content.importers import answers
from app.content.importers.bank import Bank
from app.content.importers.result import Column, Role, SkippedItem, UnusableFile, excerpt
from app.content.importers.sheets import guessing
from app.content.importers.sheets.columns import Columns, named_columns
from app.content.importers.sheets.rows import MAX_COLUMNS, SEPARATORS, Row, Table, samples, split_rows
from app.content.importers.sheets.section import Section, SectionReader
from app.engine.messages import Message

_NO_HEADER = Message(
    "No header row was found, and the rows leave in doubt what each column holds. Head the columns question, a, b, "
    "c, d and answer, or name their roles with columns=.",
    reason="header_missing",
)
_TITLE_ROWS = 10
_SAMPLES = 3


def separator_of(text: str) -> str | None:
    """The separator under which the text is a table of questions, as its header or its rows show."""
    fitting: dict[str, tuple[bool, bool, int]] = {}
    lines = len(text[:20_000].strip().splitlines())
    for separator, rows in samples(text).items():
        headed = _headed_sections(rows)
        sections = headed or _guessed_section(rows)
        full_rows = [row for section in sections for row in section.rows if len(row.filled()) > 1]
        # A key or a glossary in a text also has the headings "question" and "answer".
        is_most_of_text = len(full_rows) * 2 >= len(rows) - 1 and (separator != "|" or len(rows) * 2 > min(lines, 60))
        if sections and (
            is_most_of_text or (headed and headed[0].has_options() and headed[0].columns.having("answer"))
        ):
            splits_header = any(row.line == sections[0].line and len(row.cells) > 1 for row in rows)
            fitting[separator] = bool(headed), splits_header, sum(len(row.filled()) > 2 for row in full_rows)
    return max(fitting, key=fitting.__getitem__, default=None)


def likely_separator(text: str) -> str | None:
    """The separator that splits most rows into the same number of cells, for a table of unknown columns."""
    fitting = {}
    for separator, rows in samples(text).items():
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        for width, count in widths.most_common(1):
            if count * 2 > len(rows) and (count > 1 or width > 2):
                fitting[separator] = count, width
    return max(fitting, key=fitting.__getitem__, default=None)


def holds_questions(table: Table) -> bool:
    """Is a table in a document one of questions, and not a key or a piece of layout?"""
    sections = _headed_sections(table.rows)
    texts = [row.cell(at) for each in sections for row in each.rows for at in each.columns.having("question")]
    return any(" " in text for text in texts) and any(
        each.columns.having("answer") or each.has_options() for each in sections
    )


def read(sheets: list[Table], bank: Bank, roles: Sequence[Role] | None = None) -> str:
    """Read every sheet that holds questions, and name the tool whose layout the first has."""
    found = _find_sections(sheets, bank, roles)
    usable = [(sheet, sections) for sheet, sections in found if sections]
    if not usable:
        rows = max((sheet.rows for sheet in sheets), key=len, default=[])
        raise UnusableFile(_NO_HEADER, columns=_describe(_given_section(rows, [])))
    bank.columns = _describe(usable[0][1][0])
    for sheet, sections in found:
        if not sections and any(len(row.filled()) > 2 for row in sheet.rows):
            bank.warn(
                Message(
                    'The sheet "{sheet}" has no header row and was not read.',
                    reason="sheet_unread",
                    sheet=excerpt(sheet.name),
                )
            )
    readers = [(sheet, [SectionReader(each, bank, sheet) for each in sections]) for sheet, sections in usable]
    for (sheet, sections), (_, own) in zip(usable, readers, strict=True):
        bank.part = sheet.name if len(usable) > 1 else ""
        for row in sheet.rows:
            if row.line < sections[0].line and _is_whole_question(row):
                bank.skip(
                    row.line,
                    SkippedItem(
                        "malformed", Message("This row is above the header; move it below.", reason="row_above_header")
                    ),
                )
        for reader in own:
            reader.read()
    if not bank.questions and roles is None:
        _refuse_incomplete(usable[0][1][0], bank)
    return usable[0][1][0].columns.tool


def _find_sections(sheets: list[Table], bank: Bank, roles: Sequence[Role] | None) -> list[tuple[Table, list[Section]]]:
    found = [(sheet, _headed_sections(sheet.rows)) for sheet in sheets]
    if roles is not None:
        # The roles are for the sheet that a preview describes, and for those that are headed as it is.
        described = next((sheet for sheet, sections in found if sections), None)
        described = described or max(sheets, key=lambda sheet: len(sheet.rows), default=Table([]))
        header = _given_section(described.rows, roles).columns.header
        given = [(sheet, _given_section(sheet.rows, roles)) for sheet in sheets]
        return [(sheet, [each] if each.columns.header == header and each.rows else []) for sheet, each in given]
    if not any(sections for _, sections in found):
        found = [(sheet, _guessed_section(sheet.rows)) for sheet in sheets]
        bank.warn(
            Message(
                "There is no header row in known words, so the roles of the columns were worked out from the rows; "
                "check them.",
                reason="header_assumed",
            )
        )
    return found


def _headed_sections(rows: list[Row]) -> list[Section]:
    sections: list[Section] = []
    first = next((row for row in rows if len(row.filled()) > 2), None)
    for written in rows:
        row = _split_single_cell(written, len(sections[-1].columns.header) if sections else None)
        columns = named_columns(row.cells)
        if columns.is_header() and _starts_section(row, columns, sections, written is first):
            sections.append(Section(row.line, columns))
        elif sections:
            sections[-1].rows.append(row)
    for section in sections:
        guessing.complete(section.columns, section.rows)
    return sections


def _starts_section(row: Row, named: Columns, sections: list[Section], is_first_row: bool) -> bool:
    """Tell a header from a question whose cells look like headings: "Question 7" with the options 1, 2, 3."""
    if sections:
        is_new = named.having("question") and _has_only_labels(row) and not _is_answered(row, sections[-1].columns)
        return bool(is_new) or row.cells == sections[-1].columns.header
    if named.having("question"):
        return not _is_whole_question(row)
    return is_first_row and _has_only_labels(row) and sum(cell.isdecimal() for cell in row.cells[:2]) == 0


def _guessed_section(rows: list[Row]) -> list[Section]:
    columns = guessing.guess(rows)
    return [_under_any_header(rows, columns)] if columns else []


def _given_section(rows: list[Row], roles: Sequence[Role]) -> Section:
    """Read rows by the caller's roles. A header still says which option is A, and which tool wrote the table."""
    columns = Columns(dict(enumerate(roles)))
    if sections := _headed_sections(rows):
        named = sections[0].columns
        columns.header, columns.places, columns.tool = named.header, named.places, named.tool
        columns.is_truth_grid = named.is_truth_grid
        return Section(sections[0].line, columns, [row for each in sections for row in each.rows])
    return _under_any_header(rows, columns)


def _under_any_header(rows: list[Row], columns: Columns) -> Section:
    """Take the first full row for a header in unknown words, if it does not read as a question."""
    widest = max((len(row.filled()) for row in rows[:_TITLE_ROWS]), default=0)
    start = next((at for at, row in enumerate(rows) if len(row.filled()) > 1 or widest < 2), len(rows))
    first, body = rows[start : start + 1], rows[start + 1 :]
    if first and body and not _is_answered(first[0], columns) and _has_only_labels(first[0]):
        columns.header, columns.places = first[0].cells, named_columns(first[0].cells).places
        return Section(first[0].line, columns, [row for row in body if row.cells != first[0].cells])
    return Section(0, columns, first + body)


def _has_only_labels(row: Row) -> bool:
    return all(len(cell.split()) < 5 and "?" not in cell for cell in row.cells)


def _split_single_cell(row: Row, width: int | None) -> Row:
    """Split a row that sits in one cell. A spreadsheet with another list separator opens a CSV file that way."""
    if row.cell(0) and len(row.filled()) == 1:
        for mark in SEPARATORS:
            if 3 <= row.cells[0].count(mark) < MAX_COLUMNS:
                cells = next(split_rows(row.cells[0], mark), row).cells
                if len(cells) == width or named_columns(cells).is_header():
                    return Row(row.line, cells)
    return row


def _is_answered(row: Row, columns: Columns) -> bool:
    options = [row.cell(column) for column in columns.options()]
    written = [row.cell(column) for column in columns.having("answer")]
    return any(answers.matches(each, options) or answers.truth(each) is not None for each in written)


def _is_whole_question(row: Row) -> bool:
    cells = row.filled()
    return (
        4 <= len(cells) <= 8
        and " " in "".join(cells[:2])
        and bool(answers.matches(cells[-1], cells[1:-1]))
        and not _has_only_labels(row)
    )


def _describe(section: Section) -> list[Column]:
    header, rows = Row(0, list(section.columns.header)), section.rows
    width = max(len(header.cells), *(len(row.cells) for row in rows[:100]), 0)
    return [
        Column(
            index=index,
            header=excerpt(header.cell(index)),
            samples=[excerpt(cell) for cell in islice(filter(None, (row.cell(index) for row in rows)), _SAMPLES)],
            role=section.columns.roles.get(index, "skip"),
        )
        for index in range(min(width, MAX_COLUMNS))
    ]


def _refuse_incomplete(section: Section, bank: Bank) -> None:
    """Blame the header, and not each row, where it lacks a part."""
    columns = section.columns
    has_options = section.has_options() or not columns.unknown()
    parts = {"question": columns.having("question"), "answer": columns.having("answer"), "options": has_options}
    if missing := next((part for part, is_there in parts.items() if not is_there), None):
        raise UnusableFile(
            Message(
                "The header on line {line} has no column for the {missing}; head the columns question, a, b, "
                "c, d and answer, or name their roles with columns=.",
                reason="header_lacks_column",
                line=section.line,
                missing=missing,
            ),
            bank.skipped,
            bank.columns,
        )
