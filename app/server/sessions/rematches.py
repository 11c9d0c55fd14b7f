"""What a rematch is dealt from: the part of each pack that its table has not seen, while the pack lasts.

That part is stored as the rematch's content, so a game deals as it does anywhere and the replay stands alone. The whole
pack is kept beside it, for the next rematch.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from app.content.packs import MAX_ITEMS
from app.engine.context import Context, PackRef
from app.engine.random import Stream
from app.engine.replay import LoggedJudge
from app.engine.table import Table
from app.server.packs.service import Snapshot, Stock, item_key
from app.server.sessions.edit import SessionEdit
from app.server.sessions.state import SessionState


class Redeal(NamedTuple):
    seed: str
    seen: str
    content: dict[str, Snapshot]


def packs_in_use(table: Table) -> Counter[PackRef]:
    """Give the packs of a table, each with the number of players who are dealt from it."""
    game, options, seats = table.rules.game, table.rules.options, table.roster.seats
    packs = Counter(dict.fromkeys(game.packs(options), 0))
    packs.update(pack for player in table.roster.active for pack in game.packs(options, seats[player].settings))
    return packs


def _seen_by_now(session: SessionState) -> str:
    """Add what this game showed to what earlier ones did. The later an item's key stands, the more it is avoided."""
    table, game = session.table, session.table.rules.game
    if table.state is None:
        return session.config.seen
    ctx = Context(table.scene(), 0, session.config.seed, LoggedJudge(()))
    met = [item for player in table.roster.players for item in game.seen(table.state, player, ctx)]
    keys = [*session.config.seen.split(), *map(item_key, [*game.glimpsed(table.state, ctx), *met])]
    return " ".join(reversed([*dict.fromkeys(reversed(keys))][:MAX_ITEMS]))


def _stock(whole: Snapshot, seed: str, seen: str) -> Stock:
    return Stock(whole, Stream(seed, "rematch"), {key: rank for rank, key in enumerate(seen.split(), start=1)})


def redeal(old: SessionState, seed: str, edited: Mapping[str, Snapshot], stored: Callable[[str], Snapshot]) -> Redeal:
    """Choose a rematch's content, from the `edited` packs where there are any, and else from the `stored` ones."""
    game, options = old.table.rules.game, old.table.rules.options
    seen, content = _seen_by_now(old), {}
    for pack, players in packs_in_use(old.table).items():
        whole = content[pack.key] = edited.get(pack.key) or stored(pack.whole(old.config.content))
        shares = [game.share(pack, options, each) for each in (max(players, 1), 1, game.max_players)]
        if seen and None not in shares:
            now, one, most = (each.uses for each in shares if each)
            stock = _stock(whole, seed, seen)
            # Some to spare, for whoever joins, as long as it has not been seen.
            content[pack.key] = stock.take(max(now, min(stock.unseen, most + one)))
            content[pack.whole_key] = whole
    return Redeal(seed, seen, content)


def deal_for_newcomers(edit: SessionEdit) -> None:
    """Take more of a pack, if more players have come to a rematch's lobby than its unseen part serves."""
    config, table = edit.session.config, edit.session.table
    if not config.seen or table.head.status != "lobby":
        return
    for pack, players in packs_in_use(table).items():
        share = table.rules.game.share(pack, table.rules.options, players)
        if share and pack.whole_key in config.content and share.uses > config.outlines[pack.key]["size"]:
            stock = _stock(edit.stored_content(pack.whole(config.content)), config.seed, config.seen)
            edit.set_content({pack.key: stock.take(share.uses)})
