"""Past a limit the refusal is clear, and nothing is changed."""

import json
import random
import re
import select
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from app.server.access.rates import LeakyBuckets
from tests.server.sessions.nodes.support import writer_held
from tests.support.operating import connect, head, last_words, metric, own_server, read_to_end
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, legal_move, ok, refused

MIB = 1024 * 1024


def padded(size):
    return b'{"game": "one-word"}'.ljust(size)


def in_chunks(body):
    return (body[start : start + 50_000] for start in range(0, len(body), 50_000))


@pytest.mark.parametrize("sent", [bytes, in_chunks])
def test_a_body_may_be_a_mebibyte_and_no_more(server, sent):
    ok(server.http.post("/v1/sessions", content=sent(padded(MIB))), 201)
    table = Table(server, "one-word", 3)
    for path in ("/v1/sessions", f"/v1/sessions/{table.id}/submissions"):
        response = server.http.post(path, content=sent(padded(MIB + 1)), headers=bearer(table.tokens["p1"]))
        assert str(MIB) in refused(response, 413, "too_large")["detail"]


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("path", "limit"), [("/v1/sessions", MIB), ("/v1/packs/import?language=en", 10 * MIB)])
def test_a_large_body_is_refused_before_its_end(server, path, limit, chunked):
    with connect(server) as connection:
        if chunked:
            connection.sendall(head("POST", path, None, "Transfer-Encoding: chunked") + b"%x\r\n" % 2**32)
            connection.sendall(b" " * (limit + 1))
        else:
            connection.sendall(head("POST", path, None, f"Content-Length: {limit + 1}"))
        assert connection.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize(
    "value",
    [
        r'"a\u0000b"',
        r'{"a\u0000": 1}',
        r'"\ud800"',
        r'{"\udc00": 1}',
        "NaN",
        "-Infinity",
        "1e999",
        str(2**63),
        pytest.param("9" * 5000, id="5000 digits"),
        pytest.param("[" * 31 + "]" * 31, id="33 deep"),
        pytest.param("[" * 200_000 + "]" * 200_000, id="200,000 deep"),
    ],
)
def test_what_a_database_cannot_store_is_refused(server, value):
    key = bearer(server.new_key())
    body = b'{"game": "one-word", "metadata": {"x": %b}}' % value.encode()
    for sent in (body, in_chunks(body)):
        refused(server.http.post("/v1/sessions", content=sent, headers=key), 422, "invalid_request")
    assert ok(server.http.get("/v1/sessions", headers=key))["items"] == []


def test_what_is_just_within_the_limits_is_stored_as_it_came(server):
    metadata = {"deep": json.loads("[" * 30 + "]" * 30), "large": 2**63 - 1, "pair": "\U0001f600"}
    assert ok(Table(server, "one-word", metadata=metadata).get())["metadata"] == metadata


def test_bad_text_is_refused_in_names_moves_and_addresses(server):
    table = Table(server, "one-word", 3)
    for text in (rb"a\u0000", rb"\ud83d", b"\xff", b"x" * 81):
        join = b'{"code": "%b", "role": "spectator", "name": "%b"}' % (table.code.encode(), text)
        refused(server.http.post("/v1/join", content=join), 422, "invalid_request")
        move = b'{"step": "s", "action": {"type": "guess", "word": "%b"}}' % text
        refused(table.call("POST", "submissions", "p1", content=move), 422, "invalid_request")
    for path in ("/v1/sessions/a%00", "/v1/sessions?after=%00"):
        refused(server.http.get(path, headers=bearer(table.tokens["host"])), 422, "invalid_request")


def test_a_full_queue_refuses_at_once_and_what_was_queued_lands(new_database):
    with ThreadServer(new_database(), max_queued_moves=2) as server, ThreadPoolExecutor(8) as pool:
        table = Table(server, "suit-quiz", 8, options={"pace": "together"})
        turns = {who: table.turn(who) for who in table.players}

        def move(who):
            return table.post("submissions", {"step": turns[who]["step"], "action": legal_move(turns[who])}, who)

        with writer_held(server, pool):
            moves = {who: pool.submit(move, who) for who in table.players[1:]}
            eventually(lambda: sum(each.done() for each in moves.values()) == 5)
            assert metric(server, "parlour_queued_moves") == 2
        turned_away = [who for who, each in moves.items() if each.result().status_code != 200]
        assert len(turned_away) == 5
        for who in turned_away:
            refused(moves[who].result(), 503, "unavailable")
            assert moves[who].result().headers["retry-after"] == "1"
            assert table.turn(who)["step"] == turns[who]["step"]
            ok(move(who))


