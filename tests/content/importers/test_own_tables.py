"""Tables that follow no template: their columns are worked out, named by the caller, or left in doubt."""

import pytest
from openpyxl.styles import Font, PatternFill

from app.content.importers import UnusableFile
from tests.content.importers.samples import as_csv, as_xlsx, outcome, read, saved, workbook

QUESTIONS = [
    ("Which planet is red?", ["Venus", "Mars", "Earth", "Saturn"], "Mars"),
    ("What do cows drink?", ["milk", "tea", "water", "juice"], "water"),
    ("Which metal is a liquid?", ["iron", "tin", "lead", "mercury"], "mercury"),
    ("Which animal has six legs?", ["ant", "crab", "spider", "hen"], "ant"),
]


def rows(layout, header=None):
    """Write the questions. `layout` has a pattern for each cell, and `@` for the four options."""
    body = []
    for n, (text, options, right) in enumerate(QUESTIONS, 1):
        at = options.index(right)
        lettered = [f"{letter}) {option}" for letter, option in zip("abcd", options, strict=True)]
        names = {"n": n, "q": text, "text": right, "L": "ABCD"[at], "k": at + 1, "z": at, "o": options}
        names |= {
            "w": [each for each in options if each != right],
            "lines": "\n".join(lettered),
            "line": " ".join(lettered),
        }
        names |= {"level": n % 2 + 1, "topic": f"Topic number {n}", "semi": "; ".join(options)}
        body.append(
            [cell for part in layout.split(",") for cell in (options if part == "@" else [part.format(**names)])]
        )
    return [header.split(","), *body] if header else body


def roles(imported):
    return ",".join(column.role for column in imported.columns)


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
@pytest.mark.parametrize(
    ("layout", "header"),
    [
        ("{n},MC,{level},Science,{q},@,{text}", None),
        ("{topic},{q},@,{L}", None),
        ("Q{n},{q},@,{L},It is so because of {n}.", None),
        ("{q},{text},@", None),
        ("{q},{L},@", None),
        ("{q},@,{k}", None),
        ("{q},{o},{text}", "question,options,answer"),
        ("{q},@,{text},{level}", None),
        ("{q}\n{lines},{L}", None),
        ("{topic},{q}\n{lines},{text}", None),
        ("Science,{q},@,{L}", "Thema,Frage,Erste,Zweite,Dritte,Vierte,Lösung"),
        ("Science,{q}\n{lines},{L}", "TEMA,PREGUNTA,RESPUESTA"),
        ("{n},{q} {line},{text}", "Nr. crt.,Întrebare,Răspuns corect"),
        ("{q},{lines},{L}", "Domanda,Opzioni,Risposta"),
        ("{q},{semi},{text}", "Question,Choices,Answer"),
        ("{q},@,{L}", "Pregunta,R1,R2,R3,R4,Correcta"),
        ("{q},@,{L}", "Domanda,Prima,Seconda,Terza,Quarta,Esatta"),
        ("{q},@,{L}", "Frase,A,B,C,D,Respuesta"),
        ("{q},@,{L}", "Question,A,B,C,D,Letter of the correct one"),
        ("{q},@,{text}", "Question,A,B,C,D,Lösung"),
        ("{q},@,{k}", "Pregunta,Distractor 1,Distractor 2,Distractor 3,Distractor 4,Respuesta"),
        ("{q},{text},@", "Question,Correct answer,Distractor 1,Distractor 2,Distractor 3,Distractor 4"),
        ("{q},{o[3]},{o[2]},{o[1]},{o[0]},{L}", "Question,D,C,B,A,Answer"),
        ("{q},b) {o[1]},a) {o[0]},c) {o[2]},d) {o[3]},{L}", "Question,Option,Option,Option,Option,Answer"),
    ],
)
def test_a_table_that_bears_its_roles_out_reads_the_same_when_they_are_sent_back(save, layout, header):
    data = save(rows(layout, header))
    assert outcome(data) == (QUESTIONS, [])
    assert outcome(data, columns=roles(read(data))) == (QUESTIONS, [])


@pytest.mark.parametrize(
    ("layout", "header", "columns"),
    [
        ("{q},Science,@,{L}", None, "question,tags,option,option,option,option,answer"),
        ("{q},{topic},@,{L}", None, "question,skip,option,option,option,option,answer"),
        ("{q},@,20,{k}", None, "question,option,option,option,option,skip,answer"),
        ("{q},{text},{w[0]},{w[1]},{w[2]}", None, "question,answer,wrong,wrong,wrong"),
        ("{q},{text},{w[0]},{w[1]},{w[2]},{level}", None, "question,answer,wrong,wrong,wrong"),
        (
            "{q},{text},{w[0]},{w[1]},{w[2]}",
            "Frage,Richtig,Falsch 1,Falsch 2,Falsch 3",
            "question,answer,wrong,wrong,wrong",
        ),
        ("{L},{q},@", None, "answer,question,option,option,option,option"),
        ("{q},@,{L}", "Question,A,B,C,D,Group", "question,option,option,option,option,answer"),
    ],
)
def test_a_table_in_doubt_is_refused_with_its_columns_and_imports_once_they_are_named(layout, header, columns):
    data = as_csv(rows(layout, header), ";")
    with pytest.raises(UnusableFile, match="columns=") as refusal:
        read(data)
    described = refusal.value.columns
    assert [column.samples[0] for column in described] == rows(layout)[0]
    assert [column.header for column in described] == (header.split(",") if header else [""] * len(described))
    questions, skipped = outcome(data, columns=columns)
    assert [(text, set(options), right) for text, options, right in questions] == [
        (text, set(options), right) for text, options, right in QUESTIONS
    ]
    assert skipped == []


