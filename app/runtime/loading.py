"""Reading a stored session."""

import logging
from collections.abc import Mapping

import msgspec
from pydantic import ValidationError
from sqlalchemy import Connection

from app.content.languages import LANGUAGES
from app.engine import codec
from app.engine.errors import Damaged
from app.engine.game import AnyGame
from app.engine.table import Rules
from app.runtime.library import Library
from app.runtime.live import Config, Live, People, Person
from app.store import sessions as stored

log = logging.getLogger("parlour.runtime")
_CONFIG = msgspec.json.Decoder(Config)


class Loader:
    def __init__(self, games: Mapping[str, AnyGame], library: Library) -> None:
        self._games = games
        self._library = library

    def load(self, connection: Connection, session_id: str, known: Live | None = None) -> Live | None:
        """The stored session, or None. With an older copy, only the seats that changed since are read."""
        row = stored.read(connection, session_id)
        if row is None:
            return None
        if known is not None and known.version == row.version:
            return known
        if known is not None and known.version > row.version:
            known = None
        players = stored.read_players(connection, session_id, known.version if known else -1)
        try:
            config = _CONFIG.decode(row.config)
            if known is not None and known.config.content == config.content:
                rules = known.table.rules
            else:
                rules = self._rules(connection, config)
            table = codec.read_table(rules, row.state, [each.state for each in players], known.table if known else None)
        except (codec.Unreadable, msgspec.DecodeError, ValidationError) as error:
            log.error("session %s cannot be read: %s", session_id, type(error).__name__)
            raise Damaged("This session's stored state cannot be read. The host can delete it.") from error

        people = known.people if known else People({})
        changed = {each.id: Person(each.name, each.external_id, each.token_hash, each.name_locked) for each in players}
        if any(people.by_id.get(player) != person for player, person in changed.items()):
            people = People({**people.by_id, **changed})
        return Live(
            id=session_id,
            config=known.config if known and known.config == config else config,
            table=table,
            people=people,
            created_at=row.created_at,
            version=row.version,
            move_count=row.move_count,
            event_count=row.event_count,
            log_bytes=row.log_bytes,
            code=row.code,
            owner=row.owner,
            match_id=row.match_id,
            memories={**(known.memories if known else {}), **{p.id: p.memory for p in players if p.memory}},
            budgets_spent={
                **(known.budgets_spent if known else {}),
                **{each.id: each.budget_spent for each in players if each.budget_spent},
            },
        )

    def _rules(self, connection: Connection, config: Config) -> Rules:
        game = self._games.get(config.game)
        if game is None or config.rules_version > game.rules_version or config.language not in LANGUAGES:
            raise codec.Unreadable("its game, rules or language are from another release")
        options = game.options_type.model_validate(config.options)
        content = {key: self._library.snapshot(connection, each).content for key, each in config.content.items()}
        return Rules(game, options, config.seed, content, config.patience)
