"""Loads made of seats and lobbies."""

import asyncio
import time

from bench.isolation import inputs
from bench.isolation.trial import Outcome, Trial, up_to
from bench.tables import UNHURRIED_SECONDS, Session
from bench.wire import decode, require

_CLASS_SIZE = 10


async def _code(trial: Trial, session: Session) -> str:
    return (await trial.http.get(session.path, session.host))["code"]


async def churn(trial: Trial) -> Outcome:
    http, joined = trial.http, 0
    options = {"timers": {"briefing": UNHURRIED_SECONDS}}
    session = await Session.create(http, "suit-quiz", _CLASS_SIZE, options, trial.keys.load)
    await session.start(http)
    await http.send("PATCH", session.path, session.host, b'{"joining":"open"}')
    body = {"code": await _code(trial, session), "name": "Visitor"}
    async with trial.measured():
        for _ in up_to(trial.sizes.joins, trial.sizes.most_seconds):
            if reply := await trial.attempt("POST", "/v1/join", body=body):
                seat, joined = decode(reply), joined + 1
                await http.send("DELETE", f"{session.path}/players/{seat['player_id']}", seat["token"])
        rows = (await http.get(f"{session.path}/results", session.host))["rows"]
    require(joined and len(rows) >= _CLASS_SIZE, "Nobody joined, or the results lack the class.")
    return {"joins": joined, "result_rows": len(rows)}


async def lobbies(trial: Trial) -> Outcome:
    key, sizes, streams = trial.keys.load, trial.sizes, {}
    async with trial.measured():
        for number in up_to(sizes.lobbies, 8 * sizes.most_seconds):
            if not (
                pack := await trial.attempt("POST", "/v1/packs", key, inputs.question_pack(sizes.questions, number))
            ):
                continue
            body = {"game": "suit-quiz", "options": {"questions": decode(pack)["id"]}}
            if made := await trial.attempt("POST", "/v1/sessions", key, body):
                session = Session.from_reply(decode(made))
                streams[session.id] = await trial.listen(session, session.host)
        start = time.monotonic()
        listed = await trial.session_ids()
        seconds = time.monotonic() - start
    require(streams and streams.keys() <= set(listed), "No lobby was opened, or the list lacks one.")
    require(not any(stream.closed for stream in streams.values()), "The server closed a host's stream.")
    return {"lobbies": len(streams), "listing_seconds": seconds}


async def big_lobby(trial: Trial) -> Outcome:
    http, size = trial.http, trial.sizes.class_size
    session = Session.from_reply(await http.post("/v1/sessions", trial.keys.load, {"game": "suit-quiz"}))
    code, streams = await _code(trial, session), [await trial.listen(session, session.host)]
    async with trial.measured():
        start = time.monotonic()
        for number in range(size):
            await asyncio.sleep(start + trial.sizes.seconds * number / size - time.monotonic())
            seat = await http.post("/v1/join", body={"code": code, "name": f"Pupil {number + 1}"})
            streams.append(await trial.listen(session, seat["token"]))
        version = (await http.get(f"{session.path}/turn", session.host))["version"]
        for stream in streams:
            await stream.reach(version)
    for stream in streams:
        require(len(decode(stream.latest)["view"]["players"]) == size, "A stream did not end on the whole lobby.")
    return {
        "joins": size,
        "turns_sent": sum(stream.pushes for stream in streams),
        "sent_mb": sum(stream.pushed_bytes for stream in streams) / 1e6,
    }