def test_a_session_takes_a_limited_number_of_moves(tmp_path):
    with own_server(tmp_path, max_moves_per_session=3) as server:
        table = Table(server, "one-word", 3, start=False)
        refused(table.post("players", {"name": "One too many"}), 409, "too_many_moves")


def statuses(count, send):
    return [send().status_code for _ in range(count)]


def test_a_token_that_floods_waits_and_nobody_else_does(tmp_path):
    with own_server(tmp_path, token_requests_per_minute=6, address_requests_per_minute=3) as server:
        table = Table(server, "one-word", 3)
        assert statuses(7, lambda: table.get("turn", "p1")) == [200] * 6 + [429]
        response = table.call("GET", "turn", "p1", {"Origin": "https://school.example"})
        refused(response, 429, "rate_limited")
        assert (response.headers["retry-after"], response.headers["access-control-allow-origin"]) == ("10", "*")
        assert statuses(6, lambda: table.get("turn", "p2")) == [200] * 6
        server.clock.advance(10)
        assert statuses(2, lambda: table.get("turn", "p1")) == [200, 429]


@pytest.mark.parametrize(
    "send",
    [
        lambda table, n: table.server.http.get("/v1/games"),
        lambda table, n: table.server.http.get("/v1/games", headers=bearer(f"seat_{n}")),
        lambda table, n: table.server.http.get("/v1/me", headers=bearer(f"key_{n}")),
        lambda table, n: table.server.http.get(f"/v1/sessions/{n}/turn", headers=bearer(table.tokens["p2"])),
        lambda table, n: table.server.http.get("/v1/me", headers=bearer(" " * (n + 1) + table.tokens["p2"])),
    ],
    ids=["no token", "unchecked tokens", "made-up tokens", "made-up sessions", "a token respelt"],
)
def test_anyone_else_is_counted_by_address_and_players_there_play_on(tmp_path, send):
    with own_server(tmp_path, address_requests_per_minute=6) as server:
        table = Table(server, "one-word", 3)
        table.turn("p1")
        assert [send(table, n).status_code == 429 for n in range(7)] == [False] * 5 + [True] * 2
        assert table.turn("p1")["status"] == "playing"
        assert ok(server.http.get("/healthz")) == ok(server.http.get("/readyz")) == {"status": "ok"}


def test_a_key_has_an_allowance_in_each_of_its_sessions(tmp_path):
    with own_server(tmp_path, token_requests_per_minute=3) as server:
        key = server.new_key()
        for table in [Table(server, "one-word", key=key) for _ in range(3)]:
            assert statuses(4, lambda table=table: table.call("GET", headers=bearer(key))) == [200, 200, 200, 429]
        refused(server.http.get("/v1/sessions", headers=bearer(key)), 429, "rate_limited")


def join(server, code, address=None, name=None):
    body = {"code": code, "name": name or uuid.uuid4().hex}
    return server.http.post("/v1/join", json=body, headers={"X-Forwarded-For": address} if address else {})


def test_guessing_codes_ends_in_refusals_that_tell_nothing(tmp_path):
    with own_server(tmp_path, wrong_codes_per_hour=3) as server:
        table = Table(server, "suit-quiz")
        assert statuses(5, lambda: join(server, table.code)) == [201] * 5
        # Nobody has been named as a proxy, so a forwarded address changes nothing.
        assert [join(server, "000000", f"192.0.2.{n}").status_code for n in range(4)] == [404, 404, 404, 429]
        right, wrong = join(server, table.code), join(server, "000000")
        assert refused(right, 429, "rate_limited") == wrong.json()
        server.clock.advance(int(right.headers["retry-after"]))
        ok(join(server, table.code), 201)


@pytest.mark.parametrize(("proxies", "believed"), [("10.0.0.1, 127.0.0.0/8", True), ("10.0.0.1", False), ("", False)])
def test_forwarded_addresses_and_schemes_are_believed_from_a_named_proxy_alone(tmp_path, proxies, believed):
    with own_server(tmp_path, wrong_codes_per_hour=1, trusted_proxies=proxies) as server:
        created = server.http.post("/v1/sessions", json={"game": "one-word"}, headers={"X-Forwarded-Proto": "https"})
        assert ok(created, 201)["host_url"].startswith("https://" if believed else "http://")
        assert join(server, "000000", "2001:db8::1").status_code == 404
        assert join(server, "000000", "192.0.2.7, 2001:db8::2").status_code == 429  # its own claim, in the same /64
        assert join(server, "000000", "192.0.2.7").status_code == (404 if believed else 429)


