"""Schemathesis against a running server, with real tokens: no 500, and no reply off its schema."""

from collections import Counter
from contextlib import suppress

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.server.site.test_contract import DOCUMENT, closed
from tests.server.webhooks.support import Receiver
from tests.support.lesson import Lesson
from tests.support.pictures import drawing
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, fresh_key, new_pack, ok, questions

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
LEFT_OUT = ("stream_turns", "stream_lesson", "submit")  # a stream never ends, and submissions have a test of their own
OPERATIONS = {
    operation["operationId"]: (path, method.upper())
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}
EXACT = closed(DOCUMENT)
SCHEMA = schemathesis.openapi.from_dict(EXACT)


def examples(count):
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


@pytest.fixture(scope="module")
def fuzzed(tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('fuzzed')}/parlour.db"
    with (
        Receiver() as receiver,
        ThreadServer(url, rate_limits="off", max_match_games=2, allow_private_targets=True) as server,
    ):
        server.receiver = receiver
        yield server


def cases(operation, modes=(GenerationMode.POSITIVE, GenerationMode.NEGATIVE)):
    first, *others = (operation.as_strategy(generation_mode=mode) for mode in modes)
    return first | others[0] if others else first


def send(server, case, token):
    return case.call_and_validate(base_url=server.url, headers=bearer(token) | fresh_key(), checks=CHECKS)


def real_things(server, name, path):
    """A token that may call an operation, and real values for whatever its path or its body names."""
    key = token = server.new_key()
    real = {"game": "one-word", "player_id": "p2", "name": "oros-1" if "cards" in path else "eraser_red_small"}
    in_body = {"url": server.receiver.url}  # or a webhook would be sent to whatever address was made up
    if "{webhook_id}" in path:
        real["webhook_id"] = ok(server.http.post("/v1/webhooks", json=in_body, headers=bearer(key)), 201)["id"]
    table = Table(server, "suit-quiz", 2, key=key, joining="open")
    real["session_id"], in_body["code"] = table.id, table.code
    if name in ("get_replay", "create_rematch"):
        table.post("finish")
    if name in ("get_me", "create_stream_ticket", "get_seat_qr_code"):
        token = table.tokens["host"]
    if name == "get_own_grade":
        token = table.tokens["p1"]
    if "{lesson_id}" in path:
        lesson = Lesson(server, "suit-quiz", 2, key=key, start=name != "start_lesson")
        real["lesson_id"], token = lesson.id, lesson.tokens["host"]
    if "{media_id}" in path:
        real["media_id"] = ok(server.http.post("/v1/media", content=drawing()), 201)["url"].rpartition("/")[2]
    if "{pack_id}" in path:
        real["pack_id"] = new_pack(server, "questions", questions(), key)["id"]
    if "{delivery_id}" in path:
        log = f"/v1/webhooks/{real['webhook_id']}/deliveries"
        real["delivery_id"] = eventually(lambda: ok(server.http.get(log, headers=bearer(key)))["items"])[0]["id"]
    if "{match_id}" in path:
        request = {"game": "suit-quiz", "games": 2, "players": [{"name": "agent"}]}
        match = ok(server.http.post("/v1/matches", json=request, headers=bearer(key)), 201)
        real["match_id"], agent = match["match"]["id"], match["agents"][0]["token"]
        turns = server.http.get(f"/v1/matches/{real['match_id']}/turns", params={"wait": 30}, headers=bearer(agent))
        turn = ok(turns)["items"][0]["turn"]
        in_body.update(session_id=turn["session_id"], step=turn["step"])
        token = agent if name in ("get_match_turns", "skip_match_turn") else key
    return token, real, in_body


@pytest.mark.parametrize("name", [name for name in OPERATIONS if name not in LEFT_OUT])
def test_an_operation_keeps_to_the_contract(fuzzed, name):
    path, method = OPERATIONS[name]
    token, real, in_body = real_things(fuzzed, name, path)
    statuses = Counter()

    @examples(8)
    @given(case=cases(SCHEMA[path][method]))
    def check(case):
        case.path_parameters.update({each: real[each] for each in case.path_parameters or () if each in real})
        if isinstance(case.body, dict):
            case.body.update({each: in_body[each] for each in in_body if isinstance(case.body.get(each), str)})
        with suppress(AttributeError):
            case.query.pop("wait", None)
        statuses[send(fuzzed, case, token).status_code] += 1

    check()

    assert statuses.keys() - {401, 403, 404}, statuses


@pytest.mark.parametrize(
    ("game", "players", "options"),
    [("one-word", 4, {"ask_another": True}), ("bowl-memory", 2, {"objects": "own"}), ("suit-quiz", 3, {})],
)
def test_made_up_submissions_reach_live_games(fuzzed, game, players, options):
    """Each takes its step and its token from a live turn, as a link would, and the game is moved on regardless."""
    path, method = OPERATIONS["submit"]
    own = {"$ref": f"#/components/schemas/{game.title().replace('-', '')}Submission"}
    components = {**EXACT["components"], "schemas": {**EXACT["components"]["schemas"], "Submission": own}}
    operation = schemathesis.openapi.from_dict({**EXACT, "components": components})[path][method]
    tables, statuses = [Table(fuzzed, game, players, options=options)], Counter()

    @examples(120)
    @given(case=cases(operation, [GenerationMode.POSITIVE]) | cases(operation))
    def check(case):
        if tables[-1].turn()["status"] != "playing":
            tables.append(Table(fuzzed, game, players, options=options))
        table = tables[-1]
        turn = table.turn()
        case.path_parameters["session_id"] = table.id
        if isinstance(case.body, dict):
            case.body["step"] = turn["step"]
        statuses[send(fuzzed, case, table.tokens[turn["waiting_for"][0]]).status_code] += 1
        if statuses.total() % 6 == 0 and table.turn()["status"] == "playing":
            table.skip()

    check()

    assert statuses[200] and statuses[409] and statuses[422], statuses
