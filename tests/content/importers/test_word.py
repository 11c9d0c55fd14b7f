"""Word files: automatic numbering, styles as the key, tables, pictures and equations."""

import io

import docx
import pytest
from docx.enum.text import WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import RGBColor

from app.content.importers import FileTooLarge, UnusableFile
from tests.content.importers.samples import outcome, png, read, saved, unzipped, zipped
from tests.content.importers.test_typed_text import COWS, RED

W = nsdecls("w")


def numbered_quiz(mark, wrong=lambda run: None):
    """Both questions in one list of two levels, `1.` and `a)`."""
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text) in enumerate([("decimal", "%1."), ("lowerLetter", "%2)")])
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {W} w:abstractNumId="90">{levels}</w:abstractNum>'))
    own = numbering.add_num(90).numId

    def item(text, level):
        paragraph = document.add_paragraph()
        place = f'<w:numPr {W}><w:ilvl w:val="{level}"/><w:numId w:val="{own}"/></w:numPr>'
        paragraph._p.get_or_add_pPr().append(parse_xml(place))
        return paragraph.add_run(text)

    document.add_heading("Science test")
    for text, options, right in (RED, COWS):
        item(text, 0).bold = True
        for option in options:
            (mark if option == right else wrong)(item(option, 1))
    return document


def coloured(rgb):
    return lambda run: setattr(run.font.color, "rgb", RGBColor.from_string(rgb))


@pytest.mark.parametrize(
    ("mark", "wrong"),
    [
        (lambda run: setattr(run, "bold", True), coloured("000000")),
        (lambda run: setattr(run, "underline", True), coloured("222222")),
        (lambda run: setattr(run, "style", "Strong"), lambda run: None),
        (lambda run: setattr(run.font, "highlight_color", WD_COLOR_INDEX.YELLOW), lambda run: None),
        (coloured("FF0000"), coloured("000000")),
        (coloured("00B050"), coloured("FF0000")),
    ],
)
def test_a_style_is_the_key_and_gets_a_warning(mark, wrong):
    data = saved(numbered_quiz(mark, wrong))
    assert outcome(data) == ([RED, COWS], [])
    assert "answer_from_style" in [each.reason for each in read(data).warnings]


def test_a_style_on_one_question_alone_is_no_key():
    document = numbered_quiz(lambda run: None)
    document.paragraphs[2].runs[0].bold = True
    with pytest.raises(UnusableFile, match="no ANSWER line"):
        read(saved(document))


@pytest.mark.parametrize("cells", [[["1", "b"], ["2", "c"]], [["Question", "1", "2"], ["Answer", "B", "C"]]])
def test_automatic_numbers_meet_a_key_in_a_table(cells):
    document = numbered_quiz(lambda run: None)
    add_table(document, cells)
    assert outcome(saved(document)) == ([RED, COWS], [])


def add_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for row, cells in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text


@pytest.mark.parametrize("header", [[], [["Pregunta", "A", "B", "C", "D", "Respuesta"]]])
def test_a_table_of_questions(header):
    document = docx.Document()
    add_table(document, [*header, *([text, *options, right] for text, options, right in (RED, COWS))])
    assert outcome(saved(document)) == ([RED, COWS], [])


def test_statements_in_a_numbered_style():
    document = docx.Document()
    for text in ("El sol es una estrella. V", "Las vacas vuelan.\tF"):
        document.add_paragraph(text, "List Number")
    truths = ["Verdadero", "Falso"]
    expected = [("El sol es una estrella.", truths, "Verdadero"), ("Las vacas vuelan.", truths, "Falso")]
    assert outcome(saved(document), "es") == (expected, [])


def test_pictures_equations_and_hidden_text():
    document = numbered_quiz(coloured("00B050"))
    first, second = document.paragraphs[1], document.paragraphs[6]
    document.paragraphs[2].insert_paragraph_before().add_run().add_picture(io.BytesIO(png()))
    first.add_run(" It is Mars.").font.hidden = True
    part = "<m:{0}><m:r><m:t>{1}</m:t></m:r></m:{0}>".format
    second.add_run(" H")
    second.add_run("2").font.subscript = True
    second._p.append(parse_xml(f"<m:oMath {nsdecls('m')}><m:f>{part('num', 'x')}{part('den', 2)}</m:f></m:oMath>"))
    imported = read(saved(document))
    assert [each.text for each in imported.content.questions] == [RED[0], COWS[0] + r" H₂\(\frac{x}{2}\)"]
    assert [(each.question, each.data) for each in imported.pictures] == [(0, png())]


def test_a_word_list():
    document, words = docx.Document(), [f"word{letter}{n}" for letter in "abcdefg" for n in range(10)]
    document.add_heading("Unit 3")
    for word in words:
        document.add_paragraph(word, "List Bullet")
    assert read(saved(document), kind="words").content.words == words


@pytest.mark.parametrize(
    ("filling", "limit"), [(" " * 20_000_000, "limit .* MB"), ("<w:p/>" * 700_000, "600,000")], ids=["bytes", "tags"]
)
def test_a_document_that_unpacks_too_far_is_refused_with_the_limit(filling, limit):
    parts = unzipped(saved(docx.Document()))
    parts["word/document.xml"] = parts["word/document.xml"].replace(b"<w:body>", f"<w:body>{filling}".encode())
    with pytest.raises(FileTooLarge, match=limit):
        read(zipped(parts))
