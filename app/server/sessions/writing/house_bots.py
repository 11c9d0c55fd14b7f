"""The house bots' moves. They are made in the writer, so each is stored once, with the bot's memory."""

import logging
from time import monotonic

import msgspec

from app.engine import commands as c
from app.engine.bot import BotTurn
from app.engine.errors import Conflict, Unavailable
from app.engine.random import Stream
from app.engine.seats import PlayerId
from app.server.sessions.edit import Draft

log = logging.getLogger("parlour.runtime")
_MOVES_PER_TURN = 16  # so that tables of bots take turns


def play_bots(draft: Draft, seconds: float) -> None:
    """Make the bots' moves that are due: one at least, and no more once `seconds` have passed."""
    until = monotonic() + seconds
    for _ in range(_MOVES_PER_TURN):
        if (bot := draft.live.awaited_bot()) is None:
            return
        checkpoint = draft.checkpoint()
        try:
            _play(draft, bot)
        except Conflict:
            pass  # the session is at its limit of moves
        except Unavailable:
            raise
        except Exception:
            log.exception("a house bot failed in session %s", draft.live.id)
        if draft.live.table is checkpoint[0].table:
            draft.roll_back(checkpoint)
            draft.apply(c.Timeout((bot,)))
        if monotonic() >= until:
            return


def _play(draft: Draft, player: PlayerId) -> None:
    live = draft.live
    table, game, scene = live.table, live.table.rules.game, live.table.scene()
    step, remembered = table.step(player, scene), live.memories.get(player, "{}")
    turn = BotTurn(
        player_id=player,
        actions=game.actions(table.state, player, scene),
        view=game.view(table.state, player, scene),
        random=Stream(table.rules.seed, "bot", player, step.key),
        vocabulary=draft.language.vocabulary,
        memory=msgspec.json.decode(remembered),
    )
    action = game.bots[str(table.roster.seats[player].bot)].play(turn)
    draft.apply(c.Submit(player, step.key, action))
    if (memory := msgspec.json.encode(turn.memory).decode()) != remembered:
        draft.update(memories={**live.memories, player: memory})
