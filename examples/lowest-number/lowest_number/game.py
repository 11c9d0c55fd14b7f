"""The rules."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from app.engine import (
    Bot,
    BotTurn,
    Conflict,
    Context,
    Game,
    Message,
    PlayerId,
    Results,
    Scene,
    SeatResult,
    Step,
    ranked,
)
from lowest_number.models import Bid, BiddingView, LowestNumberOptions, LowestNumberRow, LowestNumberScores, State

Ctx = Context[LowestNumberOptions]
Look = Scene[LowestNumberOptions]
Names = Mapping[PlayerId, str]


def winner(bids: Mapping[PlayerId, int]) -> PlayerId | None:
    numbers = list(bids.values())
    alone = [player for player, number in bids.items() if numbers.count(number) == 1]
    return min(alone, key=lambda player: bids[player], default=None)


def rounds_won(state: State, player: PlayerId) -> int:
    return sum(winner(bids) == player for bids in state.past)


def open_numbers(past: Sequence[Mapping[PlayerId, int]], player: PlayerId) -> list[int]:
    return [number for number in range(1, 10) if not past or number != past[-1][player]]


def play_at_random(turn: BotTurn) -> Bid:
    assert isinstance(turn.view, BiddingView)
    return Bid(number=turn.random.choice(open_numbers(turn.view.past, turn.player_id)))


class LowestNumber(Game[State, LowestNumberOptions, Bid]):
    id = "lowest-number"
    title = "Lowest Number"
    rules = "All write a number from 1 to 9 in secret, but not their last one. The lowest that nobody else wrote wins."
    min_players, max_players = 2, 8
    package = __package__
    state_type = State
    options_type = LowestNumberOptions
    action_types = (Bid,)
    view_types = (BiddingView,)
    scores_type = LowestNumberScores
    measure = "rounds_won"
    bots = {"random": Bot("Bids by lot.", play_at_random)}
    error_codes = ("number_repeated",)
    turn_example = {"phase": "bid"}

    def setup(self, ctx: Ctx) -> State:
        return State(since=ctx.now)

    def step(self, state: State, viewer: PlayerId, scene: Look) -> Step:
        waiting = tuple(player for player in scene.roster.players if player not in state.bids)
        return Step("bid", key=f"round{len(state.past)}", since=state.since, waiting=waiting, timer="bid")

    def actions(self, state: State, actor: PlayerId, scene: Look) -> tuple[str, ...]:
        return ("bid",)

    def apply(self, state: State, actor: PlayerId, action: Bid, ctx: Ctx) -> State:
        if action.number not in open_numbers(state.past, actor):
            raise Conflict(
                "number_repeated",
                "You wrote {number} in the last round. Write another.",
                reason="number_repeated",
                number=action.number,
            )
        bids = {**state.bids, actor: action.number}
        if len(bids) < len(ctx.roster.players):
            return replace(state, bids=bids)
        return State(past=(*state.past, bids), since=ctx.now)

    def expire(self, state: State, actor: PlayerId, ctx: Ctx) -> State:
        number = ctx.random("default bid", actor, len(state.past)).choice(open_numbers(state.past, actor))
        return self.apply(state, actor, Bid(number=number), ctx)

    def is_over(self, state: State, scene: Look) -> bool:
        return len(state.past) == scene.options.rounds

    def view(self, state: State, viewer: PlayerId, scene: Look) -> BiddingView:
        return BiddingView(past=state.past, own_bid=state.bids.get(viewer))

    def scores(self, state: State, viewer: PlayerId, scene: Look, names: Names) -> LowestNumberScores:
        rows = [
            LowestNumberRow(**scene.seat_of(player, names), rank=rank, rounds_won=rounds_won(state, player))
            for rank, player in ranked(scene.roster.players, key=lambda player: rounds_won(state, player))
        ]
        return LowestNumberScores(final=scene.over, rows=rows)

    def results(self, state: State, scene: Look, names: Names) -> Results:
        seats = {
            player: SeatResult(status="completed", grade=rounds_won(state, player), out_of=scene.options.rounds)
            if scene.over
            else SeatResult(status="playing")
            for player in scene.roster.players
        }
        return Results(columns=[], seats=seats)

    def warnings(self, scene: Look) -> list[Message]:
        if len(scene.roster.players) != 2:
            return []
        return [Message("With two players the lower number always wins. Three are more fun.", reason="two_players")]
