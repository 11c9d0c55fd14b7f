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

from tests.server.site.test_contract import DOCUMENT
from tests.support.servers import ThreadServer
from tests.support.table import Table, bearer, fresh_key, new_pack, questions

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
# A stream never ends, and a webhook would be sent to whatever address was made up.
LEFT_OUT = ("stream_turns", "submit", "create_webhook")
OPERATIONS = {
    operation["operationId"]: (path, method.upper())
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}
SCHEMA = schemathesis.openapi.from_dict(DOCUMENT)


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
    with ThreadServer(url, rate_limits="off", max_match_games=2) as server:
        server.key = server.new_key()
        yield server


def cases(operation, modes=(GenerationMode.POSITIVE, GenerationMode.NEGATIVE)):
    first, *others = (operation.as_strategy(generation_mode=mode) for mode in modes)
    return first | others[0] if others else first


def send(server, case, token):
    return case.call_and_validate(base_url=server.url, headers=bearer(token) | fresh_key(), checks=CHECKS)


@pytest.mark.parametrize("name", [name for name in OPERATIONS if name not in LEFT_OUT])
def test_an_operation_keeps_to_the_contract(fuzzed, name):
    path, method = OPERATIONS[name]
    table = Table(fuzzed, "suit-quiz", 2, key=fuzzed.key, joining="open")
    if name in ("get_replay", "create_rematch"):
        table.post("finish")
    real = {"session_id": table.id, "player_id": "p2", "game": "one-word"}
    real["pack_id"] = new_pack(fuzzed, "questions", questions(), fuzzed.key)["id"]

    @examples(8)
    @given(case=cases(SCHEMA[path][method]))
    def check(case):
        case.path_parameters.update({each: real[each] for each in case.path_parameters or () if each in real})
        with suppress(AttributeError):
            case.query.pop("wait", None)
        send(fuzzed, case, table.tokens["host"] if name in ("get_me", "create_stream_ticket") else fuzzed.key)

    check()


@pytest.mark.parametrize(
    ("game", "players", "options"),
    [("one-word", 4, {"ask_another": True}), ("bowl-memory", 2, {"objects": "own"}), ("suit-quiz", 3, {})],
)
def test_made_up_submissions_reach_live_games(fuzzed, game, players, options):
    """Each takes its step and its token from a live turn, as a link would, and the game is moved on regardless."""
    path, method = OPERATIONS["submit"]
    own = {"$ref": f"#/components/schemas/{game.title().replace('-', '')}Submission"}
    components = {**DOCUMENT["components"], "schemas": {**DOCUMENT["components"]["schemas"], "Submission": own}}
    operation = schemathesis.openapi.from_dict({**DOCUMENT, "components": components})[path][method]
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
