"""A program in a project with its own `app`. It plays each game and a match at the URL that it is given."""

import asyncio
import json
import sys
from typing import Any

import app
from parlour_client import AsyncClient, Client, Match, Move, Turn

BOTS = [{"name": name, "bot": "skilled"} for name in "ABC"]


def agent(turn: Turn) -> Move:
    view = turn.view
    fields: dict[str, Any]
    match kind := "ready" if "ready" in turn.actions else turn.actions[0]:
        case "take":
            fields = {"object_ids": [each.id for each in view.table[: view.needed]]}
        case "hide":
            fields = {"object_id": view.bowl[0].id}
        case "note" | "guess" if turn.game == "bowl-memory":
            fields = {"text": "a small key"}
        case "choose":
            fields = {"number": view.numbers[0]}
        case "clues":
            fields = {"words": [f"{len(view.word)}-letters"]}
        case "guess":
            fields = {"word": "lantern"}
        case "answer":
            fields = {"option": 0}
        case "swap":
            fields = {"position": 0}
        case _:
            fields = {}
    return {"type": kind, **fields}


async def play(url: str, game: str) -> str | None:
    async with AsyncClient(url) as client:
        table = await client.create_session(game, ["Me", *BOTS])
        await table.host.start()
        await asyncio.gather(table.seats[0].play(agent), table.host.play(agent))
        return (await table.host.session()).end_reason


def main(url: str) -> None:
    ends = {game: asyncio.run(play(url, game)) for game in ("bowl-memory", "one-word", "suit-quiz")}
    with Client(url) as client:
        match = Match.create(client, "suit-quiz", [{"name": "Mine"}, {"bot": "skilled"}], games=2)
        match.agents[0].play(agent, on_fault=lambda fault: sys.exit(str(fault)))
        print(json.dumps({"app": app.NAME, "ends": ends, "match": match.wait().finished}))


if __name__ == "__main__":
    main(sys.argv[1])
