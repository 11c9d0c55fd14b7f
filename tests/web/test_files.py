"""The client's files, phrases and QR codes. No browser is needed."""

import io
import json
import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import get_args

import lowest_number
import pytest
import segno

from app.content.languages import LANGUAGES
from app.engine.judge import ClueFault, Likeness
from app.games.registry import BUILT_IN
from app.plugins.files import folder_of, web_phrases
from tests.support.paths import ROOT
from tests.support.table import Table, bearer, ok, refused

WEB = Path(str(files("app") / "web"))
WITH_FILES = (*BUILT_IN, lowest_number.GAME)


def qr_code_of(link):
    picture = io.BytesIO()
    segno.make(link, error="m", micro=False, mask=2).save(picture, kind="svg", omitsize=True, light="#fff")
    return picture.getvalue()


@pytest.mark.parametrize("path", ["/", "/play/", "/play/index.html"])
def test_other_addresses_lead_to_the_page_and_keep_the_code(sqlite_server, path):
    page = sqlite_server.http.get(f"{path}?code=ABC", follow_redirects=True)
    assert (page.status_code, page.url) == (200, f"{sqlite_server.url}/play?code=ABC")


def test_the_policy_is_strict_and_allows_framing(sqlite_server):
    headers = sqlite_server.http.get("/play").headers
    policy = headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert not re.search(r"unsafe|frame-ancestors|\*|https?:", policy)
    assert "x-frame-options" not in headers


def test_a_file_is_sent_once_and_only_the_clients_own(sqlite_server):
    first = sqlite_server.http.get("/play/js/main.js")
    assert first.headers["content-type"].startswith("text/javascript")
    assert sqlite_server.http.get(first.url, headers={"If-None-Match": first.headers["etag"]}).status_code == 304
    for name in ("js", "nothing.js", "..%2Fsettings.py"):
        refused(sqlite_server.http.get(f"/play/{name}"), 404, "not_found")


def test_the_sdk_is_served_as_it_is_written_to_pages_of_any_origin(sqlite_server):
    served = sqlite_server.http.get("/play/sdk/seat.js", headers={"Origin": "https://school.example"})
    assert served.content == (ROOT / "clients/javascript/src/seat.js").read_bytes()
    assert served.headers["access-control-allow-origin"] == "*"


def test_a_qr_code_is_drawn_whether_or_not_its_code_exists(sqlite_server):
    for code in (Table(sqlite_server, "one-word").code, "NOSUCH"):
        picture = sqlite_server.http.get(f"/v1/join-codes/{code.lower()}/qr.svg")
        assert picture.content == qr_code_of(f"{sqlite_server.url}/play#code={code}")
    refused(sqlite_server.http.get(f"/v1/join-codes/{'A' * 41}/qr.svg"), 422, "invalid_request")


def test_a_seats_qr_code_needs_its_token(sqlite_server):
    [seat] = Table(sqlite_server, "suit-quiz", 1).created["seats"]
    picture = sqlite_server.http.get("/v1/me/qr.svg", headers=bearer(seat["token"]))
    assert (picture.content, picture.headers["cache-control"]) == (qr_code_of(seat["play_url"]), "no-store")
    refused(sqlite_server.http.get("/v1/me/qr.svg", headers=bearer("seat_unknown")), 401, "unauthenticated")


def blanks(words):
    """Its keys, and each phrase's placeholders. Plural categories differ between languages."""
    if isinstance(words, dict):
        return blanks(words["other"]) if "other" in words else {key: blanks(each) for key, each in words.items()}
    return set(re.findall(r"{(\w+)}", str(words)))


def page_phrases(language):
    return json.loads((WEB / f"text/{language}.json").read_text("utf-8"))


def keys_in(folder):
    return {key for path in folder.rglob("*.js") for key in re.findall(r'\bt\("([^"]+)"', path.read_text("utf-8"))}


@pytest.mark.parametrize("language", [each for each in LANGUAGES if each != "en"])
def test_each_language_has_every_phrase_with_the_same_blanks(language):
    assert blanks(page_phrases(language)) == blanks(page_phrases("en"))
    for game in WITH_FILES:
        own, english = (
            tomllib.loads((folder_of(game) / f"text/{each}.toml").read_text("utf-8")) for each in (language, "en")
        )
        own.pop("reasons", None)  # their English is in the rules
        assert blanks(own) == blanks(english), game.id


def test_the_page_has_a_phrase_for_all_that_its_scripts_name():
    assert keys_in(WEB) - page_phrases("en").keys() == set()


@pytest.mark.parametrize("game", WITH_FILES, ids=lambda game: game.id)
def test_a_game_has_a_phrase_for_all_that_it_names(game):
    options = game.options_type.model_fields
    wanted = keys_in(folder_of(game)) | {"game.title", "game.tagline", "game.rules"}
    wanted |= {*(f"bot.{bot}" for bot in game.bots), *(f"error.{code}" for code in game.error_codes)}
    wanted |= {f"option.{name}" for name in options.keys() - {"objects", "words", "questions"}}
    wanted |= {f"timers.{name}" for name in options["timers"].annotation.model_fields}
    if game.id == "one-word":
        wanted |= {f"reason.{each}" for each in (*get_args(ClueFault), *get_args(Likeness)) if each != "different"}
    assert wanted - page_phrases("en").keys() - web_phrases(game, "en").keys() == set()


def test_a_games_web_folder_is_served_and_the_rest_of_it_is_not(sqlite_server):
    for table in ok(sqlite_server.http.get("/play/tables.json")):
        assert sqlite_server.http.get(table["script"]).headers["content-type"].startswith("text/javascript")
        assert sqlite_server.http.get(table["style"]).headers["content-type"].startswith("text/css")
    assert ok(sqlite_server.http.get("/play/text/es.json"))["one-word/word.pass"] == "Pasar"
    for name in ("game.py", "sheet.html", "..%2Fsheet.html", "text/en.toml"):
        refused(sqlite_server.http.get(f"/play/games/one-word/{name}"), 404, "not_found")
