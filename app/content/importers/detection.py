"""Detects a file's format from its content, and says how to convert one that cannot be read."""

import re
from typing import Literal

from app.content.importers.archive import Archive
from app.content.importers.exports import gift, opentdb, qti, quoted_lines
from app.content.importers.result import UnusableFile
from app.engine.messages import Message

TextFormat = Literal["moodle_xml", "qti12", "opentdb", "quoted_lines"]

_AS_TEXT = Message("copy its text into the template, or save it as plain text", reason="save_as_text")
_AS_DOCX = Message("save it as DOCX", reason="save_as_docx")
_AS_XLSX = Message("save it as XLSX or CSV", reason="save_as_xlsx")
_PRESENTATION = Message("a presentation", reason="is_presentation")
_WEB_PAGE = Message("a web page", reason="is_web_page")
_NEW_QTI = Message("in QTI 2 or 3", reason="is_newer_qti")
_EXPORT_QUIZ = Message("export the quiz as QTI 1.2 or Moodle XML", reason="export_quiz")
_UNPACK = Message("unpack it and send the file inside", reason="unpack_it")
_TYPE_IT = Message("type its text into the template", reason="type_it")
_PICTURE = (Message("a picture", reason="is_picture"), _TYPE_IT)
_SIGNATURES = (
    (
        rb"\s{0,20}%PDF-",
        (
            Message("a PDF", reason="is_pdf"),
            Message("copy its text into the template or a plain text file", reason="copy_its_text"),
        ),
    ),
    (rb"\{\\rtf", (Message("an RTF document", reason="is_rtf"), _AS_DOCX)),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP|BM.{4}\x00{4}", _PICTURE),
    (rb"\x00.{3}ftyp(?:hei|mif|avif)", _PICTURE),
    (
        rb"ID3[\x02-\x04]|OggS\x00|RIFF.{4}(?:WAVE|AVI )|\x00.{3}ftyp",
        (Message("a sound or video", reason="is_sound_or_video"), _TYPE_IT),
    ),
    (rb"\x1f\x8b|Rar!\x1a|7z\xbc\xaf", (Message("a compressed archive or backup", reason="is_archive"), _UNPACK)),
)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OLD_OFFICE_STREAMS = (
    (
        "EncryptedPackage",
        (
            Message("protected by a password", reason="is_protected"),
            Message("save it without one", reason="remove_password"),
        ),
    ),
    ("WordDocument", (Message("an old Word document (DOC)", reason="is_doc"), _AS_DOCX)),
    ("PowerPoint Document", (_PRESENTATION, _AS_TEXT)),
)
_ARCHIVE_MEMBERS = (
    ("ppt/", (_PRESENTATION, _AS_TEXT)),
    ("xl/workbook.bin", (Message("a binary Excel workbook (XLSB)", reason="is_xlsb"), _AS_XLSX)),
    (
        "index/document.iwa",
        (
            Message("a Numbers or Pages document", reason="is_iwork"),
            Message("export it as XLSX, CSV or plain text", reason="export_as_table_or_text"),
        ),
    ),
    (
        "content.xml",
        (
            Message("an OpenDocument file (ODS or ODT)", reason="is_opendocument"),
            Message("save it as XLSX, CSV, DOCX or plain text", reason="save_as_table_or_text"),
        ),
    ),
    (
        "h5p.json",
        (
            Message("an H5P activity", reason="is_h5p"),
            Message("copy its questions into the template or a plain text file", reason="copy_its_questions"),
        ),
    ),
    ("imsmanifest.xml", (Message("a course package with no QTI 1.2 quiz", reason="is_course_package"), _EXPORT_QUIZ)),
)
_OTHER_ROOTS = {
    "html": (_WEB_PAGE, _AS_TEXT),
    "table": (_WEB_PAGE, _AS_XLSX),
    "svg": _PICTURE,
    "workbook": (Message("an Excel 2003 XML workbook", reason="is_excel_2003"), _AS_XLSX),
    "assessmentitem": (_NEW_QTI, _EXPORT_QUIZ),
    "assessmenttest": (_NEW_QTI, _EXPORT_QUIZ),
}
_ROOT = re.compile(r"(?:\s++|<\?[^>]*+>|<!--(?:[^-]++|-(?!->))*+-->|<![^>\[]*+[>\[]|\]\s*+>)*+<(?:\w++:)?(\w++)")
_FIRST_OPTIONS = re.compile(r"^ *+\(?[aA] ?[.)].*+\s++\(?[bB] ?[.)]", re.MULTILINE)
_SAMPLE = 200_000


def _unsupported(what: Message, fix: Message) -> UnusableFile:
    return UnusableFile(
        Message(
            "The file is {format}, which cannot be imported; {advice}.",
            reason="format_unsupported",
            format=what,
            advice=fix,
        )
    )


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def refuse_known_binary(data: bytes) -> None:
    for signature, advice in _SIGNATURES:
        if re.match(signature, data, re.DOTALL):
            raise _unsupported(*advice)
    if data.startswith(_OLD_OFFICE):
        for stream, advice in _OLD_OFFICE_STREAMS:
            if stream.encode("utf-16-le") in data:
                raise _unsupported(*advice)
        raise _unsupported(Message("an old Excel workbook (XLS)", reason="is_xls"), _AS_XLSX)


def unsupported_archive(archive: Archive) -> UnusableFile:
    for prefix, advice in _ARCHIVE_MEMBERS:
        if any(name.startswith(prefix) for name in archive.members):
            return _unsupported(*advice)
    return _unsupported(Message("a zip with no workbook, Word document or QTI quiz", reason="is_other_zip"), _UNPACK)


def structured_format(text: str) -> TextFormat | None:
    """Return the format of text that announces its own, or None. Raises for XML of another kind."""
    sample = text.lstrip()[:_SAMPLE]
    root = found.group(1).lower() if (found := _ROOT.match(sample)) else ""
    if root == "quiz":
        return "moodle_xml"
    if root == qti.ROOT:
        return "qti12"
    if sample.startswith("<") and "<!ENTITY" in sample:
        return "moodle_xml"  # Whatever its root, the XML reader refuses it before any entity expands.
    if root in _OTHER_ROOTS and not is_gift(sample) and not has_lettered_options(sample):
        raise _unsupported(*_OTHER_ROOTS[root])
    if sample.startswith("<?xml"):
        raise _unsupported(
            Message("XML of an unknown kind", reason="is_other_xml"),
            Message("export the questions as Moodle XML or QTI 1.2", reason="export_questions"),
        )
    if opentdb.is_json(sample):
        return "opentdb"
    return "quoted_lines" if quoted_lines.is_quoted(sample) else None


def is_gift(text: str) -> bool:
    """Does the text have more signs of GIFT than lists of options? Either may quote the other's."""
    sample = text.lstrip()[:_SAMPLE]
    return gift.format_score(sample) > len(_FIRST_OPTIONS.findall(sample))


def has_lettered_options(text: str) -> bool:
    return bool(_FIRST_OPTIONS.search(text[:_SAMPLE]))
