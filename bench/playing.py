"""Whole word games, many at once. One script drives Parlour and the peer alike."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import cache

from app.content import builtin
from bench.measuring import Figures, Meter, latency_figures
from bench.processes import Server
from bench.profiling import Profile
from bench.tables import SEATS, Action, Table
from bench.wire import Http, each_over_http, encode, require

_USUAL_MOVES_A_GAME = 138
_RIGHT, _PASS = 0.7, 0.15  # the other guesses are wrong
_READY = {"type": "ready"}


@cache
def _clues() -> dict[str, list[str]]:
    return {facts.word: [clue for clue in facts.associations if clue.isalpha()] for facts in builtin.word_facts("en")}


async def script(table: Table, chance: random.Random) -> AsyncIterator[tuple[int, Action]]:
    """The moves of one game: twelve a card, with real clues, some of which clash."""
    view = await table.view(0)
    if "card" not in view:
        view = await table.view(1)
    while view["kind"] != "over":
        guesser, number = table.players.index(view["guesser"]), chance.randint(1, 5)
        writers = [(guesser + n) % SEATS for n in range(1, SEATS)]
        word, luck = view["card"][number - 1], chance.random()
        clues = _clues()[word]
        yield guesser, {"type": "choose", "number": number}
        for writer in writers:
            yield writer, {"type": "clues", "words": [clues[int(chance.random() * len(clues))]]}
        for writer in writers:
            yield writer, _READY
        if luck < _PASS:
            yield guesser, {"type": "pass"}
        else:
            yield guesser, {"type": "guess", "word": word if luck < _PASS + _RIGHT else clues[-1]}
        # The guesser writes next, so the reply to this last move shows the new card, even with no listener.
        for seat in (*writers, guesser):
            yield seat, _READY
        view = await table.view(guesser)


@dataclass
class Game:
    table: Table
    moves: int = 0
    finished: bool = False


class Games:
    """Each place has one move in flight, and starts a new game when its own ends. Games wait between rounds."""

    def __init__(self, server: Server, new_table: Callable[[int], Table], places: int) -> None:
        self.games: list[Game] = []
        self._server = server
        self._new_table = new_table
        self.places = [self._play(random.Random(place)) for place in range(places)]

    async def _play(self, chance: random.Random) -> AsyncIterator[float]:
        """Gives the latency of each move."""
        while True:
            game = Game(self._new_table(self._server.port))
            await game.table.open()
            self.games.append(game)
            async for seat, action in script(game.table, chance):
                start = time.perf_counter()
                await game.table.move(seat, action)
                game.moves += 1
                yield time.perf_counter() - start
            game.finished = True
            game.table.close()

    async def advance(self, moves: Callable[[int], int]) -> None:
        async def play(place: AsyncIterator[float], count: int) -> None:
            for _ in range(count):
                await anext(place)

        await asyncio.gather(*(play(place, moves(index)) for index, place in enumerate(self.places)))

    async def warm_up(self) -> None:
        """Spread the places evenly through a game, so that even a slow side's round holds beginnings and ends."""
        await self.advance(lambda place: 1 + _USUAL_MOVES_A_GAME * place // len(self.places))

    def _pushed_bytes(self) -> int:
        return sum(listener.pushed_bytes for game in self.games for listener in game.table.listeners)

    async def round(self, seconds: float, profile: Profile | None) -> Figures:
        pushed, begun = self._pushed_bytes(), len(self.games)
        figures = await _closed_loop(Meter(self._server, profile), self.places, seconds)
        pushed = self._pushed_bytes() - pushed
        return figures | {"games_begun": len(self.games) - begun, "pushed_bytes_a_move": pushed / figures["moves"]}

    async def check(self) -> str:
        async def check_game(http: Http, game: Game) -> None:
            logged = await game.table.logged_moves(http)
            require(logged == game.moves, f"A game counted {game.moves} moves, and its log holds {logged}.")
            for listener in game.table.listeners:
                heard = listener.pushes - 1  # the first is the state on connecting
                require(heard == game.moves, f"A game counted {game.moves} moves, and a listener heard {heard}.")

        await each_over_http(self._server.port, check_game, self.games, at_once=4)
        moves, finished = sum(game.moves for game in self.games), sum(game.finished for game in self.games)
        heard = ", and each reached four listeners" if self.games[0].table.listeners else ""
        return f"all {moves:,} moves of {len(self.games):,} games ({finished:,} finished) are in the log{heard}"

    def close(self) -> None:
        for game in self.games:
            game.table.close()


class Posts:
    """Requests like a move's, as many at once, to the POST that does nothing."""

    def __init__(self, server: Server, places: int) -> None:
        self._server = server
        self._connections = [Http(server.port) for _ in range(places)]
        self._places = [self._post(http) for http in self._connections]
        self._answered = 0

    async def _post(self, http: Http) -> AsyncIterator[float]:
        path, token = f"/v1/sessions/ses_{'0' * 35}/submissions", f"seat_{'0' * 32}"
        body = encode({"step": "s1", "action": _READY})
        while True:
            start = time.perf_counter()
            await http.send("POST", path, token, body)
            self._answered += 1
            yield time.perf_counter() - start

    async def warm_up(self) -> None:
        for _ in range(50):
            await asyncio.gather(*(anext(place) for place in self._places))

    async def round(self, seconds: float, profile: Profile | None) -> Figures:
        return await _closed_loop(Meter(self._server, profile), self._places, seconds)

    async def check(self) -> str:
        return f"all {self._answered:,} requests succeeded"

    def close(self) -> None:
        for http in self._connections:
            http.close()


async def _closed_loop(meter: Meter, places: list[AsyncIterator[float]], seconds: float) -> Figures:
    """Each place's last move ends after the time is up. It counts for CPU and latency, but not for the rate."""
    latencies: list[float] = []

    async def keep_moving(place: AsyncIterator[float], end: float) -> None:
        latencies.append(await anext(place))
        while time.perf_counter() < end:
            latencies.append(await anext(place))

    async with meter.running():
        end = time.perf_counter() + seconds
        await asyncio.gather(*(keep_moving(place, end) for place in places))
    in_time = len(latencies) - len(places)
    require(in_time, "No move ended within a round. Give it more --seconds.")
    return {"moves_a_second": in_time / seconds, **latency_figures(latencies), **meter.figures(len(latencies))}
