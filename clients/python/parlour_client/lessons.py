"""Lessons: a class at many tables. Its pupils play as any `Seat` does, which leaves the waiting room by itself."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from typing import Any, Self
from urllib.parse import quote

from parlour_client import envelopes
from parlour_client.asynchronous import BaseAsyncClient
from parlour_client.blocking import BaseClient
from parlour_client.records import read
from parlour_client.replies import LessonDescription, LessonPlayer, LessonResults, Session

Pupil = str | Mapping[str, Any]
_PROGRESS_SECONDS = 1


def _path(lesson_id: str, route: str) -> str:
    return f"/v1/lessons/{quote(lesson_id, safe='')}/{route}".rstrip("/")


def _pupil(player_id: str) -> str:
    return f"players/{quote(player_id, safe='')}"


def _new(game: str, players: Iterable[Pupil], fields: Mapping[str, Any]) -> dict[str, Any]:
    roster = [{"name": each} if isinstance(each, str) else dict(each) for each in players]
    return {"game": game, **({"players": roster} if roster else {}), **fields}


def _tokens_of(*seats: envelopes.Seat) -> dict[str, str]:
    """Give the seats' tokens by `player_id`. A pupil who is to claim their seat has none yet."""
    return {seat.player_id: seat.token for seat in seats if seat.token is not None}


def _keep(tokens: dict[str, str], data: Any) -> str:
    """Note a new seat's token, and give its `player_id`."""
    seat = read(envelopes.Seat, data)
    tokens.update(_tokens_of(seat))
    return seat.player_id


class Lesson:
    """A lesson, as its host or one of its pupils meets it. With no `token`, the client's key is sent."""

    def __init__(self, client: BaseClient[Any, Any, Any], lesson_id: str, token: str | None = None) -> None:
        self._client = client
        self.id = lesson_id
        self.token = token
        self.tokens: dict[str, str] = {}
        """The pupils' tokens by `player_id`, of those that were made through this object."""

    @classmethod
    def create(cls, client: BaseClient[Any, Any, Any], game: str, players: Iterable[Pupil] = (), **fields: Any) -> Self:
        """A pupil is a name, or a dict such as `{"name": "Ana", "external_id": "17"}`. `fields` are the request's."""
        made = read(envelopes.LessonCreated, client.request("POST", "/v1/lessons", json=_new(game, players, fields)))
        lesson = cls(client, made.lesson["id"], made.host_token)
        lesson.tokens.update(_tokens_of(*made.seats))
        return lesson

    def describe(self) -> LessonDescription:
        return read(LessonDescription, self.request("GET", ""))

    def progress(self) -> Iterator[LessonDescription]:
        """The lesson now and whenever it has changed, once a second at most, until its last grade is in."""
        last = None
        while last is None or last.ended_at is None:
            if (now := self.describe()) != last:
                yield (last := now)
            if now.ended_at is None:
                time.sleep(_PROGRESS_SECONDS)

    def update(self, **fields: Any) -> LessonDescription:
        return read(LessonDescription, self.request("PATCH", "", json=fields))

    def start(self, seat: str | None = None) -> LessonDescription:
        """Seat those who are `present`, or `all`, and start every table."""
        return self._control("start", {"seat": seat})

    def pause(self) -> LessonDescription:
        return self._control("pause")

    def resume(self) -> LessonDescription:
        return self._control("resume")

    def finish(self) -> LessonDescription:
        return self._control("finish")

    def next_round(self, **fields: Any) -> LessonDescription:
        """Play again at new tables. It takes `seat` and `closes_at`."""
        return self._control("rounds", fields)

    def add_player(self, name: str, **fields: Any) -> str:
        """Enrol a pupil, and give their `player_id`. Their token is then in `tokens`, except with `claiming`."""
        return _keep(self.tokens, self.request("POST", "players", json={"name": name, **fields}))

    def update_player(self, player_id: str, **fields: Any) -> LessonPlayer:
        return read(LessonPlayer, self.request("PATCH", _pupil(player_id), json=fields))

    def remove_player(self, player_id: str) -> None:
        self.request("DELETE", _pupil(player_id))

    def replace_token(self, player_id: str) -> str:
        return self.tokens[_keep(self.tokens, self.request("POST", f"{_pupil(player_id)}/token"))]

    def start_attempt(self, player_id: str, closes_at: str | None = None) -> Session:
        """Start a table for one pupil. `client.seat(token)` then finds it."""
        return read(Session, self.request("POST", f"{_pupil(player_id)}/attempts", json={"closes_at": closes_at}))

    def results(self) -> LessonResults:
        return read(LessonResults, self.request("GET", "results"))

    def download(self, format: str) -> bytes:
        """The gradebook as `csv`, `xlsx` or `html`."""
        reply = self._client.send("GET", _path(self.id, "results"), token=self.token, params={"format": format})
        return reply.content

    def delete(self) -> None:
        self.request("DELETE", "")

    def request(self, method: str, route: str, **given: Any) -> Any:
        """As the client's `request`, for a route under the lesson."""
        return self._client.request(method, _path(self.id, route), token=self.token, **given)

    def _control(self, route: str, body: Mapping[str, Any] | None = None) -> LessonDescription:
        return read(LessonDescription, self.request("POST", route, json=body))


