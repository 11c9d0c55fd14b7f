"""What must hold for every game after every command. Nothing here knows any game."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from app.engine import HOST, Conflict, Event, PlayerId, Results, Scores, codec, machine, sight
from app.engine import commands as c
from app.engine.errors import Refusal
from app.engine.replay import Move, replay
from app.engine.shapes import LobbyView, PausedView
from app.engine.table import Table, changed_players, only_parts_changed
from app.engine.testing.inputs import PACK_IDS, markers_in
from app.engine.testing.play import Names, judge_of
from app.engine.testing.secrets import Secret

Shown = tuple[sight.TurnView, Scores, Results | None]
Seen = Mapping[PlayerId, Shown]
Stored = tuple[str, dict[PlayerId, str]]
NOT_NOW = {"game_over", "paused", "step_closed", "not_your_move", "forbidden"}


def callers(table: Table) -> list[PlayerId]:
    return [*table.roster.watchers, *table.roster.active]


def seen_by(table: Table, caller: PlayerId) -> Shown:
    """Return all that the routes would tell this caller about the game."""
    results = sight.results(table, Names()) if caller == HOST else None
    return sight.turn_view(table, caller, Names()), sight.scores(table, caller, Names()), results


def attempt(table: Table, command: c.Command, at: int) -> machine.Outcome | Refusal:
    """Return the outcome of a command, or its refusal. The table that the test holds stays as it is."""
    try:
        return machine.apply(table, command, at, judge_of("en"))
    except Refusal as refusal:
        return refusal


def answer_to(table: Table, command: c.Command, at: int) -> tuple[object, ...]:
    outcome = attempt(table, command, at)
    if not isinstance(outcome, Refusal):
        return ("accepted",)
    return outcome.code, outcome.detail, outcome.field, outcome.reason, outcome.params


def stored(table: Table) -> Stored:
    return codec.shared_text(table), {seat: codec.seat_text(table, seat) for seat in table.roster.seats}


def check_shapes(table: Table, seen: Seen) -> None:
    game = table.rules.game
    for caller, (turn, scores, results) in seen.items():
        assert type(turn.view) in (*game.view_types, LobbyView, PausedView), "a view of an undeclared type"
        assert type(scores) is game.scores_type, "scores of an undeclared type"
        assert scores.final == table.over, "the scores must be final once the game is over, and no sooner"
        assert [row.rank for row in scores.rows] == sorted(row.rank for row in scores.rows), (
            "the score rows are not best first"
        )
        assert results is None or set(results.seats) == set(table.roster.players), "the results must have every player"
        assert bool(turn.actions) == table.awaits(caller), "whoever is waited for has a move, and nobody else"
        assert (turn.step is None) == (turn.phase is None) == (table.head.status not in ("playing", "paused")), (
            "a step has no key or no phase"
        )
        assert set(turn.waiting_for) <= set(seen), "the game waits for someone who has left"
        if turn.actions and caller in table.deadlines:
            assert turn.deadline == table.head.origin + table.deadlines[caller], (
                "a player is shown another deadline than the one that falls due"
            )
        else:
            assert caller not in table.deadlines, "a deadline runs for someone who has no move"
            assert not turn.actions or turn.deadline is None, "a deadline is shown that will not fall due"


def check_storage(before: Table, table: Table, texts: Stored) -> None:
    shared, seats = texts
    assert codec.read_table(table.rules, shared, seats.values()) == table, "the state does not survive storage"
    changed = [seats[player] for player in changed_players(before, table)]
    assert codec.read_table(table.rules, shared, changed, base=before) == table, "a changed seat was not stored"


def check_others_undisturbed(before: Table, table: Table, seen_before: Seen, seen: Seen) -> None:
    if only_parts_changed(before, table):
        for player in set(table.roster.active) - set(changed_players(before, table)):
            assert seen[player][0] == seen_before[player][0], "a turn changed that would not be woken"


def check_public_things(table: Table, seen: Seen, events: Sequence[Event]) -> None:
    assert not markers_in(events), "an event holds a text of the game"
    for turn, scores, _ in seen.values():
        assert not markers_in(scores), "the scores hold a text of the game"
        assert markers_in(turn).isdisjoint((table.rules.seed, *PACK_IDS)), "a turn holds the seed or a pack's id"


def check_secrets(table: Table, seen: Seen, secrets: Iterable[Secret], probes: Sequence[c.Submit], at: int) -> None:
    """Check that a caller who may not know a secret sees no marker of it, nor tells the table from its twin."""
    shown = {caller: markers_in(everything) for caller, everything in seen.items()}
    for secret in secrets:
        twin, markers = replace(table, state=secret.twin), markers_in(secret.value)
        for caller in seen.keys() - set(secret.knowers):
            assert shown[caller].isdisjoint(markers), f"{caller} is shown the secret {secret.name!r}"
            assert seen_by(twin, caller) == seen[caller], f"{caller} can see the secret {secret.name!r}"
        for command in probes:
            if command.player_id not in secret.knowers:
                same = answer_to(twin, command, at) == answer_to(table, command, at)
                assert same, f"an error tells {command.player_id} the secret {secret.name!r}"


def check_events_keep_secrets(
    before: Table,
    command: c.Command,
    at: int,
    events: list[Event],
    secrets_before: Iterable[Secret],
    secrets: Iterable[Secret],
) -> None:
    """Check that, while a secret stays one, the log is the same whatever it is."""
    kept = [(secret.name, secret.value) for secret in secrets]
    for secret in secrets_before:
        if (secret.name, secret.value) in kept:
            outcome = attempt(replace(before, state=secret.twin), command, at)
            assert isinstance(outcome, Refusal) or outcome.events == events, f"an event tells {secret.name!r}"


def check_move(table: Table, command: c.Submit, turn: sight.TurnView, at: int) -> bool:
    """Try a move. Say whether it was accepted; a type that the turn does not list never is."""
    outcome, kind = attempt(table, command, at), command.action.type
    if isinstance(outcome, Refusal):
        assert (outcome.code in NOT_NOW) == (kind not in turn.actions), f"{kind} was refused as {outcome.code}"
        told = markers_in((outcome.detail, outcome.params))
        assert told <= markers_in((command, turn)), "an error holds a text of the game"
        if isinstance(outcome, Conflict) and outcome.code not in NOT_NOW:
            assert outcome.code in table.rules.game.error_codes, f"{outcome.code} is not among the game's error_codes"
        return False
    if kind not in turn.actions:
        assert kind == "ready", f"{kind} was accepted, and is not listed"
        assert outcome == machine.Outcome(table, []), "a second ready changed something"
    return True


def check_replay(table: Table, log: Sequence[Move]) -> None:
    moves = [codec.read_move(codec.to_text(move)) for move in log]
    assert replay(table.rules, moves) == table, "the log replays to another state"

    def redacted(move: Move) -> Move:
        if not isinstance(move.command, c.Submit):
            return move
        return replace(move, command=replace(move.command, action=table.rules.game.redact(move.command.action)))

    erased = replay(table.rules, [codec.read_move(codec.to_text(redacted(move))) for move in log])
    assert sight.scores(erased, HOST, Names()) == sight.scores(table, HOST, Names()), "erasure changes the scores"
