"""One word game as its four players meet it, on Parlour and on the peer."""

import asyncio
from collections.abc import Sequence
from random import choice
from typing import Any, NamedTuple, Protocol

from app.games.one_word.options import OneWordTimers
from bench.wire import Balanced, EventStream, Http, Listener, SocketIo, decode, encode, require, text_of, version_of

SEATS = 4
# The clocks run, but a game that waits while another side has its round must not time out.
UNHURRIED_SECONDS = 6 * 3600
Action = dict[str, Any]


class Table(Protocol):
    players: list[str]
    listeners: Sequence[Listener]

    async def open(self) -> None:
        """Create the game, seat its players and connect them."""

    async def view(self, seat: int) -> dict[str, Any]: ...

    async def move(self, seat: int, action: Action) -> None:
        """It is done once it is acknowledged and every listener has the state that follows."""

    async def logged_moves(self, http: Http) -> int:
        """How many moves the server's stored log holds."""

    def close(self) -> None: ...


class Session(NamedTuple):
    path: str
    host: str
    players: list[str]
    tokens: list[str]

    @classmethod
    def from_reply(cls, made: dict[str, Any]) -> "Session":
        ids, tokens = ([seat[field] for seat in made["seats"]] for field in ("player_id", "token"))
        return cls(f"/v1/sessions/{made['session']['id']}", made["host_token"], ids, tokens)

    @classmethod
    async def create(
        cls, http: Http, game: str, seats: int, options: dict[str, Any], key: str | None = None
    ) -> "Session":
        players = [{"name": f"Player {n + 1}"} for n in range(seats)]
        return cls.from_reply(
            await http.post("/v1/sessions", key, {"game": game, "options": options, "players": players})
        )

    @classmethod
    async def of_word_game(cls, http: Http, timer: float = UNHURRIED_SECONDS, key: str | None = None) -> "Session":
        options = {"timers": dict.fromkeys(OneWordTimers.model_fields, timer)}
        return await cls.create(http, "one-word", SEATS, options, key)

    @property
    def id(self) -> str:
        return self.path.rpartition("/")[2]

    async def start(self, http: Http) -> None:
        await http.post(f"{self.path}/start", self.host)

    async def submit(self, http: Http, seat: int, turn: bytes, action: Action) -> bytes:
        body = b'{"step":"%b","action":%b}' % (text_of(b"step", turn), encode(action))
        return await http.send("POST", f"{self.path}/submissions", self.tokens[seat], body)

    async def logged_actions(self, http: Http) -> list[str]:
        actions, after = [], 0
        while after is not None:
            page = await http.get(f"{self.path}/events?limit=1000&after={after}", self.host)
            actions += [event["action"] for event in page["items"] if event["type"] == "moved"]
            after = page["next"]
        return actions


class Lesson(NamedTuple):
    path: str
    host: str
    tokens: dict[str, str]

    @classmethod
    async def create(cls, http: Http, game: str, pupils: int, key: str | None = None, **body: Any) -> "Lesson":
        players = [{"name": f"Pupil {n + 1}"} for n in range(pupils)]
        made = await http.post("/v1/lessons", key, {"game": game, "players": players, **body})
        tokens = {seat["player_id"]: seat["token"] for seat in made["seats"]}
        return cls(f"/v1/lessons/{made['lesson']['id']}", made["host_token"], tokens)

    async def start(self, http: Http) -> list[Session]:
        """Seat everyone, and give the tables."""
        tables = (await http.post(f"{self.path}/start", self.host, {"seat": "all"}))["tables"]
        require(sum(len(each["players"]) for each in tables) == len(self.tokens), "A lesson did not seat everyone.")
        return [
            Session(
                f"/v1/sessions/{each['session_id']}",
                self.host,
                each["players"],
                [self.tokens[player] for player in each["players"]],
            )
            for each in tables
        ]


class ParlourTable:
    """Each player has a connection for moves and, if they listen, a stream. With two nodes, each goes to either."""

    def __init__(self, port: int, listening: bool = True, key: str | None = None, other_port: int = 0) -> None:
        self._key = key
        self._ports = [port, other_port] if other_port else [port]
        self._connections = [Balanced(self._ports) if other_port else Http(port) for _ in range(SEATS)]
        self.listeners = [EventStream() for _ in range(SEATS if listening else 0)]
        self._turn, self._turn_seat = b"", -1

    async def open(self) -> None:
        session = await Session.of_word_game(self._connections[0], key=self._key)
        await session.start(self._connections[0])
        await self.sit_at(session)

    async def sit_at(self, session: Session) -> None:
        self.session, self.players = session, session.players
        seated = zip(self.listeners, session.tokens, strict=False)
        await asyncio.gather(*(stream.open(choice(self._ports), session.path, token) for stream, token in seated))

    async def view(self, seat: int) -> dict[str, Any]:
        if self.listeners:
            self._turn = self.listeners[seat].latest
        elif seat != self._turn_seat:
            self._turn = await self._connections[seat].send(
                "GET", f"{self.session.path}/turn", self.session.tokens[seat]
            )
        self._turn_seat = seat
        return decode(self._turn)["view"]

    async def move(self, seat: int, action: Action) -> None:
        self._turn = await self.session.submit(self._connections[seat], seat, self._turn, action)
        self._turn_seat, version = seat, version_of(self._turn)
        for listener in self.listeners:
            await listener.reach(version)

    async def logged_moves(self, http: Http) -> int:
        return len(await self.session.logged_actions(http))

    def close(self) -> None:
        for connection in (*self._connections, *self.listeners):
            connection.close()


class PeerTable:
    """Each player has one socket, for moves and states. The state that follows a move is its only acknowledgement."""

    def __init__(self, port: int) -> None:
        self._port = port
        self.players = [str(seat) for seat in range(SEATS)]
        self.listeners = [SocketIo() for _ in range(SEATS)]
        self._credentials: list[str] = []

    async def open(self) -> None:
        lobby = Http(self._port)
        self._id = (await lobby.post("/games/one-word/create", body={"numPlayers": SEATS}))["matchID"]
        for player in self.players:
            body = {"playerID": player, "playerName": f"Player {player}"}
            joined = await lobby.post(f"/games/one-word/{self._id}/join", body=body)
            self._credentials.append(joined["playerCredentials"])
        lobby.close()
        seated = zip(self.listeners, self.players, self._credentials, strict=True)
        await asyncio.gather(*(socket.open(self._port, self._id, *seat) for socket, *seat in seated))

    async def view(self, seat: int) -> dict[str, Any]:
        event, _, state, *_ = decode(self.listeners[seat].latest)
        return (state["state"] if event == "sync" else state)["G"]

    async def move(self, seat: int, action: Action) -> None:
        socket, player = self.listeners[seat], self.players[seat]
        version = socket.version
        payload = {"type": action["type"], "args": [action], "playerID": player, "credentials": self._credentials[seat]}
        socket.emit("update", {"type": "MAKE_MOVE", "payload": payload}, version, self._id, player)
        for listener in self.listeners:
            await listener.reach(version + 1)

    async def logged_moves(self, http: Http) -> int:
        spectator = await SocketIo().open(self._port, self._id, None, None)
        spectator.close()
        return sum(entry["action"]["type"] == "MAKE_MOVE" for entry in decode(spectator.latest)[2]["log"])

    def close(self) -> None:
        for socket in self.listeners:
            socket.close()
