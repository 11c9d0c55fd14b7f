"""A match as its owner and its agents meet it over HTTP."""

import json

from tests.support.servers import eventually
from tests.support.table import bearer, legal_move, ok

AGENT, SKILLED, RANDOM = {"name": "Mine"}, {"bot": "skilled"}, {"bot": "random"}


def request(game="one-word", players=(SKILLED,) * 3, games=2, **fields):
    return {"game": game, "players": list(players), "games": games, "seed": "s", **fields}


class Batch:
    """Callers are `owner`, or an agent's number. Set `server` to go on through another node."""

    def __init__(self, server, *given, key=None, **fields):
        self.server = server
        self.created = ok(server.http.post("/v1/matches", json=request(*given, **fields), headers=bearer(key)), 201)
        self.id = self.created["match"]["id"]
        self.tokens = {"owner": self.created["match_token"]}
        self.tokens.update(enumerate(each["token"] for each in self.created["agents"]))

    @classmethod
    def existing(cls, server, match_id, tokens):
        match = cls.__new__(cls)
        match.server, match.id, match.tokens = server, match_id, tokens
        return match

    def call(self, method, path="", who="owner", headers=None, **options):
        url = path if path.startswith("/") else f"/v1/matches/{self.id}/{path}".rstrip("/")
        return self.server.http.request(method, url, headers=bearer(self.tokens[who]) | (headers or {}), **options)

    def get(self, path="", who="owner", **params):
        return self.call("GET", path, who, params=params)

    def turns(self, who=0, wait=20, **params):
        return ok(self.get("turns", who, wait=wait, **params))

    def turn(self, who=0, **params):
        return self.turns(who, **params)["items"][0]["turn"]

    def submit(self, turn, action, who=0, headers=None):
        body = {"step": turn["step"], "action": action}
        return self.call("POST", f"/v1/sessions/{turn['session_id']}/submissions", who, headers, json=body)

    def play(self, agent=legal_move, who=0):
        while items := self.turns(who)["items"]:
            for item in items:
                ok(self.submit(item["turn"], agent(item["turn"]), who))
        return self.standings()

    def standings(self):
        eventually(lambda: ok(self.get())["status"] == "finished")
        return ok(self.get("standings"))

    def moves(self, kind=None, **params):
        response = self.get("moves", **params)
        assert (response.status_code, response.headers["content-type"]) == (200, "application/jsonl")
        lines = [json.loads(line) for line in response.content.splitlines()]
        return [line for line in lines if kind in (None, line["type"])]


def row(standings, name="Mine"):
    return next(each for each in standings["players"] if each["name"] == name)


def faults(standings, name="Mine"):
    counts = {each: row(standings, name)[each] for each in ("invalid_moves", "skipped_moves", "timeouts", "aborted")}
    return {each: count for each, count in counts.items() if count}
