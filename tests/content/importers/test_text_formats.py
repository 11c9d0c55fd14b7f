"""The traps of Aiken, GIFT, Moodle XML, QTI, Open Trivia DB and quoted lines."""

import base64
from urllib.parse import quote

import pytest

from app.content.importers import UnusableFile
from tests.content.importers import samples
from tests.content.importers.samples import QUESTIONS, left_out, meaning, read, triples

AIKEN = "Sound?\nA) yes\nB) no\nANSWER: A\n"
GIFT = "Sound? {=yes ~no}\n"
SOUND = ("Sound?", ["yes", "no"], 0)


@pytest.mark.parametrize(
    ("source", "text", "options"),
    [
        ("12. Pick <b>one</b>\na)x\nb)y\nAnswer: b", "Pick <b>one</b>", ["x", "y"]),
        ("E. coli is\na kind of\nA. x\nB. y\nANSWER:B", "E. coli is\na kind of", ["x", "y"]),
        ("A. Lincoln was\nA. x\nB. y\nRESPUESTA: B) y", "A. Lincoln was", ["x", "y"]),
        ("Unit 2\nQuestion 3: Why?\n\n(a) x\n\n(b) y\n\nANSWER B\nFeedback: So.", "Why?", ["x", "y"]),
        ("1.5 + 1?\nA) B\nB) A\nRăspuns corect: B", "1.5 + 1?", ["B", "A"]),
        ("Is {=a ~b} GIFT?\nA) long\nline\nB) y\nANSWER: B", "Is {=a ~b} GIFT?", ["long line", "y"]),
    ],
)
def test_aiken_as_people_type_it(source, text, options):
    imported = read(f"{AIKEN}{source}\n{AIKEN}")
    assert (triples(imported), imported.skipped) == ([SOUND, (text, options, 1), SOUND], [])


def test_an_aiken_title_is_not_the_first_question():
    imported = read(f"Rivers test\n\n{AIKEN}")
    assert triples(imported) == [SOUND]
    assert imported.warnings[0].startswith("Line 1: This text was read as a heading")


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("Q\nA) x\nB) y\nANSWER: A, B", "several_answers"),
        ("Q\nA) x\nB) y\nANSWER: AB", "several_answers"),
        ("Q\nA) x\nB) y\nANSWER: C", "unknown_answer"),
        ("Q\nA) x\nB) y\nANSWER: A) y", "unknown_answer"),
        ("Q\nA) x\nB) y", "no_answer"),
        ("Q\nA) x\nB) y\nD) z\nANSWER: A", "malformed"),
        ("Q\nA) x\nB) y\nD) z", "malformed"),
        ("Q\nA) x\nANSWER: A", "too_few_options"),
        ("Q\nA) x\nB) x\nANSWER: A", "ambiguous_answer"),
        ("A) x\nB) y\nANSWER: A", "no_question"),
        ("Q\n" + "".join(f"{letter}) {letter}x\n" for letter in "ABCDEFG") + "ANSWER: A", "too_many_options"),
        ("Q" * 2001 + "\nA) x\nB) y\nANSWER: A", "too_long"),
        ("Q\x07\nA) x\nB) y\nANSWER: A", "invalid"),
    ],
    ids=lambda value: value[:40],
)
def test_a_faulty_aiken_question_is_reported_and_spoils_no_other(source, code):
    imported = read(f"{AIKEN}\n{source}\n\n{AIKEN}")
    assert (triples(imported), left_out(imported)) == ([SOUND, SOUND], [(6, code)])


