"""Questions as people and chatbots type them. In each text the right options are Mars and water, or it says which."""

import pytest

from app.content.importers import UnusableFile
from tests.content.importers.samples import outcome, read

RED = ("Which planet is red?", ["Venus", "Mars", "Earth", "Saturn"], "Mars")
COWS = ("What do cows drink?", ["milk", "tea", "water", "juice"], "water")


def quiz(number="{n}. {text}", option="{L}) {text}", right=None, under="", between="\n", end=""):
    """Write both questions. In a pattern, `L` and `l` are an option's letter and `k` is its number."""
    blocks = []
    for n, (text, options, answer) in enumerate((RED, COWS), 1):
        names = [{"n": n, "L": "ABCD"[k], "l": "abcd"[k], "k": k + 1, "text": each} for k, each in enumerate(options)]
        lines = [(right if right and each["text"] == answer else option).format(**each) for each in names]
        closing = under.format(**names[options.index(answer)])
        blocks.append(between.join(filter(None, [number.format(n=n, text=text), *lines, closing])))
    return "\n\n".join(filter(None, [*blocks, end])) + "\n"


def assert_both(text, language="en"):
    assert outcome(text, language) == ([RED, COWS], [])


@pytest.mark.parametrize(
    "number",
    [
        "{text}",
        "{n}) {text}",
        "{n}.- {text}",
        "{n}.{text}",
        "{n} - {text}",
        "({n}) {text}",
        "{n}\\. {text}",
        "1. {text}",
        "3.{n}. {text}",
        "{n} {text}",
        "Q{n}. {text}",
        "Q{n} {text}",
        "Q: {text}",
        "**Question {n}:** {text}",
        "**{n}.** {text}",
        "{n}. **{text}**",
        "### {text}",
        "### {n}. {text}",
        "## 🧠 Pregunta {n}\n\n**{text}**\n",
        "### Question {n} (2 points)\n{text}",
        "### Question {n}: Mars and more\n**Level:** easy\n\n{text}",
        "Question {n} of 2\n{text}",
        "Domanda n. {n}\n{text}",
        "Întrebarea {n}: {text}",
        "Question {n}\nQuestion: {text}\nOptions:",
        "{n}️⃣ {text}",
    ],
)
def test_a_question_is_numbered_or_headed_in_any_way(number):
    assert_both(quiz(number, under="Answer: {L}"))


@pytest.mark.parametrize(
    "option",
    [
        "{l}. {text}",
        "({l}) {text}",
        "[{L}] {text}",
        "{L}: {text}",
        "{L} - {text}",
        "{l}.- {text}",
        "{l}/ {text}",
        "🔘 {l}) {text}",
        "{L}.\t{text}",
        "   - {l}) {text}",
        "* **{L}.** {text}  ",
        "- [ ] {L}. {text}",
        "Option {L}: {text}",
        "- {text}",
        "• {text}",
        "   {k}) {text}",
        "{k}. {text}",
        "{text}",
        "> {L}) {text}",
        "{L}) {text}<br>",
    ],
)
def test_options_are_labelled_in_any_way(option):
    assert_both(quiz(option=option, under="Answer: {text}"))


