"""The client's files, phrases and QR codes. No browser is needed."""

import io
import re
from importlib.resources import files
from pathlib import Path
from typing import get_args

import pytest
import segno

from app.content.languages import LANGUAGES
from app.engine.judge import ClueFault, Likeness
from app.games.registry import GAMES
from tests.support.table import Table, bearer, refused
from tests.web.screens import phrases

SCRIPTS = "".join(path.read_text("utf-8") for path in Path(str(files("app") / "web/js")).rglob("*.js"))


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


@pytest.mark.parametrize("language", [each for each in LANGUAGES if each != "en"])
def test_each_language_has_every_phrase_with_the_same_blanks(language):
    def blanks(words):
        texts = {key: phrase["other"] if isinstance(phrase, dict) else phrase for key, phrase in words.items()}
        return {key: set(re.findall(r"{(\w+)}", text)) for key, text in texts.items()}

    assert blanks(phrases(language)) == blanks(phrases("en"))


def test_there_is_a_phrase_for_all_that_the_scripts_and_the_games_name():
    wanted = set(re.findall(r'\bt\("([^"]+)"', SCRIPTS))
    wanted |= {f"reason.{each}" for each in (*get_args(ClueFault), *get_args(Likeness)) if each != "different"}
    for game in GAMES:
        options = game.options_type.model_fields
        wanted |= {f"{game.id}.title", f"{game.id}.rules", *(f"bot.{bot}" for bot in game.bots)}
        wanted |= {f"option.{name}" for name in options.keys() - {"objects", "words", "questions"}}
        wanted |= {f"timers.{name}" for name in options["timers"].annotation.model_fields}
    assert wanted - phrases("en").keys() == set()
