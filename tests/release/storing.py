"""Fill a release's database through its own API, with something of every kind that it can store.

`store` gives what a later release is then held to: the tokens, and what each of them read. carrying_on.py takes it up.
"""

import hashlib
import json
from collections import defaultdict

from tests.server.lti.loopback import answer
from tests.server.matches.batch import AGENT, RANDOM, SKILLED, Batch
from tests.server.webhooks.support import Hook, quiz, take_turn
from tests.support.lesson import DAY, Lesson, in_seconds
from tests.support.pictures import drawing, upload
from tests.support.servers import eventually
from tests.support.table import Table, bearer, fresh_key, legal_move, new_pack, ok, questions

OBJECTS = [{"name": f"thing {n}", "traits": ["green"], "aliases": [f"item {n}"]} for n in range(36)]
WORDS = [f"word{n}" for n in range(65)]


def any_move(turn):
    """A legal move, in the example plug-in too."""
    if turn["game"] == "lowest-number":
        return {"type": "bid", "number": int(turn["you"]["player_id"][1:]) + len(turn["view"]["past"])}
    return legal_move(turn)


def read(server, token, path):
    """What a GET gives: its JSON, with links that do not depend on the server's port, or the digest of a file."""
    reply = server.http.get(path, headers=bearer(token))
    assert reply.status_code == 200, reply.text
    if "json" in reply.headers["content-type"]:
        return json.loads(reply.text.replace(f"{server.url}/play", "/play"))
    return hashlib.sha256(reply.content).hexdigest()


def store(server, outside):
    """`server` is a `RemoteServer`, so that even its keys are made by its own release."""
    stock = _Stock(server)
    stock.add_games()
    stock.add_odd_tables()
    stock.add_matches()
    if stock.version >= (1, 1):
        stock.add_lessons()
    stock.add_webhook(outside.receiver)
    stock.add_link(outside.school)
    return stock.with_readings()


