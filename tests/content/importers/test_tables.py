"""Questions in CSV files and workbooks."""

import datetime

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.xml.constants import SHARED_STRINGS

from tests.content.importers import samples
from tests.content.importers.samples import HEADER, QUESTIONS, as_csv, as_xlsx, left_out, read, saved, triples, workbook

BODY = samples.template_rows(QUESTIONS)[1:]
SOUND = ["Sound?", "w", "x", "y", "z", "x"]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("top", ["", "sep={}\n", "Rivers, part 1; May\n\n{0}{0}\n"])
def test_separators_titles_and_empty_rows(separator, top):
    rows = [HEADER, [], BODY[0], [""] * 6, HEADER, *BODY[1:]]
    imported = read(top.format(separator) + as_csv(rows, separator))
    assert (triples(imported), imported.skipped, imported.warnings) == (QUESTIONS, [], [])


@pytest.mark.parametrize(
    "header",
    [
        " QUESTION ,A),B),C),D),Correct answer",
        "Pregunta,Opción A,Opción B,Opción C,Opción D,Respuesta correcta",
        "Domanda,Risposta 1,Risposta 2,Risposta 3,Risposta 4,Risposta esatta",
        "INTREBARE,Varianta a,Varianta b,Varianta c,Varianta d,Răspuns (litera)",
        "question_text,option1,option2,option3,option4,correctAnswer",
        "question,choice,choice,choice,choice,key",
    ],
)
def test_headers_in_any_case_and_language(header):
    assert triples(read(f"{header}\n{as_csv(BODY)}")) == QUESTIONS


def test_columns_in_any_order_and_one_that_is_not_ours():
    imported = read(as_csv([["", *row[::-1], "Colour"] for row in [HEADER, *BODY]]))
    assert (triples(imported), imported.warnings) == (QUESTIONS, ['The column "Colour" was not read.'])


def test_a_table_without_a_header_is_read_with_a_warning():
    imported = read(as_csv(BODY, ";"))
    assert triples(imported) == QUESTIONS
    assert "no header" in imported.warnings[0]


def test_a_template_that_opened_in_one_column():
    packed = [[as_csv([row]).strip()] for row in [HEADER, *BODY]]
    typed_across = [[packed[0][0], *[""] * 5], *BODY]
    for data in (as_xlsx(packed), as_csv(packed, ";"), as_xlsx(typed_across), as_csv(typed_across, ";")):
        assert triples(read(data)) == QUESTIONS


@pytest.mark.parametrize("answer", ["c", "C)", "(c)", "3", "3.0", "Option C", "Oak", " oak. ", "c) oak"])
def test_the_answer_is_a_letter_a_number_or_the_text(answer):
    imported = read(as_csv([HEADER, ["Tree?", "Cod", "", "Oak", "Ant", answer]]))
    assert triples(imported) == [("Tree?", ["Cod", "Oak", "Ant"], 1)]
    assert [each.reason for each in imported.warnings] == ["options_from_one"] * answer.startswith("3") + [
        "few_options"
    ]


@pytest.mark.parametrize(("habit", "right"), [("4", 1), ("z", 0)])
def test_an_ambiguous_answer_follows_the_other_rows_and_says_so(habit, right):
    imported = read(as_csv([HEADER, ["1 + 1?", 2, 4, 6, 8, 2], [*SOUND[:5], habit]]))
    assert triples(imported)[0][2] == right
    assert imported.warnings[0].startswith("Line 2: The answer could be an option's number or an option's text")


def test_an_ambiguous_answer_with_nothing_to_go_by_is_left_out():
    imported = read(as_csv([HEADER, ["1 + 1?", 2, 4, 6, 8, 2], ["Two?", 1, 2, 3, 4, 2]]))
    assert triples(imported) == [("Two?", ["1", "2", "3", "4"], 1)]
    assert left_out(imported) == [(2, "ambiguous_answer")]
    assert "Write B if you mean the number, or A if you mean the text" in imported.skipped[0].reason


def test_answers_counted_from_zero_are_not_read_from_one():
    imported = read(as_csv([HEADER, SOUND, *([*SOUND[:5], answer] for answer in (0, 0, 1))]))
    assert left_out(imported) == [(3, "unknown_answer"), (4, "unknown_answer"), (5, "ambiguous_answer")]


