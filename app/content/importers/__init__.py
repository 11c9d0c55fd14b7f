"""Reads teachers' own files into packs. A format is recognised by content, never by a file's name.

A file of questions goes through these steps:

1. `decoding` or `archive` opens it, and `detection` names its format.
2. One of three packages reads it: `exports` for the formats of quiz tools, `sheets` for tables, and `text` for what
   people type, in plain text, Markdown or Word.
3. Tables and texts give drafts to `answer_key`, which decides the right option from what `answers` makes of a written
   answer and from the marks that `options` finds. In an export it is never in doubt.
4. `bank` checks each question, whatever its format, and `habits` takes off what the whole file repeats.

Words and objects go to `lists`, and a class's names to `roster`. The other modules serve them all:

- `lexicon`: the words that files use, in each language
- `styled`, `markup`, `formulas` and `pictures`: what a text holds beside its letters
- `report` and `result`: warnings, skipped items, and what the caller gets
- `limits` and `xml_stream`: bounds on what a file may cost
"""

from collections.abc import Callable, Sequence

from app.content.importers import detection, lists
from app.content.importers.archive import WORKBOOK, Archive
from app.content.importers.bank import Bank
from app.content.importers.decoding import check_encoding, decode
from app.content.importers.exports import gift, moodle_xml, opentdb, qti, quoted_lines
from app.content.importers.habits import without_habits
from app.content.importers.limits import MAX_FILE_BYTES, MEGABYTE
from app.content.importers.report import Report
from app.content.importers.result import (
    Column,
    FileTooLarge,
    Imported,
    Kind,
    Role,
    Skipped,
    UnusableFile,
    no_usable_question,
)
from app.content.importers.sheets import questions as question_tables
from app.content.importers.sheets import read_workbook
from app.content.importers.sheets.columns import check_roles
from app.content.importers.sheets.rows import Table, csv_table
from app.content.importers.text import markdown, word
from app.content.importers.text.questions import Text
from app.content.packs import Objects, Questions, Words
from app.engine.messages import Message

__all__ = [
    "MAX_FILE_BYTES",
    "Column",
    "FileTooLarge",
    "Imported",
    "Kind",
    "Skipped",
    "UnusableFile",
    "check_encoding",
    "check_roles",
    "read_file",
]

_READERS: dict[detection.TextFormat, Callable[[str, Bank], None]] = {
    "moodle_xml": moodle_xml.read,
    "opentdb": opentdb.read,
    "qti12": qti.read,
    "quoted_lines": quoted_lines.read,
}
_NO_QUESTIONS_FOUND = Message(
    "The file's format was not recognised. Write each question with its options under it, from A), and then a line "
    "such as Answer: B. A table needs the columns question, a, b, c, d and answer, as in the template.",
    reason="format_unknown",
)


def read_file(
    data: bytes,
    *,
    kind: Kind,
    language: str,
    encoding: str | None = None,
    columns: str | None = None,
) -> Imported:
    """Read a file's bytes. Raises `UnusableFile` or `FileTooLarge`, and nothing else, for a bad file.

    `encoding` names a text file's encoding, which is otherwise detected. A workbook or zip records its own, so there
    the name is checked and not used. `columns` gives the roles of a table of questions, such as
    `skip,question,option,option,answer`.

    This takes seconds for the largest files, so a server calls it in another process.
    """
    try:
        if encoding is not None:
            check_encoding(encoding)
        roles = None if columns is None else check_roles(columns)
    except ValueError as error:
        raise UnusableFile(error.args[0]) from None
    if len(data) > MAX_FILE_BYTES:
        raise FileTooLarge(
            Message(
                "The file is larger than {megabytes} MB; split it, or export it without pictures.",
                reason="file_too_large",
                megabytes=MAX_FILE_BYTES // MEGABYTE,
            )
        )
    try:
        return _read(data, kind, Bank(language), encoding, roles)
    except MemoryError:
        pass  # Raised below, so that the traceback does not keep what filled the memory.
    raise FileTooLarge(
        Message(
            "The file takes too much memory to read; split it, or export it without pictures.",
            reason="file_takes_too_much_memory",
        )
    )


