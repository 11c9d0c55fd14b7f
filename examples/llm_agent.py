"""An agent for any game, which asks a model behind an OpenAI-compatible chat endpoint.

Set OPENAI_BASE_URL (it usually ends in /v1), OPENAI_MODEL and, if the endpoint needs one, OPENAI_API_KEY. Then:

    python examples/llm_agent.py URL one-word
    parlour match one-word --player examples/llm_agent.py:play --player skilled --player skilled
"""

import json
import os
import sys
from collections import deque
from functools import cache, lru_cache

from app.client import ApiError, Client
from app.games.registry import GAMES

TRIES = 3
RULEBOOKS = {game.id: game for game in GAMES}


@cache
def endpoint():
    """Our client suits any JSON API: it waits out a 429, and tries again after a drop."""
    for name in ("OPENAI_BASE_URL", "OPENAI_MODEL"):
        if not os.environ.get(name):
            raise RuntimeError(f"Set {name}.")
    return Client(os.environ["OPENAI_BASE_URL"], os.environ.get("OPENAI_API_KEY"), timeout=120, retries=4)


def ask(messages):
    reply = endpoint().request(
        "POST", "chat/completions", json={"model": os.environ["OPENAI_MODEL"], "messages": messages}
    )
    return reply["choices"][0]["message"]["content"] or ""


@lru_cache(maxsize=1000)
def remembered(session_id, player_id):
    """The last things that a seat has seen. The memory game cannot be played without them."""
    return deque(maxlen=16)


def read_action(text, game, turn):
    """Models put prose or a code fence round their JSON."""
    if "{" not in text:
        raise ValueError("there is no JSON object in it")
    action = game.action_adapter.validate_python(json.JSONDecoder().raw_decode(text, text.index("{"))[0])
    if action.type not in turn.actions:
        raise ValueError(f"its type must be one of {turn.actions}")
    return action


def play(turn):
    game, memory = RULEBOOKS[turn.game], remembered(turn.session_id, turn.you.player_id)
    earlier = list(memory)
    memory.append(turn.view.model_dump(mode="json", exclude={"history"}))
    if "ready" in turn.actions:  # nothing here is worth a call to the model
        return {"type": "ready"}
    schemas = [
        each.model_json_schema() for each in game.action_types if each.model_fields["type"].default in turn.actions
    ]
    rules = f"You play {game.title}. {game.rules} Answer with one JSON object, with its `type`, that fits one of:"
    now = {"earlier": earlier, **turn.model_dump(mode="json", include={"you", "phase", "actions", "view"})}
    messages = [
        {"role": "system", "content": f"{rules}\n{json.dumps(schemas)}"},
        {"role": "user", "content": json.dumps(now, ensure_ascii=False)},
    ]
    for _ in range(TRIES):
        text = ask(messages)
        try:
            return read_action(text, game, turn)
        except ValueError as error:
            messages += [{"role": "assistant", "content": text}, {"role": "user", "content": f"Not a move: {error}"}]
    raise ValueError(f"The model gave no move in {TRIES} tries. Its last answer was {text!r:.200}.")


def main(url, game_id):
    game = RULEBOOKS[game_id]
    bots = [{"name": f"Bot {number}", "bot": "skilled"} for number in range(1, max(game.min_players, 2))]
    untimed = dict.fromkeys(dict(game.options_type().timers))
    with Client(url, os.environ.get("PARLOUR_KEY")) as client:
        table = client.create_session(game.id, ["Model", *bots], options={**game.match_options, "timers": untimed})
        table.host.start()
        seat = table.seats[0]
        for _ in range(10 * TRIES):
            try:
                return print(seat.play(play).model_dump_json(indent=2))
            except ApiError as error:
                if error.code != "invalid_move":
                    raise
                remembered(seat.session_id, seat.player_id).append({"refused": error.detail})
    sys.exit("The model keeps breaking the rules.")


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[2] not in RULEBOOKS:
        sys.exit(f"Usage: llm_agent.py URL {'|'.join(RULEBOOKS)}")
    main(*sys.argv[1:])
