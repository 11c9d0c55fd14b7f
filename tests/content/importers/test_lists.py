"""Lists of words and of objects."""

import pytest

from app.content.importers import UnusableFile
from tests.content.importers.samples import QUESTIONS, TEXT_FORMATS, as_csv, as_xlsx, left_out, read

WORDS = ["árbol", "word", *(f"{a}{b}ña" for a in "bcdfghjk" for b in "aeiouáéí")]
LINES = "\n".join(WORDS)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("text", LINES),
        ("text", f"Palabras de la unidad 3\n\nPALABRA\n{LINES}".replace("\n", "\r\n").encode("cp1252")),
        ("text", f"Unit 3\n\n{LINES}".encode("utf-16")),
        ("text", "\n\n".join(f"{n}. {word}" for n, word in enumerate(WORDS, 1))),
        ("csv", ", ".join(WORDS)),
        ("csv", as_csv(enumerate(WORDS, 1), ";")),
        ("csv", as_csv([["Meaning", "Cuvânt"], *(["x, y", word] for word in WORDS)], ";")),
        ("xlsx", as_xlsx([["Unit 3"], [], [None, "Words"], *([None, word] for word in WORDS)])),
        ("text", "# Unidad 3\n\n## Cosas\n" + "\n".join(f"- **{word}**" for word in WORDS) + "\n\n---"),
        ("csv", "\n".join(f"{word}\tthing" for word in WORDS)),
        ("csv", "\n".join(f"{word},a thing, or two" for word in WORDS)),
        ("csv", "\n".join(f"{n}. **{word}**: a thing, or two" for n, word in enumerate(WORDS, 1))),
        ("csv", "\n".join(f"{word} – cosa" for word in WORDS)),
        ("csv", "#separator:tab\n#deck column:1\n" + "\n".join(f"Mazo\t<b>{word}</b>\tx\t" for word in WORDS)),
        ("csv", "| Término | Definición |\n|---|---|\n" + "\n".join(f"| {word} | una cosa |" for word in WORDS)),
        ("xlsx", as_xlsx([[word, "una cosa"] for word in WORDS])),
    ],
    ids=range(16),
)
def test_word_lists_as_people_keep_them(name, data):
    imported = read(data, "es", "words")
    assert (imported.format, imported.content.words, imported.skipped) == (name, WORDS, [])


def test_words_that_are_left_out_are_reported():
    imported = read(f"{LINES}\nÁRBOL\n{'x' * 61}", kind="words")
    assert left_out(imported) == [(67, "duplicate"), (68, "too_long")]
    assert "already on line 1" in imported.skipped[0].reason


def test_too_few_words():
    with pytest.raises(UnusableFile, match="2 usable words and a pack needs 13") as refusal:
        read("sun\nmoon\nSun", kind="words")
    assert left_out(refusal.value) == [(3, "duplicate")]


@pytest.mark.parametrize(
    "data",
    [
        "cup, red, small\nold key",
        "- cup; red, small\n- old key",
        "Objeto;Rasgo 1;Rasgo 2\ncup;red;small\nold key;;",
        as_xlsx([["My table"], ["Colour", "Size", "Name"], ["red", "small", "cup"], [None, None, "old key"]]),
        "1. **cup** (red, small)\n2. old key",
        "Ce;Descriere\ncup;red, small\nold key",
    ],
    ids=range(6),
)
def test_object_lists_as_people_keep_them(data):
    objects = read(data, kind="objects").content.objects
    assert [(each.name, each.traits) for each in objects] == [("cup", ["red", "small"]), ("old key", [])]


def test_objects_with_aliases_pictures_and_faults():
    rows = [
        ["name", "traits", "aliases", "image"],
        ["cup", "red", "mug; beaker", "https://example.org/cup.png"],
        ["cup", "blue", "", "cup.png"],
        ["Cup", "RED"],
        ["", "green"],
        ["pen", "a,b,c,d,e,f,g"],
    ]
    imported = read(as_csv(rows), kind="objects")
    first, second = imported.content.objects
    assert (first.aliases, first.image, second.image) == (["mug", "beaker"], rows[1][3], None)
    assert left_out(imported) == [(4, "duplicate"), (5, "invalid"), (6, "too_long")]
    assert imported.warnings[0].startswith("Line 3: The picture")


def test_an_object_header_without_a_name_is_not_an_object():
    with pytest.raises(UnusableFile, match="no column for the name"):
        read("traits,aliases\nred,mug", kind="objects")


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_questions_are_not_taken_for_a_list(name):
    with pytest.raises(UnusableFile, match="import it as questions"):
        read(TEXT_FORMATS[name](QUESTIONS), kind="objects")
