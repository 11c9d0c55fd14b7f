"""A class that plays the word game at many tables, at a person's pace, while its teacher follows the lesson."""

import asyncio
import random
import time
from contextlib import ExitStack, closing

from app.games.one_word.options import OneWordTimers
from bench.measuring import Figures, Meter
from bench.playing import script
from bench.processes import Server
from bench.profiling import Profile
from bench.tables import SEATS, UNHURRIED_SECONDS, Lesson, ParlourTable
from bench.wire import EventStream, Http, LessonStream, decode, each_over_http, require

_OPTIONS = {"timers": dict.fromkeys(OneWordTimers.model_fields, UNHURRIED_SECONDS)}
_PACE_SECONDS = 0.25  # between the moves of one table


class Lessons:
    """Each round is a new lesson. Its pupils listen in the waiting room, and the start ends when all have heard."""

    def __init__(self, server: Server, pupils: int) -> None:
        self._server = server
        self._pupils = max(SEATS, pupils - pupils % SEATS)
        self._checked = 0

    async def _play(self, table: ParlourTable, place: int, end: float) -> int:
        chance, moves = random.Random(place), 0
        await asyncio.sleep(chance.random() * _PACE_SECONDS)
        async for seat, action in script(table, chance):
            await table.move(seat, action)
            moves += 1
            if time.perf_counter() >= end:
                break
            await asyncio.sleep(_PACE_SECONDS)
        return moves

    async def round(self, seconds: float, profile: Profile | None) -> Figures:
        port, meter = self._server.port, Meter(self._server, profile)
        with ExitStack() as stack:
            http = stack.enter_context(closing(Http(port)))
            lesson = await Lesson.create(http, "one-word", self._pupils, table_size=SEATS, options=_OPTIONS)
            teacher = await stack.enter_context(closing(LessonStream())).open(port, lesson.path, lesson.host)
            room = f"/v1/sessions/{decode(teacher.latest)['waiting_room_id']}"
            waiting = await each_over_http(
                port, lambda _, token: EventStream().open(port, room, token), lesson.tokens.values()
            )
            began, versions = time.perf_counter(), [each.version for each in waiting]
            sessions = await lesson.start(http)
            for stream, version in zip(waiting, versions, strict=True):
                await stream.reach(version + 1)
                stream.close()
            start_ms = 1000 * (time.perf_counter() - began)
            require(all(decode(each.latest)["rematch"] for each in waiting), "A pupil was not told where to go.")

            tables = [stack.enter_context(closing(ParlourTable(port))) for _ in sessions]
            await asyncio.gather(*map(ParlourTable.sit_at, tables, sessions))
            async with meter.running():
                before, end = teacher.pushed_bytes, time.perf_counter() + seconds
                moves = sum(await asyncio.gather(*(self._play(each, n, end) for n, each in enumerate(tables))))
                pushed = teacher.pushed_bytes - before
            await http.post(f"{lesson.path}/finish", lesson.host)
            while decode(teacher.latest)["status"] != "finished":
                await teacher.reach(teacher.version + 1)
        self._checked += 1
        rate = pushed / meter.seconds / self._pupils
        return {"start_ms": start_ms, "teacher_bytes_a_pupil_a_second": rate, **meter.figures(moves)}

    async def warm_up(self) -> None:
        await self.round(_PACE_SECONDS, None)

    async def check(self) -> str:
        return f"in {self._checked} lessons of {self._pupils} everyone was seated, and the teacher heard of the end"
