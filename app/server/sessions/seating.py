"""Seating people, and their names and tokens."""

import re
import unicodedata
from collections.abc import Container
from itertools import count, islice
from typing import Literal

from msgspec.structs import replace

from app.content.wording import stand_in_name
from app.contract.sessions import PlayerCreate
from app.engine import commands as c
from app.engine.errors import Conflict, Forbidden
from app.engine.machine import present_seat, require_not_over
from app.engine.seats import PlayerId, Seat
from app.engine.text import fold_name
from app.server.access.service import hash_token, new_token
from app.server.sessions import queries
from app.server.sessions.edit import SessionEdit
from app.server.sessions.state import Person, SessionState

# Every seat that was ever taken costs a little at each join, so their number is bounded. One code can take only a
# part of them, so that the host can always seat people, or replace a code that has been worn out.
_MAX_SEATS = 6000
_MAX_DEPARTURES_PER_CODE = 1500


def _present(session: SessionState, but: PlayerId) -> list[PlayerId]:
    """List the other seats that are taken. Whoever has left frees their name, to come back under it."""
    return [seat.id for seat in session.table.roster.seats.values() if not seat.left and seat.id != but]


def numbered_name(name: str, taken: Container[str]) -> str:
    """The name, or if its folded form is taken, the first of "Maria (2)", "Maria (3)" and so on that is not."""
    if (folded := fold_name(name)) not in taken:
        return name
    return f"{name} ({next(number for number in count(2) if f'{folded} ({number})' not in taken)})"


def _free_name(session: SessionState, player: PlayerId, name: str, *, tell_apart: bool) -> str:
    folded = session.people.folded_names
    free = numbered_name(name, {folded[other] for other in _present(session, but=player)})
    if free != name and not tell_apart:
        raise Conflict("name_taken", "Someone in this session has that name. Choose another.", reason="name_taken")
    return free


def seat_person(
    edit: SessionEdit,
    person: Person,
    *,
    role: Literal["player", "spectator"] = "player",
    bot: str | None = None,
    tell_apart: bool = False,
    provisional: bool = False,
) -> PlayerId:
    """Seat someone. With `tell_apart`, a second "Maria García" becomes "Maria García (2)"."""
    roster = edit.session.table.roster
    if len(roster.seats) > _MAX_SEATS:
        raise Conflict(
            "session_full",
            "A session takes {limit} seats, counting those who have left.",
            reason="too_many_seats",
            limit=_MAX_SEATS,
        )
    player = roster.next_id(role)
    edit.apply(c.Join(player, role, bot, provisional))
    others = _present(edit.session, but=player) if person.external_id is not None else ()
    if any(edit.session.people.by_id[other].external_id == person.external_id for other in others):
        raise Conflict(
            "external_id_taken",
            "Someone with that external_id is seated. Replace their token instead.",
            reason="external_id_taken",
        )
    edit.set_person(player, replace(person, name=_free_name(edit.session, player, person.name, tell_apart=tell_apart)))
    return player


def seat_by_code(edit: SessionEdit, person: Person, role: Literal["player", "spectator"]) -> PlayerId:
    """Seat someone who came by the code. Where only the host names people, they get a stand-in name."""
    config, table, game = edit.session.config, edit.session.table, edit.session.table.rules.game
    require_not_over(table)
    if (config.joining if role == "player" else config.spectating) == "closed":
        if role == "spectator":
            raise Conflict("joining_closed", "This session admits no spectators.", reason="spectating_closed")
        raise Conflict(
            "joining_closed", "This session admits no more players. Ask the host to seat you.", reason="joining_closed"
        )
    since_code = islice(table.roster.seats.values(), config.seats_before_code, None)
    gone = [each for each in since_code if each.left and each.role == role]
    rows = sum(not each.withdrawn for each in gone) if role == "player" else 0
    if len(gone) >= _MAX_DEPARTURES_PER_CODE or rows >= game.max_players:
        raise Conflict(
            "session_full",
            "Too many have joined by this code and left again. Ask the host for a new one.",
            reason="join_code_worn_out",
        )
    if by_host := config.naming == "host":
        person = replace(person, name=stand_in_name(config.language, role, table.roster.next_id(role)[1:]))
    is_late = role == "player" and table.state is not None
    return seat_person(edit, person, role=role, tell_apart=by_host, provisional=is_late and game.drops_idle_latecomers)


