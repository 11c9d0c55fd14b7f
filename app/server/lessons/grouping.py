"""Dividing a class among tables."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import ceil
from typing import NamedTuple

from app.engine.seats import PlayerId

Tables = list[list[PlayerId]]


class TableSizes(NamedTuple):
    smallest: int
    wanted: int
    largest: int


def form_tables(groups: Mapping[PlayerId, str | None], sizes: TableSizes) -> Tables:
    """Seat pupils, given in the order of their draw, each with their group.

    A group has a table of its own, or several if it is too large for one. The other pupils level the tables, whose
    number is the one that needs the fewest house bots, and then comes nearest to the wanted size.
    """
    members: dict[str | None, list[PlayerId]] = defaultdict(list)
    for pupil, group in groups.items():
        members[group].append(pupil)
    loose = members.pop(None, [])
    fixed = [table for group in members.values() for table in _levelled([], group, ceil(len(group) / sizes.largest))]
    enough = ceil(len(loose) / sizes.wanted)
    counts = range(max(0 if fixed else 1, enough - len(fixed) - 1), enough + 1)
    plans = (_levelled(fixed, loose, count) for count in counts)
    fitting = (plan for plan in plans if plan and all(0 < len(table) <= sizes.largest for table in plan))
    return min(fitting, key=lambda plan: _misfit(plan, sizes), default=[])


def _levelled(tables: Tables, pupils: Sequence[PlayerId], new_tables: int) -> Tables:
    """Add some empty tables, and then seat each pupil at the smallest."""
    seated = [*map(list, tables), *([] for _ in range(new_tables))]
    smallest = [(len(table), index) for index, table in enumerate(seated)]
    heapq.heapify(smallest)
    for pupil in pupils:
        size, index = smallest[0]
        seated[index].append(pupil)
        heapq.heapreplace(smallest, (size + 1, index))
    return seated


def _misfit(tables: Tables, sizes: TableSizes) -> tuple[int, bool, float]:
    counts = [len(table) for table in tables]
    bots = sum(max(0, sizes.smallest - count) for count in counts)
    return bots, max(counts) - min(counts) > 1, sum(abs(count - sizes.wanted) for count in counts) / len(counts)
