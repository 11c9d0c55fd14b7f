import pytest

from app.server.kit.database import deadline
from app.server.sessions.queries import fast_postgres
from app.server.site import readiness


@pytest.fixture
def short_deadline(monkeypatch):
    monkeypatch.setattr(deadline, "DEADLINE_SECONDS", 1)
    monkeypatch.setattr(fast_postgres, "_LISTEN_AGAIN_SECONDS", 0.1)


@pytest.fixture
def brisk_readiness(monkeypatch):
    monkeypatch.setattr(readiness, "_ANSWER_SECONDS", 0.5)
    monkeypatch.setattr(readiness, "_REUSE_SECONDS", 0)
    monkeypatch.setattr(readiness, "_FULL_SECONDS", 0)


@pytest.fixture(params=["direct", "pooled"])
def direct_and_pooled(request, monkeypatch):
    """A pooler is known by a process id that differs from the one given on connecting."""
    if request.param == "pooled":
        monkeypatch.setattr("app.server.kit.database.postgres.BACKEND_PID", "SELECT 0")
    return request.param
