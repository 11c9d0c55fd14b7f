"""A load made of large lessons."""

import time

from bench.isolation.trial import Outcome, Trial
from bench.tables import Lesson
from bench.wire import require


async def lessons(trial: Trial) -> Outcome:
    """A class plays each game: its teacher starts it, pauses, opens a round, rings the bell and reads the results."""
    http, outcome = trial.http, {}
    async with trial.measured():
        for game in ("one-word", "bowl-memory", "suit-quiz"):
            lesson = await Lesson.create(http, game, trial.sizes.class_size, trial.keys.load)
            began = time.monotonic()
            await lesson.start(http)
            outcome[f"{game} start_ms"] = 1000 * (time.monotonic() - began)
            for control, body in [("pause", None), ("resume", None), ("rounds", {"seat": "all"}), ("finish", None)]:
                await http.post(f"{lesson.path}/{control}", lesson.host, body)
            require((await http.get(f"{lesson.path}/results", lesson.host))["final"], "A lesson did not finish.")
    return outcome
