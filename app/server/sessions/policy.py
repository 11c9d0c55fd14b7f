"""What a session may do, which depends on what it is a part of. Matches and lessons supply their own policies."""

from typing import NamedTuple

from app.engine.errors import Forbidden
from app.engine.messages import Message


class SessionPolicy(NamedTuple):
    """The defaults are those of a session on its own. A `why_no_` field holds the refusal, or None to allow it."""

    why_no_code: Message | None = None
    why_no_rematch: Message | None = None
    why_no_replay_for_players: Message | None = None
    why_no_seating: Message | None = None
    """Why the host may not seat anyone here, or replace a token."""
    why_no_hosting: Message | None = None
    """Why the host may not start, change, end or delete it."""
    why_no_closing_time: Message | None = None
    """Why the host may not move its closing time."""
    is_waiting_room: bool = False
    """If so, it is a lobby for a whole class, which no time ends."""
    sends_notices: bool = True
    """Whether webhooks and gradebooks hear of it."""
    is_played_by_people: bool = True
    """If so, its moves slow the work that runs in the time budget."""
    revokes_tokens_elsewhere: bool = True
    """Whether a token that dies here also dies in the other sessions that seat it, as rematches do."""
    reports_refused_moves: bool = False
    """Whether `SessionService.refusal_observers` hear of its refused moves."""


class Policies(NamedTuple):
    """The policies that other features supply."""

    match_game: SessionPolicy
    lesson_table: SessionPolicy
    waiting_room: SessionPolicy

    def of(self, match_id: str | None, lesson_id: str | None, is_waiting_room: bool) -> SessionPolicy:
        if lesson_id:
            return self.waiting_room if is_waiting_room else self.lesson_table
        return self.match_game if match_id else SessionPolicy()


def forbid_if(why_not: Message | None) -> None:
    if why_not:
        raise Forbidden(why_not)
