"""A seat follows a finished game's rematch when asked to, and a lobby's by itself."""

import asyncio
import json

import httpx
import pytest

import app.client
import parlour_client
from parlour_client import AsyncClient, Client
from tests.client.wire import Wire, answer


@pytest.fixture
def wire():
    return Wire()


@pytest.fixture(params=[parlour_client, app.client], ids=lambda module: module.__name__)
def client(request, sqlite_server, wire):
    with request.param.Client(sqlite_server.url, transport=wire, retries=0) as connected:
        yield connected


def agent(turn):
    moves = {"answer": {"type": "answer", "option": 0}, "swap": {"type": "swap", "position": 0}}
    return {"type": "ready"} if "ready" in turn.actions else moves[turn.actions[0]]


def rematch_of(host):
    return host.request("POST", "rematch")["id"]


def test_play_ends_with_its_game_and_the_rematch_is_another_seat(client):
    table = client.create_session("suit-quiz", ["Ana"])
    table.host.start()
    scores = (seat := table.seats[0]).play(agent)
    assert seat.follow_rematch() is None and seat.follow_rematch(wait_seconds=0.05) is None

    rematch_id = rematch_of(table.host)
    assert seat.play(agent) == scores and seat.session_id == table.session.id
    for stream in (False, True):
        assert [turn.rematch for turn in seat.turns(stream=stream)] == [rematch_id]
    again = seat.follow_rematch()
    assert (type(again), again.session_id, again.player_id) == (type(seat), rematch_id, seat.player_id)
    table.host.follow_rematch().start()
    assert again.play(agent).final and seat.scores() == scores


def test_a_rematch_is_waited_for(client, wire):
    table = client.create_session("suit-quiz", ["Ana"])
    table.host.abort()
    made = []
    wire.faults = [lambda forward: forward(), lambda forward: (made.append(rematch_of(table.host)), forward())[1]]
    assert [table.seats[0].follow_rematch(float("inf")).session_id] == made


@pytest.fixture
def waiting(sqlite_server):
    """A token, and two turns of its lobby: before and after it is sent on to a real table, which has started."""
    with Client(sqlite_server.url) as client:
        table = client.create_session("suit-quiz", ["Ana"])
        lobby = table.seats[0].request("GET", "turn") | {"version": 1000}  # later than any of the table's
        table.host.abort()
        sent_on = lobby | {"cursor": "sent-on", "rematch": rematch_of(table.host)}
        table.host.follow_rematch().start()
    return table.seats[0].token, lobby, sent_on


def endless_stream(*turns):
    yield "".join(f"data: {json.dumps(turn)}\n\n" for turn in turns).encode()
    pytest.fail("The client stayed in the lobby.")


def seat_in_lobby(client, wire, waiting):
    token, lobby, sent_on = waiting
    wire.faults = [answer(200, json=each) for each in (lobby, lobby, sent_on)]
    return client.seat(token, lobby["session_id"])


def test_play_moves_on_from_a_lobby(client, wire, waiting):
    seat = seat_in_lobby(client, wire, waiting)
    assert seat.play(agent).final and seat.session_id == waiting[2]["rematch"]


def test_following_a_lobbys_rematch_stops_at_its_table(client, wire, waiting):
    assert seat_in_lobby(client, wire, waiting).follow_rematch(60).session_id == waiting[2]["rematch"]


@pytest.mark.parametrize("stream", [False, True])
def test_turns_move_on_from_a_lobby(client, wire, waiting, stream):
    _, lobby, sent_on = waiting
    seat = seat_in_lobby(client, wire, waiting)
    if stream:
        wire.faults = [answer(200, content=endless_stream(lobby, sent_on))]
    turns = seat.turns(stream=stream)
    seen = [(turn.session_id, turn.status) for turn in (next(turns), next(turns))]
    turns.close()
    assert seen == [(lobby["session_id"], "lobby"), (sent_on["rematch"], "playing")]


def test_a_late_reply_from_the_lobby_does_not_bring_the_seat_back(client, wire, waiting):
    _, lobby, sent_on = waiting
    seat = seat_in_lobby(client, wire, waiting)

    def overtaken(forward):
        assert seat.turn().session_id == sent_on["rematch"]
        return httpx.Response(200, json=lobby)

    wire.faults = [overtaken, answer(200, json=sent_on)]
    assert seat.turn().session_id == sent_on["rematch"]


def test_an_async_stream_moves_on_from_a_lobby(sqlite_server, waiting):
    token, lobby, sent_on = waiting

    async def chunks():
        for chunk in endless_stream(lobby, sent_on):
            yield chunk

    class Lobby(httpx.AsyncHTTPTransport):
        async def handle_async_request(self, request):
            if lobby["session_id"] not in request.url.path:
                return await super().handle_async_request(request)
            is_stream = request.url.path.endswith("stream")
            return httpx.Response(200, content=chunks()) if is_stream else httpx.Response(200, json=lobby)

    async def scene():
        async with AsyncClient(sqlite_server.url, transport=Lobby(), retries=0) as client, asyncio.timeout(60):
            seat, statuses = await client.seat(token, lobby["session_id"]), []
            async for turn in seat.turns(stream=True):
                statuses.append(turn.status)
                if turn.actions:
                    await seat.submit(turn, agent(turn))
            return statuses, await seat.follow_rematch()

    statuses, further = asyncio.run(scene())
    assert (statuses[:2], statuses[-1], further) == (["lobby", "playing"], "finished", None)
