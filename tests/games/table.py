"""A table to play at in tests: the pure machine, with a clock that moves only when it is told to."""

from functools import cache

import pytest

from app.content import builtin
from app.engine import commands as c
from app.engine import machine, sight
from app.engine.bot import BotTurn
from app.engine.errors import Refusal
from app.engine.random import Stream
from app.engine.replay import Move, RecordingJudge
from app.engine.seats import HOST
from app.engine.table import Rules, Table
from app.judge.language import LanguageJudge

NOON = 1_767_268_800_000


@cache
def judge_of(language):
    return LanguageJudge(builtin.vocabulary(language))


@cache
def built_in(kind, language):
    return builtin.content(kind, language)


class Names(dict):
    def __missing__(self, player):
        return player.upper()


class Play:
    """Seats p1, p2... and starts the game. `packs` maps a pack's id to its content; other keywords are options."""

    def __init__(
        self, game, players, *, seed="seed", language="en", packs=None, move_limit_ms=None, start=True, **options
    ):
        options = game.options_type.model_validate(options)
        content = {f"{pack.kind}:{pack_id}": pack for pack_id, pack in (packs or {}).items()}
        content |= {ref.key: built_in(ref.kind, language) for ref in game.packs(options) if ref.id is None}
        self.game, self.language, self.judge = game, language, judge_of(language)
        self.table = Table(Rules(game, options, seed, content, move_limit_ms))
        self.now = NOON
        self.log, self.events, self.memories = [], [], {}
        for _ in range(players):
            self.join()
        if start:
            self.do(c.Start())

    # Commands

    def do(self, command):
        """Apply a command, log it, and return the events that it caused."""
        judge = RecordingJudge(self.judge)
        self.table, events = machine.apply(self.table, command, self.now, judge)
        self.log.append(Move(self.now, command, judge.verdicts))
        self.events += events
        return events

    def join(self, role="player"):
        player = self.table.roster.next_id(role)
        self.do(c.Join(player, role))
        return player

    def move(self, player, type, /, step=None, **fields):
        action = self.game.action_adapter.validate_python({"type": type, **fields})
        return self.do(c.Submit(player, step or self.turn(player).step, action))

    def all_ready(self):
        for player in self.table.awaited():
            self.move(player, "ready")

    def leave(self, player):
        return self.do(c.Leave(player))

    def skip(self, player=None):
        return self.do(c.Skip(self.turn().step, player))

    def skip_to(self, phase, viewer=HOST):
        while self.turn(viewer).phase != phase:
            self.skip()

    def wait(self, seconds):
        """Let time pass, and apply each deadline as it falls due."""
        until = self.now + round(seconds * 1000)
        while (due := self.table.next_deadline()) is not None and due <= until:
            self.now = max(self.now, due)
            self.do(c.Timeout(self.table.overdue(self.now)))
        self.now = until

    # Bots, called as the server calls them

    def bot_action(self, player, bot):
        turn = self.turn(player)
        stream = Stream(self.table.rules.seed, "bot", player, turn.step)
        memory = self.memories.setdefault(player, {})
        vocabulary = builtin.vocabulary(self.language)
        return self.game.bots[bot].play(BotTurn(player, turn.actions, turn.view, stream, vocabulary, memory))

    def bot_move(self, player, bot):
        return self.do(c.Submit(player, self.turn(player).step, self.bot_action(player, bot)))

    def play_out(self, *bots):
        """Play to the end with a bot in each seat, in order. The first also moves for the host."""
        seats = dict(zip(self.table.roster.players, bots, strict=True))
        while not self.table.over:
            player = self.table.awaited()[0]
            self.bot_move(player, seats.get(player, bots[0]))
        return self

    # What callers see

    def turn(self, viewer=HOST):
        return sight.turn_view(self.table, viewer, Names())

    def view(self, viewer=HOST):
        return self.turn(viewer).view

    def scores(self, viewer=HOST):
        return sight.scores(self.table, viewer, Names())

    def rows(self, *fields, viewer=HOST):
        return [tuple(getattr(row, field) for field in ("player_id", *fields)) for row in self.scores(viewer).rows]

    def results(self):
        return sight.results(self.table, Names())

    def seconds_left(self, viewer=HOST):
        deadline = self.turn(viewer).deadline
        return None if deadline is None else (deadline - self.now) / 1000

    @property
    def phase(self):
        return self.turn().phase

    @property
    def status(self):
        return self.table.head.status


def refused(code, saying=None):
    return pytest.raises(Refusal, match=saying, check=lambda refusal: refusal.code == code)
