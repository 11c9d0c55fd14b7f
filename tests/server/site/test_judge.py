"""Large requests to the judge run in slices of the time budget."""

from app.server.kit.budget import TimeBudget
from tests.support.table import ok


def test_a_large_request_takes_slices_and_a_small_one_none(sqlite_server, monkeypatch):
    slices = []
    monkeypatch.setattr(TimeBudget, "slice_seconds", 0)
    monkeypatch.setattr(TimeBudget, "charge", lambda _, seconds: slices.append(seconds))

    def same(pairs):
        return [
            each["same"] for each in ok(sqlite_server.http.post("/v1/judge/compare", json={"pairs": pairs}))["verdicts"]
        ]

    pairs = [["cat", "cats"], ["cat", "dog"]]
    assert same(pairs * 5) == [True, False] * 5
    assert slices == []
    assert same(pairs * 6) == [True, False] * 6
    assert len(slices) == 12
