"""Plug-ins are found by their entry points, and one that is faulty is named while the rest load."""

import importlib
import signal
import sys

import pytest

from app.api.app import create_app
from app.content.languages import LANGUAGES
from app.games import registry
from app.plugins.files import game_text, package_text
from app.plugins.loading import PluginLoader
from tests.plugins.distributions import old_style_game, write_distribution
from tests.server.site.test_contract import SCHEMAS, validator

GAME = old_style_game("odd")
WITH_FILES = GAME + "LowestNumber.package = __package__\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package `plugin_NAME`, whose `__init__` is the source, where a fresh registry sees only such ones."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "installed", PluginLoader(registry.BUILT_IN).load)
    monkeypatch.setattr(
        "app.plugins.loading.entry_points",
        lambda group: [
            entry
            for found in importlib.metadata.distributions(path=[str(tmp_path)])
            for entry in found.entry_points.select(group=group)
        ],
    )

    def install(name, source, files=None):
        files = {
            f"plugin_{name}/{path}": content for path, content in ({"__init__.py": source} | (files or {})).items()
        }
        write_distribution(tmp_path, name, f"plugin_{name}:GAME", files)
        importlib.invalidate_caches()

    yield install
    for name in [each for each in sys.modules if each.startswith("plugin_")]:
        del sys.modules[name]
    package_text.cache_clear()  # it is kept by package name, and the next test uses the same names


def plugins(games=None):
    games = games or registry.GAMES
    assert games[:3] == registry.BUILT_IN
    return [game.id for game in games[3:]]


def changed(old, new):
    assert old in GAME
    return GAME.replace(old, new)


def test_plugins_follow_the_built_in_games_by_name_and_the_first_keeps_an_id(install):
    for name, game_id in (("c", "one"), ("a", "two"), ("b", "one")):
        install(name, old_style_game(game_id))
    assert plugins() == ["two", "one"]
    assert registry.GAMES is registry.GAMES
    assert list(map(str, registry.installed().failures)) == [
        "The game plug-in c (plugin_c:GAME) of c 0.1 did not load: InvalidGame: another game has the id 'one'"
    ]


