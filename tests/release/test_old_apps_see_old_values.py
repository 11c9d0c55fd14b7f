"""A session with only 1.0's options shows only 1.0's enum values, actions and view kinds.

Apps that were generated from 1.0's contract refuse any other. They pass over a new field.
"""

import json
from pathlib import Path

import pytest

from app.server.site.openapi.schemas import name_of
from tests.generated import recordings
from tests.server.site.test_contract import validator
from tests.support.table import Table, ok


def _with_new_fields(part):
    return {key: value for key, value in part.items() if (key, value) != ("additionalProperties", False)}


TEXT = (Path(__file__).parent / "v1" / "openapi.json").read_text()
FROZEN, OLD_APP = json.loads(TEXT), json.loads(TEXT, object_hook=_with_new_fields)
SCHEMAS = FROZEN["components"]["schemas"]
CREATION = validator("SessionCreate", FROZEN)
ROUTES = {"Session": "", "Scores": "scores", "EventPage": "events", "Replay": "replay", "SessionResults": "results"}
READERS = {shape: validator(shape, OLD_APP) for shape in ("Turn", *ROUTES)}
# The recordings' own tables, as far as 1.0 knew their options.
TABLES = [each for each in recordings.TABLES if CREATION.is_valid({"game": each[0], "options": each[2]})]


def every_choice():
    """Each value of each of 1.0's options that is a switch or an enum."""
    for game, creation in recordings.members("SessionCreate", SCHEMAS).items():
        options = SCHEMAS[name_of(SCHEMAS[creation]["properties"]["options"])]
        for option, shape in options["properties"].items():
            for value in (True, False) if shape.get("type") == "boolean" else shape.get("enum", ()):
                if f"Default: `{json.dumps(value)}`" not in shape["description"]:
                    yield game, {option: value}
        yield game, {}


def check(table, turns):
    for turn in turns:
        READERS["Turn"].validate(turn)
    for shape, route in ROUTES.items():
        READERS[shape].validate(ok(table.get(route)))


def test_games_that_are_played_through_show_every_old_view_kind_and_no_other(sqlite_server):
    seen = set()
    for game, players, options in TABLES:
        table = Table(sqlite_server, game, players, options=options, start=False, seed="recorded")
        check(table, turns := recordings.play_and_watch(table))
        seen |= {(game, turn["view"]["kind"]) for turn in turns}
    assert seen == recordings.view_kinds(SCHEMAS).keys()


@pytest.mark.parametrize(("game", "options"), list(every_choice()), ids=str)
def test_each_old_option_with_a_bot_a_spectator_timeouts_a_leaver_and_an_early_end(sqlite_server, game, options):
    players = [{"name": "Ana"}, {"name": "Bruno"}, {"name": "Carla"}, {"name": "Robin", "bot": "skilled"}]
    table, turns = Table(sqlite_server, game, players, options=options), []
    watchers = ["host", "p1", "p2", table.join("Guest", "spectator")]
    for step in range(8):
        turns += [table.turn(who) for who in watchers]
        if step == 5:
            ok(table.call("DELETE", "players/p3"), 204)
        table.post("skip", {"step": table.turn()["step"]})  # refused where the bot or the game's end came first
    table.post("finish" if options else "abort")
    check(table, turns + [table.turn(who) for who in watchers])


def test_the_check_refuses_all_that_is_new_but_a_field():
    fits = {new for new, turn in recordings.later_turns().items() if READERS["Turn"].is_valid(turn)}
    assert fits == {"field"}
