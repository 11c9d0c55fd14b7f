"""Reads lists of words and of objects from plain text, CSV and workbooks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from app.content.importers import markup
from app.content.importers.decoding import filled_lines
from app.content.importers.lexicon import keys
from app.content.importers.limits import MAX_CELL, Quota
from app.content.importers.report import Report
from app.content.importers.result import Kind, SkippedItem, UnusableFile, excerpt
from app.content.importers.sheets.columns import heading, named_columns
from app.content.importers.sheets.rows import MAX_COLUMNS, Row, Table, csv_table, samples
from app.content.importers.text.markdown import emphasised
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
_ANKI_SETTING = re.compile(r"^#(?:separator|html|tags|columns|notetype|deck|(?:\w+) column):.*", re.MULTILINE)
_ANKI_OWN_COLUMN = re.compile(r"^#(?:guid|notetype|deck|tags) column:(\d{1,2})", re.MULTILINE)
_MARKDOWN_LAYOUT = re.compile(r"^ {0,3}(?:#{1,6} .*|[-*_=]{3,}+ *+)$", re.MULTILINE)
# `cup: red`, `cup - red` or `cup (red)`: an entry, and what is said of it
_DESCRIBED = re.compile(
    r"(?P<entry>[^,;|\t:=(\"]{1,80}?)(?::\*{0,2}\s| [-–—=→] |[–—]| \((?=[^()]*+\)$))\s*+(?P<more>\S.*)"
)
_WORD: TypeAdapter[str] = TypeAdapter(Word)


def text_table(text: str, kind: Kind) -> Table:
    """Split text into a table by its likeliest separator. A plain list is a table of one column."""
    if _ANKI_SETTING.match(text.lstrip()):
        return _anki_table(text)
    text = _MARKDOWN_LAYOUT.sub("", text)
    if described := _described_table(text, kind):
        return described
    rows_by_mark = samples(text)
    split = {mark: sum(len(row.cells) > 1 for row in rows) for mark, rows in rows_by_mark.items()}
    headed = {mark: sum(map(len, _header(rows, kind)[0].values())) for mark, rows in rows_by_mark.items()}
    # In `cup; red, small` the rarer mark is the outer one, and the marks are listed in that order.
    likely = [mark for mark in split if split[mark] * 2 >= max(split.values()) > 0] or [*split][:1]
    separator = max(likely, key=headed.__getitem__)
    table = csv_table(text, separator)
    # Quizlet exports a term, a tab and its definition, which may be a single word.
    is_term_list = separator == "\t" and kind == "words" and all(len(row.cells) <= 2 for row in table.rows)
    return replace(table, is_term_list=is_term_list)


def _anki_table(text: str) -> Table:
    """Read the notes that Anki exports, without its own columns and its HTML."""
    own = {int(number) - 1 for number in _ANKI_OWN_COLUMN.findall(text)}
    text = _ANKI_SETTING.sub("", text)
    separator = next((mark for mark in "\t;|" if mark in text.strip().partition("\n")[0]), ",")
    rows = [
        Row(row.line, [markup.without_tags(cell) for at, cell in enumerate(row.cells) if at not in own] or [""])
        for row in csv_table(text, separator).rows
    ]
    return Table([row for row in rows if row.filled()], is_term_list=True)


def _described_table(text: str, kind: Kind) -> Table | None:
    """Read a glossary, or objects with their traits after a colon, a dash or a bracket, if most lines are so."""
    lines = [(number, _plain(line.strip()[:MAX_CELL])) for number, line in filled_lines(text)]
    found = [_DESCRIBED.fullmatch(line) for _, line in lines]
    if not any(found) or sum(map(bool, found)) * 2 < len(lines):
        return None
    rows = []
    for (number, line), parts in zip(lines, found, strict=True):
        more = parts["more"].removesuffix(")") if parts and "(" not in parts["more"] else parts and parts["more"]
        rows.append(Row(number, [parts["entry"].strip(), more] if parts and more else line.split(",")))
    # `Animals: cat, dog, hen` lists words under a topic, where a glossary has a phrase.
    lists = [row.cell(1).split(",") for row in rows]
    if kind == "words" and sum(len(each) > 2 and " " not in "".join(map(str.strip, each)) for each in lists) * 2 > len(
        rows
    ):
        return Table([Row(row.line, [word.strip() for word in row.cells[-1].split(",")]) for row in rows])
    return Table([row for row in rows if row.filled()], is_term_list=True)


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
                row.check([column])
                word = _word(_plain(row.cell(column)))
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
                row.check(read)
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
        if index == 0 and kind == "objects" and row.cell(0) and _heads_objects(rows, roles):
            return {"traits": [*range(1, len(row.cells))], **roles, "object": [0]}, 1
        if index == 0 and {"traits", "aliases"} <= roles.keys():
            raise UnusableFile(
                Message(
                    'The header on line {line} has no column for the name; head one "name".',
                    reason="header_lacks_name",
                    line=row.line,
                )
            )
    return {}, 0


def _heads_objects(rows: list[Row], roles: Roles) -> bool:
    """Is the first row a header with an unknown word for the name? Its other words, or its capitals, show it."""
    if any(0 in columns for columns in roles.values()) or len(rows[0].filled()) < 2:
        return False
    below = [cell for row in rows[1:_TITLE_ROWS] for cell in row.filled()]
    stands_out = all(cell[0].isupper() for cell in rows[0].filled()) and len(below) > 3
    return bool(roles) or (stands_out and not any(cell[0].isupper() for cell in below))


def _is_title(rows: list[Row], index: int) -> bool:
    return " " in _plain(rows[index].filled()[0]) or (_stands_apart(rows, index) and not _stands_apart(rows, index + 1))


def _stands_apart(rows: list[Row], index: int) -> bool:
    return index + 1 < len(rows) and rows[index + 1].line > rows[index].line + 1


def _body(sheets: list[Table], kind: Kind, report: Report) -> Iterator[tuple[Row, Roles]]:
    headers = [_header(sheet.rows, kind) for sheet in sheets]
    any_headed = any(roles for roles, _ in headers)
    for sheet, (roles, start) in zip(sheets, headers, strict=True):
        rows = sheet.rows
        if any(_heads_questions(row) for row in rows[:_TITLE_ROWS]):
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
        if not roles and kind == "words" and (term := _term_column(sheet)) is not None:
            report.warn(Message("The terms were read as words, without their definitions.", reason="terms_read"))
            roles = {"word": [term]}
        for row in rows[start:]:
            if width is not None and any(row.cells[width:]):
                report.warn(
                    Message("Cells to the right of the header were not read.", reason="cells_beyond_header"), row.line
                )
            yield row, roles


def _term_column(sheet: Table) -> int | None:
    """The column of the terms, if the rows pair each with a definition."""
    pairs = [(columns[0], row.cell(columns[1])) for row in sheet.rows if len(columns := _filled_columns(row)) > 1]
    has_phrases = sum(" " in definition for _, definition in pairs) * 2 > len(sheet.rows)
    return pairs[0][0] if pairs and (has_phrases or sheet.is_term_list) else None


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


def _plain(cell: str) -> str:
    """A cell without its bullet and its Markdown."""
    text = emphasised(cell).text
    found = _BULLET.match(text)
    text = text[found.end() :] if found else text
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] and text[0] in "`_" else text


def _heads_questions(row: Row) -> bool:
    columns = named_columns(row.cells)
    return bool(columns.having("question") and columns.options() and columns.having("answer"))


def _word(cell: str) -> str:
    try:
        return _WORD.validate_python(cell, context=NEW)
    except ValidationError as error:
        raise _invalid(error, cell) from None


def _object(row: Row, roles: Roles, report: Report) -> PackObject:
    def listed(role: str) -> list[str]:
        items = (
            _plain(item.strip()).rstrip(".")
            for at in roles.get(role, ())
            for item in _INNER_SEPARATOR.split(row.cell(at))
        )
        return list({fold(item): item for item in items if item}.values())

    name = _plain(row.cell(roles["object"][0]))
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
