"""Classes that answer the quiz together, with every pupil and the host listening."""

import asyncio
import time

from app.games.suit_quiz.options import SuitQuizOptions, SuitQuizTimers
from bench.measuring import Figures, Meter, latency_figures
from bench.processes import Server
from bench.profiling import Profile
from bench.tables import UNHURRIED_SECONDS, Action, Lesson, Session
from bench.wire import EventStream, Http, LessonStream, each_over_http, require, text_of, version_of

_QUESTIONS_PER_TURN = SuitQuizOptions().questions_per_turn
_OPTIONS = {"pace": "together", "timers": dict.fromkeys(SuitQuizTimers.model_fields, UNHURRIED_SECONDS)}


class Member:
    """A pupil, or the host."""

    def __init__(self, port: int, session: Session, seat: int | None) -> None:
        self.session = session
        self.token = session.host if seat is None else session.tokens[seat]
        self.stream = EventStream()
        self.http = Http(port)
        self._seat = seat
        self._moving = asyncio.Lock()

    async def move(self, action: Action) -> float:
        async with self._moving:
            start = time.perf_counter()
            turn = await self.session.submit(self.http, self._seat, self.stream.latest, action)
            await self.stream.reach(version_of(turn))
            return time.perf_counter() - start

    async def require_up_to_date(self) -> None:
        turn = await self.http.send("GET", f"{self.session.path}/turn", self.token)
        is_same = text_of(b"cursor", turn) == text_of(b"cursor", self.stream.latest)
        require(is_same and not self.stream.closed, "A listener in a class fell behind.")


class Classes:
    """A sitting seats `pupils` in classes of `size`, which answer one class after another.

    So both sizes have as many streams open, as many answers to give and as many in flight. Only answering is measured.
    """

    def __init__(self, server: Server, size: int, pupils: int, in_flight: int, key: str | None = None) -> None:
        self._server = server
        self._key = key
        self._size = size
        self._classes = pupils // size
        self._in_flight = in_flight
        self._checked = 0

    async def _seat_class(self, http: Http, _: int) -> list[Member]:
        session = await Session.create(http, "suit-quiz", self._size, _OPTIONS, self._key)
        await session.start(http)
        return [Member(self._server.port, session, seat) for seat in (None, *range(self._size))]

    async def _hang_up(self) -> None:
        """Close whatever `_seat_class` opened besides its members."""

    async def _sitting(self, meter: Meter) -> list[float]:
        port = self._server.port
        classes = await each_over_http(port, self._seat_class, range(self._classes))
        everyone = [member for members in classes for member in members]
        try:
            await each_over_http(port, lambda _, one: one.stream.open(port, one.session.path, one.token), everyone)
            pupils = [pupil for _, *members in classes for pupil in members]
            await each_over_http(port, lambda _, pupil: pupil.move({"type": "ready"}), pupils)
            order = [pupil for _, *members in classes for _ in range(_QUESTIONS_PER_TURN) for pupil in members]
            async with meter.running():
                answer = {"type": "answer", "option": 0}  # the options are shuffled, so some are right
                latencies = await each_over_http(port, lambda _, pupil: pupil.move(answer), order, self._in_flight)
            await each_over_http(port, lambda _, member: member.require_up_to_date(), everyone)
            for host, *_ in classes:
                logged = (await host.session.logged_actions(host.http)).count("answer")
                require(logged == _QUESTIONS_PER_TURN * self._size, f"A class of {self._size} logged {logged} answers.")
                self._checked += logged
                await host.http.post(f"{host.session.path}/finish", host.token)
            return latencies
        finally:
            for member in everyone:
                member.http.close()
                member.stream.close()
            await self._hang_up()

    async def warm_up(self) -> None:
        await self._sitting(Meter(self._server, None))

    async def round(self, seconds: float, profile: Profile | None) -> Figures:
        """Whole sittings, until half the time has gone: the last one runs over."""
        meter, end = Meter(self._server, profile), time.perf_counter() + seconds / 2
        latencies = await self._sitting(meter)
        while time.perf_counter() < end:
            latencies += await self._sitting(meter)
        rate = len(latencies) / meter.seconds
        return {"moves_a_second": rate, **latency_figures(latencies), **meter.figures(len(latencies))}

    async def check(self) -> str:
        return f"all {self._checked:,} answers are in the log, and every listener ended on the newest turn"


class ClassesInLessons(Classes):
    """The same classes, each as the one table of a lesson. Its teacher also follows the lesson's stream."""

    def __init__(self, server: Server, size: int, pupils: int, in_flight: int, key: str | None = None) -> None:
        super().__init__(server, size, pupils, in_flight, key)
        self._teachers: list[LessonStream] = []

    async def _seat_class(self, http: Http, _: int) -> list[Member]:
        lesson = await Lesson.create(
            http, "suit-quiz", self._size, self._key, options={**_OPTIONS, "scoreboard": "public"}
        )
        (session,) = await lesson.start(http)
        self._teachers.append(await LessonStream().open(self._server.port, lesson.path, lesson.host))
        return [Member(self._server.port, session, seat) for seat in (None, *range(self._size))]

    async def _hang_up(self) -> None:
        while self._teachers:
            self._teachers.pop().close()
