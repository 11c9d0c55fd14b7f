"""Any bytes give a result or one of the two errors, and any text survives a table."""

import os
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from app.content.importers import FileTooLarge, Imported, UnusableFile
from app.content.spreadsheet import Sheet, write_xlsx
from app.engine.text import clean
from tests.content.importers import samples
from tests.content.importers.samples import QUESTIONS, read, triples, unzipped, zipped

EXAMPLES = int(os.environ.get("IMPORT_EXAMPLES", "200"))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=EXAMPLES)

TEXTS = [write(QUESTIONS).encode() for write in samples.TEXT_FORMATS.values()]
TEXTS += [b"name,traits,image\ncup,red,/cup.png\n", "\n".join(f"w{n}" for n in range(70)).encode()]
CASES = sorted((Path(__file__).parent / "cases").iterdir())
TEXTS += [path.read_bytes() for path in CASES if path.suffix in (".txt", ".md", ".csv", ".gift", ".xml")]
ARCHIVES = [write(QUESTIONS) for write in samples.ZIP_FORMATS.values()]
ARCHIVES += [path.read_bytes() for path in CASES if path.suffix == ".docx"]
SYNTAX = [
    *"{}~=#\\:$`%<>&\"',;|\t\n\r[]-09\0²\ufeff",
    "\n\n",
    "::",
    "A) ",
    "ANSWER:",
    "sep=",
    "\\ud800",
    "1e999",
    "**",
    "✅",
    "\n1. ",
    "\n- ",
    "Key\n",
    " V\n",
    "```\n",
    "![](",
    "<details>",
]
pieces = st.sampled_from([b"", *(each.encode() for each in SYNTAX)]) | st.binary(max_size=4)
edits = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 12), pieces), min_size=1, max_size=5)
kinds = st.sampled_from(["questions", "questions", "questions", "words", "objects"])


def mutated(data, changes):
    for place, length, piece in changes:
        start = place * 7919 % (len(data) + 1)
        data = data[:start] + piece + data[start + length :]
    return data


def assert_answered(data, kind="questions"):
    try:
        imported = read(data, "ro", kind)
    except (UnusableFile, FileTooLarge) as refusal:
        assert refusal.detail.encode().endswith(b".")
    else:
        assert Imported.model_validate_json(imported.model_dump_json()) == imported
        assert imported.content.kind == kind
        assert all(each.line >= 1 and each.reason.endswith(".") for each in imported.skipped)


@seeded
@given(st.binary(max_size=200) | st.lists(pieces, max_size=40).map(b"".join), kinds)
def test_any_bytes(data, kind):
    assert_answered(data, kind)


@settings(seeded, max_examples=3 * EXAMPLES)
@given(st.sampled_from(TEXTS + ARCHIVES), edits, kinds)
def test_a_damaged_file(data, changes, kind):
    assert_answered(mutated(data, changes), kind)


@seeded
@given(
    st.sampled_from(ARCHIVES), st.sampled_from(["sheet1", "styles", "workbook", "Strings", "quiz", "document"]), edits
)
def test_a_damaged_part_of_a_sound_archive(data, part, changes):
    parts = unzipped(data).items()
    assert_answered(zipped({name: mutated(each, changes) if part in name else each for name, each in parts}))


@settings(seeded, max_examples=EXAMPLES // 2)
@given(st.floats(allow_nan=False, allow_infinity=False), st.text('0#?/.,;%Ee+-ymdhs[]"\\_*@ $', min_size=1))
def test_any_number_in_any_format(number, code):
    book = samples.workbook([*samples.template_rows(QUESTIONS), ["Q", number, "x", "y", "z", "b"]])
    book.active["B5"].number_format = code
    imported = read(samples.saved(book))
    assert len(triples(imported)) + len(imported.skipped) == 4


cell_texts = st.text('ab1 ñș=+,;|"\t\n<&_x', min_size=1, max_size=12).map(clean).filter(bool)


@settings(seeded, max_examples=EXAMPLES // 2)
@given(cell_texts, st.lists(cell_texts, min_size=4, max_size=4, unique=True), st.sampled_from(",;\t"))
def test_any_text_survives_a_table(text, options, separator):
    questions = [*QUESTIONS, (text, options, 2)]
    rows = samples.template_rows(questions)
    assert triples(read(samples.as_csv(rows, separator))) == questions
    assert triples(read(write_xlsx([Sheet("Questions", rows)]))) == questions