@pytest.mark.parametrize(
    ("source", "text", "options"),
    [
        (r"::a\:b::1\=1\: \{x\}\nor \\ {~\~a =\#b ####So=~}", "1=1: {x}\nor \\", ["~a", "#b"]),
        ("Bees make {~milk =honey#Yes} all day.", "Bees make _____ all day.", ["milk", "honey"]),
        ("Q\n\n{\n~%50%half\n\n= [plain]<b>\n}", "Q", ["half", "<b>"]),
        ("[html]<p>10<sup>2</sup> &lt; x</p>{~H<sub>2</sub>O ~%100%&#233;}", "10² < x", ["H₂O", "é"]),
        ("Which tag? {~<i> =<br>}", "Which tag?", ["<i>", "<br>"]),
        ("[markdown]See\n```\nf() {\n\n// x\n}\n```\n{~a =b}", "See\n```\nf() {\n// x\n}\n```", ["a", "b"]),
        (r"$\frac{1}{2} \neq x$? {~$x = 1$ =$x \neq 2$}", r"$\frac{1}{2} \neq x$?", ["$x = 1$", r"$x \neq 2$"]),
        (r"$$\\frac\{1\}\{2\}$$? {~a =b}", r"$$\frac{1}{2}$$?", ["a", "b"]),
        ("It costs $3 or {~$5 =$10}", "It costs $3 or", ["$5", "$10"]),
        ("Price? {~5$ =10$ ~15$}", "Price?", ["5$", "10$", "15$"]),
        ("Shell? {~$a =$b ~$c}", "Shell?", ["$a", "$b", "$c"]),
        ("Law? {\n~F = m/a\n=F = ma\n}", "Law?", ["F = m/a", "F = ma"]),
        ("::Only a title::{~a =b}", "Only a title", ["a", "b"]),
    ],
)
def test_gift_as_people_type_it(source, text, options):
    imported = read(f"{GIFT}\n{source}\n{GIFT}")
    assert (triples(imported), imported.skipped) == ([SOUND, (text, options, 1), SOUND], [])


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("Q {}", "other_type"),
        ("Q {#3:1 ~#no}", "other_type"),
        ("Q {=a =b}", "other_type"),
        ("Q {=a -> 1 =b -> 2}", "other_type"),
        ("A description.", "other_type"),
        ("Q {~%50%a ~%50%b ~c}", "several_answers"),
        ("Q {=a =b ~c}", "several_answers"),
        ("Q {~a ~b}", "no_answer"),
        ("Q {\n~x = 1\n~y\n}", "ambiguous_answer"),
        (r"Q \frac{1}{2} {=a ~b}", "malformed"),
        ("Add \\frac{1}{2}\nto itself {=a ~b}", "malformed"),
        ("Q {=a ~b", "malformed"),
        ("::Q {=a ~b}", "malformed"),
        (r'[html]<img src\="map.png"> Where? {=a ~b}', "needs_media"),
        ("[markdown]![map](map.png) Where? {=a ~b}", "needs_media"),
    ],
)
def test_a_faulty_gift_question_is_reported_and_spoils_no_other(source, code):
    imported = read(f"{GIFT}\n{source}\n\n{GIFT}")
    assert (triples(imported), left_out(imported)) == ([SOUND, SOUND], [(3, code)])


def test_gift_says_when_a_sharp_became_feedback():
    assert "write \\#" in read("Language? {=C# ~Go ~Lua ~Ada}").warnings[0]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>One\n two</p><p>three<br/>four&nbsp;five</p>", "One two\nthree\nfour five"),
        ("<style>p {}</style><!-- x --><span title='a>b'>Is 1 < 2 > 0?</span>", "Is 1 < 2 > 0?"),
        ("List<String> or x<sup>n+k</sup>", "List<String> or x^(n+k)"),
        ("<pre>if a:\n    b</pre>", "if a:\n    b"),
        ("<ol><li>up</li><li>down</li></ol>", "1. up\n2. down"),
        ("<table><tr><td>1</td><td>2</td></tr></table>", "1 | 2"),
        ('<img class="equation_image" data-equation-content="x^2">', r"\(x^2\)"),
    ],
)
def test_html_becomes_the_text_that_a_pupil_would_see(markup, text):
    source = samples.moodle_question(markup, [("a", 100), ("b", 0)])
    assert triples(read(f"<quiz>{source}</quiz>"))[0][0] == text


