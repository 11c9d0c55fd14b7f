"""The seats at a table. They hold ids alone: names live with the session."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Final, Literal

from app.engine.model import Record

PlayerId = str
Role = Literal["host", "player", "spectator"]
HOST: Final = "host"
NOBODY: Final = ""  # a viewer who has no seat, and so is shown only what all may see


class Seat(Record, frozen=True):
    """One place at a table, without its name or token."""

    id: PlayerId
    role: Role
    bot: str | None = None
    left: bool = False
    withdrawn: bool = False  # left before taking any part, so was never in the game
    time_factor: float = 1
    settings: dict[str, Any] | None = None
    provisional: bool = False  # came late by the code and has not moved, so leaving would withdraw them


class Roster:
    """The seats in order of joining, the host's first. Immutable."""

    def __init__(self, seats: Iterable[Seat] = (Seat(HOST, "host"),)) -> None:
        self.seats = {seat.id: seat for seat in seats}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Roster) and self.seats == other.seats

    def with_seat(self, seat: Seat) -> "Roster":
        return Roster({**self.seats, seat.id: seat}.values())

    def next_id(self, role: Role) -> PlayerId:
        """Return the next free id. Each role is numbered apart, so that who watches never changes a seeded deal."""
        numbers = (int(seat.id[1:]) for seat in self.seats.values() if seat.role == role)
        return f"{role[0]}{1 + max(numbers, default=0)}"

    @cached_property
    def players(self) -> tuple[PlayerId, ...]:
        """Everyone in the game, those who have left it too."""
        return tuple(seat.id for seat in self.seats.values() if seat.role == "player" and not seat.withdrawn)

    @cached_property
    def active(self) -> tuple[PlayerId, ...]:
        return tuple(player for player in self.players if not self.seats[player].left)

    @cached_property
    def leavers(self) -> tuple[PlayerId, ...]:
        return tuple(player for player in self.players if self.seats[player].left)

    @cached_property
    def bots(self) -> tuple[PlayerId, ...]:
        return tuple(player for player in self.active if self.seats[player].bot)

    @cached_property
    def watchers(self) -> tuple[PlayerId, ...]:
        """The host and the spectators."""
        return tuple(seat.id for seat in self.seats.values() if seat.role != "player" and not seat.left)