class AsyncLesson:
    """The twin of `Lesson`, for an `AsyncClient`."""

    def __init__(self, client: BaseAsyncClient[Any, Any, Any], lesson_id: str, token: str | None = None) -> None:
        self._client = client
        self.id = lesson_id
        self.token = token
        self.tokens: dict[str, str] = {}

    @classmethod
    async def create(
        cls, client: BaseAsyncClient[Any, Any, Any], game: str, players: Iterable[Pupil] = (), **fields: Any
    ) -> Self:
        made = read(
            envelopes.LessonCreated, await client.request("POST", "/v1/lessons", json=_new(game, players, fields))
        )
        lesson = cls(client, made.lesson["id"], made.host_token)
        lesson.tokens.update(_tokens_of(*made.seats))
        return lesson

    async def describe(self) -> LessonDescription:
        return read(LessonDescription, await self.request("GET", ""))

    async def progress(self) -> AsyncIterator[LessonDescription]:
        last = None
        while last is None or last.ended_at is None:
            if (now := await self.describe()) != last:
                yield (last := now)
            if now.ended_at is None:
                await asyncio.sleep(_PROGRESS_SECONDS)

    async def update(self, **fields: Any) -> LessonDescription:
        return read(LessonDescription, await self.request("PATCH", "", json=fields))

    async def start(self, seat: str | None = None) -> LessonDescription:
        return await self._control("start", {"seat": seat})

    async def pause(self) -> LessonDescription:
        return await self._control("pause")

    async def resume(self) -> LessonDescription:
        return await self._control("resume")

    async def finish(self) -> LessonDescription:
        return await self._control("finish")

    async def next_round(self, **fields: Any) -> LessonDescription:
        return await self._control("rounds", fields)

    async def add_player(self, name: str, **fields: Any) -> str:
        return _keep(self.tokens, await self.request("POST", "players", json={"name": name, **fields}))

    async def update_player(self, player_id: str, **fields: Any) -> LessonPlayer:
        return read(LessonPlayer, await self.request("PATCH", _pupil(player_id), json=fields))

    async def remove_player(self, player_id: str) -> None:
        await self.request("DELETE", _pupil(player_id))

    async def replace_token(self, player_id: str) -> str:
        return self.tokens[_keep(self.tokens, await self.request("POST", f"{_pupil(player_id)}/token"))]

    async def start_attempt(self, player_id: str, closes_at: str | None = None) -> Session:
        return read(Session, await self.request("POST", f"{_pupil(player_id)}/attempts", json={"closes_at": closes_at}))

    async def results(self) -> LessonResults:
        return read(LessonResults, await self.request("GET", "results"))

    async def download(self, format: str) -> bytes:
        reply = await self._client.send("GET", _path(self.id, "results"), token=self.token, params={"format": format})
        return reply.content

    async def delete(self) -> None:
        await self.request("DELETE", "")

    async def request(self, method: str, route: str, **given: Any) -> Any:
        return await self._client.request(method, _path(self.id, route), token=self.token, **given)

    async def _control(self, route: str, body: Mapping[str, Any] | None = None) -> LessonDescription:
        return read(LessonDescription, await self.request("POST", route, json=body))
