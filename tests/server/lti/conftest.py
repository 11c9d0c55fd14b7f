import pytest

from tests.server.lti.school import School
from tests.server.lti.strict_platform import StrictPlatform
from tests.support.servers import ThreadServer

ON_LOOPBACK = {"rate_limits": "off", "allow_private_targets": True}
both_families = pytest.mark.parametrize("school", ["moodle", "canvas"], indirect=True)


@pytest.fixture(scope="module")
def server(new_database):
    with ThreadServer(new_database(), **ON_LOOPBACK) as running:
        yield running


@pytest.fixture(scope="module")
def sqlite_server(tmp_path_factory):
    with ThreadServer(f"sqlite:///{tmp_path_factory.mktemp('database')}/parlour.db", **ON_LOOPBACK) as running:
        yield running


@pytest.fixture
def school(sqlite_server, request):
    """A newly registered Moodle, or the family that the test is parametrised with."""
    with StrictPlatform(sqlite_server, getattr(request, "param", "moodle")) as platform:
        yield School(platform)


@pytest.fixture
def any_school(server):
    """As `school`, on each database."""
    with StrictPlatform(server) as platform:
        yield School(platform)
