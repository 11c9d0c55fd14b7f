"""Reads the rows under one header as questions, once the roles of their columns are known."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from app.content.importers import answers, formulas, markup, pictures
from app.content.importers.answer_key import AnswerKey, Draft
from app.content.importers.bank import Bank, Extras
from app.content.importers.lexicon import key, keys
from app.content.importers.options import Option, own_letters, read_option
from app.content.importers.pictures import Media
from app.content.importers.result import Role, SkippedItem, excerpt, other_type, several_answers
from app.content.importers.sheets.columns import Columns
from app.content.importers.sheets.rows import Row, Table
from app.content.importers.styled import Styled
from app.content.importers.text import markdown
from app.content.importers.text.questions import split_cell
from app.engine.messages import Message

# A spreadsheet that has a decimal comma stores 1,3 as the number 1.3.
_NUMBER_LIST = re.compile(r"[1-5](?:[,.] ?[1-5])++")
_QUOTED = re.compile(r"""'([^']*+)'|"([^"]*+)\"""")
_ANSWER_BY_NUMBER = ("kahoot", "blooket", "quizizz")
_QUIZIZZ_INSTRUCTIONS = "textofthequestion"
_BLOOKET_TYPED_ANSWER = "typing"


@dataclass
class Section:
    """A header, and the rows under it. With no header, its line is 0."""

    line: int
    columns: Columns
    rows: list[Row] = field(default_factory=list)

    def has_options(self) -> bool:
        return bool(self.columns.options())


def _is_crossed(cell: str) -> bool:
    return cell.strip("()[] \ufe0f").lower() in ("x", "✓", "✔", "✅", "☒", "☑", "✗", "•", "*", "+")


def _follow_own_letters(draft: Draft) -> None:
    """Where the options carry letters, as in `B) Mars`, take those off and put the options in their order."""
    filled = [option for option in draft.options if option.text]
    if letters := own_letters([option.text for option in filled]):
        by_place = {
            place: replace(each, content=each.content.cut(length))
            for each, (place, length) in zip(filled, letters, strict=True)
        }
        draft.options, draft.labels = [by_place[place] for place in sorted(by_place)], "letter"


