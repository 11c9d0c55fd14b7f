"""Reading a stored session."""

import logging
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace
from pydantic import ValidationError

from app.content.languages import LANGUAGES
from app.contract.lessons import MAX_PUPILS
from app.engine import codec
from app.engine.errors import Damaged, Unsupported
from app.engine.game import AnyGame
from app.engine.messages import Message
from app.engine.shapes import Options
from app.engine.table import Rules
from app.server.kit.database import Connection
from app.server.packs.service import ContentCache, SessionContent
from app.server.sessions import queries
from app.server.sessions.policy import Policies
from app.server.sessions.queries.fast_store import Newer
from app.server.sessions.state import People, Person, SessionConfig, SessionState

log = logging.getLogger("parlour.runtime")
_CONFIG = msgspec.json.Decoder(SessionConfig)
_RETRY_SECONDS = 2


def _unsupported(missing: Message) -> Unsupported:
    return Unsupported(
        "This node does not have {missing}. It may be being upgraded: retry, and nothing is lost.",
        retry_after=_RETRY_SECONDS,
        reason="node_outdated",
        missing=missing,
    )


class SessionLoader:
    def __init__(self, games: Mapping[str, AnyGame], content_cache: ContentCache, policies: Policies) -> None:
        self.policies = policies
        self._games = games
        self._content_cache = content_cache

    def load(self, connection: Connection, session_id: str, known: SessionState | None = None) -> SessionState | None:
        """Read a session, or give None. With an older copy, only the seats that changed since are read."""
        row = queries.read_session(connection, session_id)
        if row is None:
            return None
        if known is not None and known.version == row.version:
            return known
        if known is not None and known.version > row.version:
            known = None
        players = queries.read_players(connection, session_id, known.version if known else -1)
        return self.build(Newer(session_id, row, players), known)

    def build(self, newer: Newer, known: SessionState | None) -> SessionState:
        """Make a session from its rows. What has not changed since an older copy is shared with that."""
        session_id, row, players = newer
        try:
            config = _CONFIG.decode(row.config)
            played_by = (config.options, config.content, row.hides_answers)
            if known and (known.config.options, known.config.content, known.table.rules.hides_answers) == played_by:
                rules = known.table.rules
            else:
                rules = self.rules(config, hides_answers=row.hides_answers, is_waiting_room=row.is_waiting_room)
            table = codec.read_table(rules, row.state, [each.state for each in players], known.table if known else None)
        except codec.NewerFormat as error:
            raise _unsupported(Message("the state format of this session", reason="missing_state_format")) from error
        except (codec.Unreadable, msgspec.DecodeError, ValidationError) as error:
            log.error("session %s cannot be read: %s", session_id, type(error).__name__)
            raise Damaged(
                "This session's stored state cannot be read. The host can delete it.", reason="session_damaged"
            ) from error
        if config.rematch and not table.over:  # version 1.0 could copy a deleted rematch's id into the next
            config = replace(config, rematch=None)

        people = known.people if known else People({})
        changed = {
            each.id: Person(each.name, each.external_id, each.token_hash, each.name_locked, each.rematch)
            for each in players
        }
        if not changed.items() <= people.by_id.items():
            people = people.with_changes(changed)
        return SessionState(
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
            origin_id=row.origin_id,
            lesson_id=row.lesson_id,
            policy=self.policies.of(row.match_id, row.lesson_id, row.is_waiting_room),
            memories={**(known.memories if known else {}), **{p.id: p.memory for p in players if p.memory}},
            budgets_spent={
                **(known.budgets_spent if known else {}),
                **{each.id: each.budget_spent for each in players if each.budget_spent},
            },
        )

    def rules(
        self,
        config: SessionConfig,
        options: Options | None = None,
        *,
        hides_answers: bool = False,
        is_waiting_room: bool = False,
    ) -> Rules:
        """Build what a session is played by. Content is loaded when it is used. `options` spares parsing them again."""
        game = self.game(config.game, config.language, config.rules_version)
        options, content = (
            options or self.options(game, config.options),
            SessionContent(self._content_cache, config.content),
        )
        return Rules(
            game,
            options,
            config.seed,
            content,
            config.move_limit_ms,
            config.rules_version,
            config.outlines,
            hides_answers,
            MAX_PUPILS if is_waiting_room else None,
        )

    def game(self, game_id: str, language: str, rules_version: int = 1) -> AnyGame:
        """Find the game of something stored, which another release may have made."""
        if (game := self._games.get(game_id)) is None:
            raise _unsupported(Message("the game {game}", reason="missing_game", game=game_id))
        if rules_version > game.rules_version:
            raise _unsupported(
                Message(
                    "version {version} of the rules of {game}",
                    reason="missing_rules",
                    version=rules_version,
                    game=game_id,
                )
            )
        if language not in LANGUAGES:
            raise _unsupported(Message("the language {language}", reason="missing_language", language=language))
        return game

    def options(self, game: AnyGame, stored_options: Mapping[str, object]) -> Options:
        """Parse stored options. They were valid once, so only another release can explain a fault."""
        try:
            return game.options_type.model_validate(stored_options)
        except ValidationError as error:
            raise _unsupported(
                Message("all the options of this {game}", reason="missing_options", game=game.id)
            ) from error