def test_rates_can_be_turned_off(tmp_path):
    tight = {"token_requests_per_minute": 1, "address_requests_per_minute": 1, "wrong_codes_per_hour": 1}
    with own_server(tmp_path, rate_limits="off", **tight) as server:
        table = Table(server, "one-word", 3)
        assert statuses(3, lambda: table.get()) + statuses(3, lambda: join(server, "000000")) == [200] * 3 + [404] * 3


def test_300_pupils_behind_one_address_join_and_play_at_one_instant(tmp_path):
    """The clock stands still, so no allowance refills."""
    with own_server(tmp_path) as server, connect(server) as pictures:
        table, mistypes = Table(server, "suit-quiz", options={"pace": "together"}), random.Random(1)
        for number in range(300):
            for _ in range(mistypes.choice([0, 1, 2])):
                refused(join(server, "000000"), 404, "not_found")
            table.join(f"Pupil {number}")
        ok(table.post("start"))
        for who in table.players:
            turn = table.turn(who)
            ok(table.post("submissions", {"step": turn["step"], "action": legal_move(turn)}, who))
            pictures.sendall(head("GET", "/v1/pictures/cards/oros-1.svg") * 10)
            received = b""
            while received.count(b"</svg>") < 10:
                received += pictures.recv(65536)
                assert b"HTTP/1.1 4" not in received
        assert metric(server, "parlour_requests_total", status="429") == 0


def test_the_table_of_callers_is_bounded_and_remembers_one_who_keeps_calling():
    allowances = LeakyBuckets(1, 60_000, capacity=100)
    assert allowances.spend("flooder", 1, 0) == 0
    for caller in range(1000):
        allowances.spend(caller, 1, 0)
        assert allowances.spend("flooder", 1, 0) == 60
        assert len(allowances) <= 100


def test_a_token_has_a_limited_number_of_streams_and_polls(tmp_path):
    with own_server(tmp_path, max_streams_per_token=2) as server, ExitStack() as opened:
        table = Table(server, "one-word", 3)
        path, cursor = f"/v1/sessions/{table.id}/turn", table.turn("p1")["cursor"]
        ticket = ok(table.post("stream-tickets", who="p1"), 201)["url"]
        first = opened.enter_context(table.stream("p1"))
        assert next(first)
        with connect(server) as poll:
            poll.sendall(head("GET", f"{path}?after={cursor}&wait=30", table.tokens["p1"]))
            eventually(lambda: metric(server, "parlour_listeners") == 2)
            for response in (table.get("turn", "p1", after=cursor, wait=30), server.http.get(ticket)):
                refused(response, 429, "rate_limited")
            assert table.turn("p1")["cursor"] == cursor
            another = opened.enter_context(table.stream("p2"))
            assert next(another)
        eventually(lambda: metric(server, "parlour_listeners") == 2, 20)  # well before the poll's own 30 s
        assert next(opened.enter_context(table.stream("p1")))


def test_an_agent_has_a_limited_number_of_polls_and_its_moves_pay_for_them(tmp_path):
    with own_server(tmp_path, max_streams_per_token=1, token_requests_per_minute=50) as server:

        def new_agent(**terms):
            created = ok(server.http.post("/v1/matches", json=terms), 201)
            return f"/v1/matches/{created['match']['id']}/turns", created["agents"][0]["token"]

        bots = [{"bot": "random"}] * 2
        path, token = new_agent(game="one-word", games=5, seed="polls", players=[{"name": "Mine"}, *bots])
        polls = 0
        while (page := ok(server.http.get(path, params={"wait": 30}, headers=bearer(token))))["status"] != "finished":
            polls += 1
            for turn in (item["turn"] for item in page["items"]):
                move = {"step": turn["step"], "action": legal_move(turn)}
                ok(server.http.post(f"/v1/sessions/{turn['session_id']}/submissions", json=move, headers=bearer(token)))
        assert polls > 50

        path, token = new_agent(game="one-word", games=1, players=[{"name": "Mine"}, {"name": "Absent"}, *bots])
        with ExitStack() as opened:
            waiting = [opened.enter_context(connect(server)) for _ in range(34)]
            for connection in waiting:
                connection.sendall(head("GET", f"{path}?wait=30", token))
            answered, _, _ = select.select(waiting, [], [], 20)
            assert [connection.recv(12) for connection in answered] == [b"HTTP/1.1 429"]


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    with own_server(tmp_path_factory.mktemp("database"), client_timeout_seconds=0.4, rate_limits="off") as server:
        yield server


