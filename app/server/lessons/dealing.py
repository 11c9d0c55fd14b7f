"""What a lesson's new tables are dealt from: a share of each pack, in which what could be known comes last."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from app.engine.context import PackRef
from app.engine.random import Stream
from app.engine.seats import PlayerId
from app.server.kit.budget import TimeBudget
from app.server.kit.database import Database
from app.server.lessons import queries
from app.server.lessons.edit import LessonEdit
from app.server.lessons.grading import seen_keys
from app.server.lessons.state import LessonState
from app.server.packs.service import ContentCache, Snapshot, Stock, item_keys
from app.server.sessions.service import SessionState

TABLES_OVERLAP, REPEATS_EARLIER = "tables_share_items", "items_repeat"
# How much an item is avoided. That of a shown one is raised by its round, so the oldest come back first.
_DEALT_TO_OTHERS, _SHOWN, _MET = 1, 2, 1_000_000


def _packs_of(room: SessionState, player: PlayerId | None = None) -> Sequence[PackRef]:
    """List the packs that a pupil plays with, which can be their own. With no pupil, list the lesson's."""
    rules = room.table.rules
    return rules.game.packs(rules.options, None if player is None else room.table.roster.seats[player].settings)


def _shared_packs(room: SessionState, pupils: Iterable[PlayerId]) -> set[str]:
    """Give the keys of the packs, the lesson's or these pupils' own, of which a table gets only a share."""
    rules = room.table.rules
    packs = {pack for player in (None, *pupils) for pack in _packs_of(room, player)}
    return {pack.key for pack in packs if rules.game.share(pack, rules.options, 1)}


def _staleness(
    lesson: LessonState, seen: Sequence[queries.AttemptText], pupils: Collection[PlayerId], avoid_all: bool
) -> dict[str, int]:
    """Rank the items that have been met: by these pupils, at tables that show their answers, or by anyone."""
    met = [(each.player_id, each.session_id, each.text.split()) for each in seen]
    under_way = (attempt for player in lesson.attempts if (attempt := lesson.attempt_under_way(player)))
    for player, table, *_ in under_way:
        if table in lesson.live:
            met.append((player, table, seen_keys(lesson.live[table], player)))
    # Unless they play apart, pupils watch what the others at their table are asked.
    watchers = () if lesson.room.table.rules.apart else pupils
    watched = {attempt.session_id for player in watchers for attempt in lesson.attempts.get(player, ())}
    staleness: dict[str, int] = {}
    for player, table, keys in met:
        entry, is_theirs = lesson.tables.get(table), player in pupils or table in watched
        if entry is None or not (is_theirs or entry.shows_answers or avoid_all):
            continue
        rank = (_MET if is_theirs else 0) + (_SHOWN + entry.round if entry.shows_answers else _DEALT_TO_OTHERS)
        staleness.update({key: max(rank, staleness.get(key, 0)) for key in keys})
    return staleness


def _outlasts_round(edit: LessonEdit, closes_at: int | None) -> bool:
    """Say whether a table with this closing time can be playing while others show their answers."""
    return edit.head.status == "finished" or closes_at != edit.head.config.closes_at


def _tables_out_of_step(edit: LessonEdit, closes_at: int | None) -> list[SessionState]:
    """List the open tables that will not show their answers at the same moment as a new one with this closing time."""
    lesson = edit.lesson
    if edit.head.round > lesson.round:
        return []  # a new round ends them all
    return [
        table
        for table in lesson.live.values()
        if _outlasts_round(edit, closes_at)
        or _outlasts_round(edit, table.config.closes_at)
        or lesson.tables[table.id].shows_answers
    ]


class Deal(NamedTuple):
    """The packs that one change deals out to its tables."""

    room: SessionState
    whole: Mapping[str, Snapshot]
    stocks: Mapping[str, Stock]
    latest_shares: dict[str, Snapshot]

    def for_table(self, players: int) -> dict[str, Snapshot]:
        """Give the next table its part of each of the lesson's packs."""
        rules, dealt = self.room.table.rules, {}
        for pack in _packs_of(self.room):
            dealt[pack.key] = self._part(pack, players)
            if pack.key in self.stocks and pack in rules.game.bot_packs(rules.options):
                dealt[pack.whole_key] = self.whole[pack.key]
        return dealt

    def for_seats(self, pupils: Sequence[PlayerId], held: Collection[str]) -> dict[str, Snapshot]:
        """Give a table its part of its pupils' own packs. `held` has the keys of those that it has already."""
        own = [pack for player in pupils for pack in _packs_of(self.room, player) if pack.key not in held]
        return {pack.key: self._part(pack, own.count(pack)) for pack in dict.fromkeys(own)}

    def _part(self, pack: PackRef, players: int) -> Snapshot:
        """Take the next share of a pack. Where players play apart, all tables have the one share."""
        rules = self.room.table.rules
        if pack.key not in self.stocks or (share := rules.game.share(pack, rules.options, players)) is None:
            return self.whole[pack.key]
        if not (rules.apart and pack.key in self.latest_shares):
            self.latest_shares[pack.key] = self.stocks[pack.key].take(share.uses)
        return self.latest_shares[pack.key]

    def warn_of_repeats(self, edit: LessonEdit) -> None:
        for stock in self.stocks.values():
            if stock.tables_overlap:
                edit.warn(TABLES_OVERLAP)
            if stock.repeats_earlier:
                edit.warn(REPEATS_EARLIER)


class Dealer:
    def __init__(self, database: Database, budget: TimeBudget, content_cache: ContentCache) -> None:
        self._database = database
        self._budget = budget
        self._content_cache = content_cache

    async def prepare(self, edit: LessonEdit, pupils: Collection[PlayerId], closes_at: int | None) -> Deal:
        """Put the packs in order for these pupils' tables. The waiting room holds them, even if they are deleted."""
        lesson, room, shared = edit.lesson, edit.lesson.room, _shared_packs(edit.lesson.room, pupils)
        whole = {key: await self._content_cache.load(each, room.tenant) for key, each in room.config.content.items()}
        seen = await self._database.read(partial(queries.read_seen, lesson_id=lesson.id))
        # A table's whole share is spoken for, since its pupils may not have begun yet.
        others = (table.config.content for table in _tables_out_of_step(edit, closes_at))
        hashes = {content[key] for content in others for key in shared & content.keys()}
        spoken_for = [await self._content_cache.load(each, room.tenant) for each in hashes]
        avoid_all = edit.head.round > lesson.round or _outlasts_round(edit, closes_at)

        def make_stocks() -> dict[str, Stock]:
            staleness = {key: _DEALT_TO_OTHERS for share in spoken_for for key in item_keys(share)}
            staleness.update(_staleness(lesson, seen, pupils, avoid_all))
            return {key: Stock(whole[key], Stream(room.config.seed, "share", edit.round), staleness) for key in shared}

        return Deal(room, whole, await self._budget.run(room.tenant, make_stocks), {})
