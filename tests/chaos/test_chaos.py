"""A short fault run on each database, and proof that the checker sees each kind of fault."""

import copy
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import delete, func, insert, select, update

from app.server.kit.database import Database
from app.server.lessons.tables import ATTEMPTS
from app.server.sessions.tables import MOVES, PLAYERS, SESSIONS
from tests.chaos.checker import check
from tests.chaos.records import Sighting
from tests.chaos.run import judge, run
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
        yield url, run(url, cluster, kills=1, tables=6, lessons=1, seed=1)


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
    ):
        assert figures[happened]
    assert figures["PostgreSQL crashes"] == url.startswith("postgresql")
    assert all(figures[f"games of {game}"] for game in ("one-word", "bowl-memory", "suit-quiz"))


class Scene:
    """One quiz of the run, and the last answer that a person gave in it."""

    def __init__(self, connection, records):
        self.execute, self.records = connection.execute, records
        answers = select(MOVES).where(MOVES.c.move.like('%"answer"%'), MOVES.c.move.like('%"p1"%'))
        answers = answers.join(SESSIONS).where(SESSIONS.c.lesson_id.is_(None))
        self.move = connection.execute(answers.order_by(MOVES.c.session_id, MOVES.c.seq.desc())).first()
        self.id = self.move.session_id
        self.record = records.sessions[self.id]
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
