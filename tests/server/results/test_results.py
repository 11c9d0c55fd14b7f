"""Results in each format, and the forms to print."""

import csv
import html
import io
import re
import tomllib

import openpyxl
import pytest

from app.content.languages import DATA, LANGUAGES
from tests.fourth_game import LowestNumber
from tests.server.webhooks.support import quiz, rows_of, take_turn
from tests.support.browser import browser, devices  # noqa: F401
from tests.support.servers import ThreadServer
from tests.support.table import Table, bearer, ok, refused

NAMES = ["=1+1", "<b>Ion</b>", "Ștefan Muñoz", "@absent"]
PUPILS = [{"name": name, "external_id": f"00{number}"} for number, name in enumerate(NAMES, start=1)]
GAMES = [("bowl-memory", 3), ("one-word", 3), ("suit-quiz", 2)]


@pytest.fixture(scope="module")
def marked(sqlite_server):
    table = quiz(sqlite_server, PUPILS, language="es", metadata={"course": 7})
    take_turn(table, "p1", wrong=[0], wrong_option="b")
    take_turn(table, "p2", wrong=[0, 1], wrong_option="b")
    take_turn(table, "p3", wrong=[0, 1, 2, 3, 4], wrong_option="c")
    ok(table.post("finish"))
    return table


def as_csv(table, /, **params):
    reply = table.call("GET", "results", params={"format": "csv", **params})
    assert reply.content.startswith(b"\xef\xbb\xbf") and reply.headers["content-type"] == "text/csv; charset=utf-8"
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"), newline="")))


def as_workbook(table):
    return openpyxl.load_workbook(io.BytesIO(table.get("results", format="xlsx").content))


def test_each_pupil_has_a_row_and_each_question_its_figures(marked):
    results = ok(marked.get("results"))
    assert (results["final"], results["metadata"]) == (True, {"course": 7})
    assert [(r["external_id"], r["status"], r["grade"], r["out_of"], r["correct"]) for r in results["rows"]] == [
        ("001", "completed", 4, 5, 4),
        ("002", "completed", 3, 5, 3),
        ("003", "completed", 0, 5, 0),
        ("004", "absent", None, 5, None),
    ]
    columns = {c["title"]: (c["asked"], c["right"], c["top_wrong"], c["top_wrong_count"]) for c in results["columns"]}
    assert columns["Question 0?"] == (3, 0, ["no 0b"], 2)
    assert columns["Question 1?"] == (3, 1, ["no 1b", "no 1c"], 1)
    assert columns["Question 4?"] == (3, 2, ["no 4c"], 1)


def test_the_csv_tells_a_zero_from_an_absence_and_runs_no_formula(marked):
    assert [(row["name"], row["status"], row["grade"], row["Question 1?"]) for row in as_csv(marked)] == [
        ("'=1+1", "completed", "4", "1"),
        ("<b>Ion</b>", "completed", "3", "0"),
        ("Ștefan Muñoz", "completed", "0", "0"),
        ("'@absent", "absent", "", ""),
    ]
    questions = {row["title"]: (row["right"], row["top_wrong"]) for row in as_csv(marked, table="questions")}
    assert questions["Question 0?"] == ("0", "no 0b")
    given = [row["given"] for row in as_csv(marked, table="answers") if row["title"] == "Question 1?"]
    assert given == ["right 1", "no 1b", "no 1c"]


def test_the_workbook_is_in_the_sessions_language_and_keeps_text_as_text(marked):
    book = as_workbook(marked)
    assert book.sheetnames == ["Resultados", "Preguntas", "Respuestas"]
    columns = {column[0]: list(column[1:]) for column in book.worksheets[0].iter_cols(values_only=True)}
    assert (columns["Nombre"], columns["external_id"][0], columns["Nota"]) == (NAMES, "001", [4, 3, 0, None])
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}


@pytest.mark.spawns
def test_a_year_groups_workbook_is_whole(sqlite_server):
    table = Table(sqlite_server, "suit-quiz", 300)
    ok(table.post("finish"))
    assert as_workbook(table).worksheets[0].max_row == 301


@pytest.mark.parametrize(("game", "players"), GAMES)
def test_every_game_reports_in_every_format_from_the_lobby_to_the_end(sqlite_server, game, players):
    table = Table(sqlite_server, game, PUPILS[:players], start=False, language="ro")

    def check():
        results = ok(table.get("results"))
        rows = as_csv(table)
        assert len(rows) == as_workbook(table).worksheets[0].max_row - 1 == players
        assert len(rows[0]) == 7 + len(results["figures"]) + len(results["columns"])
        assert "&lt;b&gt;Ion" in table.get("results", format="html").text
        return results

    assert {row["grade"] for row in check()["rows"]} == {None}
    ok(table.post("start"))
    table.play()
    results, scores = check(), ok(table.get("scores"))
    assert results["columns"] and results.get("team") == scores.get("team")
    rows = rows_of(table)
    for score in scores["rows"]:
        row = rows[score["player_id"]]
        assert row | score == row | {"left": False}
        assert row["status"] == "completed" and 0 <= row["grade"] <= row["out_of"] and row["answers"]


