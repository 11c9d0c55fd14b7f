"""A short fault run on each database, and proof that the checker sees each kind of fault."""

import copy
from contextlib import ExitStack, closing
from itertools import islice
from random import Random

import pytest
from sqlalchemy import delete, func, insert, select, update

from app.server.kit.database import Database
from app.server.kit.database.locks import LOCK_TIMEOUT_MS
from app.server.kit.database.transactions import ABANDONED_SECONDS
from app.server.lessons.tables import ATTEMPTS
from app.server.sessions.tables import MOVES, PLAYERS, SESSIONS
from tests.chaos.checker import check
from tests.chaos.records import CatchUp, Rename, Sighting
from tests.chaos.run import Plan, judge, run
from tests.chaos.stalls import kinds_for, schedule
from tests.support import postgres


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def aftermath(request, tmp_path_factory):
    with ExitStack() as stack:
        cluster, url = None, f"sqlite:///{tmp_path_factory.mktemp('chaos')}/parlour.db"
        if request.param == "postgresql":
            if postgres.binaries() is None:
                pytest.skip(postgres.MISSING)
            cluster = stack.enter_context(postgres.Cluster(durable=True))
            url = cluster.new_database()
        kinds = kinds_for(request.param, lessons=1)
        plan = Plan(kills=1, stalls=len(kinds), stall_kinds=kinds, stall_seconds=0.15, tables=6, lessons=1, seed=1)
        yield url, run(url, cluster, plan)


def test_nothing_is_lost_or_doubled(aftermath):
    url, records = aftermath
    findings, figures = judge(url, records)
    assert findings == []
    for happened in (
        "servers killed",
        "replies dropped",
        "requests sent twice at once",
        "house bots' moves",
        "lessons",
        "different turns compared with the log",
        "turns streamed",
        "waits for a stream to catch up",
    ):
        assert figures[happened]
    assert figures["PostgreSQL crashes"] == url.startswith("postgresql")
    assert all(figures[f"games of {game}"] for game in ("one-word", "bowl-memory", "suit-quiz"))
    assert {stall.kind for stall in records.stalls} == set(kinds_for(url.partition(":")[0], lessons=1))


def test_thirty_stalls_have_each_kind_both_shorter_and_longer_than_every_time_limit():
    kinds = kinds_for("postgresql", lessons=1)
    stalls = list(islice(schedule(Random(1), kinds), 30))
    for kind in kinds:
        lengths = [1000 * seconds for each, seconds in stalls if each == kind]
        assert min(lengths) < LOCK_TIMEOUT_MS and max(lengths) > 1000 * ABANDONED_SECONDS


class Scene:
    """One quiz of the run, and the last answer that a person gave in it."""

    def __init__(self, connection, records):
        self.execute, self.records = connection.execute, records
        answers = select(MOVES).where(MOVES.c.move.like('%"answer"%'), MOVES.c.move.like('%"p1"%'))
        answers = answers.join(SESSIONS).where(SESSIONS.c.lesson_id.is_(None))
        self.move = connection.execute(answers.order_by(MOVES.c.session_id, MOVES.c.seq.desc())).first()
        self.id = self.move.session_id
        self.record = records.sessions[self.id]
        for other in records.sessions.values():  # the test above has compared them, which takes a while
            other.turns = other.turns if other is self.record else set()
        self.row = (MOVES.c.session_id == self.id) & (MOVES.c.seq == self.move.seq)


def lose_a_move(scene):
    scene.execute(delete(MOVES).where(scene.row))


def lose_a_session(scene):
    scene.execute(delete(SESSIONS).where(SESSIONS.c.id == scene.id))


def store_a_move_twice(scene):
    scene.execute(insert(MOVES).values({**scene.move._mapping, "seq": 10**6}))


def store_a_refused_move(scene):
    at = next(n for n, sent in enumerate(scene.record.sent) if sent.accepted and "action" in sent.command)
    scene.record.sent[at] = scene.record.sent[at]._replace(accepted=False)


def store_a_session_that_nobody_was_told_of(scene):
    del scene.records.sessions[scene.id]


def serve_an_old_version(scene):
    last = max(scene.record.sightings, key=lambda each: each.received)
    scene.record.sightings.append(Sighting(last.received + 1, last.received + 2, last.version - 1))


