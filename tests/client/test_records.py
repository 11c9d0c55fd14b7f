"""Replies as records: they read as the server's models do, and take what a later server sends."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

import app.client
from app.games.registry import GAMES
from parlour_client import ApiError, BadReply, Client, Match, OpenRecord, Turn, read, read_turn
from tests.support.table import Table, legal_move, ok


def assert_reads_alike(record, model):
    if isinstance(model, BaseModel):
        for name in type(model).model_fields:
            assert_reads_alike(getattr(record, name), getattr(model, name))
    elif isinstance(model, list | tuple):
        for pair in zip(record, model, strict=True):
            assert_reads_alike(*pair)
    else:
        assert record == model and isinstance(record, dict) == isinstance(model, dict)


@pytest.fixture
def clients(sqlite_server):
    with Client(sqlite_server.url) as light, app.client.Client(sqlite_server.url) as typed:
        yield light, typed


@pytest.fixture(scope="module")
def sent(sqlite_server):
    table = Table(sqlite_server, "one-word", 3)
    table.play(until=lambda turn: turn["phase"] == "reveal" and turn["view"]["history"])
    return ok(table.get("turn"))


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_every_attribute_of_a_game_reads_alike_in_both_clients(clients, game):
    table, turns = clients[0].create_session(game.id, ["Ana", "Bo", "Cai"], metadata={"class": {"year": 7}}), []

    def agent(turn):
        turns.append(turn)
        return legal_move(turn)

    turns.append(table.host.turn())
    with ThreadPoolExecutor(4) as pool:
        playing = [pool.submit(seat.play, agent) for seat in (table.host, *table.seats)]
        table.host.start()
        assert all(each.result(60).final for each in playing)
    turns.append(table.host.turn())
    assert len({turn.view.kind for turn in turns}) > 4
    for turn in turns:
        assert_reads_alike(turn, app.client.read_turn(turn.to_dict()))
    for token in (table.host.token, table.seats[0].token):
        for method in ("session", "scores", "events"):
            assert_reads_alike(*(getattr(client.seat(token), method)() for client in clients))


def test_every_attribute_of_a_match_reads_alike_in_both_clients(clients):
    match = Match.create(clients[0], "suit-quiz", [{"name": "Mine"}, {"bot": "skilled"}], games=2)
    match.agents[0].play(legal_move, on_fault=pytest.fail)
    typed = app.client.Match(clients[1], match.id, match.token)
    assert_reads_alike(match.wait(), typed.wait())
    assert_reads_alike(match.describe(), typed.describe())


def test_a_code_is_looked_up_alike_in_both_clients_and_seats_nobody(clients):
    table = clients[0].create_session("one-word", ["Ana"], language="ro")
    code = table.session.code.lower()
    preview, typed = (client.look_up(f"{code[:3]} {code[3:]}") for client in clients)
    assert_reads_alike(preview, typed)
    assert (preview.game, preview.language, preview.as_spectator.admitted) == ("one-word", "ro", True)
    assert preview.as_player.refusal.code == "joining_closed" and table.host.session() == table.session
    for wrong in ("", "..", "../games", "../games?x", "../games#"):
        with pytest.raises(ApiError):
            clients[0].look_up(wrong)


def test_a_later_servers_fields_values_kinds_and_games_are_kept(sent):
    view = {"kind": "encore", "items": [{"keys": 2, "self": None}], "totals": {"p1": 3}}
    later = sent | {"game": "charades", "status": "adjourned", "weather": {"sky": "blue"}, "view": view}
    turn = read_turn(later)
    assert (turn.game, turn.status, turn.over, turn.weather.sky) == ("charades", "adjourned", False, "blue")
    assert turn.view.items[0].keys == 2 and dict(turn.view.totals.items()) == {"p1": 3}
    assert turn.to_dict() == later and turn == read_turn(later) != read_turn(sent)


def test_a_record_is_a_value(sent):
    turn = read_turn(sent)
    assert pickle.loads(pickle.dumps(turn)) == copy.deepcopy(turn) == turn
    assert len({turn, read_turn(sent), turn.view}) == 2
    assert repr(turn.you) == "You(player_id=None, role='host', name=None)"
    with pytest.raises(AttributeError, match="read-only"):
        turn.status = "finished"
    with pytest.raises(AttributeError, match=r"no 'wrod'\. It has: .*word"):
        _ = turn.view.wrod


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"view": {}}, r"view\.kind: it is missing"),
        ({"version": "3"}, "version: expected int, and got '3'"),
        ({"actions": ["ready", None]}, r"actions\.1: expected str"),
        ({"you": None}, "you: expected dict"),
    ],
)
def test_a_reply_of_another_shape_is_refused_by_its_field(sent, change, fault):
    with pytest.raises(BadReply, match=f"not a Turn: {fault}"):
        read_turn(sent | change)


@pytest.mark.parametrize("record_type", [Turn, OpenRecord])
def test_a_reply_that_is_no_object_is_refused(record_type):
    with pytest.raises(BadReply, match="its body: expected dict"):
        read(record_type, [1])