@pytest.mark.parametrize(
    "start",
    [
        b"GET /v1/games HTTP/1.1\r\nX-Slow: ",
        head("POST", "/v1/sessions", None, "Content-Length: 10000"),
        head("POST", "/v1/sessions", None, "Transfer-Encoding: chunked") + b"ffff\r\n",
    ],
    ids=["headers", "body", "chunks"],
)
def test_a_request_that_trickles_in_is_timed_out(impatient, start):
    with connect(impatient) as connection:
        connection.sendall(start)
        connection.settimeout(0.05)
        for _ in range(400):
            with suppress(TimeoutError):
                assert connection.recv(12) == b"HTTP/1.1 408"
                break
            connection.sendall(b" ")
        connection.settimeout(30)
        assert last_words(connection) == (408, "too_slow")


def test_a_silent_connection_is_closed_and_a_quiet_stream_is_not(impatient):
    table = Table(impatient, "one-word", 3)
    with table.stream() as turns:
        next(turns)
        for _ in range(2):
            with connect(impatient) as silent:
                assert read_to_end(silent) == b""
        ok(table.post("pause"))
        assert next(turns)["status"] == "paused"


@pytest.mark.parametrize(
    ("sent", "refusal"),
    [(b"GET / HTTP/1.1\r\nX: " + b"x" * 66_000, (431, "too_large")), (b"Hello?\r\n\r\n", (400, "invalid_request"))],
    ids=["endless headers", "not HTTP"],
)
def test_what_is_no_request_gets_a_problem_too(impatient, sent, refusal):
    with connect(impatient) as connection:
        connection.sendall(sent)
        assert last_words(connection) == refusal


def test_a_stream_that_is_not_read_is_dropped_and_holds_one_turn_meanwhile(impatient):
    table = Table(impatient, "one-word", start=False)
    for number in range(7):
        table.join(f"{number}".ljust(80, "\U0001f600"))
    renames, largest = iter(range(100_000)), 0

    def is_dropped():
        nonlocal largest
        for _ in range(20):
            ok(table.call("PATCH", "players/p1", json={"name": f"Ana {next(renames)}"}))
            connections = list(impatient._server.server_state.connections)
            largest = max(largest, *(each.transport.get_write_buffer_size() for each in connections))
        return metric(impatient, "parlour_listeners") == 0

    with connect(impatient, receive_buffer=2048) as stalled:
        stalled.sendall(head("GET", f"/v1/sessions/{table.id}/turn/stream", table.tokens["p2"]))
        eventually(lambda: metric(impatient, "parlour_listeners") == 1)
        eventually(is_dropped)
    assert 0 < largest < 80_000


def test_a_stream_that_falls_behind_goes_on_in_order_to_the_newest_turn(sqlite_server):
    table = Table(sqlite_server, "one-word", start=False)
    for number in range(7):
        table.join(f"{number}".ljust(80, "\U0001f600"))
    with connect(sqlite_server, receive_buffer=2048) as slow:
        slow.sendall(head("GET", f"/v1/sessions/{table.id}/turn/stream", table.tokens["p2"]))
        received = slow.recv(1)
        for number in range(300):
            ok(table.call("PATCH", "players/p1", json={"name": f"Ana {number}"}))
        while b"Ana 299" not in received:
            received += slow.recv(65536)
    numbers = [int(each) for each in re.findall(rb'"Ana (\d+)"', received)]
    assert numbers == sorted(set(numbers)) and len(numbers) < 300


def test_a_connection_is_kept_between_requests_and_closed_once_it_has_long_been_idle(tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", client_timeout_seconds=0.2) as server:
        with connect(server) as kept:
            kept.sendall(head("GET", "/healthz"))
            assert kept.recv(65536).startswith(b"HTTP/1.1 200")
            with connect(server) as silent:
                assert read_to_end(silent) == b""  # so the limit on a slow request has passed
            kept.sendall(head("GET", "/healthz"))
            assert kept.recv(65536).startswith(b"HTTP/1.1 200")
        server._server.config.timeout_keep_alive = 0.3
        with connect(server) as idle:
            idle.sendall(head("GET", "/healthz"))
            assert read_to_end(idle).count(b"HTTP/1.1") == 1


def test_connections_past_the_limit_are_turned_away(tmp_path):
    with own_server(tmp_path, max_connections=2) as server, connect(server), connect(server), connect(server) as third:
        assert last_words(third) == (503, "unavailable")
