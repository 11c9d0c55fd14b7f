"""The rules of the quiz, in the order of a player's turn."""

from msgspec.structs import replace

from app.engine import Conflict, Context, Event, InvalidMove, PlayerId
from app.games.suit_quiz import dealing
from app.games.suit_quiz import state as s
from app.games.suit_quiz.deck import DECK, HAND, MAX_SWAPS
from app.games.suit_quiz.options import SuitQuizOptions
from app.games.suit_quiz.state import State

Ctx = Context[SuitQuizOptions]


def _with_turn(state: State, player: PlayerId, turn: s.Turn) -> State:
    return replace(state, parts={**state.parts, player: turn})


def _open(state: State, player: PlayerId, stage: s.Stage, ctx: Ctx, since: int | None = None) -> State:
    turn = state.parts[player]
    return _with_turn(
        state, player, s.Turn(stage, turn.missed_call, turn.steps + 1, ctx.now if since is None else since)
    )


def setup(ctx: Ctx) -> State:
    players = ctx.roster.players
    if ctx.options.pace == "together":
        return State(dict.fromkeys(players, s.Turn(s.Called(), since=ctx.now)))
    state = State(dict.fromkeys(players, s.Turn(s.InLine())), line=players, repeats=dealing.must_repeat(ctx))
    return _call_next(state, ctx)


def seat(state: State, player: PlayerId, ctx: Ctx) -> State:
    """Seat a latecomer after those already there, or take a seat's new settings until its turn begins."""
    state = replace(state, repeats=state.repeats or dealing.must_repeat(ctx))
    if player in state.parts:
        if not isinstance(state.parts[player].stage, s.InLine | s.Called):
            raise Conflict(
                "already_started", "That player's turn has begun, so their settings are fixed.", reason="settings_fixed"
            )
        return state
    return _line_up(state, player, 0, ctx)


def readmit(state: State, player: PlayerId, ctx: Ctx) -> State | None:
    """Seat an absent player as a latecomer. They were dealt nothing, so they have seen nothing of their own."""
    turn = state.parts[player]
    return _line_up(state, player, turn.steps + 1, ctx) if isinstance(turn.stage, s.Absent) else None


def _line_up(state: State, player: PlayerId, steps: int, ctx: Ctx) -> State:
    if ctx.options.pace == "together":
        return _with_turn(state, player, s.Turn(s.Called(), steps=steps, since=ctx.now))
    state = _with_turn(state, player, s.Turn(s.InLine(), steps=steps))
    return _call_next(replace(state, line=(*state.line, player)), ctx)


def _call_next(state: State, ctx: Ctx) -> State:
    if state.line and isinstance(state.parts[state.line[0]].stage, s.InLine):
        return _open(state, state.line[0], s.Called(), ctx)
    return state


def _leave_line(state: State, player: PlayerId, stage: s.Stage, ctx: Ctx) -> State:
    state = _open(state, player, stage, ctx)
    return _call_next(replace(state, line=tuple(each for each in state.line if each != player)), ctx)


def miss_call(state: State, player: PlayerId, ctx: Ctx) -> State:
    """Send a player who is not ready to the end of the line. The second time, they are absent."""
    turn = state.parts[player]
    if turn.missed_call:
        return mark_absent(state, player, ctx)
    state = _with_turn(state, player, replace(turn, missed_call=True))
    if ctx.options.pace == "together":
        return _open(state, player, s.Called(), ctx)
    return _call_next(replace(_open(state, player, s.InLine(), ctx), line=(*state.line[1:], player)), ctx)


def mark_absent(state: State, player: PlayerId, ctx: Ctx) -> State:
    ctx.events.append(Event("player_absent", player))
    return _leave_line(state, player, s.Absent(), ctx)


def begin(state: State, player: PlayerId, ctx: Ctx) -> State:
    if ctx.options.variant == "cards":
        return _deal_cards(state, player, s.Sheet(), ctx.options.swaps, ctx)
    state, questions = dealing.deal(state, player, ctx)
    return _open(state, player, s.Answering(s.Sheet(questions)), ctx)


