"""Reads lists of words and of objects from plain text, CSV and workbooks."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pydantic import TypeAdapter, ValidationError

from app.content.importers import tables
from app.content.importers.columns import MAX_COLUMNS, find_columns, heading
from app.content.importers.lexicon import keys
from app.content.importers.limits import Quota
from app.content.importers.question_table import check_cells
from app.content.importers.report import Report
from app.content.importers.result import Kind, SkippedItem, UnusableFile, excerpt
from app.content.importers.tables import Row, Table
from app.content.packs import MAX_ITEMS, MIN_WORDS, Objects, PackObject, Words, identity
from app.engine.field_errors import message_of
from app.engine.messages import Message
from app.engine.text import NEW, Word, fold

Roles = dict[str, list[int]]
_TOPICS = {"words": ("word",), "objects": ("object", "traits", "aliases", "media")}
_TITLE_ROWS = 10
_HEADER_CELLS = 20
_BULLET = re.compile(r"(?:\d{1,4}[.)]|[-*•–])\s++")
_ROW_NUMBER = re.compile(r"\d{1,4}[.)]?|[-*•–]")
_INNER_SEPARATOR = re.compile(r"[,;|\n]")
_WORD: TypeAdapter[str] = TypeAdapter(Word)


def text_table(text: str, kind: Kind) -> Table:
    """Split text into a table by its likeliest separator. A plain list is a table of one column."""
    samples = tables.samples(text)
    split = {mark: sum(len(row.cells) > 1 for row in rows) for mark, rows in samples.items()}
    headed = {mark: sum(map(len, _header(rows, kind)[0].values())) for mark, rows in samples.items()}
    # In `cup; red, small` the rarer mark is the outer one, and the marks are listed in that order.
    likely = [mark for mark in samples if split[mark] * 2 >= max(split.values()) > 0] or [*samples][:1]
    return tables.csv_table(text, max(likely, key=headed.__getitem__))


def read_words(sheets: list[Table], report: Report) -> Words:
    words: dict[str, tuple[int, str]] = {}
    quota = Quota(MAX_ITEMS, Message("words", reason="counted_words"))
    for row, roles in _body(sheets, "words", report):
        columns = roles.get("word") or _filled_columns(row)
        if len(columns) > 1 and not roles:
            report.warn(
                Message(
                    'Every cell of the row was read as a word. To read one column, head it "word".',
                    reason="row_read_as_words",
                ),
                row.line,
            )
        for column in filter(row.cell, columns):
            with report.item(row.line):
                check_cells(row, [column])
                word = _word(_unbulleted(row.cell(column)))
                if fold(word) in words:
                    raise _repeated(word, words[fold(word)][0])
                if " " in word:
                    report.note(
                        Message(
                            "An entry has several words; check that it is meant as one card's word.",
                            reason="entry_has_several_words",
                        )
                    )
                quota.spend()
                words[fold(word)] = row.line, word
    if len(words) < MIN_WORDS:
        raise UnusableFile(
            Message(
                "The file has {found} usable words and a pack needs {needed}; add more, one on each line.",
                reason="too_few_words",
                found=len(words),
                needed=MIN_WORDS,
            ),
            report.skipped,
        )
    return Words(words=[word for _, word in words.values()])


def read_objects(sheets: list[Table], report: Report) -> Objects:
    objects: dict[object, tuple[int, PackObject]] = {}
    quota = Quota(MAX_ITEMS, Message("objects", reason="counted_objects"))
    for row, roles in _body(sheets, "objects", report):
        filled = _filled_columns(row)
        roles = roles or {"object": filled[:1], "traits": filled[1:]}
        read = [column for columns in roles.values() for column in columns]
        if any(map(row.cell, read)):
            with report.item(row.line):
                check_cells(row, read)
                thing = _object(row, roles, report)
                same = identity(thing.name, thing.traits)
                if same in objects:
                    raise _repeated(thing.name, objects[same][0])
                quota.spend()
                objects[same] = row.line, thing
    if not objects:
        raise UnusableFile(
            Message(
                "The file has no usable object; write one on each line: its name, then its traits.",
                reason="no_usable_object",
            ),
            report.skipped,
        )
    return Objects(objects=[thing for _, thing in objects.values()])


def _header(rows: list[Row], kind: Kind) -> tuple[Roles, int]:
    """The columns by role and the index of the first row under them, if only titles come before."""
    topics = _TOPICS[kind]
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        roles: Roles = defaultdict(list)
        for column, cell in enumerate(row.cells[:MAX_COLUMNS]):
            name = heading(cell).rstrip("0123456789")
            if topic := next((topic for topic in topics if name in keys(topic)), None):
                roles[topic].append(column)
        # "Word" or "name" further down a list, or in a long line of words, is an entry like any other.
        width = len(row.filled())
        under_titles = all(len(rows[at].filled()) < width or _is_title(rows, at) for at in range(index))
        if topics[0] in roles and under_titles and width <= _HEADER_CELLS:
            return dict(roles), index + 1
        if index == 0 and {"traits", "aliases"} <= roles.keys():
            raise UnusableFile(
                Message(
                    'The header on line {line} has no column for the name; head one "name".',
                    reason="header_lacks_name",
                    line=row.line,
                )
            )
    return {}, 0


def _is_title(rows: list[Row], index: int) -> bool:
    return " " in _unbulleted(rows[index].filled()[0]) or (
        _stands_apart(rows, index) and not _stands_apart(rows, index + 1)
    )


def _stands_apart(rows: list[Row], index: int) -> bool:
    return index + 1 < len(rows) and rows[index + 1].line > rows[index].line + 1


def _body(sheets: list[Table], kind: Kind, report: Report) -> Iterator[tuple[Row, Roles]]:
    headers = [_header(sheet.rows, kind) for sheet in sheets]
    any_headed = any(roles for roles, _ in headers)
    for sheet, (roles, start) in zip(sheets, headers, strict=True):
        rows = sheet.rows
        if any(find_columns(row.cells) for row in rows[:_TITLE_ROWS]):
            raise UnusableFile(
                Message(
                    "The file holds questions, not {kind}; import it as questions.",
                    reason="file_holds_questions",
                    kind=kind,
                )
            )
        report.part = sheet.name if len(sheets) > 1 else ""
        if any_headed and not roles:
            report.warn(
                Message(
                    "The sheet has no header row, as the others have, and was not read.", reason="sheet_lacks_header"
                )
            )
            continue
        if roles:
            _warn_of_other_columns(rows[start - 1], roles, report)
        elif len(rows[0].filled() if rows else ()) == 1 and _opens_with_title(rows):
            report.warn(
                Message('"{text}" was read as a title.', reason="read_as_title", text=excerpt(rows[0].filled()[0])),
                rows[0].line,
            )
            start = 1
        width = len(rows[start - 1].cells) if roles else None
        for row in rows[start:]:
            if width is not None and any(row.cells[width:]):
                report.warn(
                    Message("Cells to the right of the header were not read.", reason="cells_beyond_header"), row.line
                )
            yield row, roles


def _opens_with_title(rows: list[Row]) -> bool:
    first = rows[0].filled()[0]
    return first.endswith(":") or first.startswith("#") or (_stands_apart(rows, 0) and not _stands_apart(rows, 1))


def _warn_of_other_columns(header: Row, roles: Roles, report: Report) -> None:
    read = {column for columns in roles.values() for column in columns}
    for column, cell in enumerate(header.cells[:MAX_COLUMNS]):
        if cell and column not in read and heading(cell) not in keys("unused"):
            report.warn(Message('The column "{column}" was not read.', reason="column_unread", column=excerpt(cell)))


def _filled_columns(row: Row) -> list[int]:
    """Return the columns that hold text, without a first cell that only numbers the row."""
    filled = [column for column, cell in enumerate(row.cells) if cell]
    return filled[1:] if len(filled) > 1 and _ROW_NUMBER.fullmatch(row.cells[filled[0]]) else filled


def _unbulleted(cell: str) -> str:
    found = _BULLET.match(cell)
    return cell[found.end() :] if found else cell


def _word(cell: str) -> str:
    try:
        return _WORD.validate_python(cell, context=NEW)
    except ValidationError as error:
        raise _invalid(error, cell) from None


def _object(row: Row, roles: Roles, report: Report) -> PackObject:
    def listed(role: str) -> list[str]:
        items = (item.strip() for at in roles.get(role, ()) for item in _INNER_SEPARATOR.split(row.cell(at)))
        return list({fold(item): item for item in items if item}.values())

    name = _unbulleted(row.cell(roles["object"][0]))
    if not name:
        raise SkippedItem("invalid", Message("The object has no name; write one.", reason="object_name_missing"))
    image = next(filter(None, map(row.cell, roles.get("media", ()))), None)
    try:
        fields = {"name": name, "traits": listed("traits"), "aliases": listed("aliases")}
        thing = PackObject.model_validate(fields, context=NEW)
    except ValidationError as error:
        raise _invalid(error, name) from None
    try:
        return PackObject(name=thing.name, traits=thing.traits, aliases=thing.aliases, image=image)
    except ValidationError:
        report.note(
            Message(
                "The picture is not a web address and was dropped; give one that starts with https://.",
                reason="picture_not_a_url",
            )
        )
        return thing


def _invalid(error: ValidationError, entry: str) -> SkippedItem:
    first = error.errors()[0]
    entry, cause = excerpt(entry), message_of(first)
    if first["loc"]:
        message = Message(
            '"{entry}" ({column}) cannot be used: {cause}. Correct it.',
            reason="entry_column_unusable",
            entry=entry,
            column=first["loc"][0],
            cause=cause,
        )
    else:
        message = Message(
            '"{entry}" cannot be used: {cause}. Correct it.', reason="entry_unusable", entry=entry, cause=cause
        )
    return SkippedItem("too_long" if first["type"].endswith("too_long") else "invalid", message)


def _repeated(entry: str, line: int) -> SkippedItem:
    return SkippedItem(
        "duplicate",
        Message(
            '"{entry}" is already on line {first_line}; remove one of the two.',
            reason="entry_repeated",
            entry=excerpt(entry),
            first_line=line,
        ),
    )