@pytest.mark.parametrize(
    "under",
    [
        "Ans. {l}",
        "Answer - {L}",
        "The correct answer is {L}.",
        "La respuesta correcta es la {l}",
        "La risposta esatta è: {L}",
        "Răspunsul corect este {l})",
        "R: {l}",
        "R/ {L}",
        "Solución: opción {L}",
        "✅ **Correct Answer:** {L}) {text}",
        "\n> **Respuesta:** {L}. {text}",
        "- **Risposta corretta**: {L} ({text})",
        "*Answer: {L}*",
        "_Answer: {L}_",
        "(Answer: {L})",
        "Answer: {text} ({L})",
        "Answer: {L} {text}",
        "**Answer:**\n{L}) {text}",
        "\n#### Answer\n\n{L}",
        "\n---\n## For the teacher\n\nAnswer: {L}",
        "→ {L}",
        "Răspuns: {l}) – {text}",
        "ANS: {L} PTS: 1",
        "> [!note]- Soluzione\n> **{l}**. È così.",
        "✅ {L}) {text}",
        "<details>\n<summary>Show answer</summary>\n\n**{L}) {text}**\n\n</details>",
        "<details><summary><b>Respuesta</b></summary><p>Respuesta: {L}</p></details>",
        "Your answer: A\nCorrect answer: {L}",
        "Hint: think.\nAnswer: {L}\nPoints: 1",
        "Answer: {L}\nWhy the others are wrong:\nA) Too hot.\nB) Too small.",
    ],
)
def test_the_answer_is_written_in_any_way(under):
    assert_both(quiz(under=under))


@pytest.mark.parametrize(
    ("option", "right"),
    [
        *(("{L}) {text}", f"{{L}}) {{text}}{mark}") for mark in (" ✔️", "✓", " (correcta)", " [CORRECT]", " *", "*")),
        *(("{L}) {text}", f"{{L}}) {{text}} {mark}") for mark in ("(răspuns corect)", "← esatta", "<--", "CORRECTA")),
        *(("{L}) {text}", f"{{L}}) {{text}} {mark}") for mark in ("- Correct", "**(correct)**", "✅ (correct)", "(X)")),
        *(("{L}) {text}", f"{mark}{{L}}) {{text}}") for mark in ("*", "✅ ", "+", "[x] ")),
        ("{L}) {text}", "{L}) *{text}"),
        ("{L}) {text}", "{L}) ✅ {text}"),
        ("{L}) {text}", "**{L}) {text}**"),
        ("{L}) {text}", "**{L})** {text}"),
        ("&nbsp; {L}) {text}", "<mark>{L})</mark> {text}"),
        ("{L}) {text}", "{L}) *{text}*"),
        ("{L}) {text}", "{L}) <b>{text}</b>"),
        ("**{L})** {text}", "**{L}) {text}**"),
        ("{L}) {text} ❌", "{L}) {text} ✅"),
        ("{L}) {text} (incorrecta)", "{L}) {text} (correcta)"),
        ("- [ ] {text}", "- [x] {text}"),
        ("( ) {text}", "(X) {text}"),
        ("☐ {text}", "☒ {text}"),
        ("- {text}", "- **{text}**"),
        ("- {text}", "+ {text}"),
        ("- {text}", "- {text} ✅"),
        ("{text}", "*{text}"),
        ("{k}) {text}", "{k}) {text} (correct)"),
    ],
)
@pytest.mark.parametrize("under", ["", "Answer: {text}"])
def test_a_mark_names_the_right_option_and_never_stays_in_it(option, right, under):
    assert_both(quiz(option=option, right=right, under=under))


@pytest.mark.parametrize(
    "end",
    [
        "1. B\n2. C",
        "Answers: 1-B, 2-C",
        "Soluciones\n1b 2c",
        "RISPOSTE: 1) b; 2) c",
        "Barem\n2 → c\n1 → b",
        "---\n## ✅ Answer Key\n\n1. **B)** Mars – its dust is red.\n2. **C)** water",
        "Respuestas correctas:\n1. Mars\n2. water",
        "What I expect\nQuestion 1\nCorrect answer: B\nQuestion 2\nCorrect answer: C",
        "Answer 1: B\nAnswer 2: C",
        "Key\nQ1: B\nQ2: C",
        "Solutions\n1.\nB) Mars\n2.\nC) water",
        "Solutions\n1. Which planet is red?\nAnswer: B\n2. What do cows drink?\nAnswer: C",
        "Answers\n1. Answer: B\nExplanation: Rust.\n2. Answer: C",
        "## Key\n### 1. b)\nBecause of\n1. rust\n2. dust\n### 2. c)",
        "Answers\n- 1: B\n- 2: C",
        "| Question | Answer |\n|---|---|\n| 1 | B |\n| 2 | **C** |",
        "| Question | 1 | 2 |\n|---|---|---|\n| Answer | B | C |",
        "<details>\n<summary>Answers</summary>\n\n1. B\n2. C\n</details>",
    ],
)
def test_a_key_at_the_end(end):
    assert_both(quiz(end=end))


