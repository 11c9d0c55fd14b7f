"""The second promise: what any release stored opens, whole, in this one."""

import gzip
import json
from contextlib import closing

import pytest
from sqlalchemy import MetaData, insert

from app.games.registry import GAMES
from app.server.kit.database import Database
from app.server.replays.verifying import verify
from app.server.schema import migrate
from tests.release.test_programs_keep_working import RELEASES
from tests.support.servers import ManualClock, ThreadServer
from tests.support.table import Table, bearer, ok

# A cursor is a hash of the turn, so it changes when a release adds a field.
MAY_DIFFER = ("cursor", "checks", "check")


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def kept(request):
    return json.loads(gzip.decompress((request.param / "database.json.gz").read_bytes()))


@pytest.fixture(scope="module")
def upgraded(kept, new_database):
    """A server on that release's rows, in that release's tables, migrated as it starts."""
    url, rows = new_database(tables=False), dict(kept["rows"])
    with closing(Database(url)) as database:
        migrate(database, rows.pop("alembic_version")[0]["version_num"])
        with database.transaction(writing=True) as connection:
            (tables := MetaData()).reflect(connection)
            for name in filter(rows.get, rows):
                connection.execute(insert(tables.tables[name]), rows[name])
    with ThreadServer(url, clock=ManualClock(kept["now"]), rate_limits="off") as server:
        yield server


def as_it_was(now, then):
    """`now` without whatever has been added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: was if key in MAY_DIFFER else as_it_was(now.get(key), was) for key, was in then.items()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_it_was, now, then))
    return now


def test_every_phase_of_every_game_was_kept(kept):
    turns = [reply for _, path, reply in kept["readings"] if path.endswith("/turn")]
    for game in (game for game in GAMES if any(turn["game"] == game.id for turn in turns)):
        own = [turn for turn in turns if turn["game"] == game.id]
        assert {turn["phase"] for turn in own} >= dict(game.options_type().timers).keys()
        assert {turn["status"] for turn in own} == {"lobby", "playing", "paused", "finished", "aborted"}


def test_the_replays_that_a_release_gave_out_still_verify(kept):
    replays = [reply for _, path, reply in kept["readings"] if path.endswith("/replay")]
    assert len({verify(replay).replay.game for replay in replays}) >= 3


def test_everything_reads_as_it_did_and_every_game_plays_to_a_replay_that_verifies(kept, upgraded):
    for token, path, then in kept["readings"]:
        assert as_it_was(ok(upgraded.http.get(path, headers=bearer(token))), then) == then, path
    for path, request, then in kept["retries"]:
        assert upgraded.http.post(path, **request).json() == then

    for session in kept["sessions"]:
        table = Table.existing(upgraded, session["id"], session["tokens"])
        if command := {"lobby": "start", "paused": "resume"}.get(table.turn()["status"]):
            ok(table.post(command))
        assert table.play()["status"] in ("finished", "aborted")
        assert verify(ok(table.get("replay"))).replay.session_id == table.id


def test_every_pack_can_be_edited_and_keeps_its_ids(kept, upgraded):
    """It comes last, since it changes what was stored."""
    packs = [(path, bearer(token)) for token, path, _ in kept["readings"] if path.startswith("/v1/packs/")]
    assert len(packs) == 3
    for path, headers in packs:
        pack = ok(upgraded.http.get(path, headers=headers))
        assert all(each["id"] for each in pack.get("questions", ()))
        pack[pack["kind"]].reverse()
        assert ok(upgraded.http.put(path, json=pack, headers=headers)) == pack | {"version": 2}
