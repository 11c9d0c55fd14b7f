"""An agent for any game, which asks a model behind an OpenAI-compatible chat endpoint.

Set OPENAI_BASE_URL (it usually ends in /v1), OPENAI_MODEL and, if the endpoint needs one, OPENAI_API_KEY. Then:

    parlour match one-word --player examples/llm_agent.py:play --player skilled --player skilled --store run
    python examples/llm_agent.py URL one-word [LANGUAGE]

It knows no game. The turn's plain text has the rules, the language and the moves, and the server is the referee.
"""

import json
import os
import random
import re
import sys
import time
from collections import deque
from contextlib import suppress
from functools import cache, lru_cache

import httpx

from parlour_client import AgentError, Client, Match, ParlourError

ANSWERS = 3  # for one move
CALLS = 6  # for one answer
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 60
# To its end tag, or to the end of an answer that was cut off. Some models leave the opening tag out.
THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL | re.IGNORECASE)


@cache
def endpoint():
    for name in ("OPENAI_BASE_URL", "OPENAI_MODEL"):
        if not os.environ.get(name):
            raise AgentError(f"Set {name}.")
    key = os.environ.get("OPENAI_API_KEY")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.Client(base_url=os.environ["OPENAI_BASE_URL"], headers=headers, timeout=600)


def content_of(response):
    """Give the model's text, or None if the reply has no message."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        content = response.json()["choices"][0]["message"].get("content") or ""
        return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    return None


def complaint_of(response):
    """Say what the API said, without the key, which some of them repeat."""
    said = response.text
    with suppress(ValueError, LookupError, TypeError):
        said = str(response.json()["error"]["message"])
    if key := os.environ.get("OPENAI_API_KEY"):
        said = said.replace(key, "[key]")
    return f"The API answered {response.status_code}{' with no message' * response.is_success}: {said:.500}"


def ask(messages):
    """Call the model, and again after whatever may pass: a drop, a busy or failing server, or an empty reply."""
    client, request = endpoint(), {"model": os.environ["OPENAI_MODEL"], "messages": messages}
    for call in range(1, CALLS + 1):
        pause = FIRST_PAUSE_SECONDS * 2 ** (call - 1) * random.uniform(0.75, 1.25)
        try:
            response = client.post("chat/completions", json=request)
        except httpx.RequestError as error:
            complaint = f"The API cannot be reached: {error!r}"
        else:
            if response.is_success and (content := content_of(response)) is not None:
                return content
            complaint = complaint_of(response)
            if not (response.is_success or response.is_server_error or response.status_code in (408, 409, 429)):
                break
            with suppress(KeyError, ValueError):
                pause = max(pause, float(response.headers["Retry-After"]))
        if call == CALLS or pause > LONGEST_PAUSE_SECONDS:
            break
        print(f"llm_agent: {complaint} Trying again in {pause:.1f} s.", file=sys.stderr)
        time.sleep(pause)
    raise AgentError(complaint)


def json_objects(text):
    """Find the JSON objects in prose or in a code fence, but not those within another."""
    end = 0
    while (start := text.find("{", end)) >= 0:
        try:
            found, end = json.JSONDecoder(strict=False).raw_decode(text, start)
            yield found
        except (ValueError, RecursionError):
            end = start + 1


@lru_cache(maxsize=1000)
def notebook(session_id, player_id):
    """Keep what a seat saw while the model was not asked, as the memory game's bowls, and the present chat."""
    return {"seen": deque(maxlen=50), "chat": []}


def play(turn, refusal=None):
    """Choose a move. `refusal` is why the server would not take the last one, for this same turn."""
    if turn.text is None:
        raise AgentError("This agent reads a turn's plain text. Ask for it, as in seat.play(agent, text=True).")
    rules, situation, moves = turn.text.split("\n\n")
    notes = notebook(turn.session_id, turn.you.player_id)
    if "ready" in turn.actions:  # nothing here is worth a call to the model
        notes["seen"].append(situation)
        return {"type": "ready"}
    chat = notes["chat"]
    if refusal and chat:
        chat.append({"role": "user", "content": f"That move was refused: {refusal}\n\n{moves}"})
    else:
        now = "\n\n".join([*notes["seen"], situation, moves])
        chat[:] = [{"role": "system", "content": rules}, {"role": "user", "content": now}]
    for _ in range(ANSWERS):
        answer = THINKING.sub("", ask(chat)).strip()
        chat.append({"role": "assistant", "content": answer or "…"})
        if found := [each for each in json_objects(answer) if each.get("type") in turn.actions]:
            return found[-1]  # a model that weighs several moves ends on its choice
        chat.append({"role": "user", "content": f"That holds no JSON object of a move that is on offer.\n\n{moves}"})
    raise AgentError(f"The model gave no move in {ANSWERS} answers. Its last was {answer!r:.200}.")


def give_up(fault):
    sys.exit(str(fault))


def main(url, game_id, language="en"):
    """Play one game beside house bots, and print its scores."""
    with Client(url, os.environ.get("PARLOUR_KEY")) as client:
        game = client.request("GET", f"/v1/games/{game_id}")
        bots = [{"bot": bot["id"]} for bot in game["bots"][-1:]] * max(game["min_players"] - 1, 1)
        match = Match.create(client, game_id, [{"name": "Model"}, *bots], 1, language=language, move_limit=600)
        try:
            match.agents[0].play(play, tries=ANSWERS, on_fault=give_up)
        except BaseException:
            match.delete()
            raise
        end = json.loads(b"".join(match.export()).splitlines()[-1])
        print(json.dumps(end["scores"], indent=2, ensure_ascii=False))


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit("Usage: llm_agent.py URL GAME [LANGUAGE]")
    try:
        main(*sys.argv[1:])
    except ParlourError as error:
        sys.exit(str(error))
