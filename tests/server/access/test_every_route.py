"""Every /v1 route of the contract, called by every kind of caller. A route that is not listed here fails."""

import re
from functools import cached_property

import pytest

from app.server.access import queries as keys
from tests.support.lesson import Lesson
from tests.support.pictures import drawing
from tests.support.servers import ThreadServer, eventually
from tests.support.table import Table, bearer, new_pack, ok, questions

NOBODY = {"no token"}
DEAD = {"made-up token", "made-up key", "revoked key", "kicked player", "ticket"}
SEATED = {"player", "spectator", "host"}
KEYS = {"key", "other key"}
CLASS = {"teacher", "pupil", "classmate"}
LIVE = SEATED | KEYS | CLASS | {"other host", "pack owner", "match owner", "agent"}
TEACHERS = {"teacher", "key"}
HOSTS = {"host", "key"}
MEMBERS = SEATED | {"key"}


def only(admitted, forbidden=frozenset()):
    """Whoever else has a live token is told that there is no such thing."""
    return (
        dict.fromkeys(NOBODY | DEAD, 401)
        | dict.fromkeys(LIVE, 404)
        | dict.fromkeys(forbidden, 403)
        | dict.fromkeys(admitted, "admitted")
    )


ANYONE = only(NOBODY | DEAD | LIVE)
CREATORS = only(KEYS, LIVE)
EXPECTED = {
    name: outcomes
    for names, outcomes in [
        ("list_games get_game compare_words get_object_picture get_card_picture", ANYONE),
        ("get_pack_template get_join_qr_code join_session look_up_code get_media", ANYONE),
        ("create_session create_pack import_pack upload_media create_match create_lesson", CREATORS),
        ("parse_roster check_lesson check_session", CREATORS),
        ("list_sessions list_packs list_matches list_lessons list_results list_webhooks", only(KEYS, LIVE)),
        ("create_webhook erase_person", only(KEYS, LIVE)),
        ("get_me get_seat_qr_code", only(SEATED | CLASS | {"other host", "match owner", "agent"}, LIVE)),
        ("get_session get_turn stream_turns get_scores list_events get_replay get_session_qr_code", only(MEMBERS)),
        ("create_stream_ticket", only(SEATED, MEMBERS)),
        ("submit get_own_grade", only({"player"}, MEMBERS)),
        ("update_player remove_player", only(HOSTS | {"player"}, MEMBERS)),
        ("update_session delete_session add_player admit_player replace_token erase_player", only(HOSTS, MEMBERS)),
        ("start_session pause_session resume_session finish_session abort_session replace_code", only(HOSTS, MEMBERS)),
        ("skip_step create_rematch get_results get_answer_sheets list_grade_deliveries", only(HOSTS, MEMBERS)),
        ("get_lesson", only(CLASS | TEACHERS)),
        ("create_lesson_stream_ticket", only({"teacher"}, CLASS | TEACHERS)),
        ("update_lesson_player remove_lesson_player create_attempt", only(TEACHERS | {"pupil"}, CLASS)),
        ("update_lesson delete_lesson stream_lesson get_lesson_results replace_lesson_code", only(TEACHERS, CLASS)),
        ("start_lesson pause_lesson resume_lesson finish_lesson create_round", only(TEACHERS, CLASS)),
        ("add_lesson_player replace_lesson_token erase_lesson_player", only(TEACHERS, CLASS)),
        ("get_pack update_pack delete_pack", only({"pack owner", "key"})),
        ("get_match get_match_standings export_match_moves delete_match", only({"match owner", "key"}, {"agent"})),
        ("list_match_games", only({"match owner", "key"}, {"agent"})),
        ("get_match_turns skip_match_turn", only({"agent"}, {"match owner", "key"})),
        ("get_webhook update_webhook delete_webhook list_deliveries retry_delivery", only({"key"}, LIVE - KEYS)),
    ]
    for name in names.split()
}
MATCH = {"game": "one-word", "games": 1, "players": [{"name": "Mine"}, {"bot": "random"}, {"bot": "random"}]}


