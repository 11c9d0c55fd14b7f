"""Measures the moves a second of the PettingZoo environment, beside those of a match over HTTP.

    python -m bench.environment [GAMES]

Both sides play one agent and three skilled bots, with the turn's text, once the language has loaded. The agent runs
in this process and costs next to nothing. Every seat's moves count. CPU time includes the server's.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from app.cli.own_server import own_server
from app.environment import ParlourEnv
from bench.processes import cpu_seconds
from parlour_client import Client, Match

BOTS = ["skilled"] * 3


def agent(turn: Any) -> dict[str, Any]:
    match kind := turn.actions[0]:
        case "choose":
            return {"type": kind, "number": 1}
        case "clues":
            return {"type": kind, "words": ["1066"]}
        case "guess" if "pass" in turn.actions:
            return {"type": "pass"}
        case "note" | "guess":
            return {"type": kind, "text": "green button"}
        case "hide":
            return {"type": kind, "object_id": turn.view.bowl[0].id}
        case "answer":
            return {"type": kind, "option": 0}
        case "swap":
            return {"type": kind, "position": 0}
    return {"type": kind}


def in_process(game: str, games: int) -> tuple[int, float, float]:
    env, moves = ParlourEnv(game, [None, *BOTS]), 0
    wall, cpu = time.perf_counter(), time.process_time()
    for seed in range(games):
        env.reset(seed=seed)
        for name in env.agent_iter():
            _, _, over, _, _ = env.last()
            env.step(None if over else agent(env.turn(name)))
        moves += env.moves
    return moves, time.perf_counter() - wall, time.process_time() - cpu


def over_http(client: Client, game: str, games: int) -> tuple[int, float, float]:
    cpu, wall = cpu_seconds(os.getpid()), time.perf_counter()
    match = Match.create(client, game, [{"name": "Mine"}, *({"bot": bot} for bot in BOTS)], games, seed="1")
    match.agents[0].play(agent)
    wall, cpu = time.perf_counter() - wall, cpu_seconds(os.getpid()) - cpu
    return sum(chunk.count(b'"type":"submit"') for chunk in match.export()), wall, cpu


def rates(play: Callable[[int], tuple[int, float, float]], games: int) -> tuple[float, float]:
    play(3)
    moves, wall, cpu = play(games)
    return moves / wall, moves / cpu


def main(games: int) -> None:
    print("Moves a second (and a second of CPU time): in process, over HTTP, and their ratio")
    with own_server() as url, Client(url) as client:
        for game in ("one-word", "bowl-memory", "suit-quiz"):
            own, remote = rates(partial(in_process, game), games), rates(partial(over_http, client, game), games)
            cells = [f"{wall:7.0f} ({cpu:.0f})" for wall, cpu in (own, remote)]
            print(f"{game:12}", *cells, f"{own[0] / remote[0]:5.1f} ({own[1] / remote[1]:.1f})", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
