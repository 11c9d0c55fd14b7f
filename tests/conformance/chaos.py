"""One game played at random, with everything that can interrupt it, and checked after every command."""

import re
from random import Random

from app.engine import commands as c
from app.engine.errors import Refusal
from app.engine.seats import HOST
from app.engine.table import Rules, Table
from tests.conformance import checks, inputs
from tests.conformance.secrets import declared_for
from tests.games.table import Play

RANDOM_COMMANDS = 70  # then default moves alone must end the game
MOST_DEFAULT_MOVES = 120
TRIES_FOR_A_VALID_MOVE = 400
SECRETS_A_COMMAND = 3


class Chaos(Play):
    def __init__(self, game, options, players, seed):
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
        self.declared = declared_for(game) or (lambda table: ())
        self.seen, self.secrets, self.texts = {}, [], checks.stored(self.table)
        self.secrets_checked = 0
        for role in ["player"] * players + ["spectator"]:
            self.join(role)

    def play(self):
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
        checks.check_replay(self.table, self.log)
        return self

    def something_happens(self):
        random, table = self.random, self.table
        awaited, luck = table.awaited(), random.random()
        if self.status == "paused" and luck < 0.5:
            self.do(c.Resume())
        elif luck < 0.72 and awaited:
            self.wait(random.random())
            if self.table.awaits(actor := random.choice(awaited)):
                self.do(self.valid_move(actor, random.choice(self.seen[actor][0].actions)))
        elif luck < 0.78:
            self.wait(random.choice([5, 30, 120]))
        elif luck < 0.88:
            self.try_to(c.Skip(self.turn().step, random.choice([None, None, *awaited])))
        elif luck < 0.91:
            self.do(c.Pause())
        elif luck < 0.93:
            self.try_to(c.Leave(random.choice([*table.roster.seats])))
        elif luck < 0.997:
            self.try_to(self.change_a_seat())
        else:
            self.do(random.choice([c.Finish("host"), c.Abort("host")]))

    def change_a_seat(self):
        random, roster = self.random, self.table.roster
        seat, role = random.choice([*roster.seats]), random.choice(["player", "spectator"])
        commands = [c.Join(roster.next_id(role), role), c.SetTimeFactor(seat, random.randint(1, 10)), c.Delegate(seat)]
        if self.game.settings_type:
            settings = inputs.draw(self.game.settings_type, random, inputs.PACK_IDS)
            commands.append(c.SetSettings(seat, settings.model_dump()))
        return random.choice(commands)

    def try_to(self, command):
        try:
            self.do(command)
        except Refusal:
            assert checks.stored(self.table) == self.texts, "a refused command changed the state"

    def any_move(self, caller, model):
        turn = self.seen[caller][0]
        ids = re.findall(r'"id":"([^"]+)"', turn.view.model_dump_json())
        return c.Submit(caller, turn.step or "none", inputs.draw(model, self.random, ids))

    def valid_move(self, actor, kind):
        """Every listed type can be played: by a bot, or else with values drawn from the schema and the view."""
        turn = self.seen[actor][0]
        if self.game.bots and self.random.random() < 0.6:
            action = self.bot_action(actor, self.random.choice(list(self.game.bots)))
            command = c.Submit(actor, turn.step, action)
            assert checks.check_move(self.table, command, turn, self.now), "a bot's move was refused"
            if action.type == kind:
                return command
        model = next(each for each in self.game.action_types if each.model_fields["type"].default == kind)
        for _ in range(TRIES_FOR_A_VALID_MOVE):
            if checks.check_move(self.table, command := self.any_move(actor, model), turn, self.now):
                return command
        raise AssertionError(f"{kind} is listed, and no such move is accepted")

    def do(self, command):
        before, seen_before, secrets_before = self.table, self.seen, self.secrets
        events = super().do(command)
        table = self.table
        assert checks.stored(before) == self.texts, "a command changed the state before it"
        self.texts = checks.stored(table)
        self.seen = seen = {caller: checks.seen_by(table, caller) for caller in checks.callers(table)}
        self.secrets = [] if table.state is None else list(self.declared(table))
        self.secrets_checked += len(self.secrets)

        caller = self.random.choice([HOST, *seen])
        probes = [self.any_move(caller, model) for model in self.game.action_types]
        for probe in probes:
            checks.check_move(table, probe, seen[caller][0], self.now)
        stale = c.Submit(caller, "closed", probes[0].action)
        assert checks.answer_to(table, stale, self.now)[0] in checks.NOT_NOW - {"not_your_move"}
        assert checks.stored(table) == self.texts, "a move that was only tried changed the state before it"

        checks.check_shapes(table, seen)
        checks.check_storage(before, table, self.texts)
        checks.check_others_undisturbed(before, table, seen_before, seen)
        checks.check_public_things(table, seen, events)
        checks.check_secrets(table, seen, self.some_of(self.secrets), probes, self.now)
        checks.check_events_keep_secrets(before, command, self.now, events, self.some_of(secrets_before), self.secrets)
        return events

    def some_of(self, secrets):
        return self.random.sample(secrets, min(len(secrets), SECRETS_A_COMMAND))
