import gc
import os
import sys
from contextlib import closing

import pytest

from app.cli.loading import lasting_imports

with lasting_imports():
    import psycopg

    from app.server.kit.database import Database
    from app.server.schema import migrate
    from tests.support import postgres
    from tests.support.servers import ThreadServer

DATABASES = ("sqlite", "postgresql")

# These start first, longest first, so that no core waits at the end for the other to finish one of them.
LONG_FILES = (
    "examples/test_examples.py",
    "plugins/test_installed.py",
    "web/test_games.py",
    "web/test_hosting.py",
    "release/test_stored_data_opens.py",
    "server/site/test_fuzzing.py",
    "web/test_seats.py",
    "javascript/test_sdk.py",
    "cli/test_stopping.py",
    "chaos/test_chaos.py",
    "server/sessions/nodes/test_processes.py",
    "cli/test_serve.py",
    "bench/test_smoke.py",
    "cli/test_match_store.py",
    "cli/test_match.py",
    "server/lti/test_in_chromium.py",
    "engine/testing/test_every_game.py",
    "server/sessions/nodes/test_two_nodes.py",
    "server/access/test_limits.py",
    "server/access/test_every_route.py",
    "server/webhooks/test_webhooks.py",
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out what needs PostgreSQL, a browser or a process")


def pytest_configure():
    """As `parlour serve` does for itself: most servers here are threads of this process."""
    gc.set_threshold(20_000, 20, 20)
    sys.setswitchinterval(0.001)


def needs_another_process(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    uses_postgres = parameters.get("new_database") == "postgresql" or "cluster" in item.fixturenames
    return uses_postgres or "browser" in item.fixturenames or item.get_closest_marker("spawns")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = [item for item in items if not needs_another_process(item)]
    places = {f"tests/{name}": place for place, name in enumerate(LONG_FILES)}
    items.sort(key=lambda item: places.get(item.nodeid.partition("::")[0], len(places)))
    gc.freeze()  # what is loaded by now lives for ever


def pytest_sessionfinish(session):
    """In CI nothing may be skipped for want of PostgreSQL, a browser or Node."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def no_process_if_quick(request):
    """Fails a quick test that starts a process, so that the tier cannot slow down unnoticed."""

    def refuse(*arguments, **options):
        raise RuntimeError("A quick test started a process. Mark it with @pytest.mark.spawns.")

    with pytest.MonkeyPatch.context() as patch:
        if request.config.getoption("--quick"):
            for start in ("subprocess.Popen.__init__", "multiprocessing.process.BaseProcess.start"):
                patch.setattr(start, refuse)
        yield


@pytest.fixture(scope="module")
def brisk_polling():
    """Webhooks and grades go out sooner, in the servers that start after it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("app.server.deliveries.outbox.POLL_SECONDS", 0.04)
        patch.setattr("app.server.deliveries.courier._POLL_SECONDS", 0.04)
        yield


@pytest.fixture(scope="session")
def cluster():
    if postgres.binaries() is None:
        pytest.skip(postgres.MISSING)
    with postgres.Cluster() as running:
        yield running


@pytest.fixture(scope="session")
def new_postgres(cluster):
    """Makes the URL of a database with no rows. Copying the tables costs less than migrating to them."""
    model = cluster.new_database()
    with closing(Database(model)) as database:
        migrate(database)
    return lambda tables=True: cluster.new_database(model if tables else None)


@pytest.fixture
def url(new_postgres):
    """A PostgreSQL database of the test's own."""
    return new_postgres()


@pytest.fixture
def sql(url):
    """Runs a statement on that database, from outside the server."""
    with psycopg.connect(url, autocommit=True) as connection:
        yield connection.execute


@pytest.fixture(scope="module", params=DATABASES)
def new_database(request, tmp_path_factory):
    """Makes the URL of a database with no rows, and with `tables=False` surely no tables. It runs on both kinds."""
    if request.param == "postgresql":
        return request.getfixturevalue("new_postgres")
    return lambda tables=True: f"sqlite:///{tmp_path_factory.mktemp('database')}/parlour.db"


@pytest.fixture(scope="module")
def server(new_database):
    """A server that a module's tests share, on each database. `server.clock.advance` moves its time."""
    with ThreadServer(new_database(), rate_limits="off") as running:
        yield running


@pytest.fixture(scope="module")
def sqlite_server(tmp_path_factory):
    """As `server`, for tests in which the database plays no part."""
    with ThreadServer(f"sqlite:///{tmp_path_factory.mktemp('database')}/parlour.db", rate_limits="off") as running:
        yield running
