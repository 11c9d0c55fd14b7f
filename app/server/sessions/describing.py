"""The session and its seats as the contract shapes them, with only what their reader may know and keep."""

from collections.abc import Mapping
from typing import Any

from app.contract.sessions import Event, EventPage, Placement, Player, Seat, Session
from app.contract.times import optional_timestamp, timestamp
from app.engine.messages import Explanation, Message
from app.engine.random import seed_hash
from app.engine.seats import HOST, PlayerId
from app.plugins.translations import ENGLISH, GENERAL_WARNING, Translator
from app.server.sessions.join_codes import invite_for
from app.server.sessions.options import shortages, too_small
from app.server.sessions.state import SessionState

HIDDEN_PACK = "custom"
_SEATING_EVENTS = ("player_joined", "player_left", "spectator_joined", "spectator_left")
_ENOUGH_FOR_BOTS = 80  # percent of a pack
_NO_CLOSING_TIME = Message(
    "The last game's closing time has passed, so this one has none and ends if left idle. Set a new one.",
    reason="closing_time_lost",
)


def describe_player(
    session: SessionState, player: PlayerId, viewer: PlayerId, seen: Mapping[PlayerId, int] | None = None
) -> Player:
    seat, person = session.table.roster.seats[player], session.people.by_id[player]
    private: dict[str, Any] = {}
    if viewer in (HOST, player):
        private.update(time_factor=seat.time_factor)
        if person.name_locked:
            private.update(name_locked=True)
    if viewer == HOST:
        private.update(external_id=person.external_id, settings=seat.settings)
        if seen is not None:
            private.update(last_seen_at=optional_timestamp(seen.get(player)))
    return Player(player_id=player, name=person.name, bot=seat.bot, left=seat.left, **private)


def visible_options(session: SessionState, viewer: PlayerId) -> dict[str, Any]:
    """Give the options, with packs' ids hidden from all but the host: whoever knows one can read its answers."""
    rules = session.table.rules
    options = rules.options.model_dump(mode="json")
    if viewer != HOST:
        options.update({ref.field: HIDDEN_PACK for ref in rules.game.packs(rules.options) if ref.id and ref.field})
    return options


def visible_events(session: SessionState, viewer: PlayerId, page: EventPage) -> EventPage:
    """Leave classmates' play unnamed where a lesson's pupils play apart.

    Its times tell who was there, and a quiz that ends with its last answer tells who had none right.
    """
    if viewer == HOST or not (session.lesson_id and session.table.rules.apart):
        return page
    items = [
        each
        if each.player_id in (None, viewer) or each.type in _SEATING_EVENTS
        else Event(**each.model_dump(exclude={"player_id"}))
        for each in page.items
    ]
    return EventPage(items=items, next=page.next)


def join_url(session: SessionState, base_url: str) -> str | None:
    """Give the link in a session's QR code. Its invite is in the fragment, which stays out of logs."""
    if session.code is None or session.table.over:
        return None
    return f"{base_url}/play#code={session.code}&invite={invite_for(session.code, session.config.salt)}"


def session_warnings(
    session: SessionState, viewer: PlayerId, translator: Translator, *, expects_bots: bool = False
) -> list[Explanation]:
    config, game = session.config, session.table.rules.game
    found = list(game.warnings(session.table.scene()))
    if session.table.head.status == "lobby" and not session.lesson_id:
        players = max(game.min_players, len(session.table.roster.active))
        found += [too_small(pack, players, needed, count) for pack, needed, count in shortages(session, players)]
    if config.known_to_bots < _ENOUGH_FOR_BOTS and (session.table.roster.bots or expects_bots):
        found.append(
            Message(
                "The house bots know only about {percent}% of this pack, so they will play badly with it.",
                reason="pack_unknown_to_bots",
                percent=config.known_to_bots,
            )
        )
    if viewer == HOST and config.host_warning:
        reason = config.host_warning_reason or GENERAL_WARNING
        found.append(Message.verbatim(config.host_warning, reason, config.host_warning_params))
    if viewer == HOST and config.lost_closing_time and not config.closes_at:
        found.append(_NO_CLOSING_TIME)
    return [translator.for_game(game.package).explain_warning(each) for each in found]


def describe_session(
    session: SessionState,
    viewer: PlayerId,
    base_url: str,
    translator: Translator = ENGLISH,
    seen: Mapping[PlayerId, int] | None = None,
) -> Session:
    """Describe a session. `seen` is the presence of its seats, for the host, where it has been read."""
    config, table, warnings = session.config, session.table, session_warnings(session, viewer, translator)
    private: dict[str, Any] = {"metadata": config.metadata} if viewer == HOST else {}
    if session.lesson_id:
        private.update(lesson_id=session.lesson_id)
    return Session(
        id=session.id,
        game=config.game,
        language=config.language,
        status=table.head.status,
        version=session.version,
        code=None if table.over else session.code,
        join_url=join_url(session, base_url),
        joining=config.joining,
        spectating=config.spectating,
        naming=config.naming,
        referee=None if table.head.referee == HOST else table.head.referee,
        options=visible_options(session, viewer),
        players=[describe_player(session, player, viewer, seen) for player in table.roster.players],
        spectators=[describe_player(session, each, viewer, seen) for each in table.roster.watchers if each != HOST],
        seed_hash=seed_hash(config.salt, config.seed),
        seeded=config.seeded,
        rules_version=config.rules_version,
        warnings=[each.detail for each in warnings],
        warning_details=warnings,
        created_at=timestamp(session.created_at),
        closes_at=optional_timestamp(config.closes_at),
        ended_at=optional_timestamp(session.ended_at),
        end_reason=table.head.end_reason,
        rematch=session.rematch_for(viewer),
        **private,
    )


def placement(session: SessionState, viewer: PlayerId) -> Placement | None:
    if session.lesson_id is None or viewer == HOST:
        return None
    if session.policy.is_waiting_room:
        return "wait"
    return "play" if session.table.roster.seats[viewer].role == "player" else "watch"


def play_url(base: str, token: str) -> str:
    """Give the link that opens a seat. Its token is in the fragment, which is never sent to a server or logged."""
    return f"{base}/play#token={token}"


def seat_with_token(base: str, session: SessionState, player: PlayerId, token: str | None) -> Seat:
    link = None if token is None else play_url(base, token)
    return Seat(
        session_id=session.id,
        player_id=player,
        name=session.people.names[player],
        token=token,
        play_url=link,
        lesson_id=session.lesson_id,
        placement=placement(session, player),
    )
