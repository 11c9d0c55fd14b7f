"""Reads teachers' own files into packs. A format is recognised by content, never by a file's name."""

from collections.abc import Callable

from app.content.importers import (
    aiken,
    detection,
    gift,
    lists,
    moodle_xml,
    opentdb,
    qti,
    question_table,
    quoted_lines,
    tables,
    workbook,
)
from app.content.importers.archive import Archive
from app.content.importers.bank import Bank
from app.content.importers.decoding import check_encoding, decode
from app.content.importers.limits import MAX_FILE_BYTES, MEGABYTE
from app.content.importers.report import Report
from app.content.importers.result import FileTooLarge, Imported, Kind, Skipped, UnusableFile
from app.content.importers.tables import Table
from app.content.packs import Objects, Questions, Words
from app.engine.messages import Message

__all__ = [
    "MAX_FILE_BYTES",
    "FileTooLarge",
    "Imported",
    "Kind",
    "Skipped",
    "UnusableFile",
    "check_encoding",
    "read_file",
]

_READERS: dict[detection.TextFormat, Callable[[str, Bank], None]] = {
    "aiken": aiken.read,
    "gift": gift.read,
    "moodle_xml": moodle_xml.read,
    "opentdb": opentdb.read,
    "qti12": qti.read,
    "quoted_lines": quoted_lines.read,
}


def read_file(data: bytes, *, kind: Kind, language: str, encoding: str | None = None) -> Imported:
    """Read a file's bytes. Raises `UnusableFile` or `FileTooLarge`, and nothing else, for a bad file.

    `encoding` names a text file's encoding, which is otherwise detected. A workbook or zip records its own, so there
    the name is checked and not used.

    This takes seconds for the largest files, so a server calls it in another process.
    """
    if encoding is not None:
        try:
            check_encoding(encoding)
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
        return _read(data, kind, language, encoding)
    except MemoryError:
        pass  # Raised below, so that the traceback does not keep what filled the memory.
    raise FileTooLarge(
        Message(
            "The file takes too much memory to read; split it, or export it without pictures.",
            reason="file_takes_too_much_memory",
        )
    )


def _read(data: bytes, kind: Kind, language: str, encoding: str | None) -> Imported:
    detection.refuse_known_binary(data)
    bank = Bank(language)
    source = Archive(data) if detection.is_zip(data) else decode(data, bank, encoding)
    if isinstance(source, str) and not source.strip():
        raise UnusableFile(
            Message("The file is empty; write the {kind} in it and save it again.", reason="file_empty", kind=kind)
        )
    content: Questions | Words | Objects
    if kind == "questions":
        name = _read_text(source, bank) if isinstance(source, str) else _read_archive(source, bank)
        content = _questions(bank)
    else:
        name, sheets = _list_tables(source, kind, bank)
        content = lists.read_words(sheets, bank) if kind == "words" else lists.read_objects(sheets, bank)
    return Imported(format=name, content=content, skipped=bank.skipped, warnings=bank.warnings())


def _read_text(text: str, bank: Bank) -> str:
    name = detection.structured_format(text)
    separator = None if name else question_table.separator_of(text)
    if not name and not separator:
        name = detection.typed_format(text)
    if name:
        _READERS[name](text, bank)
        return name
    separator = separator or question_table.headless_separator_of(text)
    if not separator:
        raise UnusableFile(
            Message(
                "The file's format was not recognised. A table needs a header row with the columns question, a, "
                "b, c, d and answer; a text file must be in Aiken or GIFT form. The template shows the simplest way.",
                reason="format_unknown",
            )
        )
    return f"{question_table.read([tables.csv_table(text, separator)], bank)}_csv"


def _read_archive(archive: Archive, bank: Bank) -> str:
    if workbook.WORKBOOK in archive.members:
        return f"{question_table.read(workbook.read_tables(archive, bank), bank)}_xlsx"
    if names := qti.members(archive):
        qti.read_archive(archive, names, bank)
        return "qti12"
    raise detection.unsupported_archive(archive)


def _questions(bank: Bank) -> Questions:
    if bank.questions:
        return Questions(questions=bank.questions)
    if not bank.skipped:
        raise UnusableFile(Message("The file holds no questions; add some and save it again.", reason="no_questions"))
    first = bank.skipped[0]
    raise UnusableFile(
        Message(
            "No question in the file can be used. Line {line}: {cause}",
            reason="no_usable_question",
            line=first.line,
            cause=first.reason,
        ),
        bank.skipped,
    )


def _list_tables(source: str | Archive, kind: Kind, report: Report) -> tuple[str, list[Table]]:
    if isinstance(source, Archive):
        if workbook.WORKBOOK in source.members:
            return "xlsx", workbook.read_tables(source, report)
        if not qti.members(source):
            raise detection.unsupported_archive(source)
    elif not (detection.structured_format(source) or detection.typed_format(source)):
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
