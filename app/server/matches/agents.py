"""What an outside agent does in a match besides moving: wait for turns, skip one, and have a move refused."""

import asyncio
import secrets
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from app.engine import codec
from app.engine import commands as c
from app.engine.errors import Conflict, InvalidRequest, KeyReused, Refusal
from app.engine.machine import require_not_over
from app.engine.match_rules import next_mover
from app.engine.seats import HOST, NOBODY, PlayerId
from app.server.access.service import IdempotencyClaim
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.scheduler import wait_for
from app.server.matches import queries, records
from app.server.matches.director import current_games
from app.server.matches.records import Match, Terms
from app.server.matches.signals import MatchSignals
from app.server.sessions.service import Caller, ListeningService, SessionCache, SessionEdit, SessionState, Writer

_POLL_SECONDS = 0.25  # for the games that another process opens
_MAX_DETAIL = 500


class Offer(NamedTuple):
    number: int
    session: SessionState
    player: PlayerId


class Offers(NamedTuple):
    match: Match
    offers: list[Offer]
    forfeited: bool


def _deadline(offer: Offer) -> int:
    table = offer.session.table
    return table.head.origin + table.deadlines.get(offer.player, 0)


def _is_asked(session: SessionState, player: PlayerId, step: object) -> bool:
    return session.table.awaits(player) and session.table.step(player).key == step


def _is_offered(terms: Terms, session: SessionState, player: PlayerId) -> bool:
    """Where no clock runs, players move in a fixed order, so that the log is the same wherever it was broken off."""
    return next_mover(session.table) == player if terms.waits_for_agents else session.table.awaits(player)


def _skip(edit: SessionEdit, player: PlayerId, step: str, timed_out: bool) -> None:
    require_not_over(edit.session.table)
    if not _is_asked(edit.session, player, step):
        raise Conflict(
            "step_closed",
            "That step is not waiting for you. Ask the match for your next turns.",
            reason="step_not_yours",
        )
    edit.apply(c.Timeout((player,)) if timed_out else c.Skip(edit.session.table.step(HOST).key, player))


class AgentService:
    """Serves the routes that take an agent's token."""

    def __init__(
        self,
        clock: Clock,
        database: Database,
        cache: SessionCache,
        writer: Writer,
        listening: ListeningService,
        signals: MatchSignals,
    ) -> None:
        self._clock = clock
        self._database = database
        self._cache = cache
        self._writer = writer
        self._listening = listening
        self._signals = signals

    async def _arrive(self, match: Match, entrant: int) -> None:
        """Note that an agent is there, since no clock runs before all are."""

        def note(connection: Connection) -> None:
            progress = records.load(connection, match.id, lock=True).progress
            arrived = tuple(sorted({*progress.arrived, entrant}))
            queries.set_progress(connection, match.id, codec.to_text(replace(progress, arrived=arrived)))

        if match.status == "waiting" and entrant not in match.progress.arrived:
            await self._database.write(note)
            self._signals.wake_director(match.id)

    async def _offers(self, match: Match, entrant: int, lane: int | None, seconds: float) -> Offers:
        """Find the games that wait for this agent: as soon as there is one, or none will come, or the time is up."""
        loop, rooms, match_id, terms = asyncio.get_running_loop(), self._cache.rooms, match.id, match.terms
        until, token_hash = loop.time() + seconds, str(terms.entrants[entrant].token_hash)
        with self._signals.agent(match_id, token_hash) as woken:
            while True:
                match, open_games = await self._database.read(lambda c: records.load_with_open_games(c, match_id))
                own = {n: each for n, each in open_games.items() if lane in (None, (n - 1) % terms.parallel + 1)}
                found = await current_games(self._cache, own)
                games = {number: await self._writer.up_to_date(session) for number, session in found.items() if session}
                offers = [
                    Offer(number, session, player)
                    for number, session in games.items()
                    if (player := session.people.by_token.get(token_hash)) and _is_offered(terms, session, player)
                ]
                forfeit = match.progress.forfeits.get(entrant)
                out = forfeit is not None and match.progress.tallied >= min(terms.games, forfeit + terms.window - 1)
                if offers or out or match.ended_at is not None or rooms.closing or loop.time() >= until:
                    return Offers(match, sorted(offers, key=_deadline), out)
                with ExitStack() as listening:
                    for session in games.values():  # a session with a listener follows other processes' moves
                        listening.enter_context(rooms.listen(self._cache.cached(session.id) or session, NOBODY))
                    await wait_for(woken, min(_POLL_SECONDS, until - loop.time()))

    async def next_turns(self, match: Match, entrant: int, lane: int | None, seconds: float, text: bool) -> bytes:
        """Wait for an agent's open turns, and give the JSON of `MatchTurns`."""
        if lane is not None and lane > match.terms.parallel:
            raise InvalidRequest(
                "must be {limit} or less, the match's `parallel`",
                field="lane",
                reason="lane_out_of_range",
                limit=match.terms.parallel,
            )
        await self._arrive(match, entrant)
        match, offers, forfeited = await self._offers(match, entrant, lane, seconds)
        items = [
            {"game_number": number, "turn": msgspec.Raw(await self._listening.turn(session, player, text=text))}
            for number, session, player in offers
        ]
        reply = {"status": match.status, "forfeited": forfeited, "items": items}
        return msgspec.json.encode(reply | {"waits_for_agents": True} if match.terms.waits_for_agents else reply)

    async def skip(self, caller: Caller, step: str, timed_out: bool, claim: IdempotencyClaim | None) -> SessionState:
        skip = partial(_skip, player=caller.viewer, step=step, timed_out=timed_out)
        session = (await self._writer.submit_for(caller, skip, claim)).session
        if timed_out and session.match_id:  # it may have forfeited
            self._signals.wake_director(session.match_id)
        return session

    async def count_if_invalid(
        self, caller: Caller, step: object, refusal: Refusal, claim: IdempotencyClaim | None
    ) -> None:
        """Count a refused move against its agent, unless it was only late, repeated or beaten to an object."""
        session, player = await self._cache.current(caller.session.id), caller.viewer
        malformed = isinstance(refusal, InvalidRequest) and not isinstance(refusal, KeyReused)
        wrong_type = refusal.code == "not_your_move" and _is_asked(session, player, step)
        if player == HOST or session.table.over or not (malformed or wrong_type):
            return
        row = {
            "key": claim.key + claim.fingerprint if claim else secrets.token_hex(16),
            "after_seq": session.move_count,
            "at": self._clock.now(),
            "detail": refusal.detail[:_MAX_DETAIL].replace("\0", ""),
        }
        await self._database.write(lambda connection: queries.add_invalid_move(connection, session.id, player, **row))
