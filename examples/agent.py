"""A quiz agent: `python examples/agent.py URL`, or `parlour match suit-quiz --player examples/agent.py:play`."""

import sys

from parlour_client import Client


def play(turn):
    if turn.view.kind == "question":  # the longest option is as good a guess as any
        return {"type": "answer", "option": max(enumerate(turn.view.question.options), key=lambda o: len(o[1]))[0]}
    if turn.view.kind == "cards":
        return {"type": "swap", "position": [card.matches for card in turn.view.hand].index(False)}
    return {"type": "ready"}


if __name__ == "__main__":
    table = Client(sys.argv[1]).create_session("suit-quiz", ["Me", {"name": "Bot", "bot": "skilled"}])
    table.host.start()
    print(*table.seats[0].play(play).rows, sep="\n")
