"""Changing a lobby's options, and with them its packs, and how many players those serve.

No command of a lobby depends on the options. So a change is not logged, and a replay holds only the last options.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from app.engine.context import PackRef
from app.engine.errors import Conflict, Unavailable
from app.engine.messages import Message
from app.engine.shapes import Options
from app.server.kit.validation import validated
from app.server.packs.service import ContentCache, Snapshot
from app.server.sessions.state import SessionState


class NewOptions(NamedTuple):
    """Options that have been checked against `base`, with the packs that had to be read for them."""

    base: SessionState
    options: Options
    content: dict[str, Snapshot]


def already_started() -> Conflict:
    return Conflict("already_started", "The game has started already.", reason="already_started")


def changed_meanwhile() -> Unavailable:
    return Unavailable(
        "The options, or a seat's settings, have just been changed by another request. Retry.", reason="setup_changed"
    )


def seats_packs(session: SessionState, options: Options) -> set[PackRef]:
    """Give the packs that seats have of their own. A lesson's pupil who was removed may come back to theirs."""
    game, seats = session.table.rules.game, session.table.roster.seats.values()
    settings = (seat.settings for seat in seats if seat.settings and (session.policy.is_waiting_room or not seat.left))
    return {pack for each in settings for pack in game.packs(options, each)} - {*game.packs(options)}


def _merged(present: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(present)
    for name, value in changes.items():
        is_group = isinstance(value, dict) and isinstance(present.get(name), dict)
        merged[name] = _merged(present[name], value) if is_group else value
    return merged


async def check_options(content_cache: ContentCache, session: SessionState, changes: Mapping[str, Any]) -> NewOptions:
    """Refuse changes as a new session would. A pack that they name is read again, since it may have been edited."""
    game, old = session.table.rules.game, session.table.rules.options
    options = validated(game.options_type, _merged(session.config.options, changes), "options", game.package)
    held, language = {*game.packs(old), *seats_packs(session, old)}, session.config.language
    shared = [pack for pack in game.packs(options) if pack not in held or pack.field in changes]
    content = await content_cache.gather(seats_packs(session, options) - held, language, session.owner, "settings")
    return NewOptions(session, options, content | await content_cache.gather(shared, language, session.owner))


def shortages(session: SessionState, players: int) -> Iterator[tuple[PackRef, int, int]]:
    """Give each pack of the host's own that is too small for a table, with what that needs and what it has."""
    game, options, outlines = session.table.rules.game, session.table.rules.options, session.config.outlines
    for pack in game.packs(options):
        share = game.share(pack, options, players) if pack.id and pack.key in outlines else None
        if share and (size := pack.whole(outlines)["size"]) < share.needs:
            yield pack, share.needs, size


def too_small(pack: PackRef, players: int, needed: int, count: int) -> Message:
    return Message(
        "A table of {players} needs {needed} {kind}, and this pack has {count}.",
        reason="pack_too_small_for_table",
        players=players,
        needed=needed,
        count=count,
        kind=pack.kind,
    )


def largest_table(session: SessionState) -> int:
    """Give the most players that the game and its packs allow at one table, or 0 if they allow none."""
    game = session.table.rules.game
    return next(
        (size for size in range(game.max_players, game.min_players - 1, -1) if not any(shortages(session, size))), 0
    )
