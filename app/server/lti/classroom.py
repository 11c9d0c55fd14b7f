"""Where a link's class plays: a lesson, or the one session that version 1.0 opened for it (`single_session`)."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple, Protocol

from msgspec.structs import replace

from app.content.wording import stand_in_name
from app.contract.lessons import MAX_PUPILS
from app.engine.errors import Conflict, Forbidden, NotFound
from app.engine.messages import Message
from app.engine.seats import HOST, PlayerId
from app.server.lessons import service as lessons
from app.server.lessons.service import LessonEdit, LessonRunner, Rounds
from app.server.lti.activities import Activity
from app.server.lti.claims import Role
from app.server.lti.errors import LaunchError
from app.server.sessions.service import Person, SessionEdit, SessionState, seat_person, set_token

SessionWork = Callable[[SessionEdit], None]
_GROUP_MARK = "#"  # begins the name of a group that came from the platform, which the platform may change again
_TOO_LARGE = Message(
    "Pupils are seated as they come. The class is larger than this game's {seats} seats.",
    reason="class_too_large",
    seats=MAX_PUPILS,
)


class Entrant(NamedTuple):
    """Someone as the platform knows them."""

    user_id: str
    name: str | None
    role: Role = "pupil"
    group: str | None = None


class Classroom(Protocol):
    session: SessionState
    """What holds the names and the tokens, as it stood when the link was read."""

    @property
    def pupils(self) -> Collection[str]:
        """The user ids of those who would lose something by leaving the course."""

    async def as_it_stands(self, activity: Activity) -> Activity:
        """Give the activity with what the host has changed since it was chosen."""

    async def has_been_played(self) -> bool: ...

    async def is_over(self) -> bool: ...

    async def adjust(self, old: Activity, new: Activity) -> None:
        """Take on a choice that `plays_as` the old one. No deal or attempt changes."""

    async def start_homework(self, activity: Activity) -> None:
        """Start it if it waits, with no teacher there."""

    async def seat_class(self, pupils: Sequence[Entrant], trouble: Message | None) -> None:
        """Seat those who have never had a seat. The host is warned of `trouble` until a call has none."""

    async def unseat(self, user_ids: Collection[str]) -> None: ...

    async def admit(self, entrant: Entrant, token_hash: str) -> None:
        """Give someone a new token for their seat, and the seat too if they have none."""

    async def change_host(self, work: SessionWork) -> None:
        """Do something to the host's seat in `session`."""

    async def retire(self) -> None:
        """End it, now that its link leads elsewhere."""


def seats_by_user(session: SessionState) -> dict[str, PlayerId]:
    """Give each user's newest seat, which they may have left."""
    return {person.external_id: seat for seat, person in session.people.by_id.items() if person.external_id}


def seated_users(session: SessionState) -> dict[str, PlayerId]:
    return {user: seat for user, seat in seats_by_user(session).items() if not session.table.roster.seats[seat].left}


def seat_entrant(edit: SessionEdit, entrant: Entrant, role: Literal["player", "spectator"] = "player") -> PlayerId:
    number = edit.session.table.roster.next_id(role)[1:]
    name = entrant.name or stand_in_name(edit.session.config.language, role, number)
    return seat_person(edit, Person(name, entrant.user_id), role=role, tell_apart=True)


def _group_name(entrant: Entrant) -> str | None:
    return entrant.group and _GROUP_MARK + entrant.group


def _follow_groups(edit: LessonEdit, pupils: Sequence[Entrant]) -> None:
    """Move pupils whose group the platform has changed. A group that the teacher gave them here stays."""
    seats, changed = seats_by_user(edit.lesson.room), {}
    for pupil in (each for each in pupils if each.group and each.user_id in seats):
        present = edit.lesson.pupils[seats[pupil.user_id]].group_name
        if present != _group_name(pupil) and (present is None or present.startswith(_GROUP_MARK)):
            changed[seats[pupil.user_id]] = _group_name(pupil)
    lessons.set_groups(edit, changed)


def _enrol(room: SessionEdit, pupils: Sequence[Entrant]) -> None:
    for pupil in pupils:
        lessons.enrol(room, seat_entrant(room, pupil), _group_name(pupil))


def _warn(room: SessionEdit, trouble: Message | None) -> None:
    room.configure(
        host_warning=str(trouble) if trouble else None,
        host_warning_reason=trouble.reason if trouble else None,
        host_warning_params=trouble.flat_params() if trouble else {},
    )


