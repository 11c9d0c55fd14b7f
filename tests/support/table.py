"""A session as its callers meet it over HTTP."""

import json
import time
import uuid
from contextlib import contextmanager

from tests.support.servers import eventually


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def fresh_key():
    return {"Idempotency-Key": str(uuid.uuid4())}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def refused(response, status, code):
    assert (response.status_code, response.json().get("code")) == (status, code), response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()


class Resource:
    """A session or a lesson. Callers are named by their player ids, and `host`.

    Set `server` to go on through another node.
    """

    collection: str

    @classmethod
    def existing(cls, server, resource_id, tokens):
        found = cls.__new__(cls)
        found.server, found.id, found.tokens = server, resource_id, tokens
        return found

    def call(self, method, path="", who="host", headers=None, **options):
        url = f"{self.collection}/{self.id}/{path}".rstrip("/")
        return self.server.http.request(method, url, headers=bearer(self.tokens[who]) | (headers or {}), **options)

    def get(self, path="", who="host", **params):
        return self.call("GET", path, who, params=params)

    def post(self, path, body=None, who="host", headers=None):
        return self.call("POST", path, who, headers, json=body)

    @contextmanager
    def _stream(self, path, who):
        url = f"{self.collection}/{self.id}/{path}"
        with self.server.http.stream("GET", url, headers=bearer(self.tokens[who])) as response:
            assert response.status_code == 200
            yield (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))


class Table(Resource):
    collection = "/v1/sessions"

    def __init__(self, server, game, players=0, *, key=None, start=True, **body):
        """`players` is a number, or a list of seats."""
        self.server = server
        seats = [{"name": f"Player {n + 1}"} for n in range(players)] if isinstance(players, int) else players
        request = {"game": game, **({"players": seats} if seats else {}), **body}
        self.created = ok(server.http.post("/v1/sessions", json=request, headers=bearer(key)), 201)
        self.id, self.code = self.created["session"]["id"], self.created["session"]["code"]
        self.tokens = {"host": self.created["host_token"]} | {s["player_id"]: s["token"] for s in self.created["seats"]}
        if start and seats:
            ok(self.post("start"))

    @property
    def players(self):
        return [who for who, token in self.tokens.items() if who.startswith("p") and token]

    def turn(self, who="host"):
        return ok(self.get("turn", who))

    def submit(self, who, type, *, step=None, headers=None, **fields):
        body = {"step": step or self.turn(who)["step"], "action": {"type": type, **fields}}
        return self.post("submissions", body, who, headers)

    def move(self, who, type, **fields):
        return ok(self.submit(who, type, **fields))

    def skip(self, player_id=None):
        return ok(self.post("skip", {"step": self.turn()["step"], "player_id": player_id}))

    def skip_to(self, phase):
        while (now := self.turn())["phase"] != phase:
            assert now["status"] == "playing"
            self.skip()

    def join(self, name, role="player"):
        seat = ok(self.server.http.post("/v1/join", json={"code": self.code, "name": name, "role": role}), 201)
        self.tokens[seat["player_id"]] = seat["token"]
        return seat["player_id"]

    def events(self, who="host"):
        events, page = [], {"next": 0}
        while page["next"] is not None:
            page = ok(self.get("events", who, after=page["next"], limit=1000))
            events += page["items"]
        return events

    def stream(self, who="host"):
        """An iterator of the turns that arrive."""
        return self._stream("turn/stream", who)

    def play(self, choose=None, until=lambda turn: False):
        """Play on with legal moves, each made from its caller's own turn, until the game is over."""
        bots = {player["player_id"] for player in ok(self.get())["players"] if player["bot"]}
        give_up = time.monotonic() + 300
        while (now := self._turn_after(bots))["status"] == "playing" and not until(now):
            assert time.monotonic() < give_up, f"nobody here can move for {now['waiting_for']}"
            for who in [each for each in now["waiting_for"] if self.tokens.get(each)] or self.players:
                if (turn := self._turn_after(bots, who))["actions"]:
                    action = (choose or legal_move)(turn)
                    ok(self.post("submissions", {"step": turn["step"], "action": action}, who))
        return now

    def _turn_after(self, bots, who="host"):
        """House bots move in the background. Until they have, they may take what a turn offers, or close its step."""

        def settled():
            turn = self.turn(who)
            return turn if turn["status"] != "playing" or bots.isdisjoint(turn["waiting_for"]) else None

        return eventually(settled)


def legal_move(turn):
    view, me, kind = turn["view"], turn["you"]["player_id"], turn["actions"][0]
    if "ready" in turn["actions"]:
        return {"type": "ready"}
    fields = {
        "bring": lambda: {"objects": [{"name": f"thing {me} {n}"} for n in range(view["needed"])]},
        "take": lambda: {"object_ids": [each["id"] for each in view["table"][: view["needed"]]]},
        "note": lambda: {"text": "a green button, a small key"},
        "hide": lambda: {"object_id": view["bowl"][0]["id"]},
        "guess": lambda: {"word": "lantern"} if turn["game"] == "one-word" else {"text": "button"},
        "choose": lambda: {"number": view["numbers"][0]},
        "clues": lambda: {"words": [f"{me[1:]}{n}00" for n in range(view["clues_needed"])]},
        "answer": lambda: {"option": 0},
        "swap": lambda: {"position": 0},
    }
    return {"type": kind, **fields[kind]()}


def questions(count=5):
    """Questions whose right option starts with `right`."""
    return [
        {"text": f"Question {n}?", "options": [f"right {n}", f"no {n}a", f"no {n}b", f"no {n}c"], "answer": 0}
        for n in range(count)
    ]


def new_pack(server, kind, items, key=None):
    body = {"kind": kind, "language": "en", "title": "Test pack", kind: items}
    return ok(server.http.post("/v1/packs", json=body, headers=bearer(key)), 201)
