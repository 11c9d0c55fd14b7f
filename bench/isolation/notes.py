"""Loads made of notes: a flood of drafts and what it leaves behind, and notes that are hard to mark."""

import asyncio
import time
from random import Random
from typing import Any

from app.games.bowl_memory.options import BowlMemoryTimers
from bench.isolation import inputs
from bench.isolation.trial import Outcome, Trial, up_to
from bench.tables import UNHURRIED_SECONDS, Session
from bench.wire import Http, decode, require

OBJECTS_PER_PLAYER = 24
_OPTIONS = {"pick": False, "timers": dict.fromkeys(BowlMemoryTimers.model_fields, UNHURRIED_SECONDS)}
_FLOODER, _CLASSMATE = 1, 2
_DRAFTS_PER_TOKEN = 10_000
_RETRY_SECONDS = 0.05


async def _skip(trial: Trial, session: Session) -> dict[str, Any]:
    """End the step for everyone, and give the host's next turn."""
    turn = await trial.http.get(f"{session.path}/turn", session.host)
    return await trial.http.post(f"{session.path}/skip", session.host, {"step": turn["step"]})


async def _recalling(trial: Trial) -> Session:
    """A game in which all but the first player are writing a note."""
    session = await Session.create(trial.http, "bowl-memory", 4, _OPTIONS, trial.keys.load)
    await session.start(trial.http)
    await _skip(trial, session)
    return session


async def _write(trial: Trial, session: Session, token: str, step: str, http: Http | None = None, **note: Any) -> bool:
    body = {"step": step, "action": {"type": "note", **note}}
    return await trial.attempt("POST", f"{session.path}/submissions", token, body, http=http) is not None


async def _new_token(trial: Trial, session: Session) -> str:
    return (await trial.http.post(f"{session.path}/players/{session.players[_FLOODER]}/token", session.host))["token"]


async def _flood(trial: Trial, session: Session) -> int:
    """Gives the drafts accepted. New tokens for the seat save the minutes that one token's rate would make it take."""
    token, accepted = session.tokens[_FLOODER], 0
    step = (await trial.http.get(f"{session.path}/turn", session.host))["step"]
    for number in up_to(trial.sizes.drafts, trial.sizes.most_seconds):
        if number and number % _DRAFTS_PER_TOKEN == 0:
            token = await _new_token(trial, session)
        text = f"{number} {'red key, ' * inputs.NOTE_CHARACTERS}"[: inputs.NOTE_CHARACTERS]
        if await _write(trial, session, token, step, text=text, final=False, revision=accepted + 1):
            accepted += 1
        elif any(refusal.startswith("409") for refusal in trial.refusals):
            break
        else:
            await asyncio.sleep(_RETRY_SECONDS)
    saved = (await trial.http.get(f"{session.path}/turn", await _new_token(trial, session)))["view"]["revision"]
    require(accepted and saved == accepted, f"{accepted} drafts were accepted, and revision {saved} is saved.")
    return accepted


async def drafts(trial: Trial) -> Outcome:
    session = await _recalling(trial)
    async with trial.measured():
        accepted = await _flood(trial, session)
    token = session.tokens[_CLASSMATE]
    step = (await trial.http.get(f"{session.path}/turn", token))["step"]
    may_write = await _write(trial, session, token, step, text="a red key")
    return {"drafts": accepted, "classmate": "accepted" if may_write else "refused"}


async def replays(trial: Trial) -> Outcome:
    session = await _recalling(trial)
    accepted = await _flood(trial, session)
    await trial.http.post(f"{session.path}/finish", session.host)
    path, connections = f"{session.path}/replay", [trial.connection() for _ in range(trial.sizes.replays)]
    async with trial.measured():
        replies = await asyncio.gather(*(trial.attempt("GET", path, session.host, http=each) for each in connections))
    served = [reply for reply in replies if reply]
    require(served and len(set(served)) == 1, "No replay was served, or they differ.")
    require(any(move["type"] == "submit" for move in decode(served[0])["moves"]), "The replay holds no draft.")
    return {"drafts": accepted, "replays": len(served), "replay_mb": len(served[0]) / 1e6}


async def erasure(trial: Trial) -> Outcome:
    session = await _recalling(trial)
    accepted = await _flood(trial, session)
    async with trial.measured():
        await trial.http.post(f"{session.path}/erasures", session.host, {"player_id": session.players[_FLOODER]})
    await trial.http.post(f"{session.path}/finish", session.host)
    replay = await trial.http.send("GET", f"{session.path}/replay", session.host)
    require(b"red key, red key" not in replay, "The replay still holds an erased pupil's drafts.")
    return {"drafts": accepted, "replay_mb": len(replay) / 1e6}


async def deletion(trial: Trial) -> Outcome:
    session = await _recalling(trial)
    accepted = await _flood(trial, session)
    async with trial.measured():
        await trial.http.send("DELETE", session.path, session.host)
    status, _ = await trial.http.request("GET", session.path, trial.keys.load)
    require(status == 404, f"A deleted session gave {status}.")
    return {"drafts": accepted}


async def _mark_notes(trial: Trial, *, final: bool) -> Outcome:
    """Bowl after bowl, everyone but its owner writes a hard note at once. Drafts are then sealed by one skip."""
    chance, players, key = Random(0), trial.sizes.memory_players, trial.keys.load
    objects = inputs.wordy_objects(players * OBJECTS_PER_PLAYER, chance)
    pack = await trial.http.post("/v1/packs", key, {"kind": "objects", "title": "Objects", "objects": objects})
    options = _OPTIONS | {"objects": pack["id"], "objects_per_player": OBJECTS_PER_PLAYER}
    connections, longest_seconds, bowls = [trial.connection() for _ in range(players - 1)], 0.0, 0
    async with trial.measured():
        for bowl in trial.repeats():
            if (owner := bowl % players) == 0:
                session = await Session.create(trial.http, "bowl-memory", players, options, key)
                await session.start(trial.http)
            writers = session.tokens[:owner] + session.tokens[owner + 1 :]
            shown = (await trial.http.get(f"{session.path}/turn", writers[0]))["view"]["objects"]
            step = (await _skip(trial, session))["step"]
            writes = [
                _write(trial, session, token, step, http, text=inputs.hard_note(shown, chance), final=final)
                for token, http in zip(writers, connections, strict=True)
            ]
            start = time.monotonic()
            require(all(await asyncio.gather(*writes)), "A pupil's only note was refused.")
            if not final:
                start = time.monotonic()
                await _skip(trial, session)
            longest_seconds, bowls = max(longest_seconds, time.monotonic() - start), bowls + 1
    await trial.http.post(f"{session.path}/finish", session.host)
    rows = (await trial.http.get(f"{session.path}/scores", session.host))["rows"]
    require(any(row["round1"] for row in rows), "No note earned a point.")
    return {"notes": bowls * (players - 1), "slowest_bowl_seconds": longest_seconds}


async def sealed_drafts(trial: Trial) -> Outcome:
    return await _mark_notes(trial, final=False)


async def final_notes(trial: Trial) -> Outcome:
    return await _mark_notes(trial, final=True)
