"""Importing files over HTTP. The formats themselves are tested with the importers."""

import base64
import io

import openpyxl
import pytest

from app.content.languages import LANGUAGES
from tests.content.importers.samples import png, saved
from tests.support.servers import ThreadServer
from tests.support.table import Table, bearer, fresh_key, ok, refused

GIFT = "\n\n".join([*(f"¿Cuánto es {n} más 1? {{={n + 1} ~20 ~30 ~40}}" for n in range(5)), "Opina. {}"]).encode()
FORM = {"Content-Type": "multipart/form-data; boundary=b"}
PART = b'--b\r\nContent-Disposition: form-data; name="file"\r\n\r\n' + GIFT


def send(server, content=None, headers=None, files=None, data=None, **params):
    return server.http.post("/v1/packs/import", content=content, files=files, data=data, params=params, headers=headers)


def packs(server, key):
    return ok(server.http.get("/v1/packs", headers=bearer(key)))["items"]


def test_a_file_is_previewed_then_stored_and_played(server):
    key = server.new_key()
    preview = ok(send(server, GIFT, bearer(key), language="es", dry_run=True))
    assert (preview["format"], preview["size"], packs(server, key)) == ("gift", 5, [])
    assert [(each["line"], each["code"]) for each in preview["skipped"]] == [(11, "other_type")]
    pack = ok(send(server, GIFT, bearer(key), language="es"), 201)
    assert set(pack) - set(preview) == {"id", "pack_token", "created_at", "version"}
    assert {field: pack[field] for field in preview} == preview
    stored = ok(server.http.get(f"/v1/packs/{pack['id']}", headers=bearer(pack["pack_token"])))
    assert stored["questions"] == pack["questions"]
    table = Table(server, "suit-quiz", 1, key=key, options={"questions": pack["id"]})
    assert table.move("p1", "ready")["view"]["question"]["text"].startswith("¿Cuánto es")


def test_a_form_is_retried_although_its_boundary_differs(server):
    key = server.new_key()
    headers, files = bearer(key) | fresh_key(), {"file": ("Sumă 1.txt", GIFT)}
    pack = ok(send(server, None, headers, files), 201)
    assert ok(send(server, None, headers, files), 201) == pack
    assert [each["title"] for each in packs(server, key)] == ["Sumă 1"]
    refused(send(server, None, headers, {"file": ("Sumă 1.txt", GIFT + b" ")}), 422, "idempotency_key_reused")
    assert ok(send(server, None, None, files, title=" =Sums "), 201)["title"] == "=Sums"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_field_without_a_file_name_keeps_its_bytes(sqlite_server, encoding):
    data = GIFT.decode().encode(encoding)
    as_body = ok(send(sqlite_server, data, language="es", dry_run=True))
    assert ok(send(sqlite_server, files={"file": (None, data)}, language="es", dry_run=True)) == as_body


def test_the_caller_can_name_an_encoding_that_would_not_be_detected(sqlite_server):
    data = "question,a,b,answer\nΠοιο?,ναι,όχι,a\n".encode("cp1253")
    assert "encoding=" in ok(send(sqlite_server, data, dry_run=True))["warnings"][0]
    named = ok(send(sqlite_server, data, dry_run=True, encoding="Windows-1253"))
    assert named["questions"][0]["options"] == ["ναι", "όχι"]
    assert not any("encoding=" in warning for warning in named["warnings"])


def test_words_and_objects_import_too(sqlite_server):
    words = [f"word{a}{b}" for a in "abcdefghi" for b in "abcdefgh"]
    assert ok(send(sqlite_server, "\n".join(words).encode("utf-16"), kind="words"), 201)["words"] == words
    objects = ok(send(sqlite_server, b"name;traits\ncup;red, small\n", kind="objects"), 201)["objects"]
    assert [(each["name"], each["traits"]) for each in objects] == [("cup", ["red", "small"])]


def test_a_file_with_nothing_usable_gets_the_cause_and_each_line(sqlite_server):
    problem = refused(send(sqlite_server, b"question,a,b,answer\nOne?,x,y,\nTwo?,x,y,z\n"), 422, "invalid_request")
    assert "Line 2" in problem["detail"]
    assert [each["line"] for each in problem["skipped"]] == [2, 3]


