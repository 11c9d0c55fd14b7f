"""Every format, saved in every usual way, gives the same questions."""

import pickle

import pytest

from app.content.importers import UnusableFile, check_encoding
from tests.content.importers.samples import QUESTIONS, TEXT_FORMATS, ZIP_FORMATS, aiken, meaning, read, triples

UNORDERED = ("gimkit", "opentdb")
ROMANIAN = [("Ce râu trece prin Iași și Bârlad?", ["Mureș", "Niciun râu", "Bistrița", "Sărata"], 1)]
ROMANIAN_1250 = aiken(ROMANIAN).replace("ș", "ş").replace("ț", "ţ").encode("cp1250")


def assert_reads(data, name, questions=QUESTIONS, language="es"):
    imported = read(data, language)
    assert (imported.format, imported.skipped) == (name, [])
    if name.startswith(UNORDERED):
        assert meaning(triples(imported)) == meaning(questions)
    else:
        assert triples(imported) == questions
    return imported


@pytest.mark.parametrize(("name", "write"), [*TEXT_FORMATS.items(), *ZIP_FORMATS.items()])
def test_a_clean_file_reads_without_a_warning(name, write):
    imported = assert_reads(write(QUESTIONS), name)
    assert imported.warnings == []
    assert pickle.loads(pickle.dumps(imported)) == imported


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_encodings_and_line_ends_change_nothing(name):
    text = TEXT_FORMATS[name](QUESTIONS)
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"):
        for line_end in ("\n", "\r\n", "\r", "\r\r\n"):
            assert_reads(f"\n{text}\n\n".replace("\n", line_end).encode(encoding), name)


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_a_file_pasted_with_its_code_fence(name):
    assert_reads(f"```text\n{TEXT_FORMATS[name](QUESTIONS)}\n```\n", name)


@pytest.mark.parametrize("encoding", ["windows-1252", "macintosh", "cp850"])
def test_the_warning_names_the_code_page(encoding):
    assert f"read as {encoding};" in assert_reads(aiken(QUESTIONS).encode(encoding), "aiken").warnings[0]


def test_windows_1250_gives_romanian_letters():
    assert "windows-1250" in assert_reads(ROMANIAN_1250, "aiken", ROMANIAN, "ro").warnings[0]


@pytest.mark.parametrize(
    "question",
    [
        ("Water?", ["H₂O", "CO₂", "O₂", "H₂SO₄"], 0),
        ("√9?", ["±3", "3", "√3", "∞"], 1),
        ("Qué hace charset=windows-1252?", ["w", "x", "y", "z"], 1),
    ],
)
def test_utf8_is_not_taken_for_a_code_page(question):
    assert assert_reads(TEXT_FORMATS["template_csv"]([question]), "template_csv", [question]).warnings == []


def test_xml_is_read_in_the_code_page_that_it_declares():
    questions = [("Где Москва?", ["тут", "там", "нигде", "везде"], 1)]
    data = TEXT_FORMATS["moodle_xml"](questions).replace("UTF-8", "windows-1251").encode("cp1251")
    assert assert_reads(data, "moodle_xml", questions).warnings == []


@pytest.mark.parametrize("name", TEXT_FORMATS)
@pytest.mark.parametrize("encoding", ["Mac Roman", "IBM850", "ISO-8859-15", "latin1", "UTF8", "utf-8-sig", "utf-16"])
def test_a_named_encoding_is_used_without_a_warning(name, encoding):
    imported = read(TEXT_FORMATS[name](QUESTIONS).encode(encoding), encoding=encoding)
    assert (meaning(triples(imported)), imported.warnings) == (meaning(QUESTIONS), [])


def test_the_warning_leads_to_naming_another_languages_code_page():
    assert "encoding=" in read(ROMANIAN_1250, "en").warnings[0]
    assert triples(read(ROMANIAN_1250, "en", encoding="windows-1250")) == ROMANIAN


@pytest.mark.parametrize("name", ["", "klingon", "zlib", "rot13", "hex", "unicode_escape", "idna", "punycode", "a\0"])
def test_a_name_that_is_no_text_encoding_is_refused(name):
    with pytest.raises(ValueError, match="not a known text encoding"):
        check_encoding(name)
    for data in (aiken(QUESTIONS), ZIP_FORMATS["template_xlsx"](QUESTIONS)):
        with pytest.raises(UnusableFile, match="not a known text encoding"):
            read(data, encoding=name)


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (b"Q\nA) x\nB) \xf1\nANSWER: A", "utf-8", 'not valid "utf-8" on line 3'),
        (b"\xef\xbb\xbfQ", "cp1252", "marked as UTF-8"),
    ],
)
def test_bytes_that_are_not_in_the_named_encoding_are_refused(data, encoding, cause):
    with pytest.raises(UnusableFile, match=cause):
        read(data, encoding=encoding)


@pytest.mark.parametrize("name", ["template_xlsx", "qti12"])
def test_a_zip_keeps_its_own_encoding(name):
    assert triples(read(ZIP_FORMATS[name](QUESTIONS), encoding="cp850")) == QUESTIONS


def test_the_language_settles_bytes_that_fit_both_code_pages():
    data = b"S\xe3o?\nA) x\nB) y\nANSWER: A"
    assert [triples(read(data, language))[0][0] for language in ("en", "ro")] == ["São?", "Săo?"]


def test_old_text_pasted_into_a_utf8_file_gets_a_warning():
    data = aiken(QUESTIONS).encode().replace("Miño".encode(), "Miño".encode("cp1252"))
    assert "not in UTF-8" in read(data, "es").warnings[0]


def test_text_that_was_garbled_earlier_gets_a_warning():
    garbled = aiken(QUESTIONS[:1]).encode().decode("latin-1")
    assert "garbled" in read(garbled).warnings[0]


@pytest.mark.parametrize(
    ("option", "keeps"),
    [
        ("All of the above", True),
        ("NONE OF THESE.", True),
        ("Todas las anteriores", True),
        ("Nessuna delle precedenti", True),
        ("Toate cele de mai sus", True),
        ("Both A and C", True),
        ("A y B son correctas", True),
        ("A e B", True),
        ("Above the clouds", False),
        ("Vitamins A and C", False),
        ("a + b", False),
    ],
)
def test_an_option_that_points_at_the_others_keeps_the_order(option, keeps):
    (question,) = read(aiken([("Which?", ["x", "y", "z", option], 3)])).content.questions
    assert question.keep_order is keeps


def test_all_of_the_above_comes_last_where_the_format_has_no_order():
    questions = [(f"Which {n}?", ["x", "y", "z", "All of the above"], 3) for n in range(8)]
    assert triples(read(TEXT_FORMATS["gimkit_csv"](questions))) == questions


def test_the_right_option_moves_about_where_the_format_has_no_order():
    questions = [(f"Which {n}?", list("wxyz"), 0) for n in range(40)]
    assert {right for _, _, right in triples(read(TEXT_FORMATS["opentdb"](questions)))} == {0, 1, 2, 3}