def test_all_on_one_line_or_with_a_blank_line_between_all():
    assert_both(quiz(between=" ", under="Answer: {L}"))
    assert_both(quiz(between="\n\n", under="Answer: {L}"))
    assert_both(quiz("{text}", end="Answers\n1. B\n2. C"))
    assert_both(quiz("{n}. {text} (Answer: X)").replace("X", "B", 1).replace("X", "C"))


@pytest.mark.parametrize(("wrong", "right"), [("", " (OK)"), ("", " 👍"), ("", " (la correcta)"), (" (F)", " (V)")])
def test_a_hint_beside_a_written_answer_is_dropped(wrong, right):
    assert_both(quiz(option="{L}) {text}" + wrong, right="{L}) {text}" + right, under="Answer: {L}"))


def test_a_letter_after_each_question_is_its_key():
    assert_both(quiz().replace("red?", "red? (B)").replace("drink?", "drink? (C)"))


def test_no_numbers_and_no_labels():
    questions, skipped = outcome(quiz("{text}", "{text}", "**{text}**", end=quiz("{text}", "{text}", "**{text}**")))
    assert (questions, skipped) == ([RED, COWS] * 2, [])


def test_each_part_takes_its_own_key():
    other = quiz().replace("A) Venus\nB) Mars", "A) Mars\nB) Venus")
    swapped = (RED[0], ["Mars", "Venus", "Earth", "Saturn"], "Mars")
    for text in (
        f"{quiz()}\nKey\n1. B\n2. C\n\n# Part 2\n{other}\nKey\n1. A\n2. C",
        f"{quiz()}\n# Part 2\n{other}\nKey\nPart 1\n1. B\n2. C\nPart 2\n1. A\n2. C",
    ):
        assert outcome(text) == ([RED, COWS, swapped, COWS], [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (quiz(end="Key\n1. B\n2. A\n3. C"), "key_does_not_match"),
        (quiz() + "\n" + quiz(end="Key\n1. B\n2. C"), "key_does_not_match"),
        (quiz(end="Key\nVersion A\n1. B\n2. C\nVersion B\n1. A\n2. D"), "key_does_not_match"),
        (quiz("{text}", end="Key\n1. B"), "key_does_not_match"),
        (quiz(end="Key\n1. A, B\n2. C and D"), "several_right_options"),
        (quiz(under="Answer: A", end="Key\n1. B\n2. C"), "answers_disagree"),
        (quiz(right="{L}) {text} ✅", under="Answer: A"), "answers_disagree"),
        (quiz(right="{L}) **{text}**", under="Answer: A"), "answers_disagree"),
        (quiz(right="{L}) {text} ❌", under="Answer: {L}"), "answers_disagree"),
        (quiz(under="Answer: A) {text}"), "answer_unknown"),
        (quiz(under="Answer: {L}) {text} and D) more"), "answer_unknown"),
        (quiz(under="Answer: A (or {L})"), "several_right_options"),
        (quiz(under="Answer: A. No, the answer is {L}."), "answer_unknown"),
        (quiz(under="Answer: {L}) {text} D) more"), "answer_unknown"),
        (quiz(under="Answer: D\n{L}) {text}"), "answers_disagree"),
        (quiz(end="Answer: 1-b, 2-a"), "aiken_no_answer"),
        (quiz(end="Answer: A\n\nKey\n1. B\n2. C"), "key_does_not_match"),
        (quiz(under="Wrong answer: A"), "aiken_no_answer"),
        (quiz(option="{L}) **{text}**"), "aiken_no_answer"),
        (quiz(option="{L}) **{text}** is it", right="{L}) **{text}**"), "aiken_no_answer"),
        (quiz(under="Answer: ______"), "aiken_no_answer"),
        (quiz(end="Answer: B\nAnswer: C"), "aiken_no_answer"),
        (quiz(end="Summary\n1. Mars\n2. milk"), "aiken_no_answer"),
    ],
    ids=range(23),
)
def test_where_the_key_is_in_doubt_nothing_is_read(text, reason):
    with pytest.raises(UnusableFile) as refusal:
        read(text)
    assert refusal.value.skipped[0].reason.reason == reason


