"""The second promise: what any release stored opens, whole, in this one."""

import base64
import gzip
import importlib
import json
from contextlib import closing
from zipfile import ZipFile

import pytest
from sqlalchemy import LargeBinary, MetaData, insert

from app.engine.testing import check_game
from app.games.registry import BUILT_IN
from app.server.kit.database import Database
from app.server.replays.verifying import verify
from app.server.schema import migrate
from tests.release.carrying_on import carry_on
from tests.release.outside import outside_systems
from tests.release.test_programs_keep_working import RELEASES
from tests.server.lti.conftest import ON_LOOPBACK
from tests.support.servers import ManualClock, ThreadServer


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def kept(release):
    return json.loads(gzip.decompress((release / "database.json.gz").read_bytes()))


@pytest.fixture(scope="module")
def games(release, tmp_path_factory):
    """With that release's example plug-in, whose package is renamed so that it loads beside today's."""
    if not (release / "example.zip").exists():
        yield BUILT_IN
        return
    site, package = tmp_path_factory.mktemp("site"), f"lowest_number_{release.name}"
    with ZipFile(release / "example.zip") as archive:
        archive.extractall(site)
    for module in (site / "lowest_number").rename(site / package).glob("*.py"):
        module.write_text(module.read_text("utf-8").replace("from lowest_number", f"from {package}"), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        yield (*BUILT_IN, importlib.import_module(package).GAME)


def load(url, rows):
    """Put a release's rows in that release's tables."""
    with closing(Database(url)) as database:
        migrate(database, rows["alembic_version"][0]["version_num"])
        with database.transaction(writing=True) as connection:
            (tables := MetaData()).reflect(connection)
            for name in (name for name in rows if rows[name] and name != "alembic_version"):
                binary = [column.name for column in tables.tables[name].c if isinstance(column.type, LargeBinary)]
                decoded = [row | {each: base64.b64decode(row[each]) for each in binary} for row in rows[name]]
                connection.execute(insert(tables.tables[name]), decoded)


def moved_to(outside, kept):
    """`kept`, with the addresses of today's outside systems in place of those that it was stored with."""
    text = json.dumps(kept)
    for old, new in zip(kept["addresses"], outside.addresses(), strict=True):
        text = text.replace(old, new)
    outside.recall((moved := json.loads(text))["platform"])
    return moved


def test_every_phase_of_every_game_was_kept(kept, games):
    turns = [reply for _, path, reply in kept["readings"] if path.endswith("/turn")]
    for game in (game for game in games if any(turn["game"] == game.id for turn in turns)):
        own = [turn for turn in turns if turn["game"] == game.id]
        assert {turn["phase"] for turn in own} >= dict(game.options_type().timers).keys()
        assert {turn["status"] for turn in own} == {"lobby", "playing", "paused", "finished", "aborted"}


def test_the_replays_that_a_release_gave_out_still_verify(kept, games):
    replays = [reply for _, path, reply in kept["readings"] if path.endswith("/replay")]
    assert len({verify(replay, games).replay.game for replay in replays}) >= 3


def test_a_game_that_has_gained_an_option_has_a_later_rules_version(kept):
    """Or that release would say of an honest new replay that it has been tampered with."""
    replays = {reply["game"]: reply for _, path, reply in kept["readings"] if path.endswith("/replay")}
    for game in BUILT_IN:
        if game.options_type.model_fields.keys() - replays[game.id]["options"].keys():
            assert game.rules_version > replays[game.id]["rules_version"], game.id


def test_its_example_plug_in_passes_the_conformance_suite(release, games):
    plug_ins = games[len(BUILT_IN) :]
    assert len(plug_ins) == (release.name != "v1")  # 1.0 had no plug-ins
    for game in plug_ins:
        check_game(game)


def test_everything_reads_as_it_did_and_is_carried_on_to_its_end(kept, games, new_database):
    url = new_database(tables=False)
    with outside_systems() as outside:
        kept = moved_to(outside, kept) if "addresses" in kept else kept
        load(url, kept["rows"])
        with ThreadServer(url, clock=ManualClock(kept["now"]), games=games, **ON_LOOPBACK) as server:
            carry_on(server, kept, outside)
