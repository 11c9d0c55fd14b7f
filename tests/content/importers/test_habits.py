"""What only the whole file shows: whether answers are labels or texts, and which marks and numbers are no text."""

import io

import docx
import pytest

from app.content.importers import UnusableFile
from tests.content.importers.samples import outcome, read

QUESTIONS = [
    ("¿Quién escribió Campos de Castilla?", ["Lorca", "Bécquer", "A. Machado", "Alberti"], "A. Machado"),
    ("¿Cuánto es uno más uno?", ["4", "3", "2", "10"], "2"),
    ("¿Qué vitamina tiene la naranja?", ["C", "A", "D", "B"], "C"),
    ("¿Adónde viajó Colón?", ["A China", "A América", "A Egipto", "A Rusia"], "A América"),
    ("¿Cuál es un mamífero?", ["La rana", "El pez", "El loro", "El gato"], "El gato"),
]


def quiz(number="{n}. {text}", option="{l}) {text}", right=None, under="Respuesta: {l})"):
    lines = []
    for n, (text, options, answer) in enumerate(QUESTIONS, 1):
        names = [{"l": "abcd"[at], "L": "ABCD"[at], "text": each} for at, each in enumerate(options)]
        lines.append(number.format(n=n, text=text))
        lines += [(right if right and each["text"] == answer else option).format(**each) for each in names]
        lines.append(under.format(**names[options.index(answer)]) + "\n")
    return "\n".join(lines)


def assert_all(file):
    assert outcome(file, "es") == (QUESTIONS, [])


@pytest.mark.parametrize("answer", ["{text}", "{text}.", '"{text}"', "**{text}**", "{text}, como vimos en clase."])
def test_where_answers_are_texts_one_that_looks_like_a_label_is_a_text_too(answer):
    assert_all(quiz(under=f"Respuesta: {answer}"))


@pytest.mark.parametrize(
    "answer", ["{L}", "{L}.", "{L}) {text}", "{L} – {text}", "{l} ({text})", "{text} ({l})", "{L}. Lo vimos en clase."]
)
def test_where_answers_are_letters_one_that_looks_like_an_option_is_a_letter_too(answer):
    assert_all(quiz(under=f"Respuesta: {answer}"))


@pytest.mark.parametrize("answer", ["loro, búho y mosca", "b) loro, c) búho", "b) c)"])
def test_a_list_of_options_is_no_answer_with_a_remark(answer):
    with pytest.raises(UnusableFile):
        read(f"¿Cuál vuela?\na) gato\nb) loro\nc) búho\nd) mosca\nRespuesta: {answer}\n")


def test_a_table_s_answer_may_end_in_a_full_stop_and_its_questions_be_numbered():
    rows = [f"{n}. {text};{';'.join(options)};{right}." for n, (text, options, right) in enumerate(QUESTIONS, 1)]
    assert_all("\n".join(["pregunta;a;b;c;d;respuesta", *rows]))


@pytest.mark.parametrize(
    "right",
    [
        "{text} <<<",
        "{text} OK",
        "{text} [1 punto]",
        "{text} 🟩",
        "=={text}==",
        "<ins>{text}</ins>",
        "{text} (Correcta ✔)",
    ],
)
def test_any_mark_that_only_right_options_have_is_taken_off(right):
    assert_all(quiz(right="{l}) " + right))


def test_what_a_wrong_option_has_too_is_text():
    text = "\n".join(f"¿Cuánto mide el lado {n}?\na) {n} (cm)\nb) 9 (cm)\nc) nada\nRespuesta: a\n" for n in range(4))
    assert [right for _, _, right in outcome(text)[0]] == [f"{n} (cm)" for n in range(4)]


@pytest.mark.parametrize(
    "layout",
    [
        {"number": "{n}ª) {text}"},
        {"number": "{n}. {text} (0,5 puntos)"},
        {"option": "{L} {text}"},
        {"option": "{L}\n{text}"},
        {"option": "- {text}"},
        {"option": "( ) {text}", "right": "(x) {text}", "under": ""},
    ],
)
def test_labels_and_points_stay_out_of_the_texts_and_an_initial_stays_in(layout):
    assert_all(quiz(**layout))


def test_options_written_as_one_sentence_lose_its_punctuation():
    questions, _ = outcome("Care este capitala?\na) Iași;\nb) Cluj;\nc) București.\nR: c\n", "ro")
    assert questions == [("Care este capitala?", ["Iași", "Cluj", "București"], "București")]


@pytest.mark.parametrize("key", ["Respuestas: c, c, a, b, d", "Soluciones\nC\nC\nA\nB\nD", "Soluciones:\nc-c-a\nb-d"])
@pytest.mark.parametrize("number", ["{n}. {text}", "{text}"])
def test_a_key_without_numbers_is_read_in_order(number, key):
    assert_all(quiz(number, under="") + key)


@pytest.mark.parametrize("letters", ["c, c, a, b", "c, c, a, b, d, a"])
def test_a_key_without_numbers_needs_one_letter_for_each_question(letters):
    with pytest.raises(UnusableFile) as refusal:
        read(quiz(under="") + f"Respuestas: {letters}")
    assert [each.code for each in refusal.value.skipped] == ["ambiguous_answer"] * 5


def test_a_word_file_s_key_may_be_a_table_of_numbers_over_letters():
    document, file = docx.Document(), io.BytesIO()
    for line in [*quiz(under="").split("\n"), "Solucionario"]:
        document.add_paragraph(line)
    table = document.add_table(2, 5)
    for at, letter in enumerate("ccabd"):
        table.cell(0, at).text, table.cell(1, at).text = str(at + 1), letter
    document.save(file)
    assert_all(file.getvalue())