def store_an_old_version(scene):
    scene.execute(update(SESSIONS).where(SESSIONS.c.id == scene.id).values(version=SESSIONS.c.version - 1))


def change_the_state(scene):
    changed = func.replace(SESSIONS.c.state, '"finished"', '"aborted"')
    scene.execute(update(SESSIONS).where(SESSIONS.c.id == scene.id).values(state=changed))


def change_a_seat(scene):
    changed = func.replace(PLAYERS.c.state, '"role":"player"', '"role":"player","time_factor":2')
    scene.execute(update(PLAYERS).where(PLAYERS.c.session_id == scene.id).values(state=changed))


def change_an_event(scene):
    scene.execute(update(MOVES).where(scene.row).values(events='[{"type":"paused"}]'))


def show_other_scores(scene):
    scene.record.scores["rows"][0]["correct"] += 1


def leave_a_pupil_out_of_a_round(scene):
    scene.execute(delete(ATTEMPTS).where(ATTEMPTS.c.player_id == "p1", ATTEMPTS.c.round == 2))


def change_a_grade(scene):
    scene.execute(update(ATTEMPTS).values(grade=99))


def _hosts_turns(scene):
    return sorted((each for each in scene.record.turns if each.viewer == "host"), key=lambda each: each.version)


def show_an_old_turn_at_a_new_version(scene):
    first, *_, last = _hosts_turns(scene)
    scene.record.turns = {first._replace(version=last.version)}


def show_an_old_view_in_a_new_turn(scene):
    first, *_, last = _hosts_turns(scene)
    scene.record.turns = {last._replace(view=first.view)}


def show_one_turn_with_two_cursors(scene):
    scene.record.turns.add(_hosts_turns(scene)[-1]._replace(cursor="another"))


def show_an_old_name_after_the_new(scene):
    scene.record.rename = Rename("p1", "Guest 0", "Never shown", 0, 1)


def stream_an_old_version(scene):
    versions = max(scene.record.streams, key=len)
    versions.append(versions[0])


def leave_a_stream_short_of_the_last_turn(scene):
    first, *_, last = _hosts_turns(scene)
    scene.record.catch_ups.append(CatchUp(wanted=last, showing=first))


def stall_nothing(scene):
    scene.records.stalls[0] = scene.records.stalls[0]._replace(held_up=0, lock_waits=None)


def let_a_write_through_a_stall(scene):
    scene.records.stalls[0] = scene.records.stalls[0]._replace(got_through=1)


def answer_with_500(scene):
    scene.records.surprises.append("POST /v1/join got 500 internal_error")


@pytest.mark.parametrize(
    ("plant", "kind"),
    [
        (lose_a_move, "lost"),
        (lose_a_session, "lost"),
        (store_a_move_twice, "doubled"),
        (store_a_refused_move, "never acknowledged"),
        (store_a_session_that_nobody_was_told_of, "never acknowledged"),
        (serve_an_old_version, "went back"),
        (store_an_old_version, "went back"),
        (change_the_state, "does not replay"),
        (change_a_seat, "does not replay"),
        (change_an_event, "does not replay"),
        (show_other_scores, "does not replay"),
        (leave_a_pupil_out_of_a_round, "half done"),
        (change_a_grade, "wrong grade"),
        (show_an_old_turn_at_a_new_version, "wrong turn"),
        (show_an_old_view_in_a_new_turn, "wrong turn"),
        (show_one_turn_with_two_cursors, "wrong turn"),
        (show_an_old_name_after_the_new, "wrong turn"),
        (stream_an_old_version, "went back"),
        (leave_a_stream_short_of_the_last_turn, "missed turn"),
        (stall_nothing, "did not bite"),
        (let_a_write_through_a_stall, "did not bite"),
        (answer_with_500, "bad answer"),
    ],
)
def test_the_checker_finds_a_planted_fault(aftermath, plant, kind):
    url, records = aftermath[0], copy.deepcopy(aftermath[1])
    with closing(Database(url)) as database, database.transaction(writing=True) as connection:
        undo = connection.begin_nested()
        plant(Scene(connection, records))
        findings = check(database, connection, records)
        undo.rollback()
    assert kind in {finding.kind for finding in findings}
