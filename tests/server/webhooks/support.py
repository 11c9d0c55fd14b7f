"""A webhook receiver on loopback, and a class that plays the quiz."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.table import Table, bearer, new_pack, ok, questions


class Call(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def event(self):
        return json.loads(self.body)


class Receiver:
    """Answers with `status` and `headers`. While `open` is clear, it keeps callers waiting."""

    def __init__(self):
        self.calls, self.status, self.headers, self.open = [], 204, {}, threading.Event()
        self.open.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                receiver.calls.append(Call(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
                receiver.open.wait(60)
                self.send_response(receiver.status)
                for header in receiver.headers.items():
                    self.send_header(*header)
                self.end_headers()

            def log_message(self, *message):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket.listen(256)
        self._server.handle_error = lambda *caller: None  # a caller that was stopped has hung up
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.open.set()
        self._server.shutdown()
        self._server.server_close()


class Hook:
    def __init__(self, server, url, key=None, **body):
        self.server, self.key = server, key or server.new_key()
        self.created = ok(server.http.post("/v1/webhooks", json={"url": url, **body}, headers=bearer(self.key)), 201)

    def call(self, method, path="", **options):
        url = f"/v1/webhooks/{self.created['id']}{path}"
        return self.server.http.request(method, url, **{"headers": bearer(self.key), **options})

    def log(self, **params):
        return ok(self.call("GET", "/deliveries", params=params))["items"]


def quiz(server, players, key=None, options=None, **body):
    """All at once, on five questions whose options start with `right` or `no`."""
    pack = new_pack(server, "questions", questions(), key)["id"]
    options = {"questions": pack, "pace": "together", **(options or {})}
    return Table(server, "suit-quiz", players, key=key, options=options, **body)


def take_turn(table, who, wrong=(), wrong_option="a"):
    """Answer rightly, but for the questions whose numbers are in `wrong`."""
    turn = table.move(who, "ready")
    while turn["phase"] == "question":
        question = turn["view"]["question"]
        number = int(question["text"][-2])
        wanted = f"no {number}{wrong_option}" if number in wrong else f"right {number}"
        turn = table.move(who, "answer", step=turn["step"], option=question["options"].index(wanted))
    if turn["phase"] == "cards":
        table.move(who, "stand", step=turn["step"])


def rows_of(table):
    return {row["player_id"]: row for row in ok(table.get("results"))["rows"]}