class _Stock:
    def __init__(self, server):
        self.server, self.key = server, server.parlour("keys", "create", "school")
        self.version = tuple(map(int, server.parlour("--version").split()[1].split(".")))
        self.kept = {}
        self.tables = []
        self.asked = [(self.key, "/v1/packs"), (self.key, "/v1/matches")]  # (token, path)

    def pack(self, kind, items):
        pack_id = new_pack(self.server, kind, items, self.key)["id"]
        self.asked.append((self.key, f"/v1/packs/{pack_id}"))
        return pack_id

    def picture(self, colour, format="PNG"):
        url = upload(self.server, drawing(colour, format=format), self.key)
        self.asked.append((None, url))
        return url

    def line_ups(self):
        """From 1.1 on the games are short, which keeps the tests of each frozen release quick."""
        words = {"words": self.pack("words", WORDS), "review": False}
        if self.version < (1, 1):
            return [
                ("one-word", 3, "es", {"ask_another": True}),
                ("one-word", 4, "en", words),
                ("bowl-memory", 2, "en", {"objects": "own"}),
                ("bowl-memory", 3, "ro", {"objects": self.pack("objects", OBJECTS), "pick": False, "review": False}),
                ("suit-quiz", 2, "it", {"swaps_per_correct": 2}),
                ("suit-quiz", 2, "en", {"pace": "together", "questions": self.pack("questions", questions(7))}),
                ("suit-quiz", 1, "en", {"variant": "cards"}),
            ]
        photo, diagram = {"image": self.picture("green", "JPEG")}, {"image": self.picture("red"), "image_alt": "Red"}
        objects = self.pack("objects", [each | photo for each in OBJECTS])
        details = diagram | {"explanation": "It says so.", "tags": ["Colours"]}
        bank = self.pack("questions", [each | details for each in questions(7)])
        return [
            ("one-word", 3, "es", {"cards": 2, "ask_another": True, "strict_clues": True, "partial_clues": True}),
            ("one-word", 4, "en", {"cards": 2, "accept_own_guess": True, **words}),
            ("bowl-memory", 2, "ro", {"objects": objects, "captions": False, "review": False}),
            ("bowl-memory", 2, "en", {"objects": "own", "take_back": True, "referee_tools": True}),
            ("suit-quiz", 2, "it", {"questions_per_turn": 2, "questions": bank, "tags": ["colours"]}),
            ("suit-quiz", 2, "en", {"questions_per_turn": 2, "pace": "together", "swaps_per_correct": 2}),
            ("suit-quiz", 1, "en", {"variant": "cards"}),
            ("lowest-number", 3, "en", {"rounds": 2}),
        ]

    def add_games(self):
        """Each game stopped in each phase, before and after a first move, and each line-up at its end."""
        seen = defaultdict(set)
        for game, players, language, options in self.line_ups():
            status = "playing"
            while status == "playing":
                table = Table(self.server, game, players, language=language, options=options, seed="kept", key=self.key)
                status = _play_to_a_new_moment(table, seen[game])
                self.tables.append(table)

    def add_odd_tables(self):
        """A lobby, a pause, an abort with its rematch, and a draft beside a bot, a leaver and a delegated referee."""
        options = {game: {} for game in ("bowl-memory", "one-word", "suit-quiz")}
        if self.version >= (1, 1):
            options |= {"one-word": {"cards": 2}, "suit-quiz": {"questions_per_turn": 1}, "lowest-number": {}}
        for game in options:
            body = {"key": self.key, "options": options[game]}
            rules = {"spectating": "closed", "naming": "host"} if self.version >= (1, 1) else {}
            self.tables.append(Table(self.server, game, 3, start=False, **body, **rules))
            for command in ("pause", "abort"):
                self.tables.append(table := Table(self.server, game, 3, **body))
                ok(table.post(command))
            ok(table.post("rematch"), 201)

        seats = [
            {"name": "Ana", "external_id": "a-1"},
            {"name": "Ștefan"},
            {"name": "Iñigo"},
            {"name": "Bot", **SKILLED},
        ]
        table = Table(
            self.server, "bowl-memory", seats, key=self.key, options={"pick": False}, metadata={"class": "5B"}
        )
        ok(table.call("PATCH", "players/p2", json={"time_factor": 2}))
        ok(table.call("PATCH", json={"referee": "p1"}))
        ok(table.call("DELETE", "players/p3"), 204)
        del table.tokens["p3"], table.tokens["p4"]
        eventually(lambda: table.turn()["waiting_for"] == ["p2"])
        table.move("p2", "ready")
        table.move("p2", "note", text="a draft", final=False, revision=3)
        eventually(lambda: table.turn()["waiting_for"] == ["p2"])
        self.tables.append(table)

    def add_matches(self):
        """A finished match with the receipt of its creation, and one whose agent is in the second of three games."""
        request = {"json": {"game": "suit-quiz", "games": 2, "players": [SKILLED, RANDOM]}}
        request["headers"] = bearer(self.key) | fresh_key()
        created = ok(self.server.http.post("/v1/matches", **request), 201)
        self.kept["retries"] = [("/v1/matches", request, created)]
        finished = f"/v1/matches/{created['match']['id']}"
        eventually(lambda: read(self.server, self.key, finished)["status"] == "finished")

        match = Batch(self.server, "suit-quiz", [AGENT, SKILLED], 3, key=self.key, parallel=1)
        while (item := match.turns()["items"][0])["game_number"] == 1 or item["turn"]["phase"] != "question":
            ok(match.submit(item["turn"], legal_move(item["turn"])))
        self.kept["match"] = {"id": match.id, "owner": match.tokens["owner"], "agent": match.tokens[0]}
        self.asked += [(self.key, f"{finished}/standings"), (self.key, f"/v1/matches/{match.id}/standings")]
        self.asked.append((match.tokens[0], f"/v1/sessions/{item['turn']['session_id']}/turn"))

    def add_lessons(self):
        """Waiting, running, homework and finished lessons. `percents` assume that no further answer is wrong."""
        server, short = self.server, {"key": self.key, "options": {"cards": 2}}
        waiting = Lesson(server, "one-word", start=False, title="Waiting", **short)
        for name in ("Ana", "Bo", "Cai"):
            waiting.join(name)
        running = Lesson(server, "one-word", 6, table_size=3, language="it", **short)
        running.tables()[0].play(until=lambda turn: turn["phase"] == "guess")

        pictured = [each | {"image": self.picture("blue")} for each in questions(1)] + questions(5)[1:]
        body = {"key": self.key, "options": {"questions": self.pack("questions", pictured)}}
        homework = Lesson(server, "suit-quiz", 3, closes_at=in_seconds(server, 7 * DAY), attempts=2, **body)
        homework.answer("p1", right=3)
        homework.answer("p2", right=1, questions=2)
        finished = Lesson(server, "suit-quiz", 3, grading="mean", **body)
        finished.answer("p1", right=5)
        finished.answer("p2", right=2)
        ok(finished.post("finish"))
        ok(finished.patch("players/p2", percent_override=55))

        lessons = {waiting: None, running: None, homework: [60, 80, 100], finished: [100, 55, None]}
        self.kept["lessons"] = [
            {"id": each.id, "tokens": each.tokens, "percents": due} for each, due in lessons.items()
        ]
        for lesson in lessons:
            base = f"/v1/lessons/{lesson.id}"
            self.asked += [(self.key, base), (self.key, f"{base}/results"), (lesson.tokens["p1"], base)]
            for who, token in lesson.tokens.items():
                self.asked += [(token, "/v1/me"), (token, f"/v1/sessions/{lesson.me(who)['session_id']}/turn")]
        self.asked.append((self.key, "/v1/lessons"))

    def add_webhook(self, receiver):
        """The receiver takes the start of a quiz, and is then down when one of its two players finishes."""
        hook = Hook(self.server, receiver.url, self.server.parlour("keys", "create", "platform"))
        table = quiz(self.server, 2, hook.key)
        eventually(lambda: [each["status"] for each in hook.log()] == ["delivered"])
        receiver.status = 503
        take_turn(table, "p1")
        (pending,) = eventually(lambda: [each for each in hook.log() if each["status"] == "pending" and each["detail"]])
        receiver.status = 204
        self.kept["webhook"] = {"key": hook.key, "created": hook.created, "pending": pending["id"]}
        self.asked += [(hook.key, "/v1/webhooks"), (hook.key, f"/v1/webhooks/{hook.created['id']}/deliveries")]
        self.kept["webhook"]["session"] = {"id": table.id, "tokens": table.tokens}

    def add_link(self, school):
        """Homework from an LTI platform. Ana's grade has arrived, Bo's met an outage, and Cai has not come."""
        self.server.parlour("keys", "create", "lms")
        invitation = self.server.parlour("lti", "invite", "--key", "lms")
        assert self.server.http.get(school.platform.registration_url(invitation)).status_code == 200
        school.enrol("Ana", "Bo", "Cai")
        school.add_quiz(school.closing_in(30 * DAY))
        host = school.teacher()
        ana = school.pupil("Ana").take_quiz(right=4)
        host.delivery("Ana", "delivered")
        school.platform.score_replies = [answer(503)]
        school.pupil("Bo").take_quiz(right=2)
        host.delivery("Bo", "pending")
        self.kept["link"] = {"session_of_ana": ana.id}
        self.asked += [(host.token, f"/v1/sessions/{host.id}/grade-deliveries"), (None, "/lti/jwks")]

    def with_readings(self):
        for table in self.tables:
            base = f"/v1/sessions/{table.id}"
            self.asked += [(token, f"{base}/turn") for token in table.tokens.values()]
            self.asked += [(self.key, base + path) for path in ("", "/scores", "/results", "/events?limit=1000")]
            if table.turn()["status"] in ("finished", "aborted"):
                self.asked.append((self.key, f"{base}/replay"))
        return self.kept | {
            "now": self.server.clock.now(),
            "sessions": [{"id": table.id, "tokens": table.tokens} for table in self.tables],
            "readings": [(token, path, read(self.server, token, path)) for token, path in self.asked],
        }


def _play_to_a_new_moment(table, seen):
    """Stop where the phase, or whether several can move in it, is not yet in `seen`. Gives the table's status."""
    while (status := table.turn()["status"]) == "playing":
        turns = [turn for who in table.tokens if (turn := table.turn(who))["actions"]]
        if (moment := (turns[0]["phase"], len(turns) > 1)) not in seen:
            seen.add(moment)
            break
        who = turns[0]["you"]["player_id"] or "host"
        ok(table.post("submissions", {"step": turns[0]["step"], "action": any_move(turns[0])}, who))
    return status
