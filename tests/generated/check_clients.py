"""`make clients`: generate clients from the committed contract, compile them, and run them. `make test` leaves it out.

To `read`, a program is given a list of `{shape, body}`, and an action's `member` too. For each it prints a line of
JSON: the `body` as its model encodes it again and, for a turn, the `classes` of the turn and its view; or an `error`.
"""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from tests.generated import recordings, toolchains
from tests.generated.toolchains import run
from tests.server.site.test_contract import DOCUMENT, validator
from tests.support.table import bearer, ok

ALL = bool(os.environ.get("ALL"))
PLAYERS = ["java", "typescript_fetch", "python", *(["hey_api", "openapi_python_client"] if ALL else [])]
READERS = [*PLAYERS, *(["kotlin", "dart"] if ALL else [])]
WITHOUT_CLASSES = ("typescript_fetch", "hey_api")
readers = pytest.mark.parametrize("client", READERS)


@pytest.fixture(scope="module", autouse=True)
def programs(request):
    """The command of each client that was chosen, as a future: they are built two at a time, beside the tests."""
    chosen = {item.callspec.params["client"] for item in request.session.items if hasattr(item, "callspec")}
    with ThreadPoolExecutor(2) as pool:
        yield {client: pool.submit(getattr(toolchains, client)) for client in READERS if client in chosen}


@pytest.fixture(scope="module")
def recorded(sqlite_server):
    return recordings.record(sqlite_server)


@pytest.fixture
def read(client, programs, tmp_path):
    def decode_and_encode(cases):
        (tmp_path / "cases.json").write_text(json.dumps(cases))
        results = [
            json.loads(line) for line in run(*programs[client].result(), "read", tmp_path / "cases.json").splitlines()
        ]
        assert {case["shape"]: got["error"] for case, got in zip(cases, results, strict=True) if "error" in got} == {}
        return results

    return decode_and_encode


def content(value):
    """JSON without what generators are free to change: the spelling of times, and null or empty for what is absent."""
    if isinstance(value, dict):
        return {key: kept for key, each in value.items() if (kept := content(each)) not in (None, [], {})}
    if isinstance(value, list):
        return [content(each) for each in value]
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\dT", value):
        return datetime.fromisoformat(value)
    return value


def test_redocly_s_recommended_rules_find_nothing():
    lint = ("lint", "--extends", "recommended", "--format", "json", toolchains.CONTRACT)
    assert json.loads(run(toolchains.NODE_BIN / "redocly", *lint))["problems"] == []


@readers
def test_it_reads_every_view_kind_and_every_reply(client, read, recorded):
    views = recordings.view_kinds()
    turns = {(body["game"], body["view"]["kind"]): body for shape, body in recorded if shape == "Turn"}
    assert turns.keys() == views.keys(), "add a table that shows the new kind to recordings.TABLES"
    cases = [("Turn", turn) for turn in turns.values()]
    cases += [case for case in recorded if case[0] != "Turn"] + recordings.examples()

    results = read([{"shape": shape, "body": body} for shape, body in cases])

    for (shape, body), result in zip(cases, results, strict=True):
        assert content(result["body"]) == content(body), shape
    if client not in WITHOUT_CLASSES:
        classes = [[recordings.members("Turn")[game], views[game, kind]] for game, kind in turns]
        assert [result["classes"] for result in results[: len(turns)]] == classes


@readers
def test_it_writes_every_action(read):
    actions = recordings.actions().items()
    cases = [{"shape": "Submission", "member": name, "body": {"step": "s1", "action": each}} for name, each in actions]
    for case, result in zip(cases, read(cases), strict=True):
        assert content(result["body"]) == content(case["body"])
        validator("Submission").validate(result["body"])


@readers
def test_it_survives_a_later_server(client, read):
    turns = recordings.later_turns()
    cases = [{"shape": "Turn", "body": turn} for turn in turns.values()]

    *results, session = read([*cases, {"shape": "Session", "body": recordings.later_session()}])

    assert (session["body"]["end_reason"], session["body"]["options"]["pace"]) == ("fire_drill", "relay")
    for turn, result in zip(turns.values(), results, strict=True):
        kept = ("game", "status", "actions", "cursor", "step", "waiting_for")
        assert [result["body"][field] for field in kept] == [turn[field] for field in kept]
        assert result["body"]["view"]["kind"] == turn["view"]["kind"]
    if client not in WITHOUT_CLASSES:
        known, unknown = ["OneWordTurn", "WriterCluesView"], [["OneWordTurn", "UnknownOneWordView"], ["UnknownTurn"]]
        assert [result["classes"] for result in results] == [known, known, known, *unknown]


@pytest.mark.parametrize("client", PLAYERS)
def test_it_plays_every_game(client, programs, sqlite_server):
    key = sqlite_server.new_key(client)
    run(*programs[client].result(), "play", sqlite_server.url, key)

    def get(path):
        return ok(sqlite_server.http.get(f"/v1/{path}", headers=bearer(key)))

    sessions = get("sessions")["items"]
    assert {each["game"]: each["end_reason"] for each in sessions} == dict.fromkeys(
        recordings.members("Turn"), "played"
    )
    for session in sessions:
        moves = get(f"sessions/{session['id']}/replay")["moves"]
        assert {move["action"]["type"] for move in moves if move.get("action") and move["player_id"] == "p1"} - {
            "ready"
        }
    assert [pack["size"] for pack in get("packs")["items"]] == [5]


@pytest.mark.parametrize("client", ["java"])
def test_it_has_every_route(client, programs):
    """openapi-generator drops routes in silence, where two of its classes get one name."""
    programs[client].result()
    source = "".join(path.read_text() for path in toolchains.TOOLS.glob("generated/java/src/main/**/api/*.java"))
    ids = [operation["operationId"] for path in DOCUMENT["paths"].values() for operation in path.values()]
    assert [each for each in ids if f" {each.replace('_', '')}(" not in source.lower()] == []
