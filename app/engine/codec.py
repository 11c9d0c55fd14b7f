"""Encode a table as stored text, and decode it: one shared document and one for each seat, with format versions."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace
from pydantic import BaseModel

from app.engine.game import AnyGame
from app.engine.replay import Move
from app.engine.seats import PlayerId, Roster, Seat
from app.engine.table import Rules, Table, TableStatus

_NULL = msgspec.Raw(b"null")


class Unreadable(Exception):
    """Stored text that is damaged."""


class NewerFormat(Unreadable):
    """Stored text that a newer release wrote."""


class _Shared(msgspec.Struct):
    format: int
    head: TableStatus
    state: msgspec.Raw = _NULL


class _Own(msgspec.Struct):
    format: int
    seat: Seat
    part: msgspec.Raw = _NULL


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.__pydantic_serializer__.to_python(value, mode="json")
    raise NotImplementedError(type(value))


_encode = msgspec.json.Encoder(enc_hook=_plain).encode


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind)


def to_text(value: Any) -> str:
    return _encode(value).decode()


def shared_text(table: Table) -> str:
    return to_text({"format": table.rules.game.state_format, "head": table.head, "state": table.shared})


def seat_text(table: Table, player: PlayerId) -> str:
    seat, part = table.roster.seats[player], table.parts.get(player)
    return to_text({"format": table.rules.game.state_format, "seat": seat, "part": part})


def read_move(text: str) -> Move:
    move: Move = _decoder(Move).decode(text)
    return move


def _upgraded(game: AnyGame, raw: msgspec.Raw, stored_format: int, kind: Any, *, is_part: bool) -> Any:
    if stored_format > game.state_format:
        raise NewerFormat(f"state format {stored_format} was written by a newer release")
    if raw == _NULL:
        return None
    if stored_format == game.state_format:
        return _decoder(kind).decode(raw)
    stored = msgspec.json.decode(raw)
    for older in range(stored_format, game.state_format):
        stored = game.upgrade(stored, older, is_part=is_part)
    return msgspec.convert(stored, kind)


def read_table(rules: Rules, shared: str, seats: Iterable[str], base: Table | None = None) -> Table:
    """Read a table. With `base`, `seats` need only hold those that have changed since it."""
    game = rules.game
    roster = dict(base.roster.seats) if base else {}
    parts = dict(base.parts) if base else {}
    try:
        document = _decoder(_Shared).decode(shared)
        state = _upgraded(game, document.state, document.format, game.state_type, is_part=False)
        for text in seats:
            own = _decoder(_Own).decode(text)
            roster[own.seat.id] = own.seat
            if (part := _upgraded(game, own.part, own.format, game.part_type, is_part=True)) is not None:
                parts[own.seat.id] = part
        if parts:
            state = replace(state, parts=parts)
        seated = base.roster if base and roster == base.roster.seats else Roster(roster.values())
        return Table(rules, document.head, seated, state).timed()
    except (msgspec.DecodeError, LookupError, TypeError, AttributeError, NotImplementedError) as error:
        raise Unreadable(type(error).__name__) from error
