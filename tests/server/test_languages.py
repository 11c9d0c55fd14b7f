"""Refusals, warnings and rules name their reason, and follow Accept-Language."""

import json
import re
import socket
import sqlite3
from contextlib import closing

import pytest

from app.content.languages import accepted_language
from app.engine import Conflict, InvalidMove, Message
from app.games.registry import GAMES
from app.plugins.translations import Translator
from tests.fourth_game import LowestNumber
from tests.server.site.test_contract import validator
from tests.support.paths import ROOT
from tests.support.servers import ThreadServer
from tests.support.table import Table, bearer, new_pack, ok, refused

SHORT_QUESTIONS = [{"text": f"Is {n} odd?", "options": ["yes", "no"], "answer": 0} for n in range(20)]


def speaking(language):
    return {"Accept-Language": language}


def declared(response):
    assert "Accept-Language" in response.headers["vary"].split(", ")
    return response.headers["content-language"]


def said(problem):
    return problem["reason"], problem["params"], problem["detail"]


@pytest.fixture(scope="module")
def writing(sqlite_server):
    """A word game of three, in which each writer owes two clues, and one of its writers."""
    table = Table(sqlite_server, "one-word", 3)
    table.skip_to("clues")
    return table, table.turn()["waiting_for"][0]


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("", "en"),
        ("es-MX", "es"),
        ("RO_md", "ro"),
        ("fr-CH, fr;q=0.9, it;q=0.8, en;q=0.7", "it"),
        ("en;q=0.3, ro ; Q=0.8", "ro"),
        ("it, es", "it"),
        ("es-MX;q=0.1, it;q=0.5, es;q=0.9", "es"),
        ("es;q=0", "en"),
        ("de, *;q=0.5, it;q=0.1", "en"),
        ("en;q=0, es;q=0, *", "it"),
        ("est, italian", "en"),
        ("es;q=2, it;q=nan, ;;, ro;q=0.001", "ro"),
        ("de," * 10_000 + "es", "en"),
    ],
    ids=lambda value: value[:40],
)
def test_the_best_liked_of_our_languages_is_chosen(header, language):
    assert accepted_language(header) == language


def test_two_rules_with_one_code_have_two_reasons_and_english_is_as_it_was(writing):
    table, writer = writing
    few, long = (table.submit(writer, "clues", words=words) for words in (["sun"], ["two words", "sun"]))
    assert said(refused(few, 422, "invalid_move")) == (
        "clue_count",
        {"count": 2},
        "action.words: This turn takes 2 from each writer.",
    )
    assert said(refused(long, 422, "invalid_move")) == ("clue_not_one_word", {}, "action.words: A clue is one word.")
    assert declared(few) == "en"


def test_the_documented_problem_is_what_a_move_gets(writing):
    table, writer = writing
    response = table.submit(writer, "clues", words=["sun"], headers=speaking("es-MX") | {"Origin": "https://a.test"})
    documented = json.loads(
        re.search(r"```json\n(.*?)```", (ROOT / "docs/building/errors.md").read_text("utf-8"), re.S)[1]
    )
    assert response.json() | {"title": ""} == documented | {"title": ""}  # Python has renamed that status
    assert declared(response) == "es"
    validator("Problem").validate(response.json())


def test_a_move_that_is_made_is_the_same_in_any_language(sqlite_server):
    response = Table(sqlite_server, "suit-quiz", 1).submit("p1", "ready", headers=speaking("es"))
    assert (response.status_code, response.headers.get("content-language")) == (200, None)


@pytest.mark.parametrize(
    ("method", "path", "body", "reason", "detail"),
    [
        ("GET", "/v1/nothing", None, "no_such_route", "Questo percorso non esiste."),
        ("PUT", "/v1/games", None, "method_not_allowed", "Questo percorso accetta GET, HEAD."),
        ("GET", "/v1/games/%00", None, "nul_in_address", "L'indirizzo non può"),  # the middleware
        ("GET", "/v1/sessions/any/turn", None, "token_missing", "Serve un token."),  # a fast route
        ("POST", "/v1/sessions", b"{", "body_not_json", "Il corpo della richiesta deve essere JSON"),
        ("GET", "/v1/games?limit=many", None, "not_an_integer", "limit: deve essere un numero intero"),
    ],
)
def test_each_layer_answers_in_the_language(sqlite_server, method, path, body, reason, detail):
    response = sqlite_server.http.request(method, path, content=body, headers=speaking("it"))
    assert (response.json()["reason"], declared(response)) == (reason, "it")
    assert response.json()["detail"].startswith(detail)


def test_so_does_the_connection_itself(sqlite_server):
    url = sqlite_server.http.base_url
    with socket.create_connection((url.host, url.port), timeout=10) as connection:
        connection.sendall(b"GET /v1/games HTTP/1.1\r\nAccept-Language: ro\r\nHost: a\r\nnot a header\r\n\r\n")
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert said(json.loads(body)) == ("not_http", {}, "Aceasta nu este o cerere HTTP validă.")
    assert b"content-language: ro" in head


