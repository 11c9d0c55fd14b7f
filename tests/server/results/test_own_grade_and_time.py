"""A player's own grade, and the time and the title on a printed sheet."""

from datetime import datetime
from zoneinfo import ZoneInfo

from tests.support.table import Table, ok


def test_a_player_reads_their_own_grade_once_the_host_can(sqlite_server):
    table = Table(sqlite_server, "suit-quiz", 2)
    assert ok(table.get("grade", "p1")) == {"status": "playing", "grade": None, "out_of": 5}
    table.play()
    for row in ok(table.get("results"))["rows"]:
        assert ok(table.get("grade", row["player_id"])) == {"status": "completed", "grade": row["grade"], "out_of": 5}
    assert ok(table.get("grade"), 403)["reason"] == "only_players_have_grades"


def test_a_sheet_has_the_local_time_and_the_games_local_title(sqlite_server):
    table = Table(sqlite_server, "one-word", 3, language="es")
    made = datetime.fromisoformat(table.created["session"]["created_at"])
    sheet = table.get("results?format=html&time_zone=Asia/Kolkata").text
    assert f"{made.astimezone(ZoneInfo('Asia/Kolkata')):%Y-%m-%d %H:%M} IST" in sheet
    assert f"{made:%H:%M} UTC" in table.get("results?format=html").text
    for page in (sheet, table.get("answer-sheets").text):
        assert ("Una palabra" in page, "One Word" in page) == (True, False)
    for zone in ("Mars/Olympus", "Europe", "../zone.tab", ""):
        assert ok(table.get(f"results?format=html&time_zone={zone}"), 422)["errors"][0]["reason"] == "unknown_time_zone"