def test_moodle_xml_reports_each_question_at_its_line():
    picture = "&lt;img src='a.png'&gt;"
    questions = [
        samples.moodle_question("Two right", [("a", 100), ("b", 100)]),
        samples.moodle_question("Halves", [("a", 50), ("b", 50)], "<single>false</single>"),
        samples.moodle_question("None", [("a", 0), ("b", 0)]),
        samples.moodle_question('<a href="bell.mp3">Listen</a>', [("a", 100), ("b", 0)]),
        samples.moodle_question("Flags", [(picture, 100), ("b", 0)]),
        samples.moodle_question("Partly", [(f"{picture}caf&eacute;", 50), ("<b>b</b>", "100.000")]),
        '<question type="essay"/>',
    ]
    imported = read(f"\n\n<?xml version='1.0'?>\n<quiz>\n{''.join(questions)}</quiz>")
    assert triples(imported) == [("Partly", ["café", "b"], 1)]
    codes = ["several_answers", "several_answers", "no_answer", "needs_media", "needs_media"]
    assert left_out(imported) == [*zip(range(5, 30, 5), codes, strict=True), (35, "other_type")]
    assert imported.warnings[0].startswith("Line 30: An option's picture")


def test_qti_takes_the_highest_score():
    items = [
        samples.qti_item("Best", ["<a>", "b", "c"], {0: 25, 2: 100, 1: 0}),
        samples.qti_item("Tie", ["a", "b"], {0: 100, 1: 100}),
        samples.qti_item("Survey", ["a", "b"], {}),
        samples.qti_item("Boxes", ["a", "b"], {0: 100}, "multiple_answers_question"),
    ]
    imported = read(samples.qti_file(items))
    assert triples(imported) == [("Best", ["<a>", "b", "c"], 2)]
    assert [each.code for each in imported.skipped] == ["several_answers", "no_answer", "other_type"]


def test_a_course_export_gives_each_quiz_once():
    first, second = samples.qti(QUESTIONS[:2]), samples.qti(QUESTIONS[2:])
    data = samples.zipped({"a/a.xml": first, "b/b.xml": second, "non_cc_assessments/a.xml.qti": first})
    assert triples(read(data)) == QUESTIONS


@pytest.mark.parametrize("encode", [quote, lambda text: base64.b64encode(text.encode()).decode()])
def test_open_trivia_db_in_its_other_encodings(encode):
    assert meaning(triples(read(samples.opentdb(QUESTIONS, encode)))) == meaning(QUESTIONS)


def test_open_trivia_db_reports_each_entry_at_its_line():
    imported = read(
        '[{"question": "Half of 3?", "correct_answer": 1.50, "incorrect_answers": [2]},\n'
        '{"type": "boolean", "question": "So?", "correct_answer": "True", "incorrect_answers": ["False"]},\n'
        '{"question": "Alone?"}]'
    )
    assert meaning(triples(imported)) == [("Half of 3?", ["1.50", "2"], "1.50"), ("So?", ["False", "True"], "True")]
    assert left_out(imported) == [(3, "malformed")]


def test_quoted_lines_with_a_line_missing_are_not_shifted():
    imported = read(samples.quoted_lines(QUESTIONS).replace("'Miño'\n", ""))
    assert (triples(imported), left_out(imported)) == (QUESTIONS[1:], [(3, "malformed")])


@pytest.mark.parametrize("name", ["moodle_xml", "qti12", "opentdb"])
def test_a_file_that_was_cut_short_is_refused_with_the_line(name):
    text = samples.TEXT_FORMATS[name](QUESTIONS)[:-60]
    with pytest.raises(UnusableFile, match=f"broken on line {text.count(chr(10)) + 1} "):
        read(text)
