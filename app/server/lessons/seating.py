"""Opening a lesson's tables: who sits where, and what each table is dealt from."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from app.content.wording import wording
from app.engine import commands as c
from app.engine.context import PackRef
from app.engine.errors import Conflict
from app.engine.random import Stream
from app.engine.seats import HOST, PlayerId
from app.server.kit.budget import TimeBudget
from app.server.kit.database import Database
from app.server.lessons import queries
from app.server.lessons.edit import LessonEdit, Overtaken
from app.server.lessons.grading import seen_keys
from app.server.lessons.grouping import TableSizes, form_tables
from app.server.lessons.state import LessonState, TableEntry, bot_id
from app.server.packs.service import ContentCache, Snapshot, Stock
from app.server.sessions.service import Person, SessionEdit, SessionFactory, SessionPlan, SessionState, numbered_name

MAX_ATTEMPTS = 20_000
TABLES_OVERLAP, REPEATS_EARLIER = "tables_share_items", "items_repeat"
# How much an item is avoided. That of a shown one is raised by its round, so the oldest come back first.
_DEALT_TO_OTHERS, _SHOWN, _MET = 1, 2, 1_000_000


class TableTerms(NamedTuple):
    """How new tables differ from those of a round."""

    closes_at: int | None
    is_shared: bool = True
    by_host: bool = False


def bot_name(language: str, number: int) -> str:
    return str(wording("forms", language)["unnamed"]["bot"].format(number=number))


def shortages(room: SessionState, players: int) -> Iterator[tuple[PackRef, int, int]]:
    """Give each pack of the host's own that is too small for a table, with what that needs and what it has."""
    game, options = room.table.rules.game, room.table.rules.options
    for pack in game.packs(options):
        share, size = game.share(pack, options, players), room.config.outlines[pack.key]["size"]
        if pack.id is not None and share and size < share.needs:
            yield pack, share.needs, size


def largest_table(room: SessionState) -> int:
    """Give the most players that the game and its packs allow at one table, or 0 if they allow none."""
    game = room.table.rules.game
    return next(
        (size for size in range(game.max_players, game.min_players - 1, -1) if not any(shortages(room, size))), 0
    )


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


def seat_pupil(table: SessionEdit, room: SessionState, player: PlayerId, content: Mapping[str, Snapshot]) -> None:
    """Seat a pupil as they sit in the waiting room: with the same id, name, token, time and settings."""
    seat, rules = room.table.roster.seats[player], room.table.rules
    table.apply(c.Join(player, "player"))
    table.set_person(player, replace(room.people.by_id[player], rematch=None))
    if seat.time_factor != 1:
        table.apply(c.SetTimeFactor(player, seat.time_factor))
    if seat.settings:
        table.add_content({pack.key: content[pack.key] for pack in rules.game.packs(rules.options, seat.settings)})
        table.apply(c.SetSettings(player, seat.settings))


def seat_bots(table: SessionEdit, count: int) -> None:
    bots = table.session.table.rules.game.bots
    for number in range(1, count + 1):
        name = numbered_name(
            bot_name(table.session.config.language, number), table.session.people.folded_names.values()
        )
        table.apply(c.Join(bot_id(number), "player", "skilled" if "skilled" in bots else next(iter(bots))))
        table.set_person(bot_id(number), Person(name))


def _staleness(
    lesson: LessonState, seen: Sequence[queries.AttemptText], pupils: set[PlayerId], avoid_all: bool
) -> dict[str, int]:
    """Rank the items that have been met: by these pupils, at tables that show their answers, or by anyone."""
    met = [(each.player_id, each.session_id, each.text.split()) for each in seen]
    under_way = (attempt for player in lesson.attempts if (attempt := lesson.attempt_under_way(player)))
    for player, table, *_ in under_way:
        if table in lesson.live:
            met.append((player, table, seen_keys(lesson.live[table], player)))
    staleness: dict[str, int] = {}
    for player, table, keys in met:
        entry = lesson.tables.get(table)
        if entry is None or not (player in pupils or entry.shows_answers or avoid_all):
            continue
        rank = (_MET if player in pupils else 0) + (_SHOWN + entry.round if entry.shows_answers else _DEALT_TO_OTHERS)
        staleness.update({key: max(rank, staleness.get(key, 0)) for key in keys})
    return staleness


