"""Opening a lesson's tables: who sits where."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from app.content.wording import stand_in_name
from app.engine import commands as c
from app.engine.bot import default_bot
from app.engine.errors import Conflict
from app.engine.random import Stream
from app.engine.seats import HOST, PlayerId
from app.server.kit.budget import TimeBudget
from app.server.kit.database import Database
from app.server.lessons.dealing import Deal, Dealer
from app.server.lessons.edit import LessonEdit, Overtaken
from app.server.lessons.grouping import TableSizes, form_tables
from app.server.lessons.state import LessonState, TableEntry, bot_id
from app.server.packs.service import ContentCache
from app.server.sessions.service import (
    Person,
    SessionEdit,
    SessionFactory,
    SessionPlan,
    SessionState,
    carry_over,
    largest_table,
    numbered_name,
)

MAX_ATTEMPTS = 20_000


class TableTerms(NamedTuple):
    """How new tables differ from those of a round."""

    closes_at: int | None
    is_shared: bool = True
    by_host: bool = False


def _tables_for(lesson: LessonState, pupils: Sequence[PlayerId], table_size: int) -> list[list[PlayerId]]:
    largest = largest_table(lesson.room)
    sizes = TableSizes(lesson.game.min_players, min(table_size, largest), largest)
    return form_tables({each: lesson.pupils[each].group_name for each in pupils}, sizes)


def planned_sizes(lesson: LessonState) -> list[int]:
    """Give the number of pupils at each table, if the whole class were seated now."""
    pupils = [each for each in lesson.room.table.roster.active if each in lesson.pupils]
    return [*map(len, _tables_for(lesson, pupils, lesson.head.config.table_size))] if pupils else []


def tables_would_overlap(lesson: LessonState) -> bool:
    """Say beforehand whether a start would have to deal two tables the same item."""
    game, rules = lesson.game, lesson.room.table.rules
    if rules.apart or len(sizes := planned_sizes(lesson)) < 2:
        return False
    for pack in game.packs(rules.options):
        shares = [game.share(pack, rules.options, max(size, game.min_players)) for size in sizes]
        if sum(each.uses for each in shares if each) > lesson.room.config.outlines[pack.key]["size"] > 0:
            return True
    return False


def seat_pupil(table: SessionEdit, room: SessionState, player: PlayerId) -> None:
    """Seat a pupil as they sit in the waiting room: with the same id, name, token, time and settings."""
    seat = room.table.roster.seats[player]
    table.apply(c.Join(player, "player"))
    table.set_person(player, replace(room.people.by_id[player], rematch=None))
    carry_over(table, seat)


def seat_bots(table: SessionEdit, count: int) -> None:
    bots, language = table.session.table.rules.game.bots, table.session.config.language
    for number in range(1, count + 1):
        name = numbered_name(stand_in_name(language, "bot", number), table.session.people.folded_names.values())
        table.apply(c.Join(bot_id(number), "player", default_bot(bots)))
        table.set_person(bot_id(number), Person(name))


class Seater:
    """Plans tables in the time budget, outside any lock. They exist only once their edit has been stored."""

    def __init__(
        self, database: Database, budget: TimeBudget, content_cache: ContentCache, factory: SessionFactory
    ) -> None:
        self._budget = budget
        self._content_cache = content_cache
        self._dealer = Dealer(database, budget, content_cache)
        self._factory = factory

    async def seat_class(self, edit: LessonEdit, pupils: Sequence[PlayerId]) -> None:
        """Open the tables of a round, with the pupils in an order drawn for it."""
        lesson, game = edit.lesson, edit.lesson.game
        drawn = Stream(lesson.room.config.seed, "tables", edit.head.round).shuffled(pupils)
        tables = _tables_for(lesson, drawn, edit.head.config.table_size)
        if not game.bots and (smallest := min(map(len, tables), default=game.min_players)) < game.min_players:
            raise Conflict(
                "too_few_players",
                "{game} needs {min} players at a table and has no house bots, and one table would have {count}.",
                reason="table_too_small",
                game=game.id,
                min=game.min_players,
                count=smallest,
            )
        places = {player: place for place, player in enumerate(lesson.room.table.roster.seats)}
        in_order = [sorted(table, key=places.__getitem__) for table in tables]
        await self.open_tables(edit, in_order, TableTerms(edit.head.config.closes_at))

    async def open_tables(self, edit: LessonEdit, tables: Sequence[Sequence[PlayerId]], terms: TableTerms) -> None:
        lesson, pupils = edit.lesson, {player for table in tables for player in table}
        if len(pupils) + sum(map(len, lesson.attempts.values())) > MAX_ATTEMPTS:
            raise Conflict(
                "session_full",
                "A lesson takes {limit} attempts. Create another.",
                reason="lesson_full",
                limit=MAX_ATTEMPTS,
            )
        earlier_seats = lesson.leavers_like(*pupils) if len(pupils) == 1 else ()
        deal = await self._dealer.prepare(edit, {*pupils, *earlier_seats}, terms.closes_at)
        await self._budget.run_steps(lesson.room.tenant, self._build(edit, tables, terms, deal))
        deal.warn_of_repeats(edit)

    async def warn_if_pack_is_spent(self, edit: LessonEdit) -> None:
        """Warn now if the next pupil to start would be dealt what the class has been shown."""
        deal = await self._dealer.prepare(edit, (), edit.head.config.closes_at)
        deal.for_table(1)
        deal.warn_of_repeats(edit)

    def _build(
        self, edit: LessonEdit, tables: Sequence[Sequence[PlayerId]], terms: TableTerms, deal: Deal
    ) -> Iterator[None]:
        """Make and start each table, a pupil at a step."""
        room, rules = edit.lesson.room, edit.lesson.room.table.rules
        shows_answers = edit.head.status == "finished"
        own_options = {} if terms.is_shared else rules.game.attempt_options
        plan = SessionPlan(
            game=rules.game,
            language=room.config.language,
            options=rules.options.model_copy(update=own_options),
            owner=room.owner,
            joining="closed",
            spectating="closed",
            closes_at=terms.closes_at,
            metadata=room.config.metadata,
            lesson_id=edit.head.id,
            hides_answers=not shows_answers,
        )
        for pupils in tables:
            bots = max(0, rules.game.min_players - len(pupils))
            dealt = deal.for_table(len(pupils) + bots)
            for share in (each for each in dealt.values() if each.hash not in room.config.content.values()):
                edit.new_content[share.hash] = self._content_cache.remember(share)
            table = self._factory.new_session(plan, dealt, room.people.by_id[HOST].token_hash)
            table.add_content(deal.for_seats(pupils, dealt))
            for player in pupils:
                seat_pupil(table, room, player)
                edit.add_attempt(player, table.session.id, by_host=terms.by_host)
                yield
            seat_bots(table, bots)
            table.apply(c.Start())
            if edit.head.status == "paused":
                table.apply(c.Pause())
            position = len(edit.lesson.tables) + len(edit.new_tables)
            edit.new_sessions.append(table)
            edit.new_tables.append(
                TableEntry(table.session.id, position, edit.round, terms.is_shared, bots, "playing", 0, shows_answers)
            )

    async def join_table(self, edit: LessonEdit, player: PlayerId, table: str, *, by_host: bool) -> None:
        """Seat a pupil at a table that is under way: to play if it has a place for them, and otherwise to watch."""
        lesson, own_packs = edit.lesson, {}
        plays = lesson.game.seats_late and len(lesson.live[table].table.roster.active) < largest_table(lesson.room)
        if plays and lesson.room.table.roster.seats[player].settings:
            config = lesson.live[table].config
            deal = await self._dealer.prepare(edit, {player}, config.closes_at)
            own_packs = deal.for_seats([player], config.content)
            deal.warn_of_repeats(edit)

        def join(opened: SessionEdit) -> None:
            if opened.session.table.over:
                raise Overtaken
            if plays:
                opened.add_content(own_packs)
                seat_pupil(opened, lesson.room, player)
            else:
                opened.apply(c.Join(player, "spectator"))
                opened.set_person(player, replace(lesson.room.people.by_id[player], rematch=None))

        edit.table_work[table].append(join)
        edit.destinations[player] = table
        if plays:
            edit.add_attempt(player, table, by_host=by_host)
