import os

import pytest

from tests.support import postgres
from tests.support.servers import ThreadServer

DATABASES = ("sqlite", "postgresql")


def pytest_sessionfinish(session):
    """In CI nothing may be skipped for want of PostgreSQL, a browser or Node."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def cluster():
    if postgres.binaries() is None:
        pytest.skip(postgres.MISSING)
    with postgres.Cluster() as running:
        yield running


@pytest.fixture(scope="module", params=DATABASES)
def new_database(request, tmp_path_factory):
    """Makes the URL of an empty database. Whatever uses it runs on both kinds."""
    if request.param == "postgresql":
        return request.getfixturevalue("cluster").new_database
    return lambda: f"sqlite:///{tmp_path_factory.mktemp('database')}/parlour.db"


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
