"""Build each game's JSON Schemas for the OpenAPI document. Routes take any game; here they get typed unions."""

import re
from collections.abc import Collection, Sequence
from copy import copy, deepcopy
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, RootModel, create_model
from pydantic.json_schema import CoreModeRef, CoreRef, DefsRef, GenerateJsonSchema, JsonSchemaMode, models_json_schema

from app.contract.lessons import Lesson, LessonCreate
from app.contract.matches import Match, MatchCreate
from app.contract.replays import Replay, ReplayMove
from app.contract.sessions import Session, SessionCreate
from app.contract.turns import Submission, Turn
from app.engine.bot import default_bot
from app.engine.examples import example
from app.engine.game import AnyGame, one_of
from app.engine.model import Input, Model
from app.engine.shapes import LobbyView, PausedView

Schemas = dict[str, dict[str, Any]]
REF = "#/components/schemas/"
_SHARED_PACKAGES = ("app.content.", "app.contract.", "app.engine.")
_BUILT_HERE = f"{__name__}."
_PLAIN_REF = re.compile(r"(?P<module>[^:\[]*\.)(?P<name>\w+)(?P<id>:\d+)")
_UNIONS: dict[str, tuple[JsonSchemaMode, str]] = {
    "SessionCreate": ("validation", "A new session of any game."),
    "Session": ("serialization", "A session of any game. Expect new games."),
    "Turn": ("serialization", "A caller's turn in any game. Tell them apart by `game`, and then by `view.kind`."),
    "Scores": ("serialization", "The scoreboard of any game."),
    "Replay": ("serialization", "The replay of any game."),
    "LessonCreate": ("validation", "A new lesson of any game."),
    "Lesson": ("serialization", "A lesson of any game."),
    "MatchCreate": ("validation", "A new match of any game."),
    "Match": ("serialization", "A match of any game."),
    "Submission": ("validation", "A move, with an action of the session's own game."),
}


def view_types(game: AnyGame) -> list[type[Model]]:
    has_own_pause = any(view.model_fields["kind"].default == "paused" for view in game.view_types)
    return [LobbyView, *([] if has_own_pause else [PausedView]), *game.view_types]


def _prefix(game: AnyGame) -> str:
    return game.id.title().replace("-", "")


def _named(name: str, description: str, union: Any) -> Any:
    return type(name, (RootModel[union],), {"__doc__": description, "__module__": __name__})


def _match_options(name: str, game: AnyGame) -> type[BaseModel]:
    fields: dict[str, Any] = {
        option: (field.annotation, field)
        for option, field in game.options_type.model_fields.items()
        if option != "timers" and option not in game.match_options
    }
    for option in game.match_defaults.keys() & fields.keys():
        annotation, field = fields[option]
        fields[option] = annotation, (field := copy(field))
        field.default, field.default_factory = game.match_defaults[option], None
    return create_model(name, __base__=Input, __doc__=f"The options of `{game.id}` that a match may set.", **fields)


def _players(game: AnyGame) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
    """Return example line-ups that the game accepts: a session's and a match's."""
    bot = {"bot": default_bot(game.bots)} if game.bots else {}
    in_session = [{"name": "Ana"}, {"name": "Bruno"}, *[{"name": "Robin", **bot}] * max(1, game.min_players - 2)]
    in_match = [{"name": "Mine"}, *[bot] * max(1, game.min_players - 1)]
    return in_session[: game.max_players], in_match[: game.max_players]


