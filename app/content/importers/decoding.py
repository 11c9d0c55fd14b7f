"""Turn the bytes of a text file into text with `\\n` line ends."""

import codecs
import re
from collections.abc import Iterator

from charset_normalizer import from_bytes
from charset_normalizer.constant import IANA_SUPPORTED
from charset_normalizer.utils import iana_name

from app.content.importers.lexicon import lexicon, lexicons
from app.content.importers.limits import MAX_LINES, Quota
from app.content.importers.report import Report
from app.content.importers.result import UnusableFile, excerpt
from app.engine.messages import Message

_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_NOT_TEXT = Message("The file is neither text nor a workbook; save it as XLSX, CSV or plain text.", reason="not_text")
_XML_CODE_PAGE = re.compile(
    rb"""\s*+<\?xml[^>]{0,60}encoding=["'](iso-8859-(?:[2-9]|1[3-6])|windows-125[013-8])["']""", re.IGNORECASE
)
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f]")
_FILLED_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)
_FENCE = re.compile(r"\s*+```\w*+ *+\n")
_SAMPLE = 4096


def check_encoding(name: str) -> str:
    """Return Python's name for a text encoding, such as `cp1252` for `Windows-1252`, or raise ValueError.

    The name is looked up in a list, because Python's codecs also include compressors and escape syntaxes.
    """
    canonical = iana_name(name.strip().replace(" ", "_"), strict=False)
    if canonical not in (*IANA_SUPPORTED, "utf_8_sig"):
        raise ValueError(
            Message(
                '"{encoding}" is not a known text encoding; name one such as utf-8 or windows-1252.',
                reason="encoding_unknown",
                encoding=excerpt(name),
            )
        )
    return canonical


def decode(data: bytes, report: Report, encoding: str | None = None) -> str:
    """Return a file's text, in the named encoding or else the detected one. Raises `UnusableFile` if it is not text."""
    text = _decode_detected(data, report) if encoding is None else _decode_named(data, encoding)
    text = text.rstrip("\x00\x1a").replace("\ufeff", "")
    if len(_CONTROLS.findall(text[:_SAMPLE])) > 2 + len(text[:_SAMPLE]) // 50:
        raise UnusableFile(_NOT_TEXT)
    for line_end in ("\r\r\n", "\r\n", "\r", "\x85", "\u2028", "\u2029"):
        text = text.replace(line_end, "\n")
    return _unfenced(text.replace("\x0b", " ").replace("\x0c", " "))


def _unfenced(text: str) -> str:
    """Remove a Markdown code fence around the whole text, keeping its line numbers.

    Text copied from a chat or a web page often has one.
    """
    opening = _FENCE.match(text)
    if opening and text.rstrip().endswith("\n```") and text.count("```") == 2:
        return "\n" * opening.group().count("\n") + text[opening.end() :].rstrip().removesuffix("```")
    return text


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number."""
    quota = Quota(MAX_LINES, Message("lines", reason="counted_lines"))
    number, position = 1, 0
    for line in _FILLED_LINE.finditer(text):
        quota.spend()
        number += text.count("\n", position, line.start())
        position = line.start()
        yield number, line.group().rstrip()


def _decode_named(data: bytes, encoding: str) -> str:
    canonical = check_encoding(encoding)
    if data.startswith(codecs.BOM_UTF8) and not canonical.startswith("utf_8"):
        raise UnusableFile(
            Message(
                'The file is marked as UTF-8, not "{encoding}"; leave encoding= out.',
                reason="marked_as_utf8",
                encoding=excerpt(encoding),
            )
        )
    try:
        return _restore_letters(data.decode(canonical), canonical)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(canonical, "replace").count("\n") + 1
        raise UnusableFile(
            Message(
                'The file is not valid "{encoding}" on line {line}; name another encoding, or leave encoding= out.',
                reason="not_in_encoding",
                encoding=excerpt(encoding),
                line=line,
            )
        ) from None


def _decode_detected(data: bytes, report: Report) -> str:
    """Decode as Unicode, or in one of the language's code pages, or in the one that an XML file declares."""
    declared = _XML_CODE_PAGE.match(data)
    pages = [declared.group(1).decode()] if declared else lexicon(report.language).writing.encodings
    # By default the library takes formulas such as H₂O and ±√3 for noise, and drops UTF-8 or ranks a code page above
    # it. At this threshold it drops only text that is full of control characters, as UTF-16 read by the byte is.
    # It would also obey a `charset=` that a question merely quotes.
    matches = from_bytes(data, cp_isolation=[*_UNICODE, *pages], threshold=3, preemptive_behaviour=False)
    best = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if best is None:
        raise UnusableFile(_NOT_TEXT)
    if declared or best.encoding in _UNICODE:
        return str(best)
    page = next(page for page in pages if iana_name(page) in best.could_be_from_charset)
    report.warn(
        Message(
            "The file is not in UTF-8 and was read as {encoding}; check its accents. If they are wrong, name the "
            "file's encoding with encoding=, or save it as UTF-8.",
            reason="encoding_guessed",
            encoding=page,
        )
    )
    return _restore_letters(str(best), iana_name(page))


def _restore_letters(text: str, encoding: str) -> str:
    """Put back the letters that a code page lacks, such as Romanian ș where the file has ş."""
    for each in lexicons().values():
        if encoding in map(iana_name, each.writing.encodings):
            for stand_in, letter in each.writing.stand_ins.items():
                text = text.replace(stand_in, letter)
    return text
