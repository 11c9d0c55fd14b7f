"""The house bots' moves. They are made in the writer, so each is stored once, with the bot's memory."""

import logging
from time import monotonic

import msgspec

from app.engine import commands as c
from app.engine.errors import Conflict, Unavailable
from app.engine.seats import PlayerId
from app.engine.sight import bot_turn
from app.server.sessions.edit import SessionEdit

log = logging.getLogger("parlour.runtime")
_MOVES_PER_TURN = 16  # so that tables of bots take turns


def play_bots(edit: SessionEdit, seconds: float) -> None:
    """Make the bots' moves that are due: one at least, and no more once `seconds` have passed."""
    until = monotonic() + seconds
    for _ in range(_MOVES_PER_TURN):
        if (bot := edit.session.awaited_bot()) is None:
            return
        checkpoint = edit.checkpoint()
        try:
            _play(edit, bot)
        except Conflict:
            pass  # the session is at its limit of moves
        except Unavailable:
            raise
        except Exception:
            log.exception("a house bot failed in session %s", edit.session.id)
        if edit.session.table is checkpoint[0].table:
            edit.roll_back(checkpoint)
            edit.apply(c.Timeout((bot,)))
        if monotonic() >= until:
            return


def _play(edit: SessionEdit, player: PlayerId) -> None:
    session = edit.session
    table, remembered = session.table, session.memories.get(player, "{}")
    turn = bot_turn(table, player, edit.language.vocabulary, msgspec.json.decode(remembered))
    action = table.rules.game.bots[str(table.roster.seats[player].bot)].play(turn)
    edit.apply(c.Submit(player, table.step(player).key, action))
    if (memory := msgspec.json.encode(turn.memory).decode()) != remembered:
        edit.update(memories={**session.memories, player: memory})
