"""What a question keeps beside its text: a picture, an explanation, tags, its order and its formulas."""

import base64
import io

import pytest
from openpyxl.drawing.image import Image

from tests.content.importers import samples
from tests.content.importers.samples import moodle_question, outcome, png, read

ENCODED = base64.b64encode(png()).decode()
INLINE = f"data:image/png;base64,{ENCODED}"
ANSWERS = [("circle", 100), ("star", 0)]


def moodle(text, extra="", files=""):
    question = moodle_question(text, ANSWERS, extra).replace("</questiontext>", f"{files}</questiontext>")
    return f"<quiz>{question}</quiz>"


def attached(alt=""):
    file = f'<file name="a b.png" path="/" encoding="base64">{ENCODED}</file>'
    return moodle(f'Shape? <img src="@@PLUGINFILE@@/a%20b.png?time=1" alt="{alt}">', files=file)


def in_workbook():
    book = samples.workbook([["question", "a", "b", "answer"], ["Shape?", "circle", "star", "a"]])
    book.active.add_image(Image(io.BytesIO(png())), "E2")
    return samples.saved(book)


def in_canvas_zip():
    item = samples.qti_item('Shape? <img src="$IMS-CC-FILEBASE$/Up%20loads/a.png?x=1">', ["circle", "star"], {0: 100})
    return samples.zipped({"quiz/quiz.xml": samples.qti_file([item]), "web_resources/Up loads/a.png": png()})


@pytest.mark.parametrize(
    "write",
    [
        attached,
        in_workbook,
        in_canvas_zip,
        lambda: moodle(f'Shape? <img src="{INLINE}">'),
        lambda: f'[html]Shape? <img src\\="{INLINE.replace(":", chr(92) + ":")}"> {{=circle ~star}}',
        lambda: f"1. Shape?\n\n![]({INLINE})\n\nA) circle\nB) star\nAnswer: A",
        lambda: f"1. Shape?\nA) circle\nB) star\n\n![]({INLINE})\n\nAnswer: A",
        lambda: f"Shape?\n\n![]({INLINE})\n\nA) circle\nB) star\nAnswer: A",
        lambda: f"![]({INLINE})\n\nShape?\nA) circle\nB) star\nAnswer: A",
        lambda: samples.as_csv(
            [["question", "a", "b", "key"], [f'Shape? <img src="{INLINE}">', "circle", "star", "a"]]
        ),
    ],
    ids=range(10),
)
def test_an_embedded_picture_comes_with_its_question(write):
    data = write()
    assert outcome(data) == ([("Shape?", ["circle", "star"], "circle")], [])
    assert [(each.question, each.data) for each in read(data).pictures] == [(0, png())]


@pytest.mark.parametrize(("alt", "kept"), [("A shape", "A shape"), ("A red circle", None), ("round.png", None)])
def test_a_description_is_kept_unless_it_may_give_the_answer_away(alt, kept):
    assert read(attached(alt)).content.questions[0].image_alt == kept


def test_a_question_whose_pictures_cannot_be_shown_says_why():
    other = f"data:image/png;base64,{base64.b64encode(png('blue')).decode()}"
    texts = ["![](https://example.org/a.png) Q?", f"![]({INLINE}) ![]({other}) Q?", "What does `<img src=a>` do?"]
    source = "".join(f"{text}\nA) x\nB) y\nAnswer: A\n" for text in texts) + "Q?\nA) ![](a.png)\nB) y\nAnswer: A"
    assert outcome(source) == (
        [(texts[2], ["x", "y"], "x")],
        ["picture_not_in_file", "several_pictures", "option_is_media"],
    )


def extras(data, language="en"):
    return [(each.explanation, each.tags, each.keep_order) for each in read(data, language).content.questions]


def test_feedback_categories_and_order_in_moodles_formats():
    category = '<quiz><question type="category"><category><text>$course$/top/Maths/Shapes</text></category></question>'
    more = "<generalfeedback><text>It is round.</text></generalfeedback><shuffleanswers>0</shuffleanswers>"
    source = moodle("Shape?", more + "<tags><tag><text>easy</text></tag></tags>").replace("<quiz>", category)
    assert extras(source) == [("It is round.", ["Maths", "Shapes", "easy"], True)]
    gift = (
        "$CATEGORY: Maths\n\n// [tag:easy]\nA? {=x#As 1 = 1. ~y#No}\n\nB? {=x#Correct! ~y}\n\nC. {F#No#Yes ####Never.}"
    )
    assert extras(gift) == [
        ("As 1 = 1.", ["Maths", "easy"], False),
        (None, ["Maths"], False),
        ("Never.", ["Maths"], True),
    ]


def test_feedback_and_order_in_qti():
    feedback = '<itemfeedback ident="general_fb"><material><mattext>So.</mattext></material></itemfeedback></item>'
    item = samples.qti_item("Q?", ["a", "b"], {0: 100}).replace("</item>", feedback)
    assert extras(samples.qti_file([item.replace("<render_choice>", '<render_choice shuffle="No">')])) == [
        ("So.", [], True)
    ]


def test_true_or_false_is_in_the_packs_language():
    xml = f"<quiz>{moodle_question('Vacile zboară.', [('true', 0), ('false', 100)])}</quiz>"
    canvas = samples.qti_item("Vacile zboară.", ["True", "False"], {1: 100}, "true_false_question")
    for data in (xml.replace("multichoice", "truefalse"), samples.qti_file([canvas]), "Vacile zboară. {F}"):
        assert outcome(data, "ro") == ([("Vacile zboară.", ["Adevărat", "Fals"], "Fals")], [])


@pytest.mark.parametrize(
    ("source", "text", "warnings"),
    [
        ("<math><msup><mi>x</mi><mn>2</mn></msup><mo>&lt;</mo><mn>4</mn></math>?", r"\(x^{2} < 4\)?", []),
        ("{mlang en}Shape?{mlang}{mlang es}¿Forma?{mlang}", "¿Forma?", []),
        ("<p><b>¿Forma?</b></p>", "¿Forma?", []),
        ("Palabra en cursiva: el <em>viejo </em>perro", "Palabra en cursiva: el *viejo* perro", []),
        ("El <b>viejo</b> perro", "El viejo perro", ["emphasis_dropped"]),
    ],
)
def test_formulas_languages_and_emphasis(source, text, warnings):
    imported = read(moodle(source), "es")
    assert imported.content.questions[0].text == text
    assert [each.reason for each in imported.warnings] == [*warnings, "few_options"]


def test_a_tick_is_taken_off_in_any_format():
    assert outcome("Red? {~A) Venus =B) Mars (correct)}") == ([("Red?", ["Venus", "Mars"], "Mars")], [])