def _read(data: bytes, kind: Kind, bank: Bank, encoding: str | None, roles: Sequence[Role] | None) -> Imported:
    detection.refuse_known_binary(data)
    source = Archive(data) if detection.is_zip(data) else decode(data, bank, encoding)
    if isinstance(source, str) and not source.strip():
        raise UnusableFile(
            Message("The file is empty; write the {kind} in it and save it again.", reason="file_empty", kind=kind)
        )
    content: Questions | Words | Objects
    if kind == "questions":
        name = _read_text(source, bank, roles) if isinstance(source, str) else _read_archive(source, bank, roles)
        if not bank.questions:
            raise no_usable_question(bank.skipped, bank.columns)
        content = Questions(questions=without_habits(bank.questions, bank))
        if roles is not None and not bank.columns:
            bank.warn(Message("The file is not a table, so columns= was not used.", reason="columns_unused"))
    else:
        name, sheets = _list_tables(source, kind, bank)
        content = lists.read_words(sheets, bank) if kind == "words" else lists.read_objects(sheets, bank)
    return Imported(
        format=name,
        content=content,
        skipped=bank.skipped,
        warnings=bank.warnings(),
        columns=bank.columns,
        pictures=bank.pictures,
    )


def _read_text(text: str, bank: Bank, roles: Sequence[Role] | None) -> str:
    text = bank.inline_pictures.lift(text)
    if name := detection.structured_format(text):
        _READERS[name](text, bank)
        return name
    separator = question_tables.separator_of(text) or (question_tables.likely_separator(text) if roles else None)
    if not separator and detection.is_gift(text):
        gift.read(text, bank)
        return "gift"
    if not separator and (typed := Text(markdown.read_lines(text, bank))).questions:
        typed.read(bank)
        return "aiken" if typed.is_aiken() else "text"
    if separator := separator or question_tables.likely_separator(text):
        return f"{question_tables.read([csv_table(text, separator)], bank, roles)}_csv"
    raise UnusableFile(_NO_QUESTIONS_FOUND)


def _read_word(document: word.Document, bank: Bank, roles: Sequence[Role] | None) -> None:
    """Read the tables of questions in a document as tables, and all the rest as text."""
    tables = [table for table in document.tables if question_tables.holds_questions(table)]
    typed = Text(document.lines_outside(tables))
    if not tables and (roles or not typed.questions):
        tables = [table for table in document.tables if any(len(row.filled()) > 1 for row in table.rows)]
        typed = Text(document.lines_outside(tables))
    if not tables and not typed.questions:
        raise UnusableFile(_NO_QUESTIONS_FOUND)
    typed.read(bank)
    if tables:
        question_tables.read(tables, bank, roles)


def _read_archive(archive: Archive, bank: Bank, roles: Sequence[Role] | None) -> str:
    if WORKBOOK in archive.members:
        return f"{question_tables.read(read_workbook(archive, bank), bank, roles)}_xlsx"
    if word.is_word(archive):
        _read_word(word.Document(archive), bank, roles)
        return "docx"
    if names := qti.members(archive):
        qti.read_archive(archive, names, bank)
        return "qti12"
    raise detection.unsupported_archive(archive)


def _list_tables(source: str | Archive, kind: Kind, report: Report) -> tuple[str, list[Table]]:
    if isinstance(source, Archive):
        if WORKBOOK in source.members:
            return "xlsx", read_workbook(source, report)
        if word.is_word(source):
            return "docx", [lists.text_table(word.Document(source).plain_text(), kind)]
        if not qti.members(source):
            raise detection.unsupported_archive(source)
    elif not (
        detection.structured_format(source) or detection.is_gift(source) or detection.has_lettered_options(source)
    ):
        table = lists.text_table(source, kind)
        return "csv" if any(len(row.cells) > 1 for row in table.rows) else "text", [table]
    raise UnusableFile(
        Message(
            "The file is in a format for questions; import it as questions, or list the {kind} in plain text, "
            "CSV or XLSX.",
            reason="format_for_questions",
            kind=kind,
        )
    )
