import asyncio
import inspect
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import app.client
import parlour_client
from app.client import (
    AgentError,
    ApiError,
    AsyncClient,
    AsyncSeat,
    BadReply,
    Client,
    ParlourError,
    Seat,
    UnknownScores,
    UnknownView,
    Unreachable,
    read_turn,
)
from app.contract import matches
from app.contract.sessions import Event, Session
from app.engine.shapes import LobbyView
from app.games.one_word.actions import Choose
from app.games.one_word.views import PastTurn, RevealView
from app.games.registry import GAMES
from tests.client.wire import Wire, answer, lose_the_reply
from tests.fourth_game import LowestNumber
from tests.support.servers import ThreadServer
from tests.support.table import Table, legal_move, new_pack, ok

NAMES = ["Ana", "Bo\u00eb", "Cai"]


def simple(turn):
    return legal_move(turn.model_dump(mode="json"))


@pytest.fixture
def wire():
    return Wire()


@pytest.fixture
def pauses(monkeypatch):
    """The client's pauses are noted, and not waited out."""
    monkeypatch.setattr("parlour_client.blocking.time", clock := type("Clock", (), {})())
    clock.sleep = (noted := []).append
    return noted


@pytest.fixture
def client(sqlite_server, wire, pauses):
    with Client(sqlite_server.url, transport=wire, retries=3) as connected:
        yield connected


def started(client, game="one-word", players=NAMES, **fields):
    """The session, and the seat whose move is open."""
    table = client.create_session(game, players, **fields)
    waited_for = table.host.start().waiting_for[0]
    return table, next(seat for seat in table.seats if seat.player_id == waited_for)


def test_the_public_names():
    assert app.client.__all__ == [
        *("Agent", "AgentError", "ApiError", "AsyncAgent", "AsyncClient", "AsyncLesson", "AsyncSeat", "BadReply"),
        *("Client", "Fault", "Lesson", "Match", "MatchAgent", "NewSession", "NotAnAction", "OutOfTime"),
        *("ParlourError", "Seat", "Turn", "UnknownScores", "UnknownView", "Unreachable"),
        *("action_json", "read", "read_turn"),
    ]
    offered = {name for name, value in vars(app.client).items() if name[0] != "_" and not inspect.ismodule(value)}
    assert offered == set(app.client.__all__)


def test_both_clients_have_the_same_names_errors_and_version():
    assert set(app.client.__all__) - set(parlour_client.__all__) == {"UnknownScores", "UnknownView"}
    errors = [
        name for name, value in vars(app.client).items() if isinstance(value, type) and issubclass(value, Exception)
    ]
    assert len(errors) == 7 and all(getattr(parlour_client, name) is getattr(app.client, name) for name in errors)
    assert parlour_client.__version__ == app.__version__


def test_the_servers_client_gives_its_own_classes_and_the_contracts_models(client):
    table = client.create_session("suit-quiz", ["Ana"])
    assert isinstance(table, app.client.NewSession) and isinstance(table.host, Seat)
    assert isinstance(table.session, Session) and isinstance(table.host.session(), Session)
    assert isinstance(table.host.start(), app.client.Turn) and isinstance(table.host.events()[0], Event)

    match, turns = app.client.Match.create(client, "suit-quiz", [{"name": "Mine"}], games=1), set()
    assert isinstance(match.agents[0], app.client.MatchAgent)
    match.agents[0].play(lambda turn: turns.add(type(turn)) or simple(turn))
    assert isinstance(match.wait(), matches.MatchStandings) and isinstance(match.describe(), matches.Match)
    assert turns == {app.client.Turn}


@pytest.mark.parametrize("twins", [(Client, AsyncClient), (Seat, AsyncSeat)])
def test_the_async_client_has_the_same_methods(twins):
    def methods(kind):
        found = inspect.getmembers(kind, inspect.isfunction)
        return {n.replace("aclose", "close"): list(inspect.signature(f).parameters) for n, f in found if n[0] != "_"}

    assert methods(twins[0]) == methods(twins[1])


def test_importing_the_client_does_not_load_the_server():
    listing = subprocess.check_output([sys.executable, "-c", "import sys, app.client; print(*sys.modules)"], text=True)
    heavy = ("fastapi", "starlette", "sqlalchemy", "sqlmodel", "uvicorn", "simplemma", "app.judge", "app.server")
    assert "app.client.flows" in listing.split()
    assert [module for module in listing.split() if module.startswith(heavy)] == []


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.id)
def test_agents_in_threads_play_to_the_end_with_the_games_own_views(client, game):
    table, views = client.create_session(game.id, NAMES), set()

    def agent(turn):
        views.add(type(turn.view))
        return simple(turn)

    with ThreadPoolExecutor(4) as pool:
        playing = [pool.submit(seat.play, agent) for seat in (table.host, *table.seats)]
        table.host.start()
        scores = [each.result(60) for each in playing]
    assert all(isinstance(each, game.scores_type) and each.final for each in scores)
    assert len(views) > 2 and views <= set(game.view_types)
    events = table.host.events()
    assert [event.seq for event in events] == list(range(1, len(events) + 1)) and events[-1].type == "finished"


