"""The form on which a teacher chooses an activity. Its fields come from each game's options."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, Literal, NamedTuple, get_args

from pydantic import ValidationError

from app.content.languages import LANGUAGES
from app.contract.lessons import Grading
from app.contract.times import milliseconds, timestamp
from app.engine.game import AnyGame
from app.engine.text import MAX_LINE
from app.server.kit.clock import MINUTE_MS
from app.server.lti.activities import HOMEWORK, Activity, can_be_homework, pack_kind
from app.server.lti.claims import one_line

Values = dict[str, str]
TICKED = "on"
GRADINGS: tuple[Grading, ...] = get_args(Grading)
MAX_ATTEMPTS = 100
_TIMERS = "timers"
_FLAGS = ("graded", "seat_class", "seat_groups", "afresh")
_LOCAL_TIME = re.compile(r"2\d{3}-\d\d-\d\dT\d\d:\d\d(:\d\d)?")


class FormError(Exception):
    """A fault in the form. `reason` names a sentence in lti.toml, which `facts` fill in."""

    def __init__(self, reason: str, field: str, **facts: object) -> None:
        super().__init__(reason)
        self.reason = reason
        self.field = field
        self.facts = facts


class Field(NamedTuple):
    name: str  # in the form: GAME.OPTION, or GAME.timers.PHASE
    key: str
    kind: Literal["flag", "choice", "number", "timer"]
    default: Any
    choices: tuple[str, ...] = ()
    least: float | None = None
    most: float | None = None


def _fields(game: AnyGame) -> Iterator[Field]:
    schema = game.options_type.model_json_schema()
    for key, shape in schema["properties"].items():
        name, default = f"{game.id}.{key}", game.lesson_options.get(key, shape.get("default"))
        if shape.get("type") == "boolean":
            yield Field(name, key, "flag", default)
        elif "enum" in shape:
            yield Field(name, key, "choice", default, tuple(shape["enum"]))
        elif shape.get("type") == "integer":
            yield Field(name, key, "number", default, least=shape.get("minimum"), most=shape.get("maximum"))
    for phase, seconds in game.options_type.model_validate(game.lesson_options).timers:
        yield Field(f"{game.id}.{_TIMERS}.{phase}", phase, "timer", seconds, least=1, most=30 * 24 * 3600)


@cache
def fields_of(game: AnyGame) -> tuple[Field, ...]:
    return tuple(_fields(game))


def _written(field: Field, value: Any) -> str:
    if field.kind == "flag":
        return TICKED if value else ""
    return "" if value is None else str(value).removesuffix(".0")


def first_values(games: Mapping[str, AnyGame], language: str, title: str | None, earlier: Activity | None) -> Values:
    """A lesson's defaults, or an earlier choice. Its date is in UTC, which the page turns into local time."""
    suggested = next((game for game in games.values() if can_be_homework(game)), next(iter(games.values())))
    chosen = earlier or Activity(title or "", suggested.id, language, {})
    values = {field.name: _written(field, field.default) for game in games.values() for field in fields_of(game)}
    for each in games.values():
        values |= {f"{each.id}.table_size": str(each.table_size_for_lessons), f"{each.id}.attempts": "1"}
    game = games[chosen.game]
    for field in fields_of(game):
        source = chosen.options.get(_TIMERS, {}) if field.kind == "timer" else chosen.options
        values[field.name] = _written(field, source.get(field.key, field.default))
    if chosen.closes_at is not None:
        values[f"{game.id}.closes"] = timestamp(chosen.closes_at)[:16]
        values |= {"utc_offset": "0", "shown_closes_at": str(chosen.closes_at)}
    return values | {
        "title": chosen.title,
        "game": game.id,
        "language": chosen.language,
        "grading": chosen.grading,
        **{flag: TICKED if getattr(chosen, flag) else "" for flag in _FLAGS},
        f"{game.id}.table_size": str(chosen.table_size or game.table_size_for_lessons),
        f"{game.id}.attempts": str(chosen.attempts),
        f"{game.id}.mode": "homework" if chosen.homework else "live",
        f"{game.id}.pack": pack if (pack := chosen.options.get(pack_kind(game) or "") or "").startswith("pak_") else "",
    }


def chosen_game(games: Mapping[str, AnyGame], values: Values) -> AnyGame:
    if values.get("game") not in games:
        raise FormError("bad_value", "game")
    if values.get("language") not in LANGUAGES:
        raise FormError("bad_value", "language")
    return games[values["game"]]


def _read(field: Field, written: str | None) -> Any:
    if field.kind == "flag":
        return bool(written)
    if written is None or (not written.strip() and field.kind != "timer"):
        return field.default
    try:
        if field.kind == "timer":
            return float(written) if written.strip() else None
        return int(written) if field.kind == "number" else written
    except ValueError:
        raise FormError("bad_value", field.name) from None


def _closing_time(game: AnyGame, values: Values, now: int) -> int | None:
    """Read the closing time. The browser gives its local time, and how many minutes that is behind UTC."""
    name = f"{game.id}.closes"
    if not (written := values.get(name)):
        return None
    try:
        if not _LOCAL_TIME.fullmatch(written) or abs(behind := int(values.get("utc_offset") or 0)) > 24 * 60:
            raise ValueError
        moment = datetime.fromisoformat(written).replace(tzinfo=UTC) + timedelta(minutes=behind)
    except ValueError:
        raise FormError("bad_value", name) from None
    shown = values.get("shown_closes_at", "")
    is_kept = shown.isdecimal() and len(shown) < 16 and 0 <= int(shown) - milliseconds(moment) < MINUTE_MS
    if milliseconds(moment) <= now and (not is_kept or values.get("afresh")):
        raise FormError("past_date", name)
    return int(shown) if is_kept else milliseconds(moment)


def _count(values: Values, name: str, default: int, least: int, most: int) -> int:
    count: int = _read(Field(name, name, "number", default), values.get(name))
    if not least <= count <= most:
        raise FormError("bad_value", name)
    return count


def read_activity(game: AnyGame, values: Values, untitled: str, now: int) -> Activity:
    options: dict[str, Any] = {_TIMERS: {}}
    for field in fields_of(game):
        (options[_TIMERS] if field.kind == "timer" else options)[field.key] = _read(field, values.get(field.name))
    if (kind := pack_kind(game)) and (pack := values.get(f"{game.id}.pack")):
        options[kind] = pack
    if homework := can_be_homework(game) and values.get(f"{game.id}.mode") == "homework":
        options |= HOMEWORK
    try:
        game.options_type.model_validate(options)
    except ValidationError as error:
        raise FormError("bad_value", ".".join([game.id, *map(str, error.errors()[0]["loc"][:2])])) from None
    if (grading := values.get("grading", "best")) not in GRADINGS:
        raise FormError("bad_value", "grading")
    sizes = (game.table_size_for_lessons, game.min_players, game.max_players)
    return Activity(
        title=one_line(values.get("title"), MAX_LINE) or untitled,
        game=game.id,
        language=values["language"],
        options=options,
        homework=homework,
        closes_at=_closing_time(game, values, now) if homework else None,
        graded=bool(values.get("graded")),
        seat_class=bool(values.get("seat_class")),
        table_size=_count(values, f"{game.id}.table_size", *sizes),
        attempts=_count(values, f"{game.id}.attempts", 1, 1, MAX_ATTEMPTS),
        grading=grading,
        seat_groups=bool(values.get("seat_groups")),
        afresh=bool(values.get("afresh")),
    )