class Seater:
    """Plans tables in the time budget, outside any lock. They exist only once their edit has been stored."""

    def __init__(
        self, database: Database, budget: TimeBudget, content_cache: ContentCache, factory: SessionFactory
    ) -> None:
        self._database = database
        self._budget = budget
        self._content_cache = content_cache
        self._factory = factory

    async def content_of(self, room: SessionState) -> dict[str, Snapshot]:
        """Load the lesson's packs. Its waiting room holds them, so deleting a pack changes no later round."""
        return {key: await self._content_cache.load(each, room.tenant) for key, each in room.config.content.items()}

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
        content = await self.content_of(lesson.room)
        seen = await self._database.read(partial(queries.read_seen, lesson_id=lesson.id))
        # What others have met will be shown to them while a table that outlasts the round is still playing.
        outlasts = (
            edit.head.round > lesson.round
            or edit.head.status == "finished"
            or terms.closes_at != edit.head.config.closes_at
        )

        def make_stocks() -> dict[str, Stock]:
            staleness, rules = _staleness(lesson, seen, pupils, outlasts), lesson.room.table.rules
            shared = (each for each in rules.game.packs(rules.options) if rules.game.share(each, rules.options, 1))
            seed, round_ = lesson.room.config.seed, max(1, edit.head.round)
            return {each.key: Stock(content[each.key], Stream(seed, "share", round_), staleness) for each in shared}

        stocks = await self._budget.run(lesson.room.tenant, make_stocks)
        await self._budget.run_steps(lesson.room.tenant, self._build(edit, tables, terms, content, stocks))
        for stock in stocks.values():
            if stock.tables_overlap:
                edit.warn(TABLES_OVERLAP)
            if stock.repeats_earlier:
                edit.warn(REPEATS_EARLIER)

    def _build(
        self,
        edit: LessonEdit,
        tables: Sequence[Sequence[PlayerId]],
        terms: TableTerms,
        content: Mapping[str, Snapshot],
        stocks: Mapping[str, Stock],
    ) -> Iterator[None]:
        """Make and start each table, a pupil at a step. Where players play apart, all tables have the one share."""
        room, rules = edit.lesson.room, edit.lesson.room.table.rules
        shows_answers = edit.head.status == "finished"
        plan = SessionPlan(
            game=rules.game,
            language=room.config.language,
            options=rules.options,
            owner=room.owner,
            joining="closed",
            spectating="closed",
            closes_at=terms.closes_at,
            metadata=room.config.metadata,
            lesson_id=edit.head.id,
            hides_answers=not shows_answers,
        )
        dealt: dict[str, Snapshot] = {}
        for pupils in tables:
            bots = max(0, rules.game.min_players - len(pupils))
            if not (dealt and rules.apart):
                dealt = self._deal(room, len(pupils) + bots, content, stocks)
                edit.new_content.update(
                    {each.hash: each for each in dealt.values() if each.hash not in room.config.content.values()}
                )
            table = self._factory.new_session(plan, dealt, room.people.by_id[HOST].token_hash)
            for player in pupils:
                seat_pupil(table, room, player, content)
                edit.add_attempt(player, table.session.id, by_host=terms.by_host)
                yield
            seat_bots(table, bots)
            table.apply(c.Start())
            if edit.head.status == "paused":
                table.apply(c.Pause())
            position, round_ = len(edit.lesson.tables) + len(edit.new_tables), max(1, edit.head.round)
            edit.new_sessions.append(table)
            edit.new_tables.append(
                TableEntry(table.session.id, position, round_, terms.is_shared, bots, "playing", 0, shows_answers)
            )

    def _deal(
        self, room: SessionState, players: int, content: Mapping[str, Snapshot], stocks: Mapping[str, Stock]
    ) -> dict[str, Snapshot]:
        game, options, dealt = room.table.rules.game, room.table.rules.options, {}
        for pack in game.packs(options):
            share = game.share(pack, options, players) if pack.key in stocks else None
            dealt[pack.key] = (
                self._content_cache.remember(stocks[pack.key].take(share.uses)) if share else content[pack.key]
            )
            if share and pack in game.bot_packs(options):
                dealt[pack.whole_key] = content[pack.key]
        return dealt

    async def join_table(self, edit: LessonEdit, player: PlayerId, table: str, *, by_host: bool) -> None:
        """Seat a pupil at a table that is under way: to play if it has a place for them, and otherwise to watch."""
        lesson, content = edit.lesson, await self.content_of(edit.lesson.room)
        plays = lesson.game.seats_late and len(lesson.live[table].table.roster.active) < largest_table(lesson.room)

        def join(opened: SessionEdit) -> None:
            if opened.session.table.over:
                raise Overtaken
            if plays:
                seat_pupil(opened, lesson.room, player, content)
            else:
                opened.apply(c.Join(player, "spectator"))
                opened.set_person(player, replace(lesson.room.people.by_id[player], rematch=None))

        edit.table_work[table].append(join)
        edit.destinations[player] = table
        if plays:
            edit.add_attempt(player, table, by_host=by_host)
