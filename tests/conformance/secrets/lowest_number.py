from msgspec.structs import replace

from tests.conformance.secrets import Secret


def secrets(table):
    state = table.state
    for player, number in state.bids.items():
        twin = replace(state, bids={**state.bids, player: number % 9 + 1})
        yield Secret(f"bid {len(state.past)} of {player}", number, knowers={player}, twin=twin)
