"""What this release must be able to do with a database that storing.py filled.

Each step takes the server, what `store` gave and the outside systems. They run in order, since they change the
database and move the clock.
"""

from datetime import UTC, datetime

from standardwebhooks import Webhook

from app.server.replays.verifying import verify
from tests.release.storing import any_move, read
from tests.server.matches.batch import Batch, faults, row
from tests.server.webhooks.support import take_turn
from tests.support.lesson import Lesson
from tests.support.servers import eventually
from tests.support.table import Table, bearer, ok

# A cursor is a hash of the turn, so it changes when a release adds a field. Presence is not stored at once.
MAY_DIFFER = ("cursor", "checks", "check", "present", "last_seen_at")
PAST_THE_FIRST_RETRY_SECONDS = 10


def as_it_was(now, then):
    """`now` without whatever has been added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: was if key in MAY_DIFFER else as_it_was(now.get(key), was) for key, was in then.items()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_it_was, now, then))
    return now


def _assert_replay_verifies(table):
    assert verify(ok(table.get("replay")), table.server.games).replay.session_id == table.id


def everything_reads_as_it_did(server, kept, outside):
    for token, path, then in kept["readings"]:
        assert as_it_was(read(server, token, path), then) == then, path


def a_retry_gets_its_first_reply(server, kept, outside):
    for path, request, then in kept["retries"]:
        assert server.http.post(path, **request).json() == then


def every_game_plays_to_a_replay_that_verifies(server, kept, outside):
    for session in kept["sessions"]:
        table = Table.existing(server, session["id"], session["tokens"])
        if command := {"lobby": "start", "paused": "resume"}.get(table.turn()["status"]):
            ok(table.post(command))
        assert table.play(any_move)["status"] in ("finished", "aborted")
        _assert_replay_verifies(table)


def the_running_match_finishes(server, kept, outside):
    match = Batch.existing(server, kept["match"]["id"], {"owner": kept["match"]["owner"], 0: kept["match"]["agent"]})
    standings = match.play()
    assert (row(standings)["played"], faults(standings)) == (3, {})


def every_lesson_ends_with_its_grades(server, kept, outside):
    for each in kept["lessons"]:
        lesson = Lesson.existing(server, each["id"], each["tokens"])
        if lesson.read()["status"] == "lobby":
            ok(lesson.post("start", {"seat": "all"}))
        if lesson.read()["status"] != "finished":
            _play_out(lesson)
        assert lesson.results()["final"]
        assert lesson.percents() == each["percents"] if each["percents"] else None not in lesson.percents()
        for table in lesson.tables():
            _assert_replay_verifies(table)


def _play_out(lesson):
    if lesson.read()["game"] == "suit-quiz":
        for who in lesson.tokens.keys() - {"host"}:
            lesson.answer(who, right=5)
    else:
        for table in lesson.tables():
            table.play()
    if lesson.read()["status"] != "finished":
        ok(lesson.post("finish"))


def the_webhook_gets_what_was_pending_and_what_follows(server, kept, outside):
    hook, calls = kept["webhook"], outside.receiver.calls
    calls.clear()
    take_turn(Table.existing(server, hook["session"]["id"], hook["session"]["tokens"]), "p2")
    server.clock.advance(PAST_THE_FIRST_RETRY_SECONDS)
    log = f"/v1/webhooks/{hook['created']['id']}/deliveries"
    eventually(lambda: [each["status"] for each in read(server, hook["key"], log)["items"]] == ["delivered"] * 4)
    assert sorted(call.event["type"] for call in calls) == ["player.finished", "player.finished", "session.finished"]
    assert hook["pending"] in [call.headers["webhook-id"] for call in calls]
    for _, headers, body in calls:
        sent_at = datetime.fromtimestamp(int(headers["webhook-timestamp"]), UTC)
        signature = Webhook(hook["created"]["secret"]).sign(headers["webhook-id"], sent_at, body.decode())
        assert headers["webhook-signature"] == signature


def the_link_seats_its_pupils_and_sends_their_grades(server, kept, outside):
    school = outside.school
    server.clock.advance(PAST_THE_FIRST_RETRY_SECONDS)
    assert school.pupil("Ana").id == kept["link"]["session_of_ana"]
    school.pupil("Cai").take_quiz(right=3)
    eventually(lambda: school.platform.grades().items() >= {"user-Bo": 40, "user-Cai": 60}.items())
    eventually(lambda: [each["status"] for each in school.teacher().deliveries().values()] == ["delivered"] * 3)


def every_pack_can_be_edited_and_keeps_its_ids(server, kept, outside):
    packs = [(path, bearer(token)) for token, path, _ in kept["readings"] if path.startswith("/v1/packs/")]
    assert len(packs) >= 3
    for path, headers in packs:
        pack = ok(server.http.get(path, headers=headers))
        assert all(each["id"] for each in pack.get("questions", ()))
        pack[pack["kind"]].reverse()
        assert ok(server.http.put(path, json=pack, headers=headers)) == pack | {"version": 2}


# Each step, and the part of `kept` that it needs. An early release has not kept them all.
STEPS = {
    everything_reads_as_it_did: "readings",
    a_retry_gets_its_first_reply: "retries",
    every_game_plays_to_a_replay_that_verifies: "sessions",
    every_lesson_ends_with_its_grades: "lessons",
    the_running_match_finishes: "match",
    the_webhook_gets_what_was_pending_and_what_follows: "webhook",
    the_link_seats_its_pupils_and_sends_their_grades: "link",
    every_pack_can_be_edited_and_keeps_its_ids: "readings",
}


def carry_on(server, kept, outside):
    outside.turn_to(server)
    for step, part in STEPS.items():
        if part in kept:
            step(server, kept, outside)
