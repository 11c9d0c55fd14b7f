"""The commands that change a table. The log is a list of these, and replaying it gives the state."""

from typing import Any, Literal

from app.engine.model import Record
from app.engine.seats import PlayerId

EndReason = Literal["played", "host", "closed", "idle", "too_few_players"]


class Join(Record, frozen=True, tag="join"):
    """Take a seat. For a player who has one, it readmits them after an absence."""

    player_id: PlayerId
    role: Literal["player", "spectator"]
    bot: str | None = None
    provisional: bool = False


class Leave(Record, frozen=True, tag="leave"):
    player_id: PlayerId


class SetTimeFactor(Record, frozen=True, tag="time_factor"):
    player_id: PlayerId
    time_factor: float


class SetSettings(Record, frozen=True, tag="settings"):
    player_id: PlayerId
    settings: dict[str, Any]


class Delegate(Record, frozen=True, tag="referee"):
    player_id: PlayerId


class Start(Record, frozen=True, tag="start"):
    pass


class Pause(Record, frozen=True, tag="pause"):
    pass


class Resume(Record, frozen=True, tag="resume"):
    pass


class Rewind(Record, frozen=True, tag="rewind"):
    """Keep game time going from where it stood, after the server's clock was set back."""


class Finish(Record, frozen=True, tag="finish"):
    reason: EndReason


class Abort(Record, frozen=True, tag="abort"):
    reason: EndReason


class Timeout(Record, frozen=True, tag="timeout"):
    players: tuple[PlayerId, ...]


class Skip(Record, frozen=True, tag="skip"):
    step: str
    player_id: PlayerId | None = None


class Submit(Record, frozen=True, tag="submit"):
    """A player's move. `action` is the game's action model, or its JSON when read back from the log."""

    player_id: PlayerId
    step: str
    action: Any


Command = (
    Join
    | Leave
    | SetTimeFactor
    | SetSettings
    | Delegate
    | Start
    | Pause
    | Resume
    | Rewind
    | Finish
    | Abort
    | Timeout
    | Skip
    | Submit
)
