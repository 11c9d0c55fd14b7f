"""Turns and moves. In the OpenAPI document `Turn` and `Submission` are unions, with each game's views and actions."""

from operator import not_
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from app.contract import samples
from app.contract.times import Timestamp
from app.engine.examples import example
from app.engine.model import Input, Model
from app.engine.seats import PlayerId, Role
from app.engine.shapes import Status
from app.engine.text import Id

GivenStep = Annotated[str, StringConstraints(min_length=1, max_length=200)]
_TICKET = "7be24e635f1d0c9a" * 4


class You(Model):
    """The caller."""

    model_config = example(player_id="p2", role="player", name="Ana")

    player_id: PlayerId | None
    """Null for the host."""
    role: Role
    name: str | None


class Turn(Model):
    """All that a client needs to draw the screen and to move."""

    model_config = example(
        session_id=samples.SESSION_ID,
        status="playing",
        version=17,
        cursor="5f1d0c9a7be24e63",
        step="s17",
        waiting_for=["p2"],
        deadline="2030-01-31T10:00:42.000Z",
        rematch=None,
    )

    session_id: str
    game: str
    status: Status
    version: int
    """Grows with every change to the session. Of two replies, the one with the higher version is newer."""
    cursor: str
    """Changes only when something else in this caller's turn does. Pass it as `after` to wait for that."""
    phase: str | None
    """Null in the lobby and after the end."""
    step: str | None
    """Names this opening of the phase. Send it with your move, which then never lands in a later one."""
    you: You
    waiting_for: list[PlayerId]
    """Whose moves are open. `host` stands for the host, as referee."""
    deadline: Timestamp | None
    """Null in a pause, and where there is no limit. Count down to it from `server_time`."""
    server_time: Timestamp
    actions: list[str]
    """Exactly the types that this caller may submit now."""
    rematch: str | None
    """The session that followed this one, or in a lesson the one to move to now. The same token plays there."""
    view: Any
    text: str | None = Field(default=None, exclude_if=not_)
    """Only with `text=true`: the turn as plain text in the session's language, for a language model. Its three
    paragraphs are the rules, the situation, and the moves on offer."""


class Submission(Input):
    """A move."""

    model_config = example(step="s17")

    step: GivenStep
    """From the turn that this move answers."""
    action: Any


class SkipRequest(Input):
    """Do now what the timer would do."""

    model_config = example(step="s17")

    step: GivenStep
    """From the host's turn."""
    player_id: Id | None = None
    """For this player alone. By default, for everyone whose move is open."""


class StreamTicket(Model):
    """A read-only stand-in for a token, since `EventSource` cannot send a header. It dies with its token."""

    model_config = example(ticket=_TICKET, url=f"/v1/sessions/{samples.SESSION_ID}/turn/stream?ticket={_TICKET}")

    ticket: str
    url: str
    """The stream's path, with the ticket."""