class World:
    """One key's things. Each is made when it is first needed, and again after a call that may have changed it."""

    def __init__(self, server):
        self.server = server
        self.key, self.other_key, self.revoked = (server.new_key(name) for name in ("ours", "theirs", "revoked"))
        self.other_table = Table(server, "one-word", key=self.revoked)
        server.transaction(lambda c: [keys.revoke(c, k.id, 1) for k in keys.all_keys(c) if k.name == "revoked"], True)

    def as_key(self, method, path, status=200, **options):
        return ok(self.server.http.request(method, path, headers=bearer(self.key), **options), status)

    @cached_property
    def table(self):
        seats = [{"name": f"Ours {number}", "external_id": f"pupil-{number}"} for number in range(5)]
        table = Table(self.server, "one-word", seats, key=self.key)
        table.join("Watcher", "spectator")
        table.tokens["ticket"] = ok(table.post("stream-tickets"), 201)["ticket"]
        ok(table.call("DELETE", "players/p5"), 204)
        return table

    @cached_property
    def lesson(self):
        seats = [{"name": f"Ours {number}", "external_id": f"pupil-{number}"} for number in range(2)]
        return Lesson(self.server, "suit-quiz", seats, key=self.key)

    @cached_property
    def pack(self):
        return new_pack(self.server, "questions", questions(), self.key)

    @cached_property
    def media(self):
        return self.as_key("POST", "/v1/media", 201, content=drawing())["url"]

    @cached_property
    def match(self):
        made = self.as_key("POST", "/v1/matches", 201, json=MATCH)
        path, agent = f"/v1/matches/{made['match']['id']}/turns?wait=30", bearer(made["agents"][0]["token"])
        return made | ok(self.server.http.get(path, headers=agent))["items"][0]

    @cached_property
    def webhook(self):
        webhook = self.as_key("POST", "/v1/webhooks", 201, json={"url": f"{self.server.url}/nowhere"})
        Table(self.server, "one-word", 3, key=self.key)
        delivery, *_ = eventually(lambda: self.as_key("GET", f"/v1/webhooks/{webhook['id']}/deliveries")["items"])
        return {"webhook_id": webhook["id"], "delivery_id": delivery["id"]}

    @cached_property
    def picture(self):
        turn = Table(self.server, "bowl-memory", 2, key=self.key).turn("p1")
        return re.search(r"/v1/pictures/objects/([^/]+?)\.svg", str(turn))[1]

    def token(self, caller):
        seats = {"player": "p1", "spectator": "s1", "host": "host", "kicked player": "p5", "ticket": "ticket"}
        return {
            **{name: self.table.tokens[seat] for name, seat in seats.items()},
            "teacher": self.lesson.tokens["host"],
            "pupil": self.lesson.tokens["p1"],
            "classmate": self.lesson.tokens["p2"],
            "no token": None,
            "made-up token": "seat_" + "x" * 32,
            "made-up key": "key_" + "x" * 32,
            "revoked key": self.revoked,
            "key": self.key,
            "other key": self.other_key,
            "other host": self.other_table.tokens["host"],
            "pack owner": self.pack["pack_token"],
            "match owner": self.match["match_token"],
            "agent": self.match["agents"][0]["token"],
        }[caller]

    def ids(self):
        made = {"session_id": self.table.id, "pack_id": self.pack["id"], "match_id": self.match["match"]["id"]}
        return made | self.webhook | {"lesson_id": self.lesson.id, "media_id": self.media.rpartition("/")[2]}

    def body(self, operation, caller):
        return {
            "submit": {"step": "closed", "action": {"type": "pass"}},
            "create_session": {"game": "one-word"},
            "update_session": {"joining": "open"},
            "join_session": {"code": self.table.code, "name": caller, "role": "spectator"},
            "add_player": {"name": "Late"},
            "update_player": {"name": "Renamed"},
            "skip_step": {"step": "closed"},
            "erase_person": {"external_id": "pupil-0"},
            "erase_player": {"external_id": "pupil-0"},
            "create_lesson": {"game": "one-word"},
            "check_lesson": {"game": "one-word"},
            "check_session": {"game": "one-word"},
            "update_lesson": {"title": "Tuesday"},
            "add_lesson_player": {"name": "Late"},
            "update_lesson_player": {"name": "Renamed"},
            "erase_lesson_player": {"external_id": "pupil-0"},
            "create_pack": {"kind": "questions", "language": "en", "title": "Pack", "questions": questions()},
            "update_pack": {"kind": "questions", "version": 1, "questions": questions(6)},
            "create_match": MATCH,
            "skip_match_turn": {"session_id": self.match["turn"]["session_id"], "step": "closed"},
            "create_webhook": {"url": f"{self.server.url}/nowhere"},
            "update_webhook": {"enabled": True},
            "compare_words": {"language": "en", "pairs": [["cat", "cats"]]},
        }.get(operation)

    def call(self, method, template, operation, caller):
        ids = self.ids()
        picture = "oros-1" if "cards" in template else self.picture
        path = template.format(**ids, player_id="p1", game="one-word", code=self.table.code, name=picture)
        sent = {"json": self.body(operation, caller)}
        if operation == "import_pack":
            sent = {"params": {"language": "en"}, "content": "Two and two?\nA. 4\nB. 5\nANSWER: A\n"}
        if operation == "parse_roster":
            sent = {"content": "Ana\nBo"}
        if operation == "upload_media":
            sent = {"content": drawing()}
        with self.server.http.stream(method, path, headers=bearer(self.token(caller)), **sent) as response:
            if not operation.startswith("stream_") and caller.startswith("other"):
                text = response.read().decode(errors="replace")
                assert operation == "join_session" or not any(each in text for each in ids.values()), operation
        if response.is_success and method != "get":
            changed = {"sessions": "table", "lessons": "lesson"} if "{" in template else {}
            changed |= {"erasures": "table lesson"}
            changed |= {"packs": "pack", "matches": "match", "webhooks": "webhook"} if method == "delete" else {}
            for name in changed.get(template.split("/")[2], "").split():
                vars(self).pop(name, None)
        # A conflict is about the state of the game, which only those who are let in are told.
        return "admitted" if response.is_success or response.status_code == 409 else response.status_code


def operations(server):
    paths = ok(server.http.get("/openapi.json"))["paths"]
    return {
        operation["operationId"]: (method, path)
        for path, methods in paths.items()
        for method, operation in methods.items()
        if path.startswith("/v1/")
    }


def surprises(server, expected):
    world, routes = World(server), operations(server)
    return {
        f"{name} by {caller}": f"{outcome}, not {wanted}"
        for name, outcomes in expected.items()
        for caller, wanted in sorted(outcomes.items())
        if (outcome := world.call(*routes[name], name, caller)) != wanted
    }


@pytest.fixture
def started(new_database):
    return lambda access: ThreadServer(new_database(), access=access, allow_private_targets=True)


def test_every_route_admits_and_refuses_whom_it_should(started):
    with started("keys") as server:
        assert set(operations(server)) == set(EXPECTED)
        assert surprises(server, EXPECTED) == {}


def test_in_open_access_anyone_may_create_and_lists_still_need_a_key(started):
    opened = {name: only(NOBODY | LIVE) for name, outcomes in EXPECTED.items() if outcomes is CREATORS}
    still_closed = {name: EXPECTED[name] for name in ("list_sessions", "list_results", "create_webhook")}
    with started("open") as server:
        assert surprises(server, opened | still_closed) == {}
