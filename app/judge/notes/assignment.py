"""The best pairing of entries with things: the Hungarian method, by shortest augmenting paths."""

from collections.abc import Mapping, Sequence
from math import inf


def best_pairing(weights: Sequence[Mapping[int, int]]) -> dict[int, int]:
    """Pairs rows with the columns that they have a positive weight for, each once, for the highest total."""
    # Each row has a column of its own, below zero and worth nothing, in which it stays unpaired.
    costs = [{**{column: -weight for column, weight in row.items()}, ~place: 0} for place, row in enumerate(weights)]
    holder: dict[int, int] = {}
    prices: dict[int, float] = {}
    for newcomer in range(len(costs)):
        frontier: dict[int, float] = {}
        settled: dict[int, float] = {}
        reached_from: dict[int, int | None] = {}
        row, via, offset = newcomer, None, 0.0
        while True:
            for column, cost in costs[row].items():
                distance = offset + cost - prices.get(column, 0)
                if column not in settled and distance < frontier.get(column, inf):
                    frontier[column], reached_from[column] = distance, via
            nearest = min(frontier, key=frontier.__getitem__)
            settled[nearest] = frontier.pop(nearest)
            if nearest not in holder:
                break
            row, via = holder[nearest], nearest
            offset = settled[nearest] - costs[row][nearest] + prices.get(nearest, 0)
        for column, distance in settled.items():
            prices[column] = prices.get(column, 0) + distance - settled[nearest]
        while (source := reached_from[nearest]) is not None:
            holder[nearest], nearest = holder[source], source
        holder[nearest] = newcomer
    return {row: column for column, row in holder.items() if column >= 0}
