"""The targets, and how each is worked out from the rounds."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any, Literal, NamedTuple

from bench.measuring import Figures


def spread(values: Sequence[float]) -> dict[str, float]:
    return {"median": median(values), "least": min(values), "most": max(values)}


def worst_figures(loads: Sequence[Figures]) -> Figures:
    return {name: max(load[name] for load in loads) for name in loads[0]}


class Target(NamedTuple):
    """A figure of `side`, divided round by round by the same figure of `against`, if there is one."""

    scenario: str
    text: str
    figure: str
    side: str
    against: str | None
    bound: Literal["at least", "at most"]
    limit: float

    def judge(self, rounds: Mapping[str, Sequence[Figures]]) -> dict[str, Any]:
        values = [each[self.figure] for each in rounds[self.side]]
        if self.against:
            values = [value / other[self.figure] for value, other in zip(values, rounds[self.against], strict=True)]
        met = median(values) >= self.limit if self.bound == "at least" else median(values) <= self.limit
        return {**self._asdict(), **spread(values), "met": met}


_RATE, _CPU = "moves_a_second", "cpu_ms"
# fmt: off
TARGETS = (
    Target("postgres", "Moves/s against boardgame.io, both on PostgreSQL",
           _RATE, "parlour_postgres", "peer_postgres", "at least", 4),
    Target("memory", "Moves/s on SQLite against boardgame.io in memory",
           _RATE, "parlour_sqlite", "peer_memory", "at least", 0.6),
    Target("cpu", "CPU a move against a POST that does nothing, no listeners",
           _CPU, "parlour_unheard", "do_nothing", "at most", 3),
    Target("cpu", "CPU a move against a POST that does nothing, four listeners",
           _CPU, "parlour_sqlite", "do_nothing", "at most", 3),
    Target("earlier", "CPU a move against the earlier commit, on SQLite",
           _CPU, "parlour_sqlite", "earlier_sqlite", "at most", 0.85),
    Target("earlier", "CPU a move against the earlier commit, on PostgreSQL",
           _CPU, "parlour_postgres", "earlier_postgres", "at most", 0.85),
    Target("nodes", "CPU a move, two nodes on one PostgreSQL against one",
           _CPU, "two_nodes", "parlour_postgres", "at most", 1.5),
    Target("class", "CPU an answer, large class against small",
           _CPU, "large_class", "small_class", "at most", 3),
    Target("lessons", "Milliseconds to start a large lesson, until every pupil has heard",
           "start_ms", "large_lesson", None, "at most", 2000),
    Target("lessons", "CPU an answer, in a lesson against outside one",
           _CPU, "class_in_a_lesson", "class_of_a_key", "at most", 1.1),
    Target("lessons", "The teacher's stream for each pupil, large lesson against small",
           "teacher_bytes_a_pupil_a_second", "large_lesson", "small_lesson", "at most", 1.5),
    Target("stored", "Moves/s with finished sessions stored against none",
           _RATE, "parlour_stored", "parlour_sqlite", "at least", 0.9),
    Target("streams", "KB an idle stream",
           "kb_a_stream", "idle_streams", None, "at most", 40),
    Target("deadlines", "Milliseconds that a deadline is late, p99",
           "p99_ms", "deadlines", None, "at most", 250),
    Target("isolation", "Milliseconds of another key's median move, under the worst load",
           "p50_ms", "isolation", None, "at most", 25),
    Target("isolation", "Milliseconds of another key's worst move",
           "worst_ms", "isolation", None, "at most", 150),
    Target("isolation", "MB of the server's peak memory",
           "peak_mb", "isolation", None, "at most", 500),
)
# fmt: on
SCENARIOS = list(dict.fromkeys(target.scenario for target in TARGETS))
USUAL_SCENARIOS = [each for each in SCENARIOS if each != "stored"]  # which writes 5 GB
