"""A lesson as its teacher and pupils meet it over HTTP."""

from app.contract.times import timestamp
from tests.support.table import Resource, Table, bearer, legal_move, new_pack, ok, questions

DAY = 86_400


def in_seconds(server, seconds):
    return timestamp(server.clock.now() + seconds * 1000)


def roster(count):
    return [{"name": f"Pupil {n + 1}", "external_id": f"id-{n + 1}"} for n in range(count)]


class Lesson(Resource):
    collection = "/v1/lessons"

    def __init__(self, server, game, players=0, *, key=None, start=True, **body):
        """`players` is a number, or a roster. With `start`, all of them are seated."""
        self.server = server
        pupils = roster(players) if isinstance(players, int) else players
        request = {"game": game, **({"players": pupils} if pupils else {}), **body}
        self.created = ok(server.http.post("/v1/lessons", json=request, headers=bearer(key)), 201)
        self.id, self.code = self.created["lesson"]["id"], self.created["lesson"]["code"]
        self.tokens = {"host": self.created["host_token"]} | {s["player_id"]: s["token"] for s in self.created["seats"]}
        if start and pupils:
            ok(self.post("start", {"seat": "all"}))

    @classmethod
    def quiz(cls, server, players=0, *, bank=20, key=None, options=None, **body):
        """A quiz whose right options start with `right`."""
        pack = new_pack(server, "questions", questions(bank), key)
        return cls(server, "suit-quiz", players, key=key, options={"questions": pack["id"], **(options or {})}, **body)

    def patch(self, path="", who="host", **body):
        return self.call("PATCH", path, who, json=body)

    def read(self, who="host"):
        return ok(self.get("", who))

    def results(self):
        return ok(self.get("results"))

    def percents(self):
        return [row["percent"] for row in self.results()["rows"]]

    def join(self, name):
        seat = ok(self.server.http.post("/v1/join", json={"code": self.code, "name": name}), 201)
        self.tokens[seat["player_id"]] = seat["token"]
        return seat

    def me(self, who):
        return ok(self.server.http.get("/v1/me", headers=bearer(self.tokens[who])))

    def table(self, session_id, players=None):
        tokens = self.tokens if players is None else {who: self.tokens.get(who) for who in ("host", *players)}
        return Table.existing(self.server, session_id, tokens)

    def table_of(self, who):
        """The session that a pupil should be in."""
        return self.table(self.me(who)["session_id"])

    def tables(self):
        """The tables of the present round."""
        now = self.read()
        return [
            self.table(each["session_id"], each["players"]) for each in now["tables"] if each["round"] == now["round"]
        ]

    def answer(self, who, right, questions=None):
        """Play a pupil's quiz with so many right answers, to its end or for so many `questions`. Gives their texts."""
        table, asked = self.table_of(who), []
        turn = table.turn(who)
        while turn["actions"] and len(asked) != questions:
            action = {"type": "stand"} if "stand" in turn["actions"] else legal_move(turn)
            if action["type"] == "answer":
                question = turn["view"]["question"]
                asked.append(question["text"])
                action["option"] = [text.startswith("right") for text in question["options"]].index(len(asked) <= right)
            turn = ok(table.post("submissions", {"step": turn["step"], "action": action}, who))
        return asked

    def stream(self):
        """An iterator of the descriptions that arrive."""
        return self._stream("stream", "host")
