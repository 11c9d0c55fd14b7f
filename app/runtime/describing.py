"""The session object and the event log, with only what their reader may know and keep."""

from typing import Any

import msgspec
from sqlalchemy import Connection

from app.contract.sessions import Event, Player, Session
from app.contract.times import optional_timestamp, timestamp
from app.engine.random import seed_hash
from app.engine.seats import HOST, PlayerId
from app.runtime.live import Live
from app.store import sessions as stored

HIDDEN_PACK = "custom"


def describe_player(live: Live, player: PlayerId, viewer: PlayerId) -> Player:
    seat, person = live.table.roster.seats[player], live.people.by_id[player]
    private: dict[str, Any] = {}
    if viewer in (HOST, player):
        private.update(time_factor=seat.time_factor)
    if viewer == HOST:
        private.update(external_id=person.external_id, settings=seat.settings)
    return Player(player_id=player, name=person.name, bot=seat.bot, left=seat.left, **private)


def visible_options(live: Live, viewer: PlayerId) -> dict[str, Any]:
    """Whoever knows a pack's id can deal themselves its answers, so only the host is told it."""
    rules = live.table.rules
    options = rules.options.model_dump(mode="json")
    if viewer != HOST:
        options.update({ref.field: HIDDEN_PACK for ref in rules.game.packs(rules.options) if ref.id and ref.field})
    return options


def describe_session(live: Live, viewer: PlayerId) -> Session:
    config, table = live.config, live.table
    private: dict[str, Any] = {"metadata": config.metadata} if viewer == HOST else {}
    for_host = [config.host_warning] if viewer == HOST and config.host_warning else []
    return Session(
        id=live.id,
        game=config.game,
        language=config.language,
        status=table.head.status,
        version=live.version,
        code=None if table.over else live.code,
        joining=config.joining,
        referee=None if table.head.referee == HOST else table.head.referee,
        options=visible_options(live, viewer),
        players=[describe_player(live, player, viewer) for player in table.roster.players],
        spectators=[describe_player(live, each, viewer) for each in table.roster.watchers if each != HOST],
        seed_hash=seed_hash(config.salt, config.seed),
        seeded=config.seeded,
        rules_version=config.rules_version,
        warnings=[*table.rules.game.warnings(table.scene()), *for_host],
        created_at=timestamp(live.created_at),
        closes_at=optional_timestamp(config.closes_at),
        ended_at=optional_timestamp(live.ended_at),
        end_reason=table.head.end_reason,
        rematch=config.rematch,
        **private,
    )


def read_events(connection: Connection, session_id: str, after: int, limit: int) -> list[Event]:
    events = []
    for row in stored.read_events(connection, session_id, after, limit):
        logged = msgspec.json.decode(row.events)
        for seq, fields in enumerate(logged, start=row.last_event - len(logged) + 1):
            if seq > after:
                events.append(Event(seq=seq, at=timestamp(row.at), **fields))
    return events[:limit]