FAULTS = {
    "No module named 'no_such_library'": ("import no_such_library",),
    "SyntaxError": ("def",),
    "SystemExit: no licence": ("raise SystemExit('no\\nlicence')",),
    "has no attribute 'GAME'": ("",),
    "must be an instance of app.engine.Game, and is <class": (GAME + "GAME = LowestNumber",),
    "abstract method": (changed("def expire(", "def expired("),),
    "title: Field required": (changed('    title = "Lowest Number"\n', ""),),
    "min_players: Input should be a valid integer": (changed("= 2, 8", "= '2', 8"),),
    "min_players is above max_players": (changed("= 2, 8", "= 8, 2"),),
    "action_types: Input should be an instance of Sequence": (changed("(Bid,)", "Bid"),),
    "bots.random: Input should be an instance of Bot": (changed('Bot("Bids by lot.", play_at_random)', "print"),),
    "error_codes: 'str' instances are not allowed": (GAME + "LowestNumber.error_codes = 'taken'",),
    "another game has the id 'one-word'": (old_style_game("one-word"),),
    "id: String should match pattern": (old_style_game("a/b.c"),),
    "Bid needs a field such as `type": (changed('Literal["bid"] = "bid"', "str"),),
    "BiddingView needs a field such as `kind": (changed("kind:", "sort:"),),
    "every option needs a default: rounds": (changed("default=3, ", ""),),
    "needs a field `timers`": (changed("timers: Lowest", "clocks: Lowest"),),
    "its match_options are wrong: pace": (GAME + "LowestNumber.match_options = {'pace': 1}",),
    "needs defaults that suit the lobby: rows": (changed(" = Field(default_factory=list)", ""),),
    'needs the field `game: Literal["odd"]': (changed('["odd"] = "odd"', '["even"] = "even"'),),
    "a list of a subclass of ScoreRow": (changed("list[LowestNumberRow]", "list[int]"),),
    "its measure 'goals'": (changed('measure = "points"', 'measure = "goals"'),),
    "no contract can be built from its models: Cannot generate a JsonSchema": (
        "from collections.abc import Callable\n" + changed("own_bid: int | None", "own_bid: Callable[[], int]"),
    ),
    "the example of OddTurn has no field stage": (GAME + "LowestNumber.turn_example = {'stage': 'bid'}",),
    "names Bid, which its field cannot hold": (GAME + "LowestNumber.turn_example = {'view': Bid}",),
    "its package 'plugin_nowhere' cannot be read": (GAME + "LowestNumber.package = 'plugin_nowhere'",),
    "text/es.toml is malformed: Invalid value (at line 1": (WITH_FILES, {"text/es.toml": "title = Impar"}),
    "text/en.toml is malformed: Object contains unknown field `titel`": (WITH_FILES, {"text/en.toml": 'titel = "Odd"'}),
    "Expected `str | object`, got `int` - at `$.web": (WITH_FILES, {"text/it.toml": "[web]\nrounds = 3"}),
    "text/es.toml is malformed: 'utf-8' codec": (WITH_FILES, {"text/es.toml": 'title = "Número"'.encode("cp1252")}),
    "sheet.html is malformed": (WITH_FILES, {"sheet.html": "{% block slips %}"}),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_plugin_is_named_with_its_error(install, cause):
    install("faulty", *FAULTS[cause])
    assert plugins() == []
    [failure] = map(str, registry.installed().failures)
    assert failure.startswith("The game plug-in faulty (plugin_faulty:GAME) of faulty 0.1 did not load: ")
    assert cause in failure


def test_a_plugin_loads_after_a_faulty_one_and_prints_nothing_among_results(install, capsys):
    install("a", "print('Loading'); raise SystemExit(2)")
    install("b", GAME)
    assert plugins() == ["odd"]
    assert capsys.readouterr() == ("", "Loading\n")


def test_a_server_that_is_stopped_while_a_plugin_loads_stops(install):
    install("slow", f"raise SystemExit({128 + signal.SIGTERM})")
    with pytest.raises(SystemExit):
        registry.installed()


@pytest.mark.parametrize("imported_first", [False, True])
def test_a_plugin_may_import_the_registry_and_the_built_in_games(install, imported_first):
    install("odd", "import app.client, app.games.one_word.views\nfrom app.games.registry import GAMES\n" + GAME)
    if imported_first:
        importlib.import_module("plugin_odd")
    assert (plugins(), registry.installed().failures) == (["odd"], ())
    assert plugins(sys.modules["plugin_odd"].GAMES) == []


def test_english_fills_the_gaps_in_text_as_an_editor_saves_it(install):
    english = '\ufefftitle = "Odd"\r\n[lti.options]\r\nrounds = "Rounds"\r\nsize = "Size"\r\n'
    install("odd", WITH_FILES, {"text/en.toml": english, "text/es.toml": 'lti.options.rounds = "Rondas"'})
    texts = {language: game_text(registry.GAMES[-1], language) for language in LANGUAGES}
    assert {text.title for text in texts.values()} == {"Odd"}
    assert texts["es"].lti.options == {"rounds": "Rondas", "size": "Size"}


def test_a_plugin_displaces_no_schema_and_gets_examples_that_fit(install):
    """`MatchTurn` and `Card` are taken, and this `Card` holds itself."""
    fields = ('under: list["Card"]', 'on: "Card | None"', 'at: tuple[int, str] = Field(examples=[[7, "a"]])')
    card = f"class Card(Model): {'; '.join(fields)}\n"
    source = old_style_game("match").replace("class BiddingView", card + "class BiddingView")
    install("odd", source.replace("    own_bid: int | None", "    own_bid: int | None\n    card: Card"))
    document = create_app(games=registry.GAMES).openapi()
    schemas = document["components"]["schemas"]
    assert schemas["Turn"]["discriminator"]["mapping"]["match"].endswith("/MatchMatchTurn")
    assert [schemas[name] for name in ("MatchTurn", "Card")] == [SCHEMAS["MatchTurn"], SCHEMAS["Card"]]
    assert schemas["MatchCard"]["examples"] == [{"under": [], "on": None, "at": [7, "a"]}]
    added = schemas.keys() - SCHEMAS.keys()
    assert [name for name in added if not validator(name, document).is_valid(schemas[name]["examples"][0])] == []
