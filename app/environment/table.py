"""One game of a match, with no server: the engine's table, its content and its house bots."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from pydantic import BaseModel, ValidationError

from app.content import builtin
from app.content.languages import LANGUAGES
from app.content.packs import Content, Questions
from app.contract.packs import PackCreate
from app.engine import HOST, Action, AnyGame, BotTurn, Judge, PackRef, PlayerId, machine, sight
from app.engine import commands as c
from app.engine.errors import InvalidRequest, Refusal
from app.engine.match_rules import match_options, next_mover
from app.engine.table import Rules, Table
from app.engine.text import NEW
from app.judge.language import LanguageJudge
from app.plugins.turn_text import turn_text
from app.server.kit.validation import InvalidFields, validated

_NOW = 0  # nothing in a match is timed


@cache
def _judge(language: str) -> Judge:
    return LanguageJudge(builtin.vocabulary(language))


def _content(ref: PackRef, language: str, packs: Mapping[str, Any]) -> Content:
    if ref.id is None:
        content = builtin.content(ref.kind, language)
    elif ref.id in packs:
        content = validated(PackCreate, packs[ref.id], f"packs.{ref.id}").root
    else:
        raise ValueError(f"options.{ref.field}: there is no pack {ref.id!r} in `packs`")
    if content.kind != ref.kind:
        raise ValueError(f"options.{ref.field}: this needs a pack of {ref.kind}, and that is one of {content.kind}")
    if ref.tags and isinstance(content, Questions):
        content = content.tagged(ref.tags)
    if (size := content.outline()["size"]) < ref.at_least:
        raise ValueError(f"options.{ref.field}: this needs {ref.at_least} or more {ref.kind}, not {size}")
    return content


class MatchTable:
    """Deals game after game for one line-up, and plays each on to the next move of an agent."""

    def __init__(
        self,
        game: AnyGame,
        bots: Sequence[str | None],
        language: str,
        options: Mapping[str, Any],
        packs: Mapping[str, Any],
    ) -> None:
        """Raises ValueError for whatever a server would refuse."""
        if language not in LANGUAGES:
            raise ValueError(f"language: must be one of {', '.join(LANGUAGES)}")
        if not game.min_players <= len(bots) <= game.max_players:
            raise ValueError(f"players: {game.id} needs {game.min_players} to {game.max_players}, not {len(bots)}")
        self.game = game
        self._bots = bots
        self._language = language
        try:
            self._options = validated(game.options_type, match_options(game, options), "options")
            self._content = {ref.key: _content(ref, language, packs) for ref in game.packs(self._options)}
            game.prepare(builtin.vocabulary(language))
            self.deal("")
        except Refusal as refusal:
            raise ValueError(f"{refusal.field}: {refusal.detail}" if refusal.field else refusal.detail) from None

    def deal(self, seed: str) -> None:
        self.table = Table(Rules(self.game, self._options, seed, self._content))
        self.moves = 0
        self._memories: dict[PlayerId, bytes] = {}
        for bot in self._bots:
            self._apply(c.Join(self.table.roster.next_id("player"), "player", bot))
        self.names = {player: player for player in self.table.roster.seats}
        self._apply(c.Start())

    def _apply(self, command: c.Command) -> None:
        self.table = machine.apply(self.table, command, _NOW, _judge(self._language)).table

    def turn(self, player: PlayerId) -> sight.TurnView:
        return sight.turn_view(self.table, player, self.names)

    def text(self, player: PlayerId) -> str:
        return turn_text(self.table, player, self.turn(player), self._language)

    def submit(self, player: PlayerId, given: object) -> None:
        """Make a move, given as JSON text, a dict or a model. Raises the refusal that a server would send."""
        self._apply(c.Submit(player, self.table.step(player).key, self._read_action(given)))
        self.moves += 1

    def _read_action(self, given: object) -> Action:
        try:
            fields = json.loads(given) if isinstance(given, str) else given
        except (ValueError, RecursionError):
            raise InvalidRequest("action: is not JSON") from None
        fields = fields.model_dump(mode="json") if isinstance(fields, BaseModel) else fields
        try:
            action: Action = self.game.action_adapter.validate_python(fields, context=NEW)
        except ValidationError as error:
            raise InvalidFields.of(
                error, "action", [str(fields.get("type"))] if isinstance(fields, dict) else []
            ) from None
        return action

    def make_default_move(self, player: PlayerId) -> None:
        self._apply(c.Skip(self.table.step(HOST).key, player))
        self.moves += 1

    def play_to_next_agent(self, max_moves: int) -> PlayerId | None:
        """Make the house bots' moves, and give the agent that moves next. None: the game is over, or too long."""
        while not self.table.over and self.moves < max_moves:
            player = next_mover(self.table)
            if player is None:
                self._apply(c.Finish("played"))  # as a quiz that is kept open for latecomers
            elif player == HOST:
                self.make_default_move(player)
            elif bot := self.table.roster.seats[player].bot:
                self._play_bot(player, bot)
            else:
                return player
        return None

    def bot_turn(self, player: PlayerId, memory: dict[str, Any]) -> BotTurn:
        return sight.bot_turn(self.table, player, builtin.vocabulary(self._language), memory)

    def _play_bot(self, player: PlayerId, bot: str) -> None:
        """Play as the server's house bots do: with a memory of JSON, and a default if refused."""
        before, step = self.table, self.table.step(player).key
        memory = msgspec.json.decode(self._memories.get(player, b"{}"))
        with suppress(Refusal):
            action = self.game.bots[bot].play(self.bot_turn(player, memory))
            self._apply(c.Submit(player, step, action))
        if self.table is before:
            self._apply(c.Timeout((player,)))
        else:
            self._memories[player] = msgspec.json.encode(memory)
        self.moves += 1
