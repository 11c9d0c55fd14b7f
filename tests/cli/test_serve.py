"""Running a server: probes, metrics, logs, stopping, backups and the welcome."""

import json
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import ifaddr
import pytest
from sqlalchemy import text

from app.cli.errors import CommandError, load_settings
from app.cli.serve import _welcome
from app.settings import Settings
from tests.support import postgres
from tests.support.operating import metric, own_server, parlour, samples
from tests.support.paths import ROOT
from tests.support.servers import ForkedServer, ProcessServer, ThreadServer, eventually
from tests.support.table import Table, bearer, legal_move, ok, refused

TOGETHER = {"pace": "together"}
TURN = "/v1/sessions/{session_id}/turn"


def test_without_its_database_a_server_is_healthy_and_not_ready(cluster):
    with postgres.Cluster() as own, ThreadServer(own.new_database()) as server:
        ok(server.http.get("/readyz"))
        own.stop()
        eventually(lambda: not server.http.get("/readyz").is_success)
        refused(server.http.get("/readyz"), 503, "unavailable")
        ok(server.http.head("/healthz"))
        own.start()
        eventually(lambda: server.http.get("/readyz").is_success)


def test_metrics_count_by_route_template(tmp_path):
    with own_server(tmp_path) as server:
        for table in (Table(server, "one-word", 3), Table(server, "one-word", 3)):
            table.turn("p1")
            server.http.get(f"/v1/sessions/{table.id}/turn")
            server.http.get(f"/nowhere/{table.id}")
        counted = {(s.labels["route"], s.labels["status"]): s.value for s in samples(server) if "status" in s.labels}
        assert counted[TURN, "200"] == counted[TURN, "401"] == counted["none", "404"] == 2
        assert metric(server, "parlour_request_seconds_bucket", route=TURN, le="+Inf") == 4
        assert metric(server, "parlour_request_seconds_sum", route=TURN) > 0
        assert "ses_" not in server.http.get("/metrics").text


def test_metrics_need_a_key_in_keys_mode_or_their_own_token(tmp_path):
    with own_server(tmp_path, access="keys") as server:
        key = server.new_key()
        seat = Table(server, "one-word", key=key).tokens["host"]
        assert [server.http.get("/metrics", headers=bearer(t)).status_code for t in (None, seat, key)] == [
            401,
            403,
            200,
        ]
    with own_server(tmp_path, access="keys", metrics_token="watcher") as server:
        tried = (None, key, "watcher")
        assert [server.http.get("/metrics", headers=bearer(t)).status_code for t in tried] == [401, 401, 200]


def test_any_worker_gives_the_total_of_all(tmp_path):
    with ProcessServer(f"sqlite:///{tmp_path}/parlour.db", "--workers", "2", log_level="debug") as server:
        server.http.headers["Connection"] = "close"
        sent = 0

        def both_have_served():
            nonlocal sent
            sent += len([ok(server.http.get("/healthz")) for _ in range(5)])
            return len({line["pid"] for line in log_of(server) if line.get("route") == "/healthz"}) == 2

        eventually(both_have_served)
        eventually(lambda: metric(server, "parlour_requests_total", route="/healthz") == sent)
        assert {metric(server, "parlour_requests_total", route="/healthz") for _ in range(10)} == {sent}
        assert metric(server, "parlour_workers") == 2

        os.kill(log_of(server)[-1]["pid"], signal.SIGKILL)
        eventually(lambda: sum(line["message"] == "starting" for line in log_of(server)) == 3)
        replacement = [line["pid"] for line in log_of(server) if line["message"] == "starting"][-1]
        eventually(lambda: ok(server.http.get("/v1/games")) and log_of(server)[-1]["pid"] == replacement)
        eventually(lambda: metric(server, "parlour_workers") == 2)
        assert metric(server, "parlour_requests_total", route="/healthz") == sent


def log_of(server):
    return [json.loads(line) for line in server.output().split("\n")[:-1] if line.startswith("{")]


def test_logs_name_requests_and_hold_no_secret_even_in_a_traceback(new_database):
    with ForkedServer(new_database(), log_level="debug") as server:
        key = server.new_key("Marker School")
        seats = [{"name": f"Marker {n}", "external_id": f"marker-{n}"} for n in range(2)]
        table = Table(server, "bowl-memory", seats, key=key)
        table.skip_to("recall")
        writer = table.turn()["waiting_for"][0]
        ticket = ok(table.post("stream-tickets", who=writer), 201)
        with server.http.stream("GET", ticket["url"]) as stream:
            given = stream.headers["x-request-id"]
        server.http.get(f"/v1/sessions/{key}/turn?name=Marker", headers={"X-Request-Id": 'Marker "here"'})
        server.http.get(f"/Marker/{key}", headers={"X-Request-Id": key})

        # The database's own error now quotes the note: on PostgreSQL by itself, as it does any row that it refuses.
        sqlite = "CREATE TRIGGER t BEFORE INSERT ON moves BEGIN SELECT RAISE(ABORT, 'marker note'); END"
        spoil = sqlite if server.database_url.startswith("sqlite") else "ALTER TABLE moves ADD CHECK (false) NOT VALID"
        server.transaction(lambda connection: connection.exec_driver_sql(spoil), writing=True)
        failed = table.submit(writer, "note", text="marker note", headers={"X-Request-Id": "from-the-proxy"})
        assert (failed.status_code, failed.headers["x-request-id"]) == (500, "from-the-proxy")

        output, lines = server.output(), log_of(server)
        for secret in ("marker", key, ticket["ticket"], *table.tokens.values()):
            assert secret.lower() not in output.lower()
        assert len(lines) == len(output[output.index("{") :].splitlines())
        streamed = next(line for line in lines if line.get("request_id") == given)
        assert (streamed["route"], streamed["status"], streamed["session_id"]) == (f"{TURN}/stream", 200, table.id)
        crash = next(line for line in lines if line["message"] == "a request failed")
        assert (crash["request_id"], crash["errors"][0]["type"]) == ("from-the-proxy", "IntegrityError")
        assert any(place.startswith("app.server.sessions.writing.writer:") for place in crash["errors"][0]["traceback"])


