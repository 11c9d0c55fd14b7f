import json
import re
from pathlib import Path

from app.client import read_turn
from app.games.one_word.views import ChooseView

PAGE = (Path(__file__).parents[2] / "docs" / "clients.md").read_text()


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_pages_turn_is_a_whole_turn():
    turn = read_turn(shown := json.loads(block("json")))
    assert isinstance(turn.view, ChooseView) and turn.model_dump(mode="json") == shown


def test_the_pages_agent_plays_a_game(sqlite_server, capsys):
    exec(block("python").replace("http://127.0.0.1:8000", sqlite_server.url), {})
    assert 0 <= int(capsys.readouterr().out) <= 13