@pytest.mark.parametrize(
    "text",
    [
        "P53 does what?",
        "5-year plans began in",
        "La solución es:",
        "La respuesta correcta es la que:",
        "Subject: ___ runs.",
    ],
)
def test_a_question_that_starts_like_a_label_is_whole(text):
    source = quiz("{text}", under="Answer: {L}").replace(COWS[0], text)
    assert outcome(source) == ([RED, (text, *COWS[1:])], [])


def test_an_answer_is_not_taken_from_the_next_question():
    text = "Which is prime?\nA) 4\nB) 6\nC) 7\n\nWhat is 1 + 1?\nAnswer: 2\n\n" + quiz(under="Answer: {L}")
    assert outcome(text) == ([RED, COWS], ["aiken_no_answer", "other_question_type"])


@pytest.mark.parametrize(
    "options",
    [
        ["SELECT *", "SELECT all", "GET x"],
        ["f(x)", "g (x)", "h"],
        [".*a.*", "/*x*/", "f(**a, **b)"],
        ["src/**/a/**", "**p == **q", "==1=="],
        ["✓", "✗", "?"],
        ["2**3**2", "__init__", "**kw"],
        ["Turn (right)", "Correct", "√2"],
        ["y", "x", "a) and b)"],
        ["<b>", '<img src="a.png">', "<br>"],
    ],
)
def test_what_only_looks_like_a_mark_stays(options):
    text = "3. Which?\nA) {}\nB) {}\nC) {}\nAnswer: C".format(*options)
    assert outcome(quiz(under="Answer: {L}", end=text)) == ([RED, COWS, ("Which?", options, options[2])], [])


def one_question(last="Saturn\n", right="Mars", first="Venus"):
    return f"{RED[0]}\nA) {first}\nB) {right}\nC) Earth\nD) {last}Answer: B"


@pytest.mark.parametrize("form", ["{}", 'question,answer\n"{}",B'], ids=["text", "cell"])
@pytest.mark.parametrize(
    ("written", "option", "reasons"),
    [
        ("Saturn\nMars has red dust.\n", "Saturn", ["read_as_heading"]),
        ("Saturn\nMars has red dust. ", "Saturn", ["read_as_heading"]),
        ("The one with\nRings\n", "The one with Rings", ["line_joined_to_option"]),
        ("Saturn\n```\nf()\n```\n", "Saturn\n```\nf()\n```", ["line_joined_to_option"]),
        ("Saturn. Think of red dust. ", "Saturn. Think of red dust.", ["text_before_answer"]),
        ("The one with the rings ", "The one with the rings", []),
    ],
)
def test_prose_before_the_answer_never_joins_the_last_option_unsaid(form, written, option, reasons):
    imported = read(form.format(one_question(last=written)))
    assert (imported.content.questions[0].options[-1], [each.reason for each in imported.warnings]) == (option, reasons)


