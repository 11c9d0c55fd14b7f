"""What an outside agent does in a match besides moving: wait for turns, skip one, and have a move refused."""

import asyncio
import secrets
from contextlib import ExitStack
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from app.engine import codec
from app.engine import commands as c
from app.engine.errors import Conflict, InvalidRequest, KeyReused, Refusal
from app.engine.machine import require_not_over
from app.engine.seats import HOST, PlayerId
from app.server.access.idempotency import IdempotencyClaim
from app.server.matches import queries as stored
from app.server.matches import records
from app.server.matches.director import current_games
from app.server.matches.records import Match
from app.server.matches.signals import signals_of, wait_for
from app.server.runtime import Runtime
from app.server.sessions.edit import SessionEdit
from app.server.sessions.state import SessionState

_POLL_SECONDS = 0.25  # for the games that another process opens
_NOBODY = ""
_MAX_DETAIL = 500


class Offer(NamedTuple):
    number: int
    session: SessionState
    player: PlayerId


class Offers(NamedTuple):
    match: Match
    offers: list[Offer]
    forfeited: bool


async def arrive(runtime: Runtime, match: Match, entrant: int) -> None:
    """No clock runs before the agents are there."""

    def note(connection: Connection) -> None:
        progress = records.load(connection, match.id, lock=True).progress
        arrived = tuple(sorted({*progress.arrived, entrant}))
        stored.set_progress(connection, match.id, codec.to_text(replace(progress, arrived=arrived)))

    if match.status == "waiting" and entrant not in match.progress.arrived:
        await runtime.database.write(note)
        signals_of(runtime).wake_director(match.id)


async def next_turns(runtime: Runtime, match: Match, entrant: int, lane: int | None, seconds: float) -> Offers:
    """The games that wait for this agent: as soon as there is one, or none will come, or the time is up."""
    loop, rooms, match_id, terms = asyncio.get_running_loop(), runtime.sessions.rooms, match.id, match.terms
    until, token_hash = loop.time() + seconds, str(terms.entrants[entrant].token_hash)
    with signals_of(runtime).agent(match_id, token_hash) as woken:
        while True:
            match, open_games = await runtime.database.read(lambda c: records.load_with_open_games(c, match_id))
            own = {n: each for n, each in open_games.items() if lane in (None, (n - 1) % terms.parallel + 1)}
            found = await current_games(runtime, own)
            games = {number: await runtime.up_to_date(session) for number, session in found.items() if session}
            offers = [
                Offer(number, session, player)
                for number, session in games.items()
                if (player := session.people.by_token.get(token_hash)) and session.table.awaits(player)
            ]
            forfeit = match.progress.forfeits.get(entrant)
            out = forfeit is not None and match.progress.tallied >= min(terms.games, forfeit + terms.window - 1)
            if offers or out or match.ended_at is not None or rooms.closing or loop.time() >= until:
                return Offers(match, sorted(offers, key=_deadline), out)
            with ExitStack() as listening:
                for session in games.values():  # a session with a listener follows other processes' moves
                    listening.enter_context(rooms.listen(runtime.sessions.cached(session.id) or session, _NOBODY))
                await wait_for(woken, min(_POLL_SECONDS, until - loop.time()))


def _deadline(offer: Offer) -> int:
    table = offer.session.table
    return table.head.origin + table.deadlines.get(offer.player, 0)


def _is_asked(session: SessionState, player: PlayerId, step: object) -> bool:
    return session.table.awaits(player) and session.table.step(player).key == step


def skip(edit: SessionEdit, player: PlayerId, step: str) -> None:
    require_not_over(edit.session.table)
    if not _is_asked(edit.session, player, step):
        raise Conflict("step_closed", "That step is not waiting for you. Ask the match for your next turns.")
    edit.apply(c.Skip(edit.session.table.step(HOST).key, player))


async def count_if_invalid(
    runtime: Runtime, session_id: str, player: PlayerId, step: object, refusal: Refusal, claim: IdempotencyClaim | None
) -> None:
    """A move that is late, repeated or beaten to an object is no mistake of the agent's, and is not counted."""
    session = await runtime.sessions.current(session_id)
    malformed = isinstance(refusal, InvalidRequest) and not isinstance(refusal, KeyReused)
    wrong_type = refusal.code == "not_your_move" and _is_asked(session, player, step)
    if player == HOST or session.table.over or not (malformed or wrong_type):
        return
    row = {
        "key": claim.key + claim.fingerprint if claim else secrets.token_hex(16),
        "after_seq": session.move_count,
        "at": runtime.clock.now(),
        "detail": refusal.detail[:_MAX_DETAIL].replace("\0", ""),
    }
    await runtime.database.write(lambda connection: stored.add_invalid_move(connection, session_id, player, **row))