def seat_player(edit: SessionEdit, player: PlayerCreate, *, tell_apart: bool) -> tuple[PlayerId, str | None]:
    """Seat someone whom the host names, and give their new token. A house bot has none, nor a seat to be claimed."""
    token = None if player.bot or edit.session.config.claiming else new_token()
    person = Person(player.name, player.external_id, token and hash_token(token))
    return seat_person(edit, person, bot=player.bot, tell_apart=tell_apart), token


def reseat_player(edit: SessionEdit, player_id: PlayerId, name: str) -> str | None:
    """Name someone who has their old seat again, and give their new token, as `seat_player` does."""
    token, person = None if edit.session.config.claiming else new_token(), edit.session.people.by_id[player_id]
    name = _free_name(edit.session, player_id, name, tell_apart=True)
    edit.set_person(player_id, replace(person, name=name, token_hash=token and hash_token(token)))
    return token


def seat_named(session: SessionState, name: str) -> PlayerId | None:
    """Find the one player who has this name. Failing that, its words may be in any order, and lack their accents."""

    def loosely(folded: str) -> list[str]:
        letters = (each for each in unicodedata.normalize("NFD", folded) if not unicodedata.combining(each))
        return sorted(re.findall(r"\w+", "".join(letters)))

    names, wanted = {each: session.people.folded_names[each] for each in session.table.roster.active}, fold_name(name)
    if not (found := [each for each, folded in names.items() if folded == wanted]) and (words := loosely(wanted)):
        found = [each for each, folded in names.items() if loosely(folded) == words]
    return found[0] if len(found) == 1 else None


def admit(edit: SessionEdit, player: PlayerId) -> PlayerId:
    """Let a spectator play, in a new seat with the same name and token, or call again a player who was absent."""
    seat, person = present_seat(edit.session.table, player), edit.session.people.by_id[player]
    if seat.role == "player":
        edit.apply(c.Join(player, "player", seat.bot))
        return player
    was_referee = edit.session.table.head.referee == player
    edit.apply(c.Leave(player))
    edit.set_person(player, replace(person, token_hash=None))
    seated = seat_person(edit, person)
    if was_referee:
        edit.apply(c.Delegate(seated))
    return seated


def rename(edit: SessionEdit, player: PlayerId, name: str, *, by_host: bool) -> None:
    """Change a name. One that the host has changed is locked, so that its holder cannot change it back."""
    present_seat(edit.session.table, player)
    person = edit.session.people.by_id[player]
    if name == person.name:
        return
    if not by_host and (person.name_locked or edit.session.config.naming == "host"):
        raise Forbidden("Only the host may change this name.", reason="name_locked")
    name = _free_name(edit.session, player, name, tell_apart=False)
    edit.set_person(player, replace(person, name=name, name_locked=by_host))


def lock_name(edit: SessionEdit, player: PlayerId, locked: bool) -> None:
    edit.set_person(player, replace(edit.session.people.by_id[player], name_locked=locked))


def set_token(edit: SessionEdit, player: PlayerId, token_hash: str | None) -> None:
    """Give a seat another token, or none. `revoke_elsewhere` says what follows in the rematches that share it."""
    session = edit.session
    person = session.people.by_id[player]
    edit.set_person(player, replace(person, token_hash=token_hash))
    if (old := person.token_hash) not in (None, token_hash) and session.policy.revokes_tokens_elsewhere:
        edit.writes.append(lambda connection: queries.revoke_elsewhere(connection, str(old), token_hash, session.id))


def unseat(edit: SessionEdit, player: PlayerId) -> None:
    edit.apply(c.Leave(player))
    set_token(edit, player, None)


def carry_over(edit: SessionEdit, seat: Seat) -> None:
    """Give someone who has just been seated the time and the settings that they had in an earlier seat."""
    if seat.time_factor != 1:
        edit.apply(c.SetTimeFactor(seat.id, seat.time_factor))
    if seat.settings:
        edit.apply(c.SetSettings(seat.id, seat.settings))
