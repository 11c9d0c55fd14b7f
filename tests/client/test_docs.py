import json
import re

import pytest

from app.client import read_turn
from app.games.one_word.views import ChooseView
from tests.support.paths import ROOT


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


PROGRAMS = [
    pytest.param(block, id=f"{page}:{number}")
    for page in ("clients/python/README.md", "docs/building/lessons.md")
    for number, block in enumerate(blocks(page, "python"))
    if "import Client" in block
]


def test_the_pages_turn_is_a_whole_turn():
    turn = read_turn(shown := json.loads(blocks("docs/building/clients.md", "json")[0]))
    assert isinstance(turn.view, ChooseView) and turn.model_dump(mode="json") == shown


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.spawns
def test_the_manuals_agents_play_a_game(program, sqlite_server, capsys):
    exec(program.replace("http://127.0.0.1:8000", sqlite_server.url), {})
    assert 0 <= int(capsys.readouterr().out) <= 13
