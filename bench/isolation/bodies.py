"""Requests that are costly to answer, sent back to back by one caller."""

import asyncio
import time
from collections.abc import Callable, Collection
from random import Random
from typing import Any

from bench.isolation import inputs
from bench.isolation.trial import Outcome, Trial
from bench.wire import decode, require

_LONGEST_FOLDING = "\ufdfa"  # eighteen characters under NFKC


async def _repeat(
    trial: Trial, path: str, token: str | None, body: Callable[[int], Any], expecting: Collection[int] = ()
) -> tuple[Any, Outcome]:
    """Gives the last reply that was no refusal, if there was one, and the counts."""
    last, accepted, seconds = None, 0, []
    async with trial.measured():
        for number in trial.repeats():
            content, start = body(number), time.monotonic()
            if reply := await trial.attempt("POST", path, token, content, expecting=expecting):
                last, accepted = reply, accepted + 1
            seconds.append(time.monotonic() - start)
    return last and decode(last), {"requests": len(seconds), "accepted": accepted, "slowest_seconds": max(seconds)}


async def names(trial: Trial) -> Outcome:
    """Namesakes with an `external_id` each are all seated, and told apart by a number."""
    players = [{"name": _LONGEST_FOLDING * 80, "external_id": str(n)} for n in range(trial.sizes.class_size)]
    body = {"game": "suit-quiz", "players": players}
    made, outcome = await _repeat(trial, "/v1/sessions", trial.keys.load, lambda _: body)
    require(made and len(made["seats"]) == len(players), "The class was not seated.")
    return outcome


async def pairs(trial: Trial) -> Outcome:
    chance, count = Random(0), trial.sizes.pairs

    def body(_: int) -> dict[str, Any]:
        return {"language": "en", "pairs": [inputs.odd_pair(chance) for _ in range(count)]}

    body(0)  # loads the words
    judged, outcome = await _repeat(trial, "/v1/judge/compare", trial.keys.load, body)
    require(judged and len(judged["verdicts"]) == count, "The pairs were not judged.")
    return outcome


async def junk(trial: Trial) -> Outcome:
    body = inputs.junk_fields(trial.sizes.junk_fields)
    seat, outcome = await _repeat(trial, "/v1/join", None, lambda _: body, expecting=(413, 422))
    require(seat is None, "A junk body got a seat.")
    return outcome


async def packs(trial: Trial) -> Outcome:
    count = trial.sizes.questions
    pack, outcome = await _repeat(trial, "/v1/packs", trial.keys.load, lambda n: inputs.question_pack(count, n))
    require(pack and pack["size"] == count, "No pack was stored.")
    return outcome


async def imports(trial: Trial) -> Outcome:
    """The first import also starts the process that reads files, as a teacher's would."""
    count = trial.sizes.imported_questions
    file = await asyncio.to_thread(inputs.moodle_bank, count)
    pack, outcome = await _repeat(trial, "/v1/packs/import", trial.keys.load, lambda _: file)
    pictures = {question["image"] for question in pack["questions"] if "image" in question} if pack else ()
    require(len(pictures) == count // inputs.QUESTIONS_PER_PICTURE and pack["size"] == count, "The bank is not whole.")
    return outcome | {"pictures": len(pictures), "file_mb": len(file) / 1e6}