@pytest.mark.parametrize(("numbers", "is_warned"), [((1, 2, 3), True), ((1, 2, 4), False), ((0, 2, 4), True)])
def test_answers_by_number_get_a_warning_unless_they_show_that_they_count_from_one(numbers, is_warned):
    imported = read(as_csv([HEADER, *([f"Sound {n}?", *SOUND[1:5], n] for n in numbers)]))
    assert [right for *_, right in triples(imported)] == [n - 1 for n in numbers if n]
    assert [each.reason for each in imported.warnings] == ["options_from_one"] * is_warned


def test_other_tools_always_answer_by_number():
    questions = [("2 - 1?", ["4", "3", "2", "1"], 3)]
    for rows in (samples.kahoot_rows, samples.blooket_rows, samples.quizizz_rows):
        imported = read(as_xlsx(rows(questions)))
        assert (triples(imported), imported.warnings) == (questions, [])


def test_another_tools_layout_filled_with_texts_is_not_read_by_number():
    rows = samples.kahoot_rows([QUESTIONS[0], ("2 - 1?", ["4", "3", "2", "1"], 0)])
    rows[8][-1] = "Ebro"
    imported = read(as_xlsx(rows))
    assert [right for _, _, right in triples(imported)] == [1, 3]
    assert imported.warnings[0].startswith("Line 10: The answer could be")


def test_a_row_with_a_picture_on_it_is_left_out():
    anchor = "<oneCellAnchor><from><row>{}</row></from><pic/></oneCellAnchor>"
    link = '<Relationship Id="r1" Type="x/drawing" Target="../drawings/drawing1.xml"/>'
    parts = samples.unzipped(as_xlsx([["Logo"], HEADER, *BODY])) | {
        "xl/worksheets/_rels/sheet1.xml.rels": f"<Relationships>{link}</Relationships>",
        "xl/drawings/drawing1.xml": f"<wsDr>{anchor.format(0)}{anchor.format(3)}</wsDr>",
    }
    assert left_out(read(samples.zipped(parts))) == [(4, "needs_media")]


@pytest.mark.parametrize("answer", ["1,3", 1.3, "1, 3"])
def test_several_answers_in_a_kahoot_cell(answer):
    rows = samples.kahoot_rows(QUESTIONS)
    rows[8][-1] = answer
    assert left_out(read(as_xlsx(rows))) == [(9, "several_answers")]


def test_other_tools_types_and_pictures_are_left_out():
    quizizz = samples.quizizz_rows(QUESTIONS)
    quizizz[2][1], quizizz[3][-1] = "Poll", "https://example.org/map.png"
    assert left_out(read(as_xlsx(quizizz))) == [(3, "other_type"), (4, "needs_media")]
    blooket = samples.blooket_rows(QUESTIONS)
    blooket[2] += ["", "typing"]
    assert left_out(read(as_csv(blooket))) == [(8, "other_type")]


def test_faulty_rows_are_reported_at_their_lines():
    imported = read(
        'question,a,b,c,d,answer\n"Two\nlines",w,x,y,z,a\n\nNo answer,w,x,y,z,\n,w,x,y,z,a\n'
        'A, comma,w,x,y,b,a\nEmpty,w,x,,z,c\n"Emma" is by?,w,x,y,z,a\n"Unclosed,w,x,y,z,a\nLast,"w, v",x,y,z,a'
    )
    assert [text for text, _, _ in triples(imported)] == ["Two\nlines", '"Emma" is by?', '"Unclosed', "Last"]
    assert left_out(imported) == [(5, "no_answer"), (6, "no_question"), (7, "malformed"), (8, "unknown_answer")]


def test_only_a_number_is_unwrapped_from_a_formula():
    imported = read(as_csv([HEADER, ["Which?", '="007"', '=""', '="x"', "z", "a"]]))
    assert triples(imported)[0][1] == ["007", '=""', '="x"', "z"]


def test_two_questions_may_share_their_text():
    imported = read(as_csv([HEADER, SOUND, ["Sound?", "p", "q", "r", "s", "a"], SOUND]))
    assert len(triples(imported)) == 3
    assert imported.warnings == ["Line 4: The question repeats an earlier one, options included."]


