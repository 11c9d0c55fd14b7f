"""The question template, and the writers behind it."""

import csv
import io
import re
from itertools import product

import openpyxl
import pytest

from app.content.importers import UnusableFile
from app.content.importers.lexicon import lexicons
from app.content.languages import LANGUAGES
from app.content.spreadsheet import Sheet, write_csv, write_xlsx
from app.content.template import question_template
from tests.content.importers import samples
from tests.content.importers.samples import QUESTIONS, read, triples

BODY = samples.template_rows(QUESTIONS)[1:]


def opened(data):
    return openpyxl.load_workbook(io.BytesIO(data))


def test_every_language_has_its_own_words():
    assert tuple(lexicons()) == LANGUAGES
    for each in lexicons().values():
        assert each.words.keys() - {"true_letter"} == lexicons()["en"].words.keys()
        assert (len(each.writing.months), len(each.writing.weekdays)) == (12, 7)
    assert question_template("ro", "csv").decode() == "\ufeffîntrebare,a,b,c,d,răspuns\r\n"


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_filled_template_round_trips(language):
    book = opened(question_template(language, "xlsx"))
    assert book.active.column_dimensions["B"].number_format == "@"
    for row in BODY:
        book.active.append(row)
    for data in (samples.saved(book), question_template(language, "csv") + samples.as_csv(BODY).encode()):
        imported = read(data, language)
        assert (triples(imported), imported.skipped, imported.warnings) == (QUESTIONS, [], [])


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_blank_template_says_that_it_is_blank(format):
    with pytest.raises(UnusableFile, match="holds no questions"):
        read(question_template("es", format))


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers():
    row = ["=1+1", "#N/A", "007", "<b>Ș</b>", 7, -0.5, True]
    cells = opened(write_xlsx([Sheet("Marks", [row])])).active[1]
    assert [cell.value for cell in cells] == row
    assert "".join(cell.data_type for cell in cells) == "ssssnnb"


def test_sheet_titles_are_made_legal_and_distinct():
    sheets = [Sheet(title, [["\x00"]]) for title in ("3/B: maths?", "x" * 40, "X" * 40, "")]
    assert opened(write_xlsx(sheets)).sheetnames == ["3 B  maths", "x" * 31, "X" * 29 + " 2", "Sheet"]


def test_csv_text_never_runs_as_a_formula():
    data = write_csv([["=1+1", " @x", "-y", "a;=1+1", 'Ș, "x"', -3, 0.5, None, True]])
    assert data.startswith(b"\xef\xbb\xbf")
    (row,) = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert row == ["'=1+1", "' @x", "'-y", "a;'=1+1", 'Ș, "x"', "-3", "0.5", "", "TRUE"]


def test_no_way_of_splitting_a_csv_finds_a_formula():
    texts = ["".join(each) for size in range(1, 6) for each in product('x,;\t\n" =', repeat=size)]
    written = write_csv(["p1", text + "1+1", text] for text in texts).decode("utf-8-sig")
    cells = re.split("[,;\t\r\n]", written.replace('"', ""))
    assert [cell for cell in cells if cell.lstrip().startswith("=")] == []


def test_ordinary_text_is_written_as_it_is():
    row = ["Anne-Marie O'Neil", 'Pop, "Ana"', "ana@school.example", "(2, -3)", "1,-2.5,+3", "a; b", "2+2=4"]
    assert list(csv.reader(io.StringIO(write_csv([row]).decode("utf-8-sig")))) == [row]


def test_text_that_was_kept_from_running_imports_as_it_was():
    questions = [("'=' starts which?", ["=1+1", "-5", "+3", "@home"], 0)]
    assert triples(read(write_csv(samples.template_rows(questions)))) == questions
