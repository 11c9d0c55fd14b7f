"""What the game keeps secret, and from whom. The conformance suite checks that none of it leaks."""

from collections.abc import Iterator

from msgspec.structs import replace

from app.engine import Scene
from app.engine.testing import Secret
from lowest_number.models import LowestNumberOptions, State


def secrets(state: State, scene: Scene[LowestNumberOptions]) -> Iterator[Secret]:
    for player, number in state.bids.items():
        twin = replace(state, bids={**state.bids, player: number % 9 + 1})
        yield Secret(f"bid {len(state.past)} of {player}", number, knowers={player}, twin=twin)
