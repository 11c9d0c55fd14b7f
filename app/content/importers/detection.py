"""Detects a file's format from its content, and says how to convert one that cannot be read."""

import re
from typing import Literal

from app.content.importers import aiken, gift, opentdb, qti, quoted_lines
from app.content.importers.archive import Archive
from app.content.importers.result import UnusableFile

TextFormat = Literal["moodle_xml", "qti12", "opentdb", "quoted_lines", "gift", "aiken"]

_AS_TEXT = "copy its text into the template, or save it as plain text"
_AS_XLSX = "save it as XLSX or CSV"
_PICTURE = ("a picture", "type its text into the template")
_SIGNATURES = (
    (rb"\s{0,20}%PDF-", ("a PDF", "copy its text into the template or a plain text file")),
    (rb"\{\\rtf", ("an RTF document", _AS_TEXT)),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP|BM.{4}\x00{4}", _PICTURE),
    (rb"\x00.{3}ftyp(?:hei|mif|avif)", _PICTURE),
    (rb"ID3[\x02-\x04]|OggS\x00|RIFF.{4}(?:WAVE|AVI )|\x00.{3}ftyp", ("a sound or video", _PICTURE[1])),
    (rb"\x1f\x8b|Rar!\x1a|7z\xbc\xaf", ("a compressed archive or backup", "unpack it and send the file inside")),
)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OLD_OFFICE_STREAMS = (
    ("EncryptedPackage", ("protected by a password", "save it without one")),
    ("WordDocument", ("an old Word document (DOC)", _AS_TEXT)),
    ("PowerPoint Document", ("a presentation", _AS_TEXT)),
)
_ARCHIVE_MEMBERS = (
    ("word/", ("a Word document (DOCX)", _AS_TEXT)),
    ("ppt/", ("a presentation", _AS_TEXT)),
    ("xl/workbook.bin", ("a binary Excel workbook (XLSB)", _AS_XLSX)),
    ("index/document.iwa", ("a Numbers or Pages document", "export it as XLSX, CSV or plain text")),
    ("content.xml", ("an OpenDocument file (ODS or ODT)", "save it as XLSX, CSV or plain text")),
    ("imsmanifest.xml", ("a course package with no QTI 1.2 quiz", "export the quiz as QTI 1.2 or Moodle XML")),
)
_OTHER_ROOTS = {
    "html": ("a web page", _AS_TEXT),
    "table": ("a web page", _AS_XLSX),
    "svg": _PICTURE,
    "workbook": ("an Excel 2003 XML workbook", _AS_XLSX),
    "assessmentitem": ("in QTI 2 or 3", "export the quiz as QTI 1.2 or Moodle XML"),
    "assessmenttest": ("in QTI 2 or 3", "export the quiz as QTI 1.2 or Moodle XML"),
}
_ROOT = re.compile(r"(?:\s++|<\?[^>]*+>|<!--(?:[^-]++|-(?!->))*+-->|<![^>\[]*+[>\[]|\]\s*+>)*+<(?:\w++:)?(\w++)")
_SAMPLE = 200_000


def _unsupported(what: str, fix: str) -> UnusableFile:
    return UnusableFile(f"The file is {what}, which cannot be imported; {fix}.")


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
        raise _unsupported("an old Excel workbook (XLS)", _AS_XLSX)


def unsupported_archive(archive: Archive) -> UnusableFile:
    for prefix, advice in _ARCHIVE_MEMBERS:
        if any(name.startswith(prefix) for name in archive.members):
            return _unsupported(*advice)
    return _unsupported("a zip with no workbook or QTI quiz", "unpack it and send the file inside")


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
    if root in _OTHER_ROOTS and not typed_format(sample):
        raise _unsupported(*_OTHER_ROOTS[root])
    if sample.startswith("<?xml"):
        raise _unsupported("XML of an unknown kind", "export the questions as Moodle XML or QTI 1.2")
    if opentdb.is_json(sample):
        return "opentdb"
    return "quoted_lines" if quoted_lines.is_quoted(sample) else None


def typed_format(text: str) -> TextFormat | None:
    """Return GIFT or Aiken, by which has more signs, since either may quote the other's; None for neither."""
    sample = text.lstrip()[:_SAMPLE]
    for_gift, for_aiken = gift.format_score(sample), aiken.format_score(sample)
    if not for_gift and not for_aiken:
        return None
    return "gift" if for_gift > for_aiken else "aiken"
