"""From the bytes of a text file to text with `\\n` line ends."""

import codecs
import re
from collections.abc import Iterator

from app.content.importers.lexicon import Locale, lexicon, lexicons
from app.content.importers.limits import MAX_LINES, MEGABYTE, Quota
from app.content.importers.report import Report
from app.content.importers.result import UnusableFile

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(
    rb"""\s*+<\?xml[^>]{0,60}encoding=["'](iso-8859-(?:[2-9]|1[3-6])|windows-125[013-8])["']""", re.IGNORECASE
)
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f]")
_FILLED_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)
_FENCE = re.compile(r"\s*+```\w*+ *+\n")
_PUNCTUATION = "‘’“”„–—…«»€°×÷²³½\xa0"
_SAMPLE = 4096


def decode(data: bytes, report: Report) -> str:
    text = _characters(data, report).rstrip("\x00\x1a").replace("\ufeff", "")
    if len(_CONTROLS.findall(text[:_SAMPLE])) > 2 + len(text[:_SAMPLE]) // 50:
        raise UnusableFile("The file is neither text nor a workbook; save it as XLSX, CSV or plain text.")
    for line_end in ("\r\r\n", "\r\n", "\r", "\x85", "\u2028", "\u2029"):
        text = text.replace(line_end, "\n")
    return _unfenced(text.replace("\x0b", " ").replace("\x0c", " "))


def _unfenced(text: str) -> str:
    """Text copied from a chat or a web page may sit in a Markdown code block. Its lines keep their numbers."""
    opening = _FENCE.match(text)
    if opening and text.rstrip().endswith("\n```") and text.count("```") == 2:
        return "\n" * opening.group().count("\n") + text[opening.end() :].rstrip().removesuffix("```")
    return text


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number."""
    quota = Quota(MAX_LINES, "lines")
    number, position = 1, 0
    for line in _FILLED_LINE.finditer(text):
        quota.spend()
        number += text.count("\n", position, line.start())
        position = line.start()
        yield number, line.group().rstrip()


def _characters(data: bytes, report: Report) -> str:
    if wide := _wide_encoding(data):
        return data.decode(wide, "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError:
        pass
    if declared := _DECLARED.match(data):
        return data.decode(declared.group(1).decode(), "replace")
    if _is_mostly_utf8(data[:MEGABYTE]):
        # Text was pasted in from an older file: only the stray bytes take the old code page.
        encoding = lexicon(report.language).writing.encodings[0]
        report.warn(f"The file mixes UTF-8 with another encoding, read as {encoding}; check its accents.")
        strays = {0xDC00 + byte: bytes([byte]).decode(encoding, "replace") for byte in range(128, 256)}
        return data.decode(errors="surrogateescape").translate(strays)
    encoding, writing = _code_page(data, report.language)
    report.warn(f"The file is not in UTF-8 and was read as {encoding}; check its accents.")
    text = data.decode(encoding, "replace")
    for stand_in, letter in writing.stand_ins.items():
        text = text.replace(stand_in, letter)
    return text


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of each Latin letter.
    even, odd = data[0:_SAMPLE:2], data[1:_SAMPLE:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 4 and low.count(0) < len(low) / 10:
            return encoding
    return None


def _is_mostly_utf8(sample: bytes) -> bool:
    valid = sample.decode(errors="ignore")
    accented = len(valid) - len(valid.encode("ascii", "ignore"))
    return accented >= max(1, len(sample) - len(valid.encode()))


def _code_page(data: bytes, language: str) -> tuple[str, Locale]:
    """The language's usual code page, unless another makes clearly more of the bytes into one alphabet."""
    used = bytes(byte for byte in range(128, 256) if byte in data)

    def explained(candidate: tuple[str, Locale]) -> int:
        encoding, writing = candidate
        letters = writing.letters + writing.letters.upper() + _PUNCTUATION
        return sum(char in letters for char in used.decode(encoding, "replace"))

    own = lexicon(language).writing
    usual = own.encodings[0], own
    writings = [own, *(each.writing for each in lexicons().values())]
    best = max(((name, writing) for writing in writings for name in writing.encodings), key=explained)
    return best if explained(best) >= explained(usual) + 2 else usual