def test_a_refusal_describes_the_columns_and_the_caller_names_their_roles(sqlite_server):
    table = b"B;Which is red?;Venus;Mars\nA;Which is wet?;Earth;Mercury\n"
    problem = refused(send(sqlite_server, table), 422, "invalid_request")
    assert problem["columns"][0] == {"index": 0, "header": "", "samples": ["B", "A"], "role": "skip"}
    preview = ok(send(sqlite_server, table, columns="answer,question,option,option", dry_run=True))
    assert [each["answer"] for each in preview["questions"]] == [1, 0]
    assert [each["role"] for each in preview["columns"]] == ["answer", "question", "option", "option"]


def test_a_files_pictures_are_stored_and_a_broken_one_costs_only_its_question(server):
    files = [png("red"), b"not a picture" * 9, png("blue"), png("red")]
    entry = "![](data:image/png;base64,{}) Which colour?\nA) red\nB) blue\nAnswer: A\n"
    text = "".join(entry.format(base64.b64encode(file).decode()) for file in files).encode()
    key = bearer(server.new_key())
    preview, pack = ok(send(server, text, key, dry_run=True)), ok(send(server, text, key), 201)
    red, blue, again = (each["image"] for each in pack["questions"])
    assert red == again != blue
    assert preview["questions"] == pack["questions"]
    assert server.http.get(blue).headers["content-type"] == "image/png"
    assert [(each["line"], each["reason_details"]["reason"]) for each in pack["skipped"]] == [(5, "not_a_picture")]
    only_broken = entry.format(base64.b64encode(files[1]).decode()).encode()
    assert refused(send(server, only_broken, key), 422, "invalid_request")["skipped"][0]["code"] == "needs_media"


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"content": b""}, "empty"),
        ({"content": b"%PDF-1.7\n\0\0"}, "PDF"),
        ({"content": GIFT, "kind": "poems"}, "kind"),
        ({"content": GIFT, "language": "Spanish"}, "language"),
        ({"content": GIFT, "title": " "}, "title"),
        ({"content": GIFT, "encoding": "zlib"}, "encoding: "),
        ({"content": GIFT, "columns": "question,key"}, "not a role"),
        ({"content": GIFT, "encoding": "ascii"}, "line 1"),
        ({"files": {"upload": GIFT}}, "only field"),
        ({"files": {"file": GIFT}, "data": {"language": "es"}}, "in the query"),
        ({"content": PART, "headers": FORM}, "cut short"),
        ({"content": b"junk", "headers": FORM}, "malformed"),
        ({"content": PART, "headers": {"Content-Type": "multipart/form-data"}}, "boundary"),
    ],
)
def test_a_bad_request_names_its_cause(sqlite_server, request_, cause):
    assert cause in refused(send(sqlite_server, **request_), 422, "invalid_request")["detail"]


def test_too_much_is_refused_and_a_closed_server_wants_a_key(tmp_path, sqlite_server):
    many = "question,a,b,answer\n" + "".join(f"Q{n}?,x,y,a\n" for n in range(5001))
    refused(send(sqlite_server, many.encode()), 413, "too_large")
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", max_upload_bytes=2000, access="keys") as server:
        refused(send(server, GIFT), 401, "unauthenticated")
        for content in (b"x" * 2001, iter([b"x" * 1000] * 3)):
            refused(send(server, content, bearer(server.new_key())), 413, "too_large")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_template_comes_back_as_a_pack(sqlite_server, language):
    row = ["Ce țară?", "España", "Italia", "România", "Malta", "c"]
    plain, sheet = (
        sqlite_server.http.get("/v1/packs/template", params={"language": language, "format": format})
        for format in ("csv", "xlsx")
    )
    assert sheet.headers["content-disposition"] == f'attachment; filename="questions-{language}.xlsx"'
    book = openpyxl.load_workbook(io.BytesIO(sheet.content))
    book.worksheets[0].append(row)
    for filled in (plain.content + ",".join(row).encode(), saved(book)):
        (question,) = ok(send(sqlite_server, filled, language=language, dry_run=True))["questions"]
        assert (question["text"], question["options"], question["answer"]) == (row[0], row[1:5], 2)
