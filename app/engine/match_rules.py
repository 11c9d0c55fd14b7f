"""How any game is played in a match, whether by the server or in process."""

from collections.abc import Mapping
from typing import Any

from app.engine import codec
from app.engine.errors import InvalidRequest
from app.engine.game import AnyGame
from app.engine.measures import Count
from app.engine.seats import PlayerId
from app.engine.table import Table


def match_options(game: AnyGame, given: Mapping[str, Any]) -> dict[str, Any]:
    """Give the caller's options, with no timers and nothing that hangs on who is quicker."""
    untimed = dict.fromkeys(type(game.options_type().timers).model_fields)
    fixed = {**game.match_options, "timers": untimed}
    for name, value in fixed.items():
        if given.get(name, value) == value:
            continue
        if name == "timers":
            raise InvalidRequest(
                "cannot be set in a match, where no result may hang on who is quicker. Use move_limit.",
                field="options.timers",
                reason="timers_in_match",
            )
        raise InvalidRequest(
            "cannot be set in a match, where no result may hang on who is quicker. It is always {value}.",
            field=f"options.{name}",
            reason="option_fixed_in_match",
            value=codec.to_text(value),
        )
    return {**game.match_defaults, **given, **fixed}


def next_mover(table: Table) -> PlayerId | None:
    """Say who moves next where players take it in turns: house bots first, and then the others in seat order."""
    return next(filter(table.awaits, (*table.roster.bots, *table.roster.seats)), None)


def role_counts(table: Table, player: PlayerId) -> dict[str, Count]:
    """Count each role measure of a finished game, but for those in which this player had no chance."""
    counts = {each.key: each.count(table.state, player, table.scene()) for each in table.rules.game.role_measures}
    return {key: count for key, count in counts.items() if count.out_of}
