"""The same questions in every format, written as each tool writes them."""

import csv
import html
import io
import json
import zipfile

import openpyxl
from PIL import Image

from app.content.importers import read_file

QUESTIONS = [
    ("¿Qué río pasa por Logroño?", ["Miño", "Ebro", "Júcar", "Tajo"], 1),
    ('Which is "heavier", lead; or tin?', ["Tin & zinc", "Neither, really", "It's air", "Lead"], 3),
    ("Dov'è la città più a nord?", ["Bolzano", "Forlì", "Cefalù", "Bari"], 0),
]


def read(data, language="en", kind="questions", **more):
    return read_file(data.encode() if isinstance(data, str) else data, kind=kind, language=language, **more)


def triples(imported):
    return [(each.text, each.options, each.answer) for each in imported.content.questions]


def meaning(questions):
    """For formats that give the options no order."""
    return [(text, sorted(options), options[right]) for text, options, right in questions]


def left_out(imported):
    return [(each.line, each.code) for each in imported.skipped]


def as_csv(rows, separator=","):
    output = io.StringIO()
    csv.writer(output, delimiter=separator, lineterminator="\n").writerows(rows)
    return output.getvalue()


def saved(book):
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def as_xlsx(rows):
    return saved(workbook(rows))


def zipped(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


HEADER = ["question", "a", "b", "c", "d", "answer"]


def template_rows(questions):
    return [HEADER, *([text, *options, "abcd"[right]] for text, options, right in questions)]


def kahoot_rows(questions):
    header = ["Question - max 120 characters", *(f"Answer {n} - max 75 characters" for n in range(1, 5))]
    return [
        [],
        [None, "A title"],
        [None, "Some advice, in a sentence."],
        *[[]] * 4,
        [None, *header, "Time limit (sec) – 5, 10, 20", "Correct answer(s) - choose at least one"],
        *([n, text, *options, 20.0, right + 1.0] for n, (text, options, right) in enumerate(questions, 1)),
        *([n] for n in range(len(questions) + 1, 101)),
    ]


def blooket_rows(questions):
    options = ["Answer 1", "Answer 2", "Answer 3\n(Optional)", "Answer 4\n(Optional)"]
    last = ["Time Limit (sec)\n(Max: 300 seconds)", "Correct Answer(s)\n(Only include Answer #)", "", ""]
    return [
        ["Blooket\nImport Template", *[""] * 9],
        ["Question #", "Question Text", *options, *last],
        *([n, text, *options, 20, right + 1] for n, (text, options, right) in enumerate(questions, 1)),
    ]


def gimkit_rows(questions):
    wrong = ["Incorrect Answer 1", "Incorrect Answer 2 (Optional)", "Incorrect Answer 3 (Optional)"]
    return [
        ["Gimkit Spreadsheet Import Template", "", "", "", ""],
        ["Question", "Correct Answer", *wrong],
        *([text, options[at], *options[:at], *options[at + 1 :]] for text, options, at in questions),
    ]


def quizizz_rows(questions):
    options = [f"Option {n}" for n in range(1, 6)]
    return [
        ["Question Text", "Question Type", *options, "Correct Answer", "Time in seconds", "Image Link"],
        ["Text of the question\n\n(required)\n", *["Advice\n\n(optional)"] * 9],
        *([text, "Multiple Choice", *options, "", right + 1, 30, ""] for text, options, right in questions),
    ]


def aiken(questions):
    return "\n".join(
        f"{text}\n"
        + "".join(f"{letter}) {option}\n" for letter, option in zip("ABCD", options, strict=True))
        + f"ANSWER: {'ABCD'[right]}\n"
        for text, options, right in questions
    )


def gift(questions):
    return "$CATEGORY: rivers\n\n" + "\n".join(
        f"// a comment\n::Q{n}:: {text} {{\n"
        + "".join(f"  {'=' if at == right else '~'}{option} #Remark\n" for at, option in enumerate(options))
        + "}\n"
        for n, (text, options, right) in enumerate(questions)
    )


def moodle_question(text, answers, extra=""):
    choices = "".join(f'<answer fraction="{share}"><text>{each}</text></answer>\n' for each, share in answers)
    stem = f'<questiontext format="html"><text><![CDATA[{text}]]></text></questiontext>'
    return f'<question type="multichoice">\n{stem}{extra}\n{choices}</question>\n'


def moodle_xml(questions):
    body = "".join(
        moodle_question(
            f"<p>{html.escape(text)}</p>",
            [(html.escape(option), 100 * (at == right)) for at, option in enumerate(options)],
        )
        for text, options, right in questions
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n<question type="category"/>\n{body}</quiz>\n'


def qti_item(text, options, scores, kind="multiple_choice_question"):
    """Every option has a condition for its feedback, before those that score."""

    def condition(at, effect):
        test = f'<conditionvar><varequal respident="r">o{at}</varequal></conditionvar>'
        return f"<respcondition>{test}{effect}</respcondition>\n"

    labels = "".join(
        f'<response_label ident="o{at}"><material><mattext>{html.escape(option)}</mattext></material>'
        "</response_label>\n"
        for at, option in enumerate(options)
    )
    conditions = [condition(at, "<displayfeedback/>") for at in range(len(options))]
    conditions += [condition(at, f'<setvar action="Set">{score}</setvar>') for at, score in scores.items()]
    return (
        "<item><itemmetadata><qtimetadata><qtimetadatafield><fieldlabel>question_type</fieldlabel>"
        f"<fieldentry>{kind}</fieldentry></qtimetadatafield></qtimetadata></itemmetadata>\n"
        f'<presentation><material><mattext texttype="text/html">{html.escape(text)}</mattext></material>\n'
        f'<response_lid ident="r"><render_choice>\n{labels}</render_choice></response_lid></presentation>\n'
        f"<resprocessing>{''.join(conditions)}</resprocessing></item>\n"
    )


def qti_file(items):
    namespace = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
    return f'<?xml version="1.0"?>\n<questestinterop xmlns="{namespace}">\n{"".join(items)}</questestinterop>'


def qti(questions):
    return qti_file(
        qti_item(f"<p>{html.escape(text)}</p>", options, {right: 100}) for text, options, right in questions
    )


def opentdb(questions, encode=html.escape):
    results = [
        {
            "type": encode("multiple"),
            "question": encode(text),
            "correct_answer": encode(options[right]),
            "incorrect_answers": [encode(each) for each in options if each != options[right]],
        }
        for text, options, right in questions
    ]
    return json.dumps({"response_code": 0, "results": results}, indent=1, ensure_ascii=False)


def quoted_lines(questions):
    values = ["AUTOR/A: -", "TEMA: Ríos"]
    for number, (text, options, right) in enumerate(questions, 1):
        values += [f"PREGUNTA {number}", *text.split(" ", 1), "", *options, "ABCD"[right]]
    return "".join(f"'{value}'\n" for value in [*values, "Compatibilidad 1"])


TEXT_FORMATS = {
    "template_csv": lambda questions: as_csv(template_rows(questions)),
    "blooket_csv": lambda questions: as_csv(blooket_rows(questions)),
    "gimkit_csv": lambda questions: as_csv(gimkit_rows(questions)),
    "quizizz_csv": lambda questions: as_csv(quizizz_rows(questions)),
    "aiken": aiken,
    "gift": gift,
    "moodle_xml": moodle_xml,
    "qti12": qti,
    "opentdb": opentdb,
    "quoted_lines": quoted_lines,
}
ZIP_FORMATS = {
    "template_xlsx": lambda questions: as_xlsx(template_rows(questions)),
    "kahoot_xlsx": lambda questions: as_xlsx(kahoot_rows(questions)),
    "blooket_xlsx": lambda questions: as_xlsx(blooket_rows(questions)),
    "gimkit_xlsx": lambda questions: as_xlsx(gimkit_rows(questions)),
    "quizizz_xlsx": lambda questions: as_xlsx(quizizz_rows(questions)),
    "qti12": lambda questions: zipped({"imsmanifest.xml": "<manifest/>", "quiz/quiz.xml": qti(questions)}),
}


def outcome(data, language="en", columns=None):
    """Each question with its right option's text, and the reason of each that was left out."""
    imported = read(data, language, columns=columns)
    questions = [(text, options, options[right]) for text, options, right in triples(imported)]
    return questions, [each.reason.reason for each in imported.skipped]


def png(colour="red"):
    Image.new("RGB", (8, 8), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