@pytest.mark.parametrize(
    ("first", "written", "right", "reasons"),
    [
        *(("Venus", each, "Mars", []) for each in ("__Mars__", "_Mars_", "___Mars___", "==Mars==")),
        ("Venus", "__42__", "42", []),
        ("Venus", "__init__", "__init__", ["right_option_marked"]),
        ("Venus", "the __red__ one", "the __red__ one", ["right_option_marked"]),
        ("~Text~", "_Text_", "_Text_", ["right_option_marked"]),
        ("__new__", "__init__", "__init__", []),
    ],
)
def test_emphasis_on_the_right_option_alone_is_taken_off_or_warned_of(first, written, right, reasons):
    imported = read(one_question(right=written, first=first))
    assert (imported.content.questions[0].options[1], [each.reason for each in imported.warnings]) == (right, reasons)


@pytest.mark.parametrize(
    "more",
    ["1. Iron rusts.\n2. Gold rusts.", "I. Iron\nII. Gold", "- iron\n- gold", "```py\n# 1. x\nif a:\n    b\n```"],
)
def test_a_list_or_code_in_a_question_is_part_of_it(more):
    questions, skipped = outcome(quiz("{n}. {text}\n" + more, under="Answer: {L}"))
    assert (questions, skipped) == ([(f"{text}\n{more}", *rest) for text, *rest in (RED, COWS)], [])


@pytest.mark.parametrize(
    ("language", "form", "yes", "no"),
    [
        ("es", "{n}. {text}. {value}", "V", "F"),
        ("es", "{text} {value}", "V", "F"),
        ("it", "{text}.\t{value}", "V", "F"),
        ("it", "{n}) {text}. ({value})", "Vero", "Falso"),
        ("ro", "{n}. {text}. – {value}", "A", "F"),
        ("ro", "{n}. {text}. (A/F)\nRăspuns: {value}", "Adevărat", "Fals"),
        ("en", "{text}.\nAnswer: {value}\n", "True", "false"),
        ("en", "{n}. ({value}) {text}.", "T", "F"),
        ("en", "{n}. {text}. **{value}** – everyone knows.", "True", "False"),
        ("es", "{n}. {text}. {value}", "**V** / F", "V / **F**"),
    ],
)
def test_statements_that_are_true_or_false(language, form, yes, no):
    statements = {"The sun is a star": True, "Cows can fly": False, "Ice is cold": True}
    lines = [form.format(n=n, text=text, value=yes if so else no) for n, (text, so) in enumerate(statements.items(), 1)]
    words = {"en": "True False", "es": "Verdadero Falso", "it": "Vero Falso", "ro": "Adevărat Fals"}[language].split()
    questions, skipped = outcome("\n".join(lines), language)
    assert [(text.rstrip("."), *rest) for text, *rest in questions] == [
        (text, words, words[not so]) for text, so in statements.items()
    ]
    assert skipped == []


def test_statements_with_a_key_at_the_end_and_a_king_with_none():
    assert [right for *_, right in outcome("1. Cows fly.\n2. Ice is cold.\n\nKey\n1. F\n2. T")[0]] == ["False", "True"]
    questions, skipped = outcome("1. Cows can fly. F\n2. Ice is cold. V\n3. The last king was Charles V", "es")
    assert (len(questions), skipped) == (2, ["aiken_no_options"])


def test_notes_around_a_quiz_are_no_questions():
    notes = "# Planets\n\n## Which to visit?\n- ✅ Mars\n- ❌ Venus\n\n"
    notes += "Steps:\n1. **Look** up\n2. Wait\n\n## Haze\nSolution: a lens.\n\n"
    imported = read(notes + "## Quiz\n\n" + quiz(under="Answer: {L}", end="Would you like more questions?"))
    assert (len(imported.content.questions), imported.skipped) == (2, [])


def test_explanations_topics_and_formulas():
    text = "Topic: Space\n\n" + quiz(under="Answer: {L}) {text} - so it is.")
    text = text.replace("- so it is.", "\nExplanation: $x^2$ costs $5 and $6.", 1)
    first, second = read(text).content.questions
    assert (first.explanation, second.explanation) == (r"\(x^2\) costs $5 and $6.", "so it is.")
    assert first.tags == second.tags == ["Space"]
