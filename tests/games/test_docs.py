"""The pages about games say what the code does."""

import re
from pathlib import Path

import pytest

from app.games.registry import BUILT_IN

ROOT = Path(__file__).parents[2]


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def test_the_worked_example_is_the_example_package():
    example = ROOT / "examples/lowest-number"
    source = "".join(read(path) for kind in ("py", "toml", "js", "html") for path in example.rglob(f"*.{kind}"))
    excerpts = re.findall(r"```(?:python|toml|js|jinja)\n(.*?)```", read("docs/building/adding-a-game.md"), re.DOTALL)
    assert excerpts
    assert [excerpt for excerpt in excerpts if excerpt not in source] == []


@pytest.mark.parametrize("game", BUILT_IN, ids=lambda game: game.id)
def test_every_action_view_option_and_timer_is_documented(game):
    section = next(part for part in read("docs/building/games.md").split("\n## ") if part.startswith(game.id))
    names = [model.model_fields["type"].default for model in game.action_types]
    names += [model.model_fields["kind"].default for model in game.view_types]
    names += set(game.options_type.model_fields) - {"timers"}
    assert [name for name in names if not re.search(rf"`{name}[` ]", section)] == []
    for phase, seconds in game.options_type().timers:
        assert f"| `{phase}` | {seconds} s |" in section