def test_async_seats_join_play_and_watch_by_poll_and_stream(sqlite_server):
    async def thinker(turn):
        await asyncio.sleep(0)
        return simple(turn)

    async def watch(turns):
        return [turn async for turn in turns]

    async def scene():
        async with AsyncClient(sqlite_server.url) as client, asyncio.timeout(60):
            table = await client.create_session("suit-quiz")
            assert (await client.look_up(table.session.code)).as_player.admitted
            ana, bo = [await client.join(table.session.code, name) for name in NAMES[:2]]
            gran = await client.join(table.session.code, "Gran", "spectator")
            assert isinstance((await ana.turn()).view, LobbyView)
            await table.host.start()
            bo = await client.seat(bo.token)
            watching = watch(gran.turns(stream=True)), watch(table.host.turns())
            return await asyncio.gather(ana.play(thinker), bo.play(simple), *watching)

    anas, bos, *watched = asyncio.run(scene())
    assert anas == bos and len(anas.rows) == 2
    for turns in watched:
        versions = [turn.version for turn in turns]
        assert len(turns) > 2 and versions == sorted(set(versions)) and turns[-1].over


def test_a_lost_reply_is_asked_for_again_and_has_one_effect(sqlite_server, wire, pauses):
    with Client(sqlite_server.url, sqlite_server.new_key(), transport=wire) as client:
        wire.faults = [lose_the_reply, lose_the_reply]
        table, guesser = started(client)
        assert len(client.request("GET", "/v1/sessions")["items"]) == 1
        turn = guesser.turn()
        wire.faults = [lose_the_reply]
        assert guesser.submit(turn, Choose(number=2)).phase == "clues"
        assert [event.action for event in table.host.events() if event.type == "moved"] == ["choose"]


def test_retry_after_is_honoured_and_retries_end(client, wire, pauses):
    busy = {"json": {"code": "rate_limited", "detail": "Slow down."}}
    wire.faults = [answer(429, headers={"Retry-After": "7"}, **busy), answer(502, text="<h1>Bad gateway</h1>")]
    assert client.request("GET", "/v1/games/one-word")["id"] == "one-word"
    assert pauses[0] == 7 and 0 < pauses[1] < 1

    wire.faults = [answer(429, headers={"Retry-After": "3600"}, **busy)]
    with pytest.raises(ApiError) as refusal:
        client.request("GET", "/v1/games")
    assert (refusal.value.code, refusal.value.retry_after, len(pauses)) == ("rate_limited", 3600, 2)

    wire.faults = [lose_the_reply] * 5
    with pytest.raises(Unreachable, match="dropped"):
        client.request("GET", "/v1/games")
    assert len(wire.faults) == 1
    assert all(0 < limit < 60 for request in wire.sent for limit in request.extensions["timeout"].values())


def test_errors_say_what_is_wrong(client, wire):
    with pytest.raises(ApiError, match=r"422 invalid_request: options\.colour") as refusal:
        client.create_session("one-word", options={"colour": "red"})
    assert refusal.value.errors[0]["field"] == "options.colour" and len(wire.sent) == 1
    wire.faults = [answer(200, text="<html>"), answer(200, json={"hello": 1})]
    for reason in ("not JSON", "not a Me: session_id"):
        with pytest.raises(BadReply, match=reason):
            client.seat("seat_x")
    with pytest.raises(ParlourError, match="not a server's address"):
        Client("localhost:8000")


def test_refusals_warnings_and_rules_come_in_the_clients_language(sqlite_server):
    items = [{"text": f"Is {n} odd?", "options": ["yes", "no"], "answer": 0} for n in range(20)]
    pack = new_pack(sqlite_server, "questions", items)
    with Client(sqlite_server.url, language="ro") as client:
        table = client.create_session("suit-quiz", ["Ana"], language="it", options={"questions": pack["id"]})
        [warning] = table.host.session().warning_details
        assert client.request("GET", "/v1/games/suit-quiz")["rules"].startswith("Răspunde la cinci întrebări.")
        with pytest.raises(ApiError) as refusal:
            client.create_session("one-word", language="tlh")
    assert (warning.reason, warning.params, warning.language) == ("short_questions", {"count": 20}, "ro")
    assert table.session.warnings[0].startswith("Există 20 de întrebări")
    assert (refusal.value.reason, refusal.value.params["choices"]) == ("not_one_of", ["en", "es", "it", "ro"])
    assert refusal.value.detail == "language: trebuie să fie una dintre aceste valori: en, es, it, ro"


def test_so_does_an_async_seats_refusal(sqlite_server):
    async def start_alone():
        async with AsyncClient(sqlite_server.url, language="es") as client:
            await (await client.create_session("one-word", ["Ana"])).host.start()

    with pytest.raises(ApiError, match="jugadores") as refusal:
        asyncio.run(start_alone())
    assert refusal.value.code == "too_few_players"