class SectionReader:
    def __init__(self, section: Section, bank: Bank, sheet: Table) -> None:
        self._media = sheet.media
        self._columns = columns = section.columns
        self._bank = bank
        self._by_role = {role: columns.having(role) for role in columns.roles.values()}
        self._options, self._read = columns.options(), columns.read()
        self._rows = [row for row in section.rows if any(map(row.cell, self._read)) and not self._is_advice(row)]
        lengths = Counter(len(row.cells) for row in self._rows)
        # Some programs end every row with a separator. One longer row means a separator inside a text.
        usual = lengths.most_common(1)[0][0] if lengths else 0
        self._known_width = max(len(columns.header) or usual, max(columns.roles, default=0) + 1)
        self._csv_width = max(self._known_width, usual) if sheet.is_csv else None

    def _cells(self, row: Row, role: Role) -> list[str]:
        return [cell for column in self._by_role.get(role, ()) if (cell := row.cell(column))]

    def _is_advice(self, row: Row) -> bool:
        question = "".join(self._cells(row, "question"))
        return self._columns.tool == "quizizz" and key(question).startswith(_QUIZIZZ_INSTRUCTIONS)

    def read(self) -> None:
        for column in self._columns.unknown():
            if any(row.cell(column) for row in self._rows):
                name = excerpt(self._columns.header[column])
                self._bank.warn(Message('The column "{column}" was not read.', reason="column_unread", column=name))
        drafts = [self._draft(row) for row in self._rows]
        answer_key = AnswerKey(drafts, self._bank)
        for row, draft in zip(self._rows, drafts, strict=True):
            with self._bank.item(row.line):
                self._check(row, draft)
                if "wrong" in self._by_role and not draft.is_statement():
                    self._add_unordered(draft)
                else:
                    answer_key.add(draft)

    def _draft(self, row: Row) -> Draft:
        draft = Draft(
            row.line,
            markdown.with_pictures("".join(self._cells(row, "question")), self._bank),
            [self._option(row, column) for column in self._options],
            [markdown.emphasised(cell).text for cell in self._cells(row, "answer")],
            explanation="\n".join(self._cells(row, "explanation")),
            tags=[tag for cell in self._cells(row, "tags") for tag in re.split("[;|\n]", cell)],
            labels="number" if self._columns.tool in _ANSWER_BY_NUMBER else None,
        )
        if self._columns.is_truth_grid:
            draft.answers += [
                name
                for name, column in zip(("true", "false"), self._options, strict=False)
                if _is_crossed(row.cell(column))
            ]
            draft.options = []
        elif len(draft.options) < 2 and "wrong" not in self._by_role:
            self._split_options(draft, row)
        elif "wrong" not in self._by_role:
            _follow_own_letters(draft)
        draft.stem = replace(
            draft.stem, media=(*draft.stem.media, *self._media.get(row.line, ()), *self._image_cells(row))
        )
        return draft

    def _option(self, row: Row, column: int | None) -> Option:
        cell = row.cell(column)
        content = markdown.emphasised(cell) if cell.startswith("<") else markdown.with_pictures(cell, self._bank)
        option = read_option(content)
        option.signs.update(row.styles.get(-1 if column is None else column, ()))
        return option

    def _split_options(self, draft: Draft, row: Row) -> None:
        """Find the options in one cell: their own, or the question's."""
        listed = "".join(self._cells(row, "option"))
        if split := split_cell(markdown.read_lines(listed or "".join(self._cells(row, "question")), self._bank)):
            draft.stem, draft.options, draft.labels = draft.stem if listed else split.stem, split.options, "letter"
            draft.notes = split.notes
            return
        parts = ["".join(each) for each in _QUOTED.findall(listed)] if listed.startswith("[") else []
        parts = parts or next((listed.split(mark) for mark in "\n|;" if mark in listed), [])
        # A comma may also be inside an option, which would move every letter after it.
        if not parts and not set(draft.answers).isdisjoint(map(str.strip, listed.split(","))):
            parts = listed.split(",")
        draft.options = [read_option(markdown.emphasised(each.strip())) for each in parts]

    def _image_cells(self, row: Row) -> list[Media]:
        """An address in the image column names a picture, unless the picture itself lies on the row."""
        cells = [] if self._media.get(row.line) else self._cells(row, "image")
        return [pictures.ELSEWHERE for cell in cells if key(cell) not in ("", "no", "none", "null", "na")]

    def _add_unordered(self, draft: Draft) -> None:
        right = read_option(Styled("".join(draft.answers))).text
        wrong = [markup.option_text(Styled(each.text, media=each.content.media), self._bank) for each in draft.options]
        texts = formulas.with_our_delimiters([draft.stem.stressed(), draft.explanation, right, *wrong])
        self._bank.add_unordered(texts[0], texts[2], texts[3:], Extras(draft.stem.media, texts[1], draft.tags))

    def _check(self, row: Row, draft: Draft) -> None:
        tool = self._columns.tool
        kind = "".join(self._cells(row, "type"))
        if key(kind) in keys("other_types"):
            raise other_type(kind)
        if tool == "blooket" and _BLOOKET_TYPED_ANSWER in row.cells[max(self._read) + 1 :]:
            raise other_type("typed answer")
        overflows = any(row.cells[self._known_width :])
        if self._csv_width is not None and (overflows or len(row.cells) > self._csv_width):
            raise SkippedItem(
                "malformed",
                Message(
                    "The row has more cells than the header; put double quotes around text that holds the separator.",
                    reason="row_too_wide",
                ),
            )
        if overflows:
            self._bank.note(Message("Cells to the right of the header were not read.", reason="cells_beyond_header"))
        row.check(self._read)
        is_list = any(
            _NUMBER_LIST.fullmatch(each) and "number" not in answers.matches(each, draft.texts())
            for each in draft.answers
        )
        if (tool in _ANSWER_BY_NUMBER and is_list) or len(set(draft.answers)) > 1:
            raise several_answers()