def test_an_aborted_session_keeps_the_grades_so_far_and_a_leaver_who_never_played_has_none(sqlite_server):
    table = quiz(sqlite_server, 4)
    for who in ("p1", "p2"):
        take_turn(table, who, wrong=[0])
    for who in ("p2", "p3"):
        ok(table.call("DELETE", f"players/{who}"), 204)
    ok(table.post("abort"))
    assert [(row["status"], row["grade"], row["correct"]) for row in rows_of(table).values()] == [
        ("completed", 4, 4),
        ("left", 4, 4),
        ("left", None, None),
        ("absent", None, None),
    ]


def test_a_fourth_game_gets_results_and_a_form(tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", games=[LowestNumber()]) as server:
        table = Table(server, LowestNumber.id, PUPILS[:3], language="it")
        ok(table.post("finish"))
        assert [row["status"] for row in as_csv(table)] == ["absent"] * 3
        assert "Scheda di valutazione" in table.get("results", format="html").text
        assert table.get("answer-sheets").text.count("<h2>Foglio delle risposte") == 3


def test_only_the_host_reads_results_and_forms(marked):
    for path in ("results", "answer-sheets"):
        refused(marked.get(path, "p1"), 403, "forbidden")
    refused(marked.get("results", format="pdf"), 422, "invalid_request")


def test_a_key_pages_through_its_own_results(server, monkeypatch):
    key = server.new_key()
    own = sorted(Table(server, game, players, key=key).id for game, players in GAMES)
    Table(server, "suit-quiz", 1, key=server.new_key())

    def pages(limit):
        page = {"next": ""}
        while page["next"] is not None:
            page = ok(
                server.http.get("/v1/results", params={"after": page["next"], "limit": limit}, headers=bearer(key))
            )
            yield [item["session_id"] for item in page["items"]]

    assert list(pages(2)) == [own[:2], own[2:]]
    monkeypatch.setattr("app.server.kit.replies._PAGE_BYTES", 2)
    assert list(pages(100)) == [[each] for each in own]
    refused(server.http.get("/v1/results"), 401, "unauthenticated")


@pytest.mark.parametrize(("game", "players"), GAMES)
def test_sheets_are_the_same_whatever_was_dealt_or_answered(sqlite_server, game, players):
    unplayed, played = (Table(sqlite_server, game, PUPILS[:players], seed=seed, start=False) for seed in "ab")
    ok(played.post("start"))
    played.play(until=lambda turn: turn["version"] > 20)
    assert played.get("answer-sheets").text == unplayed.get("answer-sheets").text


def test_there_is_a_slip_for_each_other_bowl_and_blanks_on_request(sqlite_server):
    table = Table(sqlite_server, "bowl-memory", PUPILS[:3], options={"objects_per_player": 15}, language="es")
    slips = table.get("answer-sheets").text.split("<section")[1:]
    notes = [slip for slip in slips if "Ronda 1" in slip]
    names = [tuple(map(html.unescape, re.findall("<bdi>(.+?)</bdi>", slip))) for slip in notes]
    assert names == [(writer, owner) for writer in NAMES[:3] for owner in NAMES[:3] if writer != owner]
    assert (len(slips), {slip.count("<li>") for slip in notes}) == (9, {15})
    empty = Table(sqlite_server, "suit-quiz")
    assert [empty.get("answer-sheets", **given).text.count("<section") for given in ({}, {"blanks": 30})] == [6, 30]


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_words_every_form(language):
    def keys(table):
        return {key: keys(value) if isinstance(value, dict) else None for key, value in table.items()}

    own, english = (
        tomllib.loads((DATA / each / "forms.toml").read_text(encoding="utf-8")) for each in (language, "en")
    )
    assert keys(own) == keys(english)


@pytest.mark.parametrize(("path", "selector"), [("results?format=html", "tbody th bdi"), ("answer-sheets", "bdi")])
def test_a_page_prints_on_one_sheet_under_its_strict_policy(marked, devices, path, selector):  # noqa: F811
    page = devices.new(extra_http_headers=bearer(marked.tokens["host"]))
    policy = page.goto(f"{marked.server.url}/v1/sessions/{marked.id}/{path}").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    assert set(NAMES) <= set(page.locator(selector).all_inner_texts()) and page.locator("b").count() == 0
    assert page.evaluate("getComputedStyle(document.querySelector('table')).borderCollapse") == "collapse"
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