def test_a_refusal_by_the_first_release_has_no_reason(client, wire):
    wire.faults = [answer(422, json={"code": "invalid_move", "detail": "Write 2 clues."})]
    with pytest.raises(ApiError, match="Write 2 clues") as refusal:
        client.request("GET", "/v1/games")
    assert (refusal.value.reason, refusal.value.params) == (None, {})


@pytest.mark.parametrize(
    ("move", "error", "reason"),
    [
        ("three", AgentError, "returned 'three'"),
        (Choose, AgentError, "returned <class"),
        ({"type": "choose", "number": {3}}, AgentError, "not JSON"),
        ({"type": "choose", "number": 9}, ApiError, "action.number"),
        ({"type": "pass"}, ApiError, "not_your_move"),
    ],
)
def test_an_agents_own_mistake_is_raised_and_not_retried(client, move, error, reason):
    with pytest.raises(error, match=reason):
        started(client)[1].play(lambda turn: move)


def test_play_rides_over_a_lost_race_a_closed_step_a_pause_and_the_end(client, wire):
    table = client.create_session("bowl-memory", NAMES[:2])
    host, (me, rival) = table.host, table.seats
    host.start()

    def pause_for_one_request(turn):
        host.pause()
        wire.faults = [lambda forward: (forward(), host.resume())[0]]

    def skip_to_my_next_move(turn):
        while me.player_id not in host.skip(host.turn()).waiting_for:
            pass

    mishaps = [
        lambda turn: rival.submit(rival.turn(), simple(turn)),
        pause_for_one_request,
        skip_to_my_next_move,
        lambda turn: host.finish(),
    ]

    def agent(turn):
        mishaps.pop(0)(turn)
        return simple(turn)

    assert me.play(agent).final
    assert wire.conflicts == ["object_taken", "paused", "step_closed", "game_over"]


def test_an_older_reply_never_replaces_a_newer_turn(client, wire):
    _, guesser = started(client)
    stale = guesser.request("GET", "turn")
    newer = guesser.submit(read_turn(stale), {"type": "choose", "number": 1})
    wire.faults = [answer(200, json=stale)]
    assert guesser.turn() == newer and newer.version > stale["version"]


def test_a_stream_resumes_after_a_drop_without_repeating_or_going_back(client, wire):
    table, guesser = started(client)
    first = table.host.request("GET", "turn")
    guesser.submit(guesser.turn(), Choose(number=1))
    second = table.host.request("GET", "turn")
    second["you"]["name"] = "line\u2028break"

    def cut_short(*turns):
        def chunks():
            text = "".join(f": heartbeat\r\n\r\ndata: {json.dumps(t, ensure_ascii=False)}\r\n\r\n" for t in turns)
            yield from (bytes([byte]) for byte in text.encode() + b'data: {"ver')
            raise httpx.ReadError("dropped")

        return answer(200, content=chunks())

    table.host.abort()
    watcher = client.seat(table.host.token)
    wire.faults = [cut_short(first, second), answer(503), cut_short(first, second)]
    seen = [(turn.phase, turn.you.name) for turn in watcher.turns(stream=True)]
    assert seen == [("choose", None), ("clues", "line\u2028break"), (None, None)]


def test_a_stream_ends_with_an_error_when_its_token_dies(client):
    table = client.create_session("suit-quiz", NAMES)
    turns = table.seats[0].turns(stream=True)
    next(turns)
    table.host.request("POST", "players/p1/token")
    with pytest.raises(ApiError, match="401 unauthenticated"):
        next(turns)


def test_new_fields_values_and_kinds_from_a_newer_server_are_kept(sqlite_server):
    table = Table(sqlite_server, "one-word", 3)
    table.play(until=lambda turn: turn["phase"] == "reveal" and turn["view"]["history"])
    newer = ok(table.get("turn")) | {"status": "adjourned", "weather": "fine"}
    newer["you"]["role"] = "coach"
    newer["view"]["mood"] = newer["view"]["history"][0]["outcome"] = newer["view"]["clues"][0]["reason"] = "rhyme"
    turn = read_turn(newer)
    assert isinstance(turn.view, RevealView) and isinstance(turn.view.history[0], PastTurn)
    assert (turn.status, turn.you.role, turn.over) == ("adjourned", "coach", False)
    assert turn.view.history[0].outcome == turn.view.clues[0].reason == "rhyme"
    assert turn.model_dump(mode="json", warnings=False)["view"]["history"] == newer["view"]["history"]

    view = read_turn(newer | {"view": {"kind": "encore", "songs": 2}}).view
    assert isinstance(view, UnknownView) and view.songs == 2
    with pytest.raises(BadReply, match="score"):
        read_turn(newer | {"view": newer["view"] | {"score": "rhyme"}})


def test_a_game_that_the_client_has_never_heard_of_can_be_played(tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/db", games=[LowestNumber()]) as server, Client(server.url) as client:
        _, seat = started(client, "lowest-number", ["Ana", {"name": "Bot", "bot": "random"}])
        scores = seat.play(lambda turn: {"type": "bid", "number": 1 + len(turn.view.past)})
    assert isinstance(scores, UnknownScores) and scores.final and len(scores.rows) == 2