class LessonClassroom:
    def __init__(self, runner: LessonRunner, rounds: Rounds, session: SessionState) -> None:
        self.session = session
        self._id = str(session.lesson_id)
        self._runner = runner
        self._rounds = rounds

    @property
    def pupils(self) -> Collection[str]:
        return seated_users(self.session).keys()

    async def as_it_stands(self, activity: Activity) -> Activity:
        config = (await self._runner.current(self._id)).head.config
        settings = {name: getattr(config, name) for name in ("table_size", "attempts", "grading")}
        return replace(activity, closes_at=activity.closes_at and config.closes_at, **settings)

    async def has_been_played(self) -> bool:
        return lessons.has_been_played(await self._runner.current(self._id))

    async def is_over(self) -> bool:
        return (await self._runner.current(self._id)).head.status == "finished"

    async def adjust(self, old: Activity, new: Activity) -> None:
        async def plan(edit: LessonEdit) -> None:
            head, closes_at = edit.head, new.closing_time(edit.now)
            edit.configure(title=new.title, table_size=new.table_size or head.config.table_size)
            edit.configure(attempts=new.attempts, grading=new.grading)
            if new.grading != head.config.grading:
                edit.to_regrade.update(edit.lesson.attempts)
            can_move = head.status != "finished" or (head.config.closed_by_time and (closes_at or 0) > edit.now)
            if can_move and (old.closes_at or new.closes_at) and closes_at != head.config.closes_at:
                await lessons.move_closing(edit, self._rounds, closes_at)

        await self._runner.change(self._id, plan)

    async def start_homework(self, activity: Activity) -> None:
        async def plan(edit: LessonEdit) -> None:
            if edit.head.status == "lobby" and edit.lesson.is_homework:
                await self._rounds.start(edit, "all")

        if activity.homework:
            await self._runner.change(self._id, plan)

    async def seat_class(self, pupils: Sequence[Entrant], trouble: Message | None) -> None:
        def plan(edit: LessonEdit) -> None:
            room, warning = edit.lesson.room, trouble
            known = seats_by_user(room)
            if len(new := [each for each in pupils if each.user_id not in known]) + len(known) > MAX_PUPILS:
                new, warning = [], _TOO_LARGE
            if new or room.config.host_warning != (warning and str(warning)):
                edit.room_work += [partial(_enrol, pupils=new), partial(_warn, trouble=warning)]
            _follow_groups(edit, pupils)

        await self._runner.change(self._id, plan)

    async def unseat(self, user_ids: Collection[str]) -> None:
        def plan(edit: LessonEdit) -> None:
            for user, seat in seated_users(edit.lesson.room).items():
                if user in user_ids:
                    lessons.remove(edit, seat)

        await self._runner.change(self._id, plan)

    async def admit(self, entrant: Entrant, token_hash: str) -> None:
        """Whoever has left gets their old seat back, with its attempts, so leaving never earns another."""
        if entrant.role != "pupil":
            raise LaunchError("not_a_pupil", 403)

        def seat_in(room: SessionState) -> PlayerId:
            return seats_by_user(room).get(entrant.user_id) or room.table.roster.next_id("player")

        def plan(edit: LessonEdit) -> None:
            seat, seats = seat_in(edit.lesson.room), edit.lesson.room.table.roster.seats
            if seat not in seats:
                edit.room_work.append(partial(_enrol, pupils=[entrant]))
            elif seats[seat].left:
                lessons.readmit(edit, seat)
            edit.room_work.append(partial(set_token, player=seat, token_hash=token_hash))
            lessons.spread_seat(edit, seat)
            _follow_groups(edit, [entrant])

        before = (await self._runner.change(self._id, plan)).before
        with suppress(Conflict, Forbidden):  # there is no room for a table, so they wait
            await self._runner.change(self._id, partial(self._rounds.seat_arrival, player=seat_in(before.room)))

    async def change_host(self, work: SessionWork) -> None:
        def plan(edit: LessonEdit) -> None:
            edit.room_work.append(work)
            edit.is_upkeep = True
            lessons.spread_seat(edit, HOST)

        await self._runner.change(self._id, plan)

    async def retire(self) -> None:
        with suppress(Conflict, NotFound):
            await self._runner.change(self._id, lessons.finish)