DAY = datetime.date(2024, 3, 9)
CELLS = [
    (12345, "General", "12345"),
    (1.5, "General", "1.5"),
    (0.1 + 0.2, "General", "0.3"),
    (-7.0, "@", "-7"),
    (True, "General", "TRUE"),
    (2.675, "0.00", "2.68"),
    (7, "000", "007"),
    (1234567.5, "#,##0", "1,234,568"),
    (0.25, "0%", "25%"),
    (0.125, "0.0%", "12.5%"),
    (-3.5, '#,##0.00\\ "€";[Red]\\(#,##0.00\\ "€"\\)', "(3.50 €)"),
    (4, "[$£-809]0.00", "£4.00"),
    (12, '0" cm"', "12 cm"),
    (6.02e23, "0.00E+00", "6.02E+23"),
    (1.75, "# ?/?", "1 3/4"),
    (0.5, "# ?/8", "4/8"),
    (1.5, '# ?/?" cups"', "1 1/2 cups"),
    (0.3, "# ?/?", "2/7"),
    (123456789012, "General", "123456789012"),
    (1e-19, "General", "1E-19"),
    (-2, 'General" kg"', "-2 kg"),
    (2, "0 kg", "2 kg"),
    (0.25, "#.##", "0.25"),
    (0, "#,###", "0"),
    (datetime.time(14, 5, 45), "h:mm", "14:05"),
    (5551234, "000-0000", "555-1234"),
    (DAY, "mm-dd-yy", "2024-03-09"),
    (DAY, "dd/mm/yyyy", "09/03/2024"),
    (DAY, "dd.mm.yy", "09.03.24"),
    (DAY, "dddd, mmmm d", "Saturday, March 9"),
    (datetime.time(14, 5), "h:mm AM/PM", "2:05 PM"),
    (datetime.timedelta(hours=26, seconds=7), "[h]:mm:ss", "26:00:07"),
    (CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "3")), "General", "10³"),
]


def test_cells_arrive_as_the_teacher_sees_them():
    book = workbook([HEADER, *(["Which?", value, "x", "y", "z", "a"] for value, _, _ in CELLS)])
    for line, (_, code, _) in enumerate(CELLS, 2):
        book.active.cell(line, 2).number_format = code
    assert [options[0] for _, options, _ in triples(read(saved(book)))] == [text for _, _, text in CELLS]


def test_dates_follow_the_language_and_doubtful_cells_get_a_warning():
    book = workbook([HEADER, ["¿Cuál?", DAY, DAY, 1.5, "z", "a"]])
    book.active["B2"].number_format, book.active["C2"].number_format = "mm-dd-yy", "d-mmm"
    imported = read(saved(book), "es")
    assert triples(imported)[0][1] == ["09/03/2024", "9-mar", "1.5", "z"]
    assert "1/2" in imported.warnings[0]
    assert "decimal mark" in imported.warnings[1]


def test_a_cell_with_no_value_to_show_is_not_taken_for_empty():
    imported = read(as_xlsx([HEADER, SOUND, ["Q", "=1+1", *SOUND[2:]], ["Q", "w", "#DIV/0!", *SOUND[3:]]]))
    assert left_out(imported) == [(3, "bad_cell"), (4, "bad_cell")]
    assert imported.skipped[1].reason.startswith('Cell C4 shows the error "#DIV/0!"')


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"),
        (b'<dimension ref="A1:F4"', b'<dimension ref="A1"'),
        (b'<dimension ref="A1:F4"', b'<dimension ref="A1:XFD1048576"'),
        (b'<family val="2"', b'<family val="34"'),
        (b"<sheet ", b'<sheet tabId="1" '),
        (b"</Types>", f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'.encode()),
    ],
    ids=["strict", "small dimension", "huge dimension", "unknown font family", "unknown attribute", "absent part"],
)
def test_workbooks_as_other_programs_write_them(usual, odd):
    parts = samples.unzipped(as_xlsx([HEADER, *BODY]))
    changed = {name: part.replace(usual, odd) for name, part in parts.items()}
    assert changed != parts
    assert triples(read(samples.zipped(changed))) == QUESTIONS


def test_every_visible_sheet_is_read():
    book = workbook([["Notes"]])
    for title, rows in {"One": BODY[:2], "Two": [BODY[2], SOUND[:5]], "Old": [SOUND]}.items():
        sheet = book.create_sheet(title)
        for row in [HEADER, *rows]:
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    imported = read(saved(book))
    assert triples(imported) == QUESTIONS
    assert imported.skipped[0].reason.startswith('In "Two": ')
    assert imported.warnings == ['The hidden sheet "Old" was not read.']
