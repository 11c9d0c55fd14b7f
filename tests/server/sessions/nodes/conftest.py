import pytest

from app.server import main
from tests.support.servers import ThreadServer


@pytest.fixture(scope="module")
def nodes(new_database):
    """Two nodes with one database and one clock. They have no backstop, so only a hint can wake a listener."""
    url = new_database()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(main, "_BACKSTOP_SECONDS", 3600)
        with ThreadServer(url, rate_limits="off") as a, ThreadServer(url, clock=a.clock, rate_limits="off") as b:
            yield a, b
