"""Reads a class list: a name a line, or a table whose headings name its columns."""

import re
import unicodedata
from collections import Counter
from typing import Literal, NamedTuple

from app.content.importers import detection
from app.content.importers.archive import WORKBOOK, Archive
from app.content.importers.decoding import decode
from app.content.importers.report import Report
from app.content.importers.result import UnusableFile, excerpt
from app.content.importers.sheets import read_workbook
from app.content.importers.sheets.rows import SEPARATORS, Row, csv_table, samples
from app.engine.messages import Message
from app.engine.text import fold_name

Role = Literal["name", "first", "last", "id", "email", "group"]
# In Spanish and Italian, `nombre` and `nome` beside a surname's column are the first name. In Romanian, `nume` beside
# `prenume` is the surname. Either way the two columns are joined, the first name first.
_HEADINGS: dict[Role, str] = {
    "name": "name names fullname student students studentname pupil pupils pupilname nombre nombrecompleto alumno "
    "alumna alumnoa alumnos estudiante apellidosynombre nombreyapellidos nome nomecompleto cognomeenome nomeecognome "
    "alunno alunni studente nume numecomplet numesiprenume numelesiprenumele elev elevi",
    "first": "firstname givenname forename prenume prenumele",
    "last": "lastname surname familyname apellido apellidos primerapellido segundoapellido cognome numedefamilie",
    "id": "id externalid idnumber studentid sisuserid numerodeid codiceidentificativo matricola numarid numarmatricol",
    "email": "email emailaddress mail correo correoelectronico direcciondecorreo indirizzoemail adresadeemail",
    "group": "group groups team table grupo grupos equipo mesa gruppo gruppi squadra tavolo grup grupa grupuri echipa",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_NAME_PARTS: tuple[Role, ...] = ("first", "name", "last")
_ROWS_ABOVE_HEADINGS = 10
_LIST_MARK = re.compile(r"^(?:\d{1,4}[.)]|[-*•])\s+")
_PLAIN_SEPARATORS = {"\t": "\t", ";": ";", ",": r",[^ \n]"}
_MAX_LENGTHS = (80, 255, 100)  # of a `Pupil`'s fields


class Pupil(NamedTuple):
    name: str
    external_id: str | None = None
    group: str | None = None


class ClassList(NamedTuple):
    pupils: list[Pupil]
    warnings: list[Message]


def read_roster(data: bytes, language: str, limit: int) -> ClassList:
    """Read text, CSV or XLSX, of `limit` pupils at most. Raises `UnusableFile` or `FileTooLarge`."""
    report = Report(language)
    rows = _rows(data, report)
    start = _place_of_headings(rows)
    if start is None:
        read = [(row, _from_plain_row(row, report)) for row in rows]
    else:
        roles = _roles(rows[start])
        read = [(row, _from_headed_row(row, roles)) for row in rows[start + 1 :]]
    for row, pupil in read:
        if not pupil.name:
            report.warn(Message("There is no name, so the line was left out.", reason="roster_no_name"), row.line)
        elif any(len(text or "") > most for text, most in zip(pupil, _MAX_LENGTHS, strict=True)):
            raise UnusableFile(
                Message("Line {line} is too long. Write one pupil a line.", reason="roster_long_line", line=row.line)
            )
    pupils = [pupil for _, pupil in read if pupil.name]
    _check_class(pupils, limit, report)
    return ClassList(pupils, report.warnings())


def _rows(data: bytes, report: Report) -> list[Row]:
    detection.refuse_known_binary(data)
    if not detection.is_zip(data):
        text = decode(data, report)
        return csv_table(text, _separator(text)).rows
    archive = Archive(data)
    if WORKBOOK not in archive.members:
        raise UnusableFile(Message("A class list must be plain text, CSV or XLSX.", reason="roster_format"))
    sheets = [table for table in read_workbook(archive, report) if table.rows]
    if len(sheets) > 1:
        name = excerpt(sheets[0].name)
        report.warn(Message('Only the sheet "{sheet}" was read.', reason="roster_one_sheet", sheet=name))
    return sheets[0].rows if sheets else []


def _separator(text: str) -> str:
    """Choose the one that finds the most headings. With none, the comma in "García, Ana" is a part of the name."""

    def headings(rows: list[Row]) -> int:
        start = _place_of_headings(rows)
        return 0 if start is None else sum(map(bool, _roles(rows[start])))

    found = {separator: headings(rows) for separator, rows in samples(text).items()}
    best = max(found, key=found.__getitem__, default=SEPARATORS[0])
    if found[best] or len(found) == 1:
        return best
    return next((separator for separator, sign in _PLAIN_SEPARATORS.items() if re.search(sign, text)), "\t")


def _roles(row: Row) -> list[Role | None]:
    return [_ROLES.get(re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", cell.lower()))) for cell in row.cells]


def _place_of_headings(rows: list[Row]) -> int | None:
    """Find the row of headings. A title may stand above it."""
    for place, row in enumerate(rows[:_ROWS_ABOVE_HEADINGS]):
        if any(role in _NAME_PARTS for role in _roles(row)) and (place <= 1 or len(row.filled()) > 1):
            return place
    return None


def _from_headed_row(row: Row, roles: list[Role | None]) -> Pupil:
    def cells(wanted: Role) -> list[str]:
        return [" ".join(cell.split()) for cell, role in zip(row.cells, roles, strict=False) if role == wanted and cell]

    first, name, last = map(cells, _NAME_PARTS)
    is_whole = first and last  # a column with the full name as well would say it twice
    parts = [*first, *([] if is_whole else name[:1]), *last]
    return Pupil(" ".join(parts), next(iter(cells("id") + cells("email")), None), next(iter(cells("group")), None))


def _from_plain_row(row: Row, report: Report) -> Pupil:
    cells = row.filled()
    if len(cells) > 1 and cells[0].rstrip(".").isdigit():
        cells = cells[1:]
    if len(cells) > 1:
        report.warn(
            Message(
                "The columns have no headings, so each line was read as one name. Head them name, id and group.",
                reason="roster_no_headings",
            )
        )
    return Pupil(_LIST_MARK.sub("", " ".join(" ".join(cells).split())).strip(" ,"))


def _check_class(pupils: list[Pupil], limit: int, report: Report) -> None:
    if not 1 <= len(pupils) <= limit:
        raise UnusableFile(
            Message(
                "A class list has from 1 to {limit} names, and this one has {count}.",
                reason="roster_size",
                limit=limit,
                count=len(pupils),
            )
        )
    ids = Counter(each.external_id for each in pupils if each.external_id)
    if twice := next((each for each, count in ids.items() if count > 1), None):
        raise UnusableFile(
            Message("Two pupils have the id {id}. List each pupil once.", reason="roster_id_twice", id=excerpt(twice))
        )
    names = Counter(fold_name(each.name) for each in pupils)
    if shared := next((each.name for each in pupils if names[fold_name(each.name)] > 1), None):
        report.warn(
            Message(
                'Two pupils are called {name}, so the second will be "{name} (2)". Better add a surname.',
                reason="roster_namesakes",
                name=shared,
            )
        )
