"""The environment: PettingZoo's agent-environment cycle over a `MatchTable`."""

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
from pettingzoo import AECEnv
from pettingzoo.utils import OrderEnforcingWrapper

from app.engine import HOST, AnyGame, PlayerId, Stream, sight
from app.engine.errors import Refusal
from app.engine.match_rules import role_counts
from app.engine.shapes import measured
from app.environment.spaces import AnyText, Moves, Observation
from app.environment.table import MatchTable
from app.games.registry import installed


def _game_named(game_id: str) -> AnyGame:
    games = {game.id: game for game in installed().games}
    if game_id not in games:
        raise ValueError(f"There is no game {game_id!r}. The games are {', '.join(games)}.")
    return games[game_id]


class ParlourEnv(AECEnv):  # type: ignore[misc]
    """A game as a match plays it. An observation is the turn's plain text, and an action is a move's JSON.

    `players` has a house bot's id, or None for an agent, for each seat; by default the smallest table is all agents.
    The agent in seat `p2` is `player_2`. `packs` holds the JSON of each pack that `options` names. A refused agent
    has `tries` tries, and then gets the default move, as it does for the action None. Each agent's one reward comes
    at the end, and is the game's `measure`. A game of more than `max_moves` is truncated, with no reward.
    """

    def __init__(
        self,
        game: str | AnyGame,
        players: Sequence[str | None] | None = None,
        *,
        language: str = "en",
        options: Mapping[str, Any] | None = None,
        packs: Mapping[str, Any] | None = None,
        tries: int = 1,
        max_moves: int = 20_000,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        game = _game_named(game) if isinstance(game, str) else game
        players = [None] * game.min_players if players is None else list(players)
        if None not in players:
            raise ValueError("players: needs an agent, whose place is None")
        for name, count in {"tries": tries, "max_moves": max_moves}.items():
            if not isinstance(count, int) or count < 1:
                raise ValueError(f"{name}: must be a whole number, 1 or more")
        if render_mode not in (None, "ansi"):
            raise ValueError("render_mode: must be None or 'ansi'")
        self.metadata = {"name": f"parlour/{game.id}", "render_modes": ["ansi"], "is_parallelizable": False}
        self.render_mode = render_mode
        self._game = MatchTable(game, players, language, options or {}, packs or {})
        self._tries = tries
        self._max_moves = max_moves
        self._seats = {f"player_{n}": f"p{n}" for n, bot in enumerate(players, start=1) if bot is None}
        self._agent_in = {player: agent for agent, player in self._seats.items()}
        self._next_seed = secrets.token_hex(16)
        self.possible_agents = list(self._seats)
        self.observation_spaces = {agent: AnyText() for agent in self._seats}
        self.action_spaces = {agent: Moves(partial(self._random_move, seat)) for agent, seat in self._seats.items()}

    @property
    def moves(self) -> int:
        """How many moves this game has had, the house bots' too."""
        return self._game.moves

    def observation_space(self, agent: str) -> AnyText:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Moves:
        return self.action_spaces[agent]

    def reset(self, seed: int | str | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the game of a session with this seed, or the next of a series. The game's options stay as they are."""
        self.game_seed = self._next_seed if seed is None else str(seed)
        self._next_seed = hashlib.sha256(f"after {self.game_seed}".encode()).hexdigest()[:32]
        self._game.deal(self.game_seed)
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._play_on()

    def observe(self, agent: str) -> Observation:
        return Observation(self._game.text(self._seats[agent]))

    def turn(self, agent: str) -> sight.TurnView:
        """Give what the observation is written from: the `view`, `phase` and `actions` of the agent's turn."""
        turn = self._game.turn(self._seats[agent])
        # A game may show one view to many, and an agent may well shuffle or pop a list of it.
        lists = {name: list(value) for name, value in turn.view if isinstance(value, list)}
        return msgspec.structs.replace(turn, view=turn.view.model_copy(update=lists))

    def step(self, action: object) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        player, self.infos[agent] = self._seats[agent], {}
        try:
            if action is None:
                self._game.make_default_move(player)
            else:
                self._game.submit(player, action)
        except Refusal as refusal:
            self.infos[agent] = {"refusal": refusal.detail}
            self._tries_left -= 1
            if self._tries_left > 0:
                return
            self._game.make_default_move(player)
        self._play_on()

    def _play_on(self) -> None:
        self._tries_left = self._tries
        if player := self._game.play_to_next_agent(self._max_moves):
            self.agent_selection = self._agent_in[player]
        elif self._game.table.head.status == "finished":
            self._reward()
        else:
            self.truncations = dict.fromkeys(self.agents, True)

    def _reward(self) -> None:
        table = self._game.table
        scores = sight.scores(table, HOST, self._game.names)
        rows = {row.player_id: row for row in scores.rows}
        for agent, player in self._seats.items():
            if player in rows:  # whoever never turned up in the quiz has none
                self.rewards[agent] = float(measured(table.rules.game.measure, scores, rows[player]))
            self.terminations[agent] = True
            self.infos[agent] |= {"scores": scores.model_dump(mode="json"), "roles": role_counts(table, player)}
        self._accumulate_rewards()

    def _random_move(self, player: PlayerId, seed: str) -> str | None:
        bots = self._game.game.bots
        if not (bots and self._game.table.awaits(player)):
            return None
        bot = bots.get("random") or next(iter(bots.values()))
        return bot.play(replace(self._game.bot_turn(player, {}), random=Stream(seed))).model_dump_json()

    def render(self) -> str | None:
        """Give the game as its host sees it."""
        return self._game.text(HOST) if self.render_mode else None

    def close(self) -> None:
        """It holds nothing to release."""


def env(game: str | AnyGame, players: Sequence[str | None] | None = None, **settings: Any) -> AECEnv:
    """Make a `ParlourEnv`, in the wrapper with which PettingZoo explains a call that comes before `reset`."""
    return OrderEnforcingWrapper(ParlourEnv(game, players, **settings))
