"""Each game from its lobby to its final scores, over HTTP."""

import pytest

from tests.support.servers import eventually
from tests.support.table import Table, new_pack, ok, questions, refused


@pytest.mark.parametrize(
    ("game", "players", "options"),
    [
        ("one-word", 3, {}),
        ("bowl-memory", 2, {}),
        ("bowl-memory", 2, {"objects": "own", "review": False}),
        ("suit-quiz", 2, {}),
        ("suit-quiz", 3, {"pace": "together"}),
    ],
)
def test_a_game_is_played_to_its_final_scores(server, game, players, options):
    table = Table(server, game, options=options)
    for number in range(players):
        table.join(f"Guest {number}")
    ok(table.post("start"))

    end = table.play()

    scores = ok(table.get("scores", "p1"))
    assert (end["status"], end["phase"], end["step"], end["deadline"]) == ("finished", None, None, None)
    assert (scores["game"], scores["final"], len(scores["rows"])) == (game, True, players)
    assert [event["seq"] for event in table.events()] == list(range(1, len(table.events()) + 1))
    refused(table.submit("p1", "ready", step="any"), 409, "game_over")


def test_right_answers_buy_swaps(server):
    pack = new_pack(server, "questions", questions())
    table = Table(server, "suit-quiz", 1, options={"questions": pack["id"], "swaps_per_correct": 2}, seed="worked")
    turn = table.move("p1", "ready")
    for wanted in ("right", "right", "right", "no", "no"):
        server.clock.advance(1.5)
        options = turn["view"]["question"]["options"]
        turn = table.move("p1", "answer", option=next(i for i, text in enumerate(options) if text.startswith(wanted)))
    assert turn["view"]["swaps_left"] == 6

    table.move("p1", "stand")

    (row,) = ok(table.get("scores"))["rows"]
    assert (row["correct"], row["seconds_left"]) == (3, 142.5)


@pytest.mark.parametrize("game", ["one-word", "bowl-memory", "suit-quiz"])
def test_a_table_of_house_bots_plays_itself(server, game):
    bots = [{"name": "Bot", "bot": bot} for bot in ("skilled", "skilled", "random")]
    table = Table(server, game, bots, options={"review": False} if game == "bowl-memory" else {})

    eventually(lambda: table.turn()["status"] == "finished")

    assert [row["name"] for row in ok(table.get())["players"]] == ["Bot", "Bot (2)", "Bot (3)"]
    assert not [event for event in table.events() if event["type"] == "timed_out"]


def test_the_memory_game_s_columns_name_their_round_in_the_session_s_language(sqlite_server):
    table = Table(sqlite_server, "bowl-memory", [{"name": "Ana"}, {"name": "Luis"}], language="es")
    table.play()
    titles = [column["title"] for column in ok(table.get("results"))["columns"]]
    assert titles == ["Ronda 1 · Ana", "Ronda 1 · Luis", "Ronda 2 · Ana", "Ronda 2 · Luis"]
