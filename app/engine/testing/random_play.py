"""Play one game at random, with everything that can interrupt it, and check it after every command."""

import re
from collections.abc import Sequence
from random import Random
from typing import Literal, Self

from app.engine import HOST, Action, AnyGame, Event, Options, PlayerId
from app.engine import commands as c
from app.engine.errors import Refusal
from app.engine.table import Rules, Table
from app.engine.testing import inputs, invariants
from app.engine.testing.play import Play
from app.engine.testing.secrets import Secret, declared_for

RANDOM_COMMANDS = 70  # then default moves alone must end the game
MOST_DEFAULT_MOVES = 120
TRIES_PER_MOVE = 400
SECRETS_PER_COMMAND = 3
_ROLES: tuple[Literal["player", "spectator"], ...] = ("player", "spectator")


class RandomPlay(Play):
    def __init__(self, game: AnyGame, options: Options, players: int, seed: int) -> None:
        super().__init__(game, 0, start=False)
        self.random = Random(seed)
        needed = {ref.kind for ref in game.packs(options)}
        content = {
            f"{kind}:{pack_id or ''}": inputs.marked_content(kind, pack_id)
            for kind in needed.union(ref.kind for ref in game.packs(game.options_type()))
            for pack_id in (None, *inputs.PACK_IDS)
        }
        move_limit_ms = self.random.choice([None, 40_000])
        self.table = Table(Rules(game, options, inputs.marker("seed", seed), content, move_limit_ms))
        self.declared = declared_for(game)
        self.seen: invariants.Seen = {}
        self.secrets: list[Secret] = []
        self.texts = invariants.stored(self.table)
        self.secrets_checked = 0
        for _ in range(players):
            self.join()
        self.join("spectator")

    def play(self) -> Self:
        if self.random.random() < 0.3:
            self.try_to(self.change_a_seat())
        self.do(c.Start())
        for _ in range(RANDOM_COMMANDS):
            if self.table.over:
                break
            self.something_happens()
        if self.status == "paused":
            self.do(c.Resume())
        for _ in range(MOST_DEFAULT_MOVES):
            if not self.table.awaited():
                break
            self.skip()
        if self.game.seats_late and not self.table.over and not self.table.awaited():
            self.do(c.Finish("host"))  # it is held open for latecomers
        assert self.table.over, "default moves do not end the game"
        invariants.check_replay(self.table, self.log)
        return self

    def something_happens(self) -> None:
        random, table = self.random, self.table
        awaited, luck = table.awaited(), random.random()
        if self.status == "paused" and luck < 0.5:
            self.do(c.Resume())
        elif luck < 0.72 and awaited:
            self.wait(random.random())
            if self.table.awaits(actor := random.choice(awaited)):
                move = self.valid_move(actor, random.choice(self.seen[actor][0].actions))
                self.check_untouched("a move that was only tried")
                self.do(move)
        elif luck < 0.78:
            self.wait(random.choice([5, 30, 120]))
        elif luck < 0.88:
            self.try_to(c.Skip(self.step(), random.choice([None, None, *awaited])))
        elif luck < 0.91:
            self.do(c.Pause())
        elif luck < 0.93:
            self.try_to(c.Leave(random.choice([*table.roster.seats])))
        elif luck < 0.997:
            self.try_to(self.change_a_seat())
        else:
            self.do(c.Finish("host") if random.random() < 0.5 else c.Abort("host"))

    def change_a_seat(self) -> c.Command:
        random, roster = self.random, self.table.roster
        seat, role = random.choice([*roster.seats]), random.choice(_ROLES)
        commands: list[c.Command] = [
            c.Join(roster.next_id(role), role),
            c.SetTimeFactor(seat, random.randint(1, 10)),
            c.Delegate(seat),
        ]
        if self.game.settings_type:
            settings = inputs.draw(self.game.settings_type, random, inputs.PACK_IDS)
            commands.append(c.SetSettings(seat, settings.model_dump()))
        return random.choice(commands)

    def try_to(self, command: c.Command) -> None:
        try:
            self.do(command)
        except Refusal:
            self.check_untouched("a refused command")

    def check_untouched(self, culprit: str) -> None:
        assert invariants.stored(self.table) == self.texts, f"{culprit} changed the state before it"

    def any_move(self, caller: PlayerId, model: type[Action]) -> c.Submit:
        turn = self.seen[caller][0]
        ids = re.findall(r'"id":"([^"]+)"', turn.view.model_dump_json())
        return c.Submit(caller, turn.step or "none", inputs.draw(model, self.random, ids))

    def valid_move(self, actor: PlayerId, kind: str) -> c.Submit:
        """Find a move of a listed type: a bot's, or else one drawn from the schema and the view."""
        turn = self.seen[actor][0]
        if self.game.bots and self.random.random() < 0.6:
            action = self.bot_action(actor, self.random.choice(list(self.game.bots)))
            command = c.Submit(actor, self.step(actor), action)
            assert invariants.check_move(self.table, command, turn, self.now), "a bot's move was refused"
            if action.type == kind:
                return command
        model = next(each for each in self.game.action_types if each.model_fields["type"].default == kind)
        for _ in range(TRIES_PER_MOVE):
            if invariants.check_move(self.table, command := self.any_move(actor, model), turn, self.now):
                return command
        raise AssertionError(f"{kind} is listed, and no such move is accepted")

    def do(self, command: c.Command) -> list[Event]:
        before, seen_before, secrets_before = self.table, self.seen, self.secrets
        events = super().do(command)
        table = self.table
        assert invariants.stored(before) == self.texts, "a command changed the state before it"
        self.texts = invariants.stored(table)
        self.seen = seen = {caller: invariants.seen_by(table, caller) for caller in invariants.callers(table)}
        self.secrets = (
            list(self.declared(table.state, table.scene())) if self.declared and table.state is not None else []
        )
        self.secrets_checked += len(self.secrets)

        caller = self.random.choice([HOST, *seen])
        probes = [self.any_move(caller, model) for model in self.game.action_types]
        for probe in probes:
            invariants.check_move(table, probe, seen[caller][0], self.now)
        stale = c.Submit(caller, "closed", probes[0].action)
        code = invariants.answer_to(table, stale, self.now)[0]
        assert code in invariants.NOT_NOW - {"not_your_move"}, "a move for a closed step was not refused as such"
        self.check_untouched("a move that was only tried")

        invariants.check_shapes(table, seen)
        invariants.check_storage(before, table, self.texts)
        invariants.check_others_undisturbed(before, table, seen_before, seen)
        invariants.check_public_things(table, seen, events)
        invariants.check_secrets(table, seen, self.some_of(self.secrets), probes, self.now)
        invariants.check_events_keep_secrets(
            before, command, self.now, events, self.some_of(secrets_before), self.secrets
        )
        return events

    def some_of(self, secrets: Sequence[Secret]) -> list[Secret]:
        return self.random.sample(secrets, min(len(secrets), SECRETS_PER_COMMAND))