def _shapes(game: AnyGame) -> dict[str, type[BaseModel]]:
    prefix, tag = _prefix(game), (Literal[game.id], ...)
    view = _named(f"{prefix}View", f"What a caller sees of `{game.id}`.", one_of(view_types(game), "kind"))
    action = _named(f"{prefix}Action", f"A move of `{game.id}`.", one_of(game.action_types, "type"))
    action_name = Literal[tuple(each.model_fields["type"].default for each in game.action_types)]  # type: ignore[valid-type]
    actions = list[action_name]  # type: ignore[valid-type]

    def special(base: type[BaseModel], config: ConfigDict | None = None, /, **fields: Any) -> type[BaseModel]:
        description = f"{base.__doc__} This is its shape for `{game.id}`."
        return create_model(prefix + base.__name__, __base__=base, __config__=config, __doc__=description, **fields)

    def retyped(base: type[BaseModel], name: str, kind: Any) -> Any:
        return kind, Field(description=base.model_fields[name].description)

    move = special(ReplayMove, action=(action, Field(default=None, description="For `submit`.")))
    match_options = _match_options(f"{prefix}MatchOptions", game)
    in_session, in_match = _players(game)
    turn_example = example(**{"view": game.view_types[0], **game.turn_example})
    about_lesson_options = LessonCreate.model_fields["options"].description
    about_options = MatchCreate.model_fields["options"].description
    return {
        "MatchCreate": special(
            MatchCreate,
            example(players=in_match),
            game=tag,
            options=(match_options, Field(default_factory=dict, description=about_options)),
        ),
        "Match": special(Match, game=tag, options=(game.options_type, ...)),
        "SessionCreate": special(
            SessionCreate,
            example(players=in_session),
            game=tag,
            options=(game.options_type, Field(default_factory=dict)),
        ),
        "LessonCreate": special(
            LessonCreate,
            example(title="Year 5, Tuesday"),
            game=tag,
            options=(game.options_type, Field(default_factory=dict, description=about_lesson_options)),
        ),
        "Lesson": special(Lesson, game=tag, options=(game.options_type, ...)),
        "Session": special(Session, game=tag, options=retyped(Session, "options", game.options_type)),
        "Turn": special(Turn, turn_example, game=tag, view=(view, ...), actions=retyped(Turn, "actions", actions)),
        "Scores": game.scores_type,
        "Replay": special(
            Replay,
            game=tag,
            options=(game.options_type, ...),
            moves=(list[move], ...),  # type: ignore[valid-type]
            scores=(game.scores_type, ...),
        ),
        "Submission": special(Submission, action=(action, ...)),
    }


def _naming(game: AnyGame, taken: Collection[str]) -> type[GenerateJsonSchema]:
    class Naming(GenerateJsonSchema):
        """Puts the game's name in front of its own model whose name is taken, so that no schema is displaced."""

        def get_defs_ref(self, core_mode_ref: CoreModeRef) -> DefsRef:
            ref, mode = core_mode_ref
            found = _PLAIN_REF.fullmatch(ref)
            if found and (ref.startswith(_BUILT_HERE) or not ref.startswith(_SHARED_PACKAGES)):
                name = found["name"]
                while name in taken:
                    name = _prefix(game) + name
                ref = CoreRef(f"{found['module']}{name}{found['id']}")
            return super().get_defs_ref((ref, mode))

    return Naming


def for_validators_only(schema: dict[str, Any]) -> dict[str, Any]:
    """Put a schema under a condition that always holds: validators apply it, and client generators skip it."""
    return {"if": {}, "then": schema}


def _any_submission(of_games: list[dict[str, str]], schemas: Schemas) -> dict[str, Any]:
    """Return one object that takes any game's action, and add `GameAction` for it.

    A submission does not name its game, so the games' own submissions have no tag to make a union by.
    """
    submissions = [schemas[each["$ref"].removeprefix(REF)] for each in of_games]
    unions = [schemas[each["properties"]["action"]["$ref"].removeprefix(REF)] for each in submissions]
    actions = dict.fromkeys(action["$ref"] for union in unions for action in union.get("oneOf", [union]))
    schemas["GameAction"] = {
        "title": "GameAction",
        "description": "A move of any game. Two games can have an action of one `type`, with different fields.",
        "anyOf": [{"$ref": ref} for ref in actions],
    }
    shape = deepcopy(submissions[0])
    shape["properties"]["action"] = {"$ref": REF + "GameAction"}
    return shape | for_validators_only({"anyOf": of_games})


def game_schemas(games: Sequence[AnyGame], of_routes: Collection[str]) -> Schemas:
    """Return the components that replace, and add to, those of the routes."""
    schemas: Schemas = {}
    members_of: dict[str, dict[str, str]] = {name: {} for name in _UNIONS}
    for game in games:
        models = {name: (model, _UNIONS[name][0]) for name, model in _shapes(game).items()}
        if game.settings_type:
            models["SeatSettings"] = game.settings_type, "validation"
        naming = _naming(game, {*of_routes, *schemas, *_UNIONS, "SeatSettings", "GameAction"})
        roots, found = models_json_schema([*models.values()], ref_template=REF + "{model}", schema_generator=naming)
        schemas.update(found["$defs"])
        for name, model in models.items():
            members_of.setdefault(name, {})[game.id] = roots[model]["$ref"]
    for name, (_, description) in _UNIONS.items():
        members = members_of[name]
        refs = [{"$ref": ref} for ref in members.values()]
        discriminator = {"propertyName": "game", "mapping": members}
        union = {"oneOf": refs, "discriminator": discriminator}
        shape = _any_submission(refs, schemas) if name == "Submission" else union
        schemas[name] = {**shape, "title": name, "description": description}
    schemas["SeatSettings"] = {
        "title": "SeatSettings",
        "description": "A seat's settings, in a game that has any. Null takes one back to the session's.",
        "anyOf": [{"$ref": ref} for ref in members_of.get("SeatSettings", {}).values()],
    }
    return schemas
