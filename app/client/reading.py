"""Reading replies into models, even those of a newer server with fields, kinds and values that we do not know."""

from functools import lru_cache, partial
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from app.client.errors import BadReply
from app.contract import matches, sessions, turns
from app.engine.game import AnyGame
from app.engine.model import Model
from app.engine.shapes import LobbyView, PausedView, Scores
from app.games.registry import BUILT_IN, installed
from parlour_client.readers import Readers

ModelT = TypeVar("ModelT", bound=BaseModel)


class UnknownView(Model):
    """A view of a game or a kind that this release does not know. Its fields are attributes, as plain JSON."""

    model_config = ConfigDict(extra="allow")

    kind: str


class UnknownScores(Scores):
    """The scoreboard of a game that this release does not know. Its fields are attributes, as plain JSON."""

    model_config = ConfigDict(extra="allow")

    game: str


class Turn(turns.Turn):
    """A caller's turn. Its `view` is one of the game's own view models, or an `UnknownView`."""

    @property
    def over(self) -> bool:
        return self.status in ("finished", "aborted")


def _game(game_id: str) -> AnyGame | None:
    """Find a game that is installed here. Plug-ins are loaded only for a game that is not built in."""
    games = BUILT_IN if any(game.id == game_id for game in BUILT_IN) else installed().games
    return next((game for game in games if game.id == game_id), None)


@lru_cache(maxsize=256)
def _view_type(game_id: str, kind: str) -> type[Model]:
    views: tuple[type[Model], ...] = (*game.view_types, LobbyView, PausedView) if (game := _game(game_id)) else ()
    return next((view for view in views if view.model_fields["kind"].default == kind), UnknownView)


def read(model: type[ModelT], data: Any) -> ModelT:
    """Validate a reply. A value that a newer server has added to an enumeration is kept as it came."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = error.errors()
    for fault in faults:
        if fault["type"] not in ("literal_error", "union_tag_invalid"):
            where = ".".join(map(str, fault["loc"])) or "its body"
            raise BadReply(f"The reply is not a {model.__name__}: {where}: {fault['msg']}")
    fields = model.model_fields
    return model.model_construct(**{name: _kept(fields[name].annotation, data[name]) for name in fields.keys() & data})


def _kept(annotation: Any, value: Any) -> Any:
    origin, members = get_origin(annotation), get_args(annotation)
    try:
        return TypeAdapter(annotation).validate_python(value)
    except ValidationError:
        if origin is Annotated:
            return _kept(members[0], value)
    if origin in (Union, UnionType) and len(rest := [each for each in members if each is not type(None)]) == 1:
        return _kept(rest[0], value)
    if isinstance(value, list) and members:
        return (tuple if origin is tuple else list)(_kept(members[0], item) for item in value)
    if isinstance(value, dict) and origin is dict:
        return {key: _kept(members[1], item) for key, item in value.items()}
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return read(annotation, value)
    return value


def read_turn(data: Any) -> Turn:
    """A turn from its JSON, with a typed view."""
    try:
        view = _view_type(data["game"], data["view"]["kind"])
    except (LookupError, TypeError):
        raise BadReply("The reply is not a turn.") from None
    return read(Turn, {**data, "view": read(view, data["view"])})


def read_scores(data: Any) -> Scores:
    game = _game(data.get("game", "")) if isinstance(data, dict) else None
    return read(game.scores_type if game else UnknownScores, data)


MODELS = Readers(
    turn=read_turn,
    scores=read_scores,
    session=partial(read, sessions.Session),
    event=partial(read, sessions.Event),
    join_preview=partial(read, sessions.JoinPreview),
    match=partial(read, matches.Match),
    standings=partial(read, matches.MatchStandings),
)
