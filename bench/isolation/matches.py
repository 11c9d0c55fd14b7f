"""Matches of house bots, which the server plays by itself."""

import asyncio
from typing import Any

from bench.isolation.notes import OBJECTS_PER_PLAYER
from bench.isolation.trial import Outcome, Trial
from bench.wire import require

_GAMES = 10_000
_BOT = {"bot": "skilled"}


async def _has_a_move(trial: Trial, session_id: str) -> bool:
    page = await trial.http.get(f"/v1/sessions/{session_id}/events?limit=1000", trial.keys.load)
    return any(event["type"] == "moved" for event in page["items"])


async def _play(trial: Trial, game: str, players: list[dict[str, str]], **settings: Any) -> Outcome:
    http, key = trial.http, trial.keys.load
    earlier = set(await trial.session_ids())
    async with trial.measured():
        made = await http.post("/v1/matches", key, {"game": game, "games": _GAMES, "players": players, **settings})
        path = f"/v1/matches/{made['match']['id']}"
        for agent in made["agents"]:
            await http.get(f"{path}/turns?wait=0", agent["token"])  # it has arrived, and never moves
        await asyncio.sleep(trial.sizes.seconds)
    games_done = (await http.get(path, key))["games_done"]
    async for _ in trial.polls():
        games = set(await trial.session_ids()) - earlier
        if has_begun := games_done or any([await _has_a_move(trial, each) for each in games]):
            break
    require(has_begun, "No bot moved.")
    await http.send("DELETE", path, key)
    return {"games_begun": len(games), "games_done": games_done}


async def word_match(trial: Trial) -> Outcome:
    return await _play(trial, "one-word", [_BOT] * 4)


async def memory_match(trial: Trial) -> Outcome:
    players = [_BOT] * trial.sizes.memory_players
    return await _play(trial, "bowl-memory", players, options={"objects_per_player": OBJECTS_PER_PLAYER})


async def quiz_match(trial: Trial) -> Outcome:
    """`parallel` counts only where the line-up has an outside agent."""
    players = [{"name": "Agent"}, *[_BOT] * (trial.sizes.class_size - 1)]
    return await _play(trial, "suit-quiz", players, parallel=trial.sizes.parallel_games, move_limit=600)
