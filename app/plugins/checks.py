"""Check what a game declares before it is served, so that one faulty plug-in cannot break a page that all share."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from string import Formatter
from typing import Annotated, Any, get_args

import msgspec
from jinja2 import Environment
from pydantic import BaseModel, ConfigDict, Field, InstanceOf, ValidationError

from app.content.languages import DEFAULT_LANGUAGE, LANGUAGES
from app.contract.fill_examples import add_examples
from app.contract.game_schemas import game_schemas
from app.engine import Action, AnyGame, Bot, Game, Input, Model, Narrator, Options, Record, ScoreRow, Scores
from app.engine.measures import RoleMeasure
from app.engine.turn_text import TurnWriter
from app.plugins.files import folder_of, game_text, sheet_template
from app.plugins.turn_text import turn_phrases

_Text = Annotated[str, Field(min_length=1)]
_Count = Annotated[int, Field(ge=1, strict=True)]


class InvalidGame(Exception):
    """A game cannot be served as it is declared."""


class _Attributes(BaseModel):
    """The types of `Game`'s class attributes."""

    model_config = ConfigDict(from_attributes=True)

    id: str = Field(pattern=r"^[a-z][a-z0-9_-]*$", max_length=64)  # it stands in URLs, file names and form fields
    title: _Text
    rules: _Text
    min_players: _Count
    max_players: _Count
    state_type: type[Record]
    options_type: type[Options]
    action_types: Sequence[type[Action]] = Field(min_length=1)
    view_types: Sequence[type[Model]] = Field(min_length=1)
    scores_type: type[Scores]
    measure: _Text
    package: _Text | None
    rules_version: _Count
    state_format: _Count
    part_type: type[Record] | None
    settings_type: type[Input] | None
    bots: Mapping[str, InstanceOf[Bot]]
    match_options: Mapping[str, Any]
    match_defaults: Mapping[str, Any]
    role_measures: Sequence[InstanceOf[RoleMeasure]]
    cooperative: bool
    error_codes: Sequence[_Text]
    narrator: InstanceOf[Narrator]
    turn_writer: InstanceOf[TurnWriter]


def checked(game: object, taken: Collection[str] = ()) -> AnyGame:
    """Return the game, or raise `InvalidGame` with its first fault. `taken` holds the other games' ids."""
    if not isinstance(game, Game):
        raise InvalidGame(f"it must be an instance of app.engine.Game, and is {game!r}")
    with _blaming("its class attributes are wrong"):
        _Attributes.model_validate(game)
    if game.id in taken:
        raise InvalidGame(f"another game has the id {game.id!r}")
    if game.min_players > game.max_players:
        raise InvalidGame("min_players is above max_players")
    _check_tags(game.action_types, "type")
    _check_tags(game.view_types, "kind")
    _check_options(game)
    _check_scores(game)
    with _blaming("no contract can be built from its models"):
        for model in (*game.action_types, *game.view_types):
            model.model_json_schema(mode="serialization")  # a union would drop a faulty member in silence
        add_examples(game_schemas([game], ()))
    _check_files(game)
    return game


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise InvalidGame(f"{what}: {'; '.join(faults)}") from error
    except Exception as error:
        raise InvalidGame(f"{what}: {error}") from error


def _check_tags(models: Sequence[type[BaseModel]], tag: str) -> None:
    for model in models:
        field = model.model_fields.get(tag)
        if not (field and isinstance(field.default, str) and get_args(field.annotation) == (field.default,)):
            raise InvalidGame(f'{model.__name__} needs a field such as `{tag}: Literal["name"] = "name"`')


def _check_options(game: AnyGame) -> None:
    with _blaming("every option needs a default"):
        options = game.options_type()
    if not isinstance(getattr(options, "timers", None), BaseModel):
        raise InvalidGame(f"{game.options_type.__name__} needs a field `timers`, with a model as its default")
    with _blaming("its match_options are wrong"):
        game.options_type.model_validate(dict(game.match_options))
    with _blaming("its match_defaults are wrong"):
        game.options_type.model_validate({**game.match_defaults, **game.match_options})


def _check_scores(game: AnyGame) -> None:
    name, fields = game.scores_type.__name__, game.scores_type.model_fields
    with _blaming(f"{name} needs defaults that suit the lobby"):
        in_lobby = game.scores_type(final=False)
    if getattr(in_lobby, "game", None) != game.id:
        raise InvalidGame(f'{name} needs the field `game: Literal["{game.id}"] = "{game.id}"`')
    match get_args(fields["rows"].annotation) if "rows" in fields else ():
        case [type() as row] if issubclass(row, ScoreRow):
            if game.measure not in row.model_fields and not (game.measure.startswith("team.") and "team" in fields):
                raise InvalidGame(f"its measure {game.measure!r} is neither a field of {row.__name__} nor team.FIELD")
        case _:
            raise InvalidGame(f"{name} needs a field `rows`: a list of a subclass of ScoreRow")


def _check_files(game: AnyGame) -> None:
    with _blaming(f"its package {game.package!r} cannot be read"):
        folder_of(game)
    for language in (DEFAULT_LANGUAGE, *LANGUAGES):
        with _blaming(f"its text/{language}.toml is malformed"):
            for template in game_text(game, language).reasons.values():
                list(Formatter().parse(template))
        with _blaming(f"its text/turns/{language}.toml is malformed"):
            msgspec.convert(turn_phrases(game, language), dict[str, dict[str, str]])
    with _blaming("its sheet.html is malformed"):
        Environment().parse(sheet_template(game) or "")