def test_sigterm_ends_streams_at_once_and_answers_every_queued_move(new_database):
    url = new_database()
    with ForkedServer(url, shutdown_delay_seconds=1) as server, ThreadPoolExecutor(8) as pool:
        table = Table(server, "suit-quiz", 6, options=TOGETHER)
        turns = {who: table.turn(who) for who in table.players}

        def move(who):
            return table.post("submissions", {"step": turns[who]["step"], "action": legal_move(turns[who])}, who)

        def while_the_writer_is_held(connection):
            connection.execute(text("UPDATE sessions SET version = version"))
            with table.stream() as stream:
                next(stream)
                poll = pool.submit(table.get, "turn", "p1", after=turns["p1"]["cursor"], wait=30)
                moves = [pool.submit(move, who) for who in table.players]
                eventually(lambda: metric(server, "parlour_listeners") == 2)
                server.process.terminate()
                eventually(lambda: server.http.get("/readyz").status_code == 503)
                assert list(stream) == []  # it ends in good order, and waits for no move
            assert ok(poll.result())["cursor"] == turns["p1"]["cursor"]
            assert not any(each.done() for each in moves)
            return moves

        answered = [ok(each.result()) for each in server.transaction(while_the_writer_is_held, writing=True)]
        assert server.process.wait(30) == 0
        assert [line["message"] for line in log_of(server) if "route" not in line] == [
            "starting",
            "stopping",
            "stopped",
        ]
    with ThreadServer(url) as table.server:
        assert [table.turn(who)["cursor"] for who in table.players] == [turn["cursor"] for turn in answered]
        assert sum(event["type"] == "moved" for event in table.events()) == 6


def test_a_backup_taken_during_play_restores(tmp_path):
    url, copy = f"sqlite:///{tmp_path}/parlour.db", tmp_path / "backups" / "it's monday.db"
    assert "There is no database" in parlour(url, "backup", copy, fails=True)
    with ThreadServer(url, rate_limits="off") as server, ThreadPoolExecutor(1) as pool:
        key = server.new_key()
        table = Table(server, "one-word", 4, key=key)
        table.skip_to("clues")
        before, busy = table.turn("p2"), Table(server, "one-word", 3)
        assert "No such file" in parlour(url, "backup", copy, fails=True)
        copy.parent.mkdir()
        backup = pool.submit(parlour, url, "backup", copy, cold=True)
        while not backup.done():
            ok(busy.post("pause"))
            ok(busy.post("resume"))
        assert "Sessions in it: 2" in backup.result()
        ok(table.call("DELETE"), 204)
        assert "exists already" in parlour(url, "backup", copy, fails=True)
    assert [(each.name, each.stat().st_mode & 0o777) for each in copy.parent.iterdir()] == [(copy.name, 0o600)]

    restored = copy.rename(tmp_path / "restored.db")
    with ThreadServer(f"sqlite:///{restored}", clock=server.clock) as table.server:
        busy.server = table.server
        assert table.turn("p2") == before
        assert ok(table.call("GET", headers=bearer(key)))["id"] == table.id
        assert table.play()["status"] == "finished"
        assert (busy.turn()["status"] == "paused") == (busy.events()[-1]["type"] == "paused")


def test_the_welcome_gives_the_address_that_phones_can_reach(monkeypatch):
    def adapter(name, *addresses):
        return ifaddr.Adapter(name, name, [ifaddr.IP(address, 24, name) for address in addresses])

    adapters = [adapter("lo", "127.0.0.1"), adapter("docker0", "172.17.0.1")]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert "no network address" in _welcome(Settings(host="0.0.0.0"), 8000)
    adapters.append(adapter("wlan0", "192.0.2.14", ("fe80::1", 0, 3)))
    assert "open http://192.0.2.14:8000/play (" in _welcome(Settings(host="0.0.0.0"), 8000)
    assert "open http://192.0.2.14:8000/play (" in _welcome(Settings(host="::"), 8000)
    assert "192.0.2.14" not in _welcome(Settings(), 8000)


@pytest.mark.parametrize(("name", "value"), [("TRUSTED_PROXIES", "*"), ("RETENTION_DAYS", "0"), ("PORT", "http")])
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"PARLOUR_{name}", value)
    with pytest.raises(CommandError, match=f"^PARLOUR_{name}: "):
        load_settings()


def test_the_port_that_kubernetes_sets_for_a_service_is_ignored(monkeypatch, tmp_path):
    monkeypatch.setenv("PARLOUR_PORT", "tcp://127.0.0.1:80")
    assert load_settings().port == 8000
    assert "up to date" in parlour(f"sqlite:///{tmp_path}/parlour.db", "migrate")


def test_the_manual_lists_every_setting_with_its_default():
    manual = "".join((ROOT / "docs/running" / page).read_text() for page in ("deploying.md", "limits.md"))
    listed = dict(re.findall(r"^\| `PARLOUR_(\w+)` \| (.*?) \|", manual, re.MULTILINE))
    assert set(listed) == {name.upper() for name in Settings.model_fields}
    for name, field in Settings.model_fields.items():
        if field.default not in (None, ""):
            assert listed[name.upper()].lower() == f"`{field.default}`".lower()
