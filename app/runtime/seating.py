"""Seating people, and their names and tokens."""

from itertools import count
from typing import Literal

from msgspec.structs import replace

from app.contract.sessions import PlayerCreate
from app.engine import commands as c
from app.engine.errors import Conflict
from app.engine.machine import present_seat
from app.engine.seats import PlayerId
from app.engine.text import fold
from app.runtime import tokens
from app.runtime.draft import Draft
from app.runtime.live import Live, Person
from app.store import sessions as stored


def _present(live: Live, but: PlayerId) -> list[Person]:
    """Whoever has left frees their name, so that they can come back under it."""
    seats = live.table.roster.seats.values()
    return [live.people.by_id[seat.id] for seat in seats if not seat.left and seat.id != but]


def _free_name(live: Live, player: PlayerId, name: str, *, tell_apart: bool) -> str:
    taken = {fold(person.name) for person in _present(live, but=player)}
    if fold(name) not in taken:
        return name
    if not tell_apart:
        raise Conflict("name_taken", "Someone in this session has that name. Choose another.")
    return next(other for number in count(2) if fold(other := f"{name} ({number})") not in taken)


def seat(
    draft: Draft,
    person: Person,
    *,
    role: Literal["player", "spectator"] = "player",
    bot: str | None = None,
    tell_apart: bool = False,
) -> PlayerId:
    """Seat someone. With `tell_apart`, a second "Maria García" becomes "Maria García (2)"."""
    player = draft.live.table.roster.next_id(role)
    draft.apply(c.Join(player, role, bot))
    others = _present(draft.live, but=player) if person.external_id is not None else ()
    if any(other.external_id == person.external_id for other in others):
        raise Conflict("external_id_taken", "Someone with that external_id is seated. Replace their token instead.")
    draft.set_person(player, replace(person, name=_free_name(draft.live, player, person.name, tell_apart=tell_apart)))
    return player


def seat_player(draft: Draft, player: PlayerCreate, *, tell_apart: bool) -> tuple[PlayerId, str | None]:
    """Seat someone whom the host names, and give their new token. A house bot has none."""
    token = None if player.bot else tokens.new_token()
    person = Person(player.name, player.external_id, token and tokens.hash_token(token))
    return seat(draft, person, bot=player.bot, tell_apart=tell_apart), token


def rename(draft: Draft, player: PlayerId, name: str) -> None:
    present_seat(draft.live.table, player)
    name = _free_name(draft.live, player, name, tell_apart=False)
    draft.set_person(player, replace(draft.live.people.by_id[player], name=name))


def replace_token(draft: Draft, player: PlayerId, token_hash: str | None) -> None:
    """The old token dies, in the rematches that share it too."""
    live = draft.live
    person = live.people.by_id[player]
    draft.set_person(player, replace(person, token_hash=token_hash))
    if (old := person.token_hash) not in (None, token_hash) and live.match_id is None:
        draft.writes.append(lambda connection: stored.revoke_elsewhere(connection, str(old), live.id))


def remove(draft: Draft, player: PlayerId) -> None:
    draft.apply(c.Leave(player))
    replace_token(draft, player, None)
