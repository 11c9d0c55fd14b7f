"""The state machine: a command gives a refusal, or a new table and the events that it caused."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, assert_never

from msgspec.structs import replace

from app.engine import commands as c
from app.engine.context import Context, Event
from app.engine.errors import Conflict, Forbidden, InvalidRequest, NotFound, Refusal
from app.engine.judge import Judge
from app.engine.seats import HOST, PlayerId, Seat
from app.engine.shapes import Status
from app.engine.table import Table, changed_players, only_parts_changed

MAX_SPECTATORS = 500
_MAX_DEFAULT_MOVES = 1000  # for one leaver, in one command


class Outcome(NamedTuple):
    table: Table
    events: list[Event]


def apply(table: Table, command: c.Command, at: int, judge: Judge) -> Outcome:
    """Apply one command at the Unix time `at`. One that changes nothing gives the same table back."""
    if not isinstance(command, c.Leave):
        require_not_over(table)
    # A clock that is behind the last writer's must not move a game's time backwards.
    move = _Move(table, at if isinstance(command, c.Rewind) else max(at, table.head.at), judge)
    try:
        move.make(command)
    except Refusal as refusal:
        refusal.package = table.rules.game.package
        raise
    after = move.table
    if after is table:
        return Outcome(table, [])
    after = replace(after, head=replace(after.head, at=move.at))
    only = changed_players(table, after) if only_parts_changed(table, after) else None
    return Outcome(after.timed(only), move.events)


def _not_allowed(action: str, allowed: Sequence[str]) -> Conflict:
    if not allowed:
        return Conflict(
            "not_your_move",
            "You cannot submit {action!r} now. Wait until your turn lists actions.",
            reason="not_your_move",
            action=action,
        )
    return Conflict(
        "not_your_move",
        "You cannot submit {action!r} now. You may submit: {allowed}.",
        reason="action_not_allowed",
        action=action,
        allowed=allowed,
    )


def require_not_over(table: Table) -> None:
    if table.over:
        raise Conflict(
            "game_over", "The game is over. Read the scores, or ask the host for a rematch.", reason="game_over"
        )


def present_seat(table: Table, player: PlayerId) -> Seat:
    seat = table.roster.seats.get(player)
    if seat is None or seat.left or seat.role == "host":
        raise NotFound("There is no player {player_id!r} in this session.", reason="no_such_player", player_id=player)
    return seat


class _Move:
    """One command being applied. `table` is replaced, step by step; nothing stored is ever changed."""

    def __init__(self, table: Table, at: int, judge: Judge) -> None:
        self.table = table
        self.game = table.rules.game
        self.at = at
        self.judge = judge
        self.events: list[Event] = []

    def make(self, command: c.Command) -> None:
        match command:
            case c.Submit():
                self._submit(command)
            case c.Timeout(players):
                self._make_default_moves(players, "timed_out")
            case c.Skip():
                self._skip(command)
            case c.Join():
                self._join(command)
            case c.Leave(player):
                self._leave(player)
            case c.SetTimeFactor(player, factor):
                self._put(replace(present_seat(self.table, player), time_factor=factor))
            case c.SetSettings(player, settings):
                self._put(replace(present_seat(self.table, player), settings=settings))
                self._seat_changed(player)
            case c.Delegate(referee):
                self._delegate(referee)
            case c.Start():
                self._start()
            case c.Pause():
                self._pause()
            case c.Resume():
                self._resume()
            case c.Rewind():
                self._rewind()
            case c.Finish(reason):
                self._end("finished", reason)
            case c.Abort(reason):
                self._end("aborted", reason)
            case _:
                assert_never(command)

    def _set(self, **fields: Any) -> None:
        self.table = replace(self.table, head=replace(self.table.head, **fields))

    def _put(self, seat: Seat) -> None:
        self.table = replace(self.table, roster=self.table.roster.with_seat(seat))

    def _context(self) -> Context[Any]:
        head = self.table.head
        now = (head.paused_at if head.status == "paused" else self.at) - head.origin
        ctx = Context(self.table.scene(), now, self.table.rules.seed, self.judge)
        ctx.events = self.events
        return ctx

    def _advance(self, state: Any, ctx: Context[Any]) -> None:
        """Take the game's new state, make the default moves of those who have left, and see if it is over."""
        game, before, made = self.game, self.table.state, 0
        while not (over := game.is_over(state, ctx)):
            leavers = (each for each in ctx.roster.leavers if each in game.step(state, each, ctx).waiting)
            if (leaver := next(leavers, None)) is None:
                break
            if (made := made + 1) > _MAX_DEFAULT_MOVES * len(ctx.roster.leavers):
                raise RuntimeError(f"The default moves of {game.id} never stop waiting for a player who has left.")
            state = game.expire(state, leaver, ctx)
        self.table = replace(self.table, state=state)
        if over:
            self._close("finished", "played")
        elif not self.table.rules.apart:
            phase = game.step(state, HOST, ctx).phase
            if before is None or phase != game.step(before, HOST, ctx).phase:
                self.events.append(Event("phase_started", phase=phase))

    def _require_playing(self) -> None:
        if self.table.head.status == "paused":
            raise Conflict("paused", "The game is paused. Wait for the host to resume it.", reason="paused")
        if self.table.head.status == "lobby":
            raise Conflict("step_closed", "The game has not started, so no step is open.", reason="no_step_open")

    def _submit(self, command: c.Submit) -> None:
        table, game, actor, action = self.table, self.game, command.player_id, command.action
        if table.roster.seats[actor].role != "player" and not (game.has_referee and actor == table.head.referee):
            raise Forbidden("Only players and the referee submit moves. Send a player's token.", reason="not_a_player")
        self._require_playing()
        if isinstance(action, dict):
            action = game.action_adapter.validate_python(action)
        ctx = self._context()
        step = table.step(actor, ctx)
        if command.step != step.key or (step.key == table.head.lapsed_step and actor in table.head.lapsed):
            raise Conflict(
                "step_closed", "That step has closed. Read your turn for the present one.", reason="step_closed"
            )
        allowed = game.actions(table.state, actor, ctx) if actor in step.waiting else ()
        if action.type not in allowed:
            if action.type == "ready" and actor in step.ready:
                return
            raise _not_allowed(action.type, allowed)
        if game.is_public(action, ctx.options):
            self.events.append(Event("moved", actor, action=action.type))
        state = game.apply(table.state, actor, action, ctx)
        if state is not table.state:
            if not table.rules.apart and actor not in table.head.movers:
                self._set(movers=(*table.head.movers, actor))
            if (seat := table.roster.seats[actor]).provisional:
                self._put(replace(seat, provisional=False))
            self._advance(state, ctx)

    def _make_default_moves(self, players: Iterable[PlayerId], event: str) -> None:
        self._require_playing()
        # One default move can close the step, and the next step's time has not run out.
        for player, key in [(player, self.table.step(player).key) for player in players]:
            if not self.table.awaits(player) or self.table.step(player).key != key:
                continue
            if not self.table.rules.apart:
                head = self.table.head
                self._set(lapsed_step=key, lapsed=(*(head.lapsed if head.lapsed_step == key else ()), player))
            self.events.append(Event(event, player))
            ctx = self._context()
            self._advance(self.game.expire(self.table.state, player, ctx), ctx)

    def _skip(self, command: c.Skip) -> None:
        self._require_playing()
        if command.step != self.table.step(HOST).key:
            raise Conflict(
                "step_closed",
                "That step has closed. Read the host's turn for the present one.",
                reason="skipped_step_closed",
            )
        player = command.player_id
        if player is not None and player != HOST:  # the host is waited for as referee
            present_seat(self.table, player)
        if player is not None and not self.table.awaits(player):
            raise Conflict(
                "not_your_move",
                "The game is not waiting for {player_id!r}.",
                reason="player_not_awaited",
                player_id=player,
            )
        self._make_default_moves(self.table.awaited() if player is None else [player], "skipped")
        self._set(skips=self.table.head.skips + 1)

    def _join(self, command: c.Join) -> None:
        game, roster = self.game, self.table.roster
        if command.player_id in roster.active:
            return self._readmit(command.player_id)
        if command.role == "spectator":
            if len(roster.watchers) > MAX_SPECTATORS:
                raise Conflict(
                    "session_full",
                    "A session takes {limit} spectators at most.",
                    reason="too_many_spectators",
                    limit=MAX_SPECTATORS,
                )
        elif self.table.state is not None and not game.seats_late:
            raise Conflict(
                "already_started", "The game has started. Join as a spectator instead.", reason="too_late_to_join"
            )
        elif len(roster.active) >= (limit := self.table.rules.max_players or game.max_players):
            raise Conflict(
                "session_full",
                "{game} takes {limit} players at most.",
                reason="too_many_players",
                game=game.id,
                limit=limit,
            )
        if command.bot is not None and command.bot not in game.bots:
            raise InvalidRequest(
                "{game} has these bots: {bots}.", field="bot", reason="unknown_bot", game=game.id, bots=list(game.bots)
            )
        self._put(Seat(command.player_id, command.role, command.bot, provisional=command.provisional))
        self.events.append(Event(f"{command.role}_joined", command.player_id))
        return self._seat_changed(command.player_id)

    def _readmit(self, player: PlayerId) -> None:
        ctx = self._context()
        state = None if self.table.state is None else self.game.readmit(self.table.state, player, ctx)
        if state is None:
            raise Conflict("already_started", "That player has not been marked absent.", reason="player_not_absent")
        self.events.append(Event("player_joined", player))
        self._advance(state, ctx)

    def _seat_changed(self, player: PlayerId) -> None:
        if self.table.state is not None and self.table.roster.seats[player].role == "player":
            ctx = self._context()
            self._advance(self.game.seat_changed(self.table.state, player, ctx), ctx)

    def _leave(self, player: PlayerId) -> None:
        seat = present_seat(self.table, player)
        if self.table.over:
            return  # the final scores stand as they are
        self._put(replace(seat, left=True, withdrawn=seat.provisional or self.table.state is None))
        self.events.append(Event(f"{seat.role}_left", player))
        if self.table.head.referee == player:
            self._delegate(HOST)
        if self.table.state is None or seat.role != "player":
            return
        ctx = self._context()
        if self.game.can_go_on(ctx):
            self._advance(self.game.remove(self.table.state, player, ctx), ctx)
        else:
            self._end("aborted", "too_few_players")

    def _delegate(self, referee: PlayerId) -> None:
        if referee != HOST:
            present_seat(self.table, referee)
        if referee != self.table.head.referee:
            self._set(referee=referee)
            self.events.append(Event("referee_changed", referee))

    def _start(self) -> None:
        if self.table.head.status != "lobby":
            raise Conflict("already_started", "The game has started already.", reason="already_started")
        needed, seated = self.game.min_players, len(self.table.roster.active)
        if seated < needed:
            raise Conflict(
                "too_few_players",
                "{game} needs {needed} or more players, and has {seated}.",
                reason="too_few_players",
                game=self.game.id,
                needed=needed,
                seated=seated,
            )
        self._set(status="playing", origin=self.at)
        self.events.append(Event("started"))
        ctx = self._context()
        self._advance(self.game.setup(ctx), ctx)

    def _require_started(self) -> None:
        if self.table.head.status == "lobby":
            raise Conflict("not_started", "The game has not started. Start it first.", reason="not_started")

    def _pause(self) -> None:
        self._require_started()
        if self.table.head.status == "playing":
            self._set(status="paused", paused_at=self.at)
            self.events.append(Event("paused"))

    def _resume(self) -> None:
        self._require_started()
        head = self.table.head
        if head.status == "paused":
            self._set(status="playing", origin=head.origin + self.at - head.paused_at, paused_at=0)
            self.events.append(Event("resumed"))

    def _rewind(self) -> None:
        head = self.table.head
        back = head.at - self.at
        self._set(origin=head.origin and head.origin - back, paused_at=head.paused_at and head.paused_at - back)

    def _end(self, status: Status, reason: c.EndReason) -> None:
        if self.table.state is not None:
            self.table = replace(self.table, state=self.game.finish(self.table.state, self._context()))
        self._close(status, reason)

    def _close(self, status: Status, reason: c.EndReason) -> None:
        self._set(status=status, end_reason=reason)
        self.events.append(Event(status, reason=reason))