@pytest.mark.parametrize("columns", ["question,key", "option,option,answer", "question,option,wrong,answer"])
def test_roles_that_cannot_work_are_refused(columns):
    with pytest.raises(UnusableFile, match="question"):
        read(as_csv(rows("{q},@,{L}")), columns=columns)


def test_a_bank_of_mixed_kinds_with_no_header_and_few_question_marks():
    table = [
        [
            1,
            "test",
            1,
            "Nets",
            "IP is",
            "a protocol for packets",
            "a kind of cable",
            "a disk drive",
            "a protocol for packets",
        ],
        [2, "tf", 1, "Nets", "TCP is reliable", "True", "False", "", "True"],
        [
            3,
            "test",
            2,
            "OS",
            "The kernel is",
            "a kind of shell",
            "the core of a system",
            "a driver",
            "the core of a system",
        ],
        [4, "open", 2, "OS", "Explain paging", "", "", "", ""],
    ]
    questions, skipped = outcome(as_csv(table, ";"))
    assert ([(text, right) for text, _, right in questions], len(skipped)) == (
        [(row[4], row[8]) for row in table[:3]],
        1,
    )


def test_a_star_is_the_key_of_a_table_with_no_header():
    table = [[text, *("*" * (each == right) + each for each in options)] for text, options, right in QUESTIONS]
    assert outcome(as_csv(table)) == (QUESTIONS, [])


def test_a_long_topic_is_not_taken_for_a_short_question():
    with pytest.raises(UnusableFile, match="columns="):
        read(
            "Photosynthesis and how cells breathe,The gas given off,oxygen,helium,neon,A\n"
            "The French Revolution and Napoleon,The first year,1700,1789,1800,B"
        )


def test_a_grid_of_crosses_under_true_and_false():
    questions, _ = outcome("Afirmație;A;F\nSoarele este o stea;X;\nVacile zboară;;x", "ro")
    assert [right for *_, right in questions] == ["Adevărat", "Fals"]


def test_answers_that_count_from_zero_are_not_read():
    for header in (None, "question,a,b,c,d,correct index"):
        with pytest.raises(UnusableFile):
            read(as_csv(rows("{q},@,{z}", header)))


def test_a_right_option_that_is_a_number_or_a_letter_is_not_taken_for_a_label():
    header = ["Question", "Correct answer", "Wrong 1", "Wrong 2", "Wrong 3"]
    body = [["1 + 1?", 2, 5, 6, 7], ["After A?", "B", "D", "E", "F"], ["9 / 3?", 3, 6, 8, 9]]
    assert [right for *_, right in outcome(as_csv([header, *body]))[0]] == ["2", "B", "3"]
    slip = [*rows("{q},@,{text}", "question,a,b,c,d,answer"), ["1 + 2?", 5, 6, 7, 8, 3]]
    assert outcome(as_csv(slip)) == (QUESTIONS, ["answer_unknown"])


@pytest.mark.parametrize("style", [{"font": Font(bold=True)}, {"fill": PatternFill("solid", fgColor="C6EFCE")}])
def test_a_cell_in_bold_or_colour_is_the_key(style):
    book = workbook(rows("{q},@", "question,a,b,c,d"))
    for line, (_, options, right) in enumerate(QUESTIONS, 2):
        for name, value in style.items():
            setattr(book.active.cell(line, 2 + options.index(right)), name, value)
    assert outcome(saved(book)) == (QUESTIONS, [])


def test_marks_in_cells_are_taken_off():
    table = "Sure!\n\n| Question | A | B | Answer |\n|:--|:-:|--|--|\n| Red? | Venus | **Mars** | **B** |\n"
    table += "| A \\| B? | or ✅ | and | |\n\nAnything else?"
    assert outcome(table) == ([("Red?", ["Venus", "Mars"], "Mars"), ("A | B?", ["or", "and"], "or")], [])


def test_true_or_false_rows_explanations_and_topics():
    table = [
        ["Tema", "Pregunta", "A", "B", "C", "Respuesta", "Explicación"],
        ["Cielo", "El sol es una estrella.", "", "", "", "V", "Y de las pequeñas."],
        ["Granja", "Las vacas vuelan.", "", "", "", False, ""],
        ["Granja", "¿Qué beben las vacas?", "", "", "", "agua", ""],
    ]
    imported = read(as_xlsx(table), "es")
    assert [(each.options[each.answer], each.tags, each.explanation) for each in imported.content.questions] == [
        ("Verdadero", ["Cielo"], "Y de las pequeñas."),
        ("Falso", ["Granja"], None),
    ]
    assert [each.code for each in imported.skipped] == ["other_type"]


def test_a_second_key_column_means_several_answers():
    table = rows("MC,{q},@,,{L}", "2. Question Type:,3. Question:,Answer A:,Answer B:,Answer C:,Answer D:,Answer E:,")
    table[1].append("D")
    assert outcome(as_xlsx(table)) == (QUESTIONS[1:], ["several_right_options"])
