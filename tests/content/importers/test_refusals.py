"""Files that cannot be read, and files that would cost too much to read."""

import pickle
import subprocess
import sys
import tracemalloc

import pytest

from app.content.importers import MAX_FILE_BYTES, FileTooLarge, UnusableFile
from tests.content.importers import samples
from tests.content.importers.samples import QUESTIONS, left_out, read, unzipped, zipped

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(40)
WORKBOOK = samples.ZIP_FORMATS["template_xlsx"](QUESTIONS)
LAUGHS = '<!DOCTYPE quiz [<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
LAUGHS += "]><quiz><question>&e9;</question></quiz>"
UNUSABLE = {
    "empty": b"\xef\xbb\xbf \r\n",
    "a PDF.*copy its text": b"%PDF-1.7\n",
    "a picture": b"\x89PNG\r\n\x1a\n",
    "RTF": b"{\\rtf1 Q}",
    r"\(XLS\).*save it as XLSX": OLD_OFFICE,
    "password": OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"),
    "Word or zip file is damaged": zipped({"word/document.xml": "<document/>"}),
    "H5P.*copy its questions": zipped({"h5p.json": "{}"}),
    "OpenDocument": zipped({"content.xml": "<document/>"}),
    "unpack it": zipped({"quiz.txt": "Q {=a ~b}"}),
    "damaged": WORKBOOK[:-200],
    "a web page": b"<!DOCTYPE html>\n<html><p>Sign in",
    "QTI 2": b'<?xml version="1.0"?><assessmentItem/>',
    "Open Trivia DB's form": b'{"name": 1}',
    "neither text nor a workbook": bytes(range(256)),
    "not recognised": b"Dear class,\nsee you on Monday.",
    "no column for the question": b"a,b,c,d,answer\nw,x,y,z,a\nw,x,y,z,b\n",
    "no column for the answer": b"question,a,b,c,d\nQ,1,2,3,4\n",
    "No header row": samples.as_xlsx([["name", "mark"], ["x", 7]]),
}


def with_sheet(content):
    return zipped(unzipped(WORKBOOK) | {"xl/worksheets/sheet1.xml": content})


@pytest.mark.parametrize("cause", UNUSABLE)
def test_an_unusable_file_gets_its_cause(cause):
    with pytest.raises(UnusableFile, match=cause):
        read(UNUSABLE[cause])


def test_the_errors_cross_a_process_boundary():
    with pytest.raises(UnusableFile, match=r"Line 1: .*numerical") as refusal:
        read("Q {#3}")
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (copy.detail, left_out(copy)) == (refusal.value.detail, [(1, "other_type")])
    assert pickle.loads(pickle.dumps(FileTooLarge("Too much."))).detail == "Too much."


BOMBS = {
    "entities": lambda: LAUGHS,
    "entities in a workbook": lambda: with_sheet(LAUGHS),
    "an outside entity": lambda: '<!DOCTYPE quiz [<!ENTITY e SYSTEM "absent.txt">]><quiz>&e;</quiz>',
    "zeros": lambda: with_sheet(bytes(20_000_000)),
    "one endless row": lambda: with_sheet("<worksheet><row>" + "<c/>" * 500_000),
    "one endless tag": lambda: with_sheet("<worksheet a='" + "x" * 3_000_000),
    "depth": lambda: "<quiz>" + "<a>" * 100_000,
    "members": lambda: zipped(dict.fromkeys(map(str, range(10_001)), "")),
    "marks": lambda: "Q {=a" + "~b" * 600_000 + "}",
    "JSON": lambda: '{"results": [' + "[]," * 300_000,
    "bytes": lambda: bytes(MAX_FILE_BYTES + 1),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_in_little_memory(name):
    data = BOMBS[name]()
    tracemalloc.start()
    try:
        with pytest.raises(FileTooLarge):
            read(data)
        assert tracemalloc.get_traced_memory()[1] < 16_000_000
    finally:
        tracemalloc.stop()


def test_a_cell_in_the_far_corner_costs_nothing():
    book = samples.workbook(samples.template_rows(QUESTIONS))
    book.active["XFD1048576"] = "x"
    imported = read(samples.saved(book))
    assert (samples.triples(imported), imported.warnings) == (QUESTIONS, ["Only the first 64 columns were read."])


def test_long_number_formats_have_a_limit(monkeypatch):
    book = samples.workbook([samples.HEADER, ["Q", 1, 2, 3, 4, "a"]])
    book.active["B2"].number_format = "0" * 200
    monkeypatch.setattr("app.content.importers.sheets.workbook.MAX_FORMAT_CHARACTERS", 200)
    assert samples.triples(read(WORKBOOK)) == QUESTIONS
    with pytest.raises(FileTooLarge, match="number formats"):
        read(samples.saved(book))


SHORT_OF_MEMORY = """
import resource
from app.content.importers import FileTooLarge, read_file
data = b"x" * 30_000_000
with open("/proc/self/statm") as sizes:
    limit = int(sizes.read().split()[0]) * resource.getpagesize() + 10_000_000
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
try:
    read_file(data, kind="words", language="en")
except FileTooLarge as error:
    print(error.detail)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs an address-space limit")
def test_running_out_of_memory_is_a_refusal():
    assert "too much memory" in subprocess.check_output([sys.executable, "-c", SHORT_OF_MEMORY], text=True)


@pytest.mark.parametrize(
    ("kind", "entry"), [("questions", "Q{} {{=a ~b}}\n\n"), ("words", "w{}\n"), ("objects", "o{}\n")]
)
def test_a_pack_holds_five_thousand_items(kind, entry):
    text = "".join(map(entry.format, range(5000)))
    assert len(getattr(read(text, kind=kind).content, kind)) == 5000
    with pytest.raises(FileTooLarge, match=f"more than 5,000 {kind}"):
        read(text + entry.format(5000), kind=kind)
