"""What a session may do, which depends on what it is a part of. Matches supply a policy for their games."""

from typing import NamedTuple

from app.engine.messages import Message


class SessionPolicy(NamedTuple):
    """The defaults are those of a session on its own. A `why_no_` field holds the refusal, or None to allow it."""

    why_no_code: Message | None = None
    why_no_rematch: Message | None = None
    why_no_replay_for_players: Message | None = None
    sends_notices: bool = True
    """Whether webhooks and gradebooks hear of it."""
    is_played_by_people: bool = True
    """If so, its moves slow the work that runs in the time budget."""
    revokes_tokens_elsewhere: bool = True
    """Whether a token that dies here also dies in the other sessions that seat it, as rematches do."""
    reports_refused_moves: bool = False
    """Whether `SessionService.refusal_observers` hear of its refused moves."""
