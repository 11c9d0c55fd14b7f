"""A game that the service has never heard of gets routes, contract, timers, storage and bots for nothing."""

from app.games.registry import GAMES
from tests.fourth_game import LowestNumber
from tests.server.site.test_contract import validator
from tests.support.lesson import Lesson
from tests.support.operating import own_server
from tests.support.servers import ThreadServer
from tests.support.table import Table, ok

WITH_FOURTH = (*GAMES, LowestNumber())


def test_a_fourth_game_is_served_whole(new_database):
    url = new_database()
    with ThreadServer(url, games=WITH_FOURTH) as first:
        assert ok(first.http.get("/v1/games/lowest-number"))["bots"][0]["id"] == "random"
        table = Table(first, "lowest-number", [{"name": "Ana"}, {"name": "Ben"}, {"name": "Bot", "bot": "random"}])
        turn = table.move("p1", "bid", number=4)
        validator("Turn", ok(first.http.get("/openapi.json"))).validate(turn)
        assert not validator("Turn").is_valid(turn)

    with ThreadServer(url, games=WITH_FOURTH, clock=first.clock) as table.server:
        assert (table.turn("p1")["view"]["own_bid"], table.turn("p2")["view"]["own_bid"]) == (4, None)
        first.clock.advance(20)
        assert table.turn()["view"]["past"][0]["p1"] == 4
        assert table.play(lambda turn: {"type": "bid", "number": 1})["status"] == "finished"
        assert len(ok(table.get("scores"))["rows"]) == len(ok(table.get("results"))["rows"]) == 3
        assert ok(table.get("replay", "p1"))["game"] == "lowest-number"


def test_a_game_written_for_the_first_release_plays_in_a_lesson(tmp_path):
    with own_server(tmp_path, games=WITH_FOURTH) as server:
        lesson = Lesson(server, "lowest-number", 9)
        assert sorted(len(table.players) for table in lesson.tables()) == [4, 5]
        for table in lesson.tables():
            table.play(lambda turn: {"type": "bid", "number": int(turn["you"]["player_id"][1:])})
        results = lesson.results()
        assert results["final"] and {row["status"] for row in results["rows"]} == {"completed"}
        assert len({row["percent"] for row in results["rows"]}) > 1
