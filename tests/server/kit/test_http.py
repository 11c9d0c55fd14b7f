"""HTTP as other clients speak it: offers to upgrade, HEAD, and both address families."""

import json
import re
import socket
import subprocess
import time
from shutil import which

import httpx
import pytest

from tests.server.access.test_every_route import World, operations
from tests.support.operating import connect, head, last_words, metric, own_server, read_to_end
from tests.support.servers import eventually
from tests.support.table import Table, bearer, ok

BODY = b'{"game": "one-word"}'
H2C = ("Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAMAAABk")
LAST = head("GET", "/healthz", None, "Connection: close")


def sized(*headers):
    return head("POST", "/v1/sessions", None, *headers, f"Content-Length: {len(BODY)}") + BODY


def chunked(*headers):
    chunks = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in (BODY[:5], BODY[5:], b""))
    return head("POST", "/v1/sessions", None, *headers, "Transfer-Encoding: chunked") + chunks


def statuses(connection):
    return [int(status) for status in re.findall(rb"HTTP/1\.1 (\d+) ", read_to_end(connection))]


@pytest.mark.parametrize("offer", [H2C, ("Connection: upgrade", "Upgrade: websocket")], ids=["h2c", "websocket"])
@pytest.mark.parametrize("packet_bytes", [7, 10_000])
def test_an_offer_to_upgrade_costs_neither_the_body_nor_the_requests_after_it(sqlite_server, offer, packet_bytes):
    sent = sized(*offer) + head("GET", "/v1/games", None, *offer) + chunked(*offer) + sized() + LAST
    with connect(sqlite_server) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for start in range(0, len(sent), packet_bytes):
            connection.sendall(sent[start : start + packet_bytes])
            time.sleep(0.001)
        assert statuses(connection) == [201, 200, 201, 201, 200]


def test_an_offer_on_a_connection_that_closes_keeps_its_body(sqlite_server):
    with connect(sqlite_server) as connection:
        connection.sendall(sized("Connection: Upgrade, close", "Upgrade: h2c") + LAST)
        assert statuses(connection) == [201]


def test_a_body_that_comes_after_an_offer_is_never_taken_for_a_request(sqlite_server):
    with connect(sqlite_server) as connection:
        connection.sendall(
            head("POST", "/v1/sessions", None, *H2C, "Expect: 100-continue", f"Content-Length: {len(LAST)}")
        )
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(LAST + sized("Connection: close"))
        assert statuses(connection) == [422, 201]


def test_a_tunnel_is_refused(sqlite_server):
    with connect(sqlite_server) as connection:
        connection.sendall(head("CONNECT", "/v1/games"))
        assert last_words(connection) == (400, "invalid_request")


@pytest.mark.skipif(not which("curl"), reason="needs curl")
def test_curl_posts_while_it_offers_http2(sqlite_server):
    command = ["curl", "--silent", "--http2", "--data", BODY, f"{sqlite_server.url}/v1/sessions"]
    assert json.loads(subprocess.check_output(command))["session"]["game"] == "one-word"


def test_head_answers_as_get_does_on_every_route(tmp_path):
    with own_server(tmp_path, allow_private_targets=True) as server:
        world = World(server)
        ids = {**world.ids(), "game": "one-word", "code": "HK7M3X", "name": "oros-1"}
        paths = [path.format(**ids) for method, path in operations(server).values() if method == "get"]
        for path in [*paths, "/", "/play", "/docs", "/docs/swagger-ui.css", "/openapi.json", "/metrics", "/nowhere"]:
            answers = []
            for method in ("GET", "HEAD"):
                with server.http.stream(method, path, headers=bearer(world.key)) as response:
                    answers.append((response.status_code, response.headers.get("content-type")))
            assert answers[0] == answers[1], path
        assert server.http.head("/v1/games").headers["content-length"] == str(len(server.http.get("/v1/games").content))
        assert metric(server, "parlour_requests_total", method="HEAD", route="/v1/games", status="200") == 2


def test_head_sends_no_body_and_waits_on_no_stream_or_long_poll(sqlite_server):
    table = Table(sqlite_server, "one-word", 3)
    turn, token = f"/v1/sessions/{table.id}/turn", table.tokens["p1"]
    paths = [f"{turn}/stream", f"{turn}?wait=30&after={table.turn('p1')['cursor']}", "/v1/games"]
    with connect(sqlite_server) as connection:
        connection.settimeout(20)
        connection.sendall(b"".join(head("HEAD", path, token) for path in paths) + LAST)
        *heads, body = read_to_end(connection).split(b"\r\n\r\n")
    assert [each[:12] for each in heads] == [b"HTTP/1.1 200"] * 4
    assert json.loads(body) == {"status": "ok"}
    eventually(lambda: metric(sqlite_server, "parlour_listeners") == 0)


def test_head_is_allowed_only_where_get_is(sqlite_server):
    refusal = sqlite_server.http.head("/v1/join")
    assert (refusal.status_code, refusal.headers["allow"]) == (405, "POST")
    preflight = {"Origin": "https://school.test", "Access-Control-Request-Method": "HEAD"}
    assert sqlite_server.http.options("/v1/games", headers=preflight).status_code == 200


def test_every_address_means_both_families_and_an_ipv4_proxy_is_still_believed(tmp_path):
    with own_server(tmp_path, host="::", access="open", trusted_proxies="127.0.0.1") as server:
        created = server.http.post("/v1/sessions", content=BODY, headers={"X-Forwarded-Proto": "https"})
        assert ok(created, 201)["host_url"].startswith("https://127.0.0.1:")
        ok(httpx.get(f"{server.url.replace('127.0.0.1', '[::1]')}/healthz", trust_env=False))