@pytest.mark.parametrize(
    ("fields", "reason", "params", "english", "romanian"),
    [
        (
            {"players": [{"name": "a" * 81}]},
            "text_too_long",
            {"max_length": 80},
            "String should have at most 80 characters",
            "trebuie să aibă cel mult 80 de caractere",
        ),
        (
            {"players": [{"name": ""}]},
            "text_too_short",
            {"min_length": 1},
            "String should have at least 1 character",
            "trebuie să aibă cel puțin 1 caracter",
        ),
        ({"players": [{"name": "\u2800"}]}, "blank", {}, "must not be blank", "nu poate fi gol"),
        ({"players": [{}]}, "required", {}, "Field required", "este obligatoriu"),
        ({"players": "hush"}, "not_a_list", {}, "Input should be a valid list", "trebuie să fie o listă"),
        ({"colour": "hush"}, "unknown_field", {}, "is not a known field", "nu este un câmp cunoscut"),
        (
            {"joining": "hush"},
            "not_one_of",
            {"choices": ["open", "closed"]},
            "Input should be 'open' or 'closed'",
            "trebuie să fie una dintre aceste valori: open, closed",
        ),
        (
            {"players": [{"name": "Ana", "bot": "hush"}], "game": "suit-quiz"},
            "unknown_bot",
            {"game": "suit-quiz", "bots": list(next(each for each in GAMES if each.id == "suit-quiz").bots)},
            "suit-quiz has these bots: ",
            "Boții jocului suit-quiz: ",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_a_field_s_fault_has_a_reason_and_never_its_value(sqlite_server, fields, reason, params, english, romanian):
    for language, message in (("en", english), ("ro", romanian)):
        response = sqlite_server.http.post(
            "/v1/sessions", json={"game": "one-word"} | fields, headers=speaking(language)
        )
        [error] = refused(response, 422, "invalid_request")["errors"]
        assert (error["reason"], error["params"], error["message"][: len(message)]) == (reason, params, message)
        assert said(response.json()) == (reason, params, f"{error['field']}: {error['message']}")
        assert "hush" not in response.text


@pytest.mark.parametrize("language", ["en", "es"])
def test_users_text_in_a_parameter_stays_text(sqlite_server, language):
    name = "{name} {0.__class__} {x:a|b} }{"
    table = Table(sqlite_server, "bowl-memory", 2, options={"objects": "own"})
    table.move("p1", "bring", objects=[{"name": name}])
    problem = table.submit("p2", "bring", objects=[{"name": name}], headers=speaking(language)).json()
    assert (problem["reason"], problem["params"]) == ("duplicate_object", {"name": name})
    assert name in problem["detail"]


@pytest.mark.parametrize(
    ("count", "romanian"),
    [(0, "0 indicii"), (1, "1 indiciu"), (19, "19 indicii"), (20, "20 de indicii"), (101, "101 indicii")],
)
def test_a_number_takes_its_plural_form(count, romanian):
    message = Message("{count}", reason="clue_count", count=count)
    assert Translator("ro", "app.games.one_word").text(message).endswith(f" {romanian}.")


def test_a_session_s_warnings_have_reasons(sqlite_server):
    pack = new_pack(sqlite_server, "questions", SHORT_QUESTIONS)
    body = {"game": "suit-quiz", "options": {"questions": pack["id"]}}
    created = sqlite_server.http.post("/v1/sessions", json=body, headers=speaking("ro"))
    romanian = "Există 20 de întrebări cu mai puțin de patru variante. Se joacă așa cum sunt."
    session = ok(created, 201)["session"]
    assert (session["warnings"], declared(created)) == ([romanian], "ro")
    assert session["warning_details"] == [
        {"reason": "short_questions", "params": {"count": 20}, "detail": romanian, "language": "ro"}
    ]
    read = sqlite_server.http.get(f"/v1/sessions/{session['id']}", headers=bearer(created.json()["host_token"]))
    assert ok(read)["warnings"] == ["Questions with fewer than four options are played as they are. There are 20."]
    assert declared(read) == "en"


def test_a_warning_that_the_first_release_stored_is_still_shown(tmp_path):
    url, sentence = f"sqlite:///{tmp_path}/parlour.db", "Pupils are seated as they come. It said {no}."
    with ThreadServer(url) as first:
        table = Table(first, "one-word")
    with closing(sqlite3.connect(tmp_path / "parlour.db")) as database, database:
        database.execute("UPDATE sessions SET config = json_set(config, '$.host_warning', ?)", [sentence])
    with ThreadServer(url) as table.server:
        session = ok(table.call("GET", headers=speaking("es")))
    assert session["warnings"] == [sentence]
    assert session["warning_details"] == [{"reason": "warning", "params": {}, "detail": sentence, "language": "en"}]


@pytest.mark.spawns
def test_an_import_s_report_has_reasons(sqlite_server):
    def send(text):
        return sqlite_server.http.post("/v1/packs/import?dry_run=true", content=text, headers=speaking("es"))

    short = [f"{n} and 1? {{={n + 1} ~99}}" for n in range(12)]
    response = send("\n\n".join([*short, "Discuss. {}"]))
    preview, lines = ok(response), list(range(1, 20, 2))
    [warning], [skipped] = preview["warning_details"], preview["skipped"]
    assert (warning["reason"], warning["params"]) == ("few_options", {"lines": lines, "more_lines": 2})
    assert (preview["warnings"], declared(response)) == ([warning["detail"]], "es")
    assert warning["detail"].startswith("Líneas 1, 3, 5, 7, 9, 11, 13, 15, 17, 19 y 2 más: La pregunta tiene menos")
    assert said(skipped["reason_details"]) == ("other_question_type", {"type": "essay"}, skipped["reason"])
    assert (skipped["code"], skipped["reason"][:33]) == ("other_type", "Esta pregunta es de tipo «ensayo»")

    useless = refused(send("Which? {=a =b ~c}"), 422, "invalid_request")
    assert useless["reason"] == "no_usable_question"
    assert useless["detail"].endswith(f"Línea 1: {useless['skipped'][0]['reason']}")
    assert said(send("%PDF-1.7").json()) == (
        "format_unsupported",
        {"format": "is_pdf", "advice": "copy_its_text"},
        "El archivo es un PDF y no se puede importar; copia su texto en la plantilla o en un archivo de texto plano.",
    )


def test_the_rules_follow_the_language(sqlite_server):
    english = ok(sqlite_server.http.get("/v1/games"))["items"]
    assert {each["id"]: each["rules"] for each in english} == {game.id: game.rules for game in GAMES}
    response = sqlite_server.http.get("/v1/games", headers=speaking("it-CH"))
    assert ({each["rules_language"] for each in ok(response)["items"]}, declared(response)) == ({"it"}, "it")
    one = ok(sqlite_server.http.get("/v1/games/one-word", headers=speaking("it")))
    assert one in response.json()["items"] and one["rules"].startswith("Si gioca tutti insieme. Uno indovina")


class OldPlugIn(LowestNumber):
    """Written for release 1.0: its refusals and warnings are plain sentences."""

    def apply(self, state, actor, action, ctx):
        if action.number == 1:
            raise Conflict("already_started", "One is {gone}.")
        raise InvalidMove("Too {high}.")

    def warnings(self, scene):
        return ["Mind {the} gap."]


class NewPlugIn(LowestNumber):
    """It gives one of the word game's names to a rule of its own."""

    package = "translated_game"

    def apply(self, state, actor, action, ctx):
        if action.number == 1:
            raise InvalidMove("Not one.", reason="ill_translated")
        raise InvalidMove("Not {count}.", reason="clue_count", count=action.number)

    def warnings(self, scene):
        return [Message("Mind the gap.", reason="gap")]


def test_a_plug_in_with_plain_sentences_gets_general_reasons(tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", games=(OldPlugIn(),)) as server:
        table = Table(server, "lowest-number", 3)
        one, two = (table.submit("p1", "bid", number=number, headers=speaking("es")) for number in (1, 2))
        assert said(refused(one, 409, "already_started")) == ("conflict", {}, "One is {gone}.")
        assert (said(refused(two, 422, "invalid_move")), declared(two)) == (("invalid_move", {}, "Too {high}."), "en")
        [warning] = ok(table.call("GET", headers=speaking("es")))["warning_details"]
        assert said(warning) == ("warning", {}, "Mind {the} gap.")
        game = ok(server.http.get("/v1/games/lowest-number", headers=speaking("es")))
        assert (game["rules"], game["rules_language"]) == (OldPlugIn.rules, "en")


def test_a_plug_in_translates_its_own_reasons(tmp_path, monkeypatch):
    (text := tmp_path / "translated_game/text").mkdir(parents=True)
    (text.parent / "__init__.py").touch()
    (text / "en.toml").write_text('reasons.gap = "Unused."')
    (text / "es.toml").write_text('[reasons]\nclue_count = "No {count}."\ngap = "Ojo."\nill_translated = "No {what}."')
    monkeypatch.syspath_prepend(tmp_path)
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", games=(*GAMES, NewPlugIn())) as server:
        table = Table(server, "lowest-number", 3)
        for number, language, expected in ((2, "es", "No 2."), (2, "it", "Not 2."), (1, "es", "Not one.")):
            assert table.submit("p1", "bid", number=number, headers=speaking(language)).json()["detail"] == expected
        for language, expected in (("es", "Ojo."), ("it", "Mind the gap.")):
            assert ok(table.call("GET", headers=speaking(language)))["warnings"] == [expected]
