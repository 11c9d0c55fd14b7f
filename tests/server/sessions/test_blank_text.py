"""New text that shows nothing is refused, wherever it comes in."""

import pytest

from app.engine.text import fold_name
from tests.support.table import Table, ok, refused

BLANK = "\u3164"
WORDS = [f"cat{number}" for number in range(65)]


@pytest.mark.parametrize(
    "pack",
    [
        {"kind": "words", "words": [*WORDS, BLANK]},
        {"kind": "words", "words": WORDS, "title": BLANK},
        {"kind": "objects", "objects": [{"name": "cup", "traits": [BLANK]}]},
    ],
)
def test_a_pack_is_refused(sqlite_server, pack):
    assert "blank" in refused(sqlite_server.http.post("/v1/packs", json=pack), 422, "invalid_request")["detail"]


def test_an_import_skips_the_line(sqlite_server):
    file = "\n".join([*WORDS, BLANK]).encode()
    reply = sqlite_server.http.post("/v1/packs/import?kind=words&dry_run=true", content=file)
    assert [each["line"] for each in ok(reply)["skipped"]] == [66]


def test_a_move_is_refused(sqlite_server):
    table = Table(sqlite_server, "one-word", 4)
    move = {"step": "any", "action": {"type": "guess", "word": BLANK}}
    assert "blank" in refused(table.post("submissions", move, "p1"), 422, "invalid_request")["detail"]


def test_names_that_differ_only_in_what_shows_nothing_are_the_same():
    assert fold_name("李\u200d 明\ufe0f\u3164") == fold_name("李 明")