def answer(state: State, player: PlayerId, sheet: s.Sheet, option: int | None, ctx: Ctx) -> State:
    """Record an answer. None is wrong, and leaves no time. After the last, each right answer buys swaps."""
    time_left = 0
    if option is not None:
        if option >= (count := len(sheet.questions[len(sheet.chosen)].options)):
            raise InvalidMove(
                "This question has options 0 to {last}.", field="action.option", reason="no_such_option", last=count - 1
            )
        time_left = ctx.time_left(player, "question", state.parts[player].since)
    sheet = replace(sheet, chosen=(*sheet.chosen, option), milliseconds_left=sheet.milliseconds_left + time_left)
    if len(sheet.chosen) < len(sheet.questions):
        return _open(state, player, s.Answering(sheet), ctx)
    swaps = sheet.correct * ctx.options.rate(ctx.roster.seats[player].settings)
    return _deal_cards(state, player, sheet, min(swaps, MAX_SWAPS), ctx)


def _top_of_deck(player: PlayerId, count: int, ctx: Ctx) -> list[int]:
    return ctx.random("deck", player).sample(DECK, count)


def _deal_cards(state: State, player: PlayerId, sheet: s.Sheet, swaps: int, ctx: Ctx) -> State:
    """Deal from a fresh deck: the top card is the sample, and the next five are the hand."""
    sample, *cards = _top_of_deck(player, 1 + HAND, ctx)
    return _play_on(state, player, s.Swapping(sheet, s.Hand(sample, tuple(cards), swaps)), ctx.now, ctx)


def swap(state: State, player: PlayerId, stage: s.Swapping, position: int, ctx: Ctx) -> State:
    """Swap a card. Each swap is a step on the one clock; with no clock, a match's move limit starts afresh."""
    hand = stage.hand
    cards = list(hand.cards)
    cards[position] = _top_of_deck(player, 1 + HAND + hand.swapped + 1, ctx)[-1]
    hand = s.Hand(hand.sample, tuple(cards), hand.swaps_left - 1, hand.swapped + 1)
    since = ctx.now if ctx.options.timers.cards is None else state.parts[player].since
    return _play_on(state, player, s.Swapping(stage.sheet, hand), since, ctx)


def _play_on(state: State, player: PlayerId, stage: s.Swapping, since: int, ctx: Ctx) -> State:
    if stage.hand.swaps_left == 0 or stage.hand.matches == HAND:
        return stand(state, player, stage, ctx)
    return _open(state, player, stage, ctx, since)


def stand(state: State, player: PlayerId, stage: s.Swapping, ctx: Ctx) -> State:
    """End the turn. Playing together no result is shown, since the others have the same questions."""
    ctx.events.append(Event("player_finished", player))
    after = s.Done if ctx.options.pace == "together" else s.AtResult
    return _open(state, player, after(stage.sheet, stage.hand), ctx)


def default_move(state: State, player: PlayerId, ctx: Ctx) -> State:
    match stage := state.parts[player].stage:
        case s.Called():
            return miss_call(state, player, ctx)
        case s.Answering(sheet):
            return answer(state, player, sheet, None, ctx)
        case s.Swapping():
            return stand(state, player, stage, ctx)
        case s.AtResult(sheet, hand):
            return _leave_line(state, player, s.Done(sheet, hand), ctx)
    return state


def close_turn(state: State, player: PlayerId, ctx: Ctx) -> State:
    """Close a turn, for a leaver or at the end. One not begun is an absence, and any other is played by default."""
    if isinstance(state.parts[player].stage, s.InLine | s.Called):
        return mark_absent(state, player, ctx)
    while not isinstance(state.parts[player].stage, s.Done | s.Absent):
        state = default_move(state, player, ctx)
    return state


def finish(state: State, ctx: Ctx) -> State:
    """End the game early. Every turn is closed, with a note of the questions that it had not reached."""
    for player in ctx.roster.players:
        if isinstance(stage := (turn := state.parts[player]).stage, s.Answering):
            sheet = replace(stage.sheet, unreached=len(stage.sheet.questions) - len(stage.sheet.chosen))
            state = _with_turn(state, player, replace(turn, stage=s.Answering(sheet)))
        state = close_turn(state, player, ctx)
    return state
