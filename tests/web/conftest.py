import pytest

from tests.support.browser import browser, devices  # noqa: F401
from tests.web.screens import Room


@pytest.fixture
def room(devices, sqlite_server):  # noqa: F811
    return Room(devices, sqlite_server)
