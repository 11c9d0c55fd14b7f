"""Checking a replay offline, in the order of the game: the seed, the content and deal, every move, the scores."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from pydantic import TypeAdapter, ValidationError

from app.content.packs import Content
from app.contract.replays import REPLAY_FORMAT, Replay
from app.contract.times import milliseconds
from app.engine import Json, machine, sight
from app.engine.commands import Command
from app.engine.context import PackRef
from app.engine.errors import Refusal
from app.engine.game import AnyGame
from app.engine.random import seed_hash
from app.engine.replay import LoggedJudge, LogMismatch
from app.engine.seats import HOST
from app.engine.table import Rules, Table
from app.games.registry import installed
from app.server.replays import checks

_CONTENT: TypeAdapter[Content] = TypeAdapter(Content)
_PARTS = {
    "deal": "the seed or the content is not the one that was dealt from",
    "session": "its id, game, language, ending, seed hash or metadata has been changed",
    "options": "they are not those that the game was played with",
    "players": "a name or a seat has been changed",
    "scores": "a figure has been changed or removed",
}


class Unverifiable(Exception):
    """The file is no replay, or one that this release cannot check."""


class Tampered(Exception):
    """The replay has been changed. `part` names the first fault: `seed`, `deal`, `move 12`, `scores`..."""

    def __init__(self, part: str, fault: str) -> None:
        super().__init__(f"{part}: {fault}")
        self.part = part


class Verified(NamedTuple):
    replay: Replay
    last_check: str


def read_replay(data: bytes) -> Any:
    try:
        # A shell's `>` can add a byte order mark, or write UTF-16.
        return msgspec.json.decode(data.decode(json.detect_encoding(data)))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Unverifiable(f"it is not valid JSON ({error})") from None


def verify(document: Any, games: Sequence[AnyGame] | None = None, published_hash: str | None = None) -> Verified:
    """Check a replay, or raise `Tampered` or `Unverifiable`. `published_hash` is the `seed_hash` seen before play."""
    replay = _shape(document)
    _check_seed(replay, published_hash)
    try:
        _check_parts(document)
        table = Table(_rules(replay, installed().games if games is None else games))
        check = checks.first_check(document)
        for seq, move in enumerate(document["moves"], start=1):
            check = _check_link(seq, move, check)
            table = _play(seq, move, table)
    except RecursionError:
        raise Unverifiable("it is nested too deeply") from None
    _check_end(replay, table)
    _check_scores(replay, table)
    return Verified(replay, check)


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")


def _shape(document: Any) -> Replay:
    if not isinstance(document, dict):
        raise Unverifiable("a replay is a JSON object")
    if "code" in document and "detail" in document:
        raise Unverifiable(f"it is the server's error reply ({document['code']}: {document['detail']})")
    if isinstance(document.get("format"), int) and document["format"] != REPLAY_FORMAT:
        raise Unverifiable(f"it is in format {document['format']}, and this release reads format {REPLAY_FORMAT}")
    try:
        return Replay.model_validate(document, strict=True)
    except ValidationError as error:
        raise Unverifiable(f"it is not a whole replay ({_first_fault(error)})") from None


def _check_seed(replay: Replay, published_hash: str | None) -> None:
    # With a salt of any length, one hash would fit many seeds.
    if not re.fullmatch("[0-9a-f]{32}", replay.salt):
        raise Tampered("seed", "the salt is not 32 hex digits")
    if seed_hash(replay.salt, replay.seed) != replay.seed_hash:
        raise Tampered("seed", "the salt and the seed do not give the seed hash")
    if published_hash is not None and published_hash.strip().lower() != replay.seed_hash:
        raise Tampered("seed", "the seed hash is not the one that was published")


def _check_parts(document: Json) -> None:
    for number, content in enumerate(document["content"], start=1):
        if checks.digest(content["pack"]) != content["digest"]:
            raise Tampered("content", f"pack {number} ({content['pack_id'] or 'built in'}) does not match its digest")
    found = checks.part_checks(document)
    for part in ("deal", "session", "options", "players"):
        if found[part] != document["checks"][part]:
            raise Tampered(part, _PARTS[part])


def _rules(replay: Replay, games: Sequence[AnyGame]) -> Rules:
    game = next((each for each in games if each.id == replay.game), None)
    if game is None or replay.rules_version > game.rules_version:
        raise Unverifiable(f"this release does not have version {replay.rules_version} of the rules of {replay.game!r}")
    try:
        options = game.options_type.model_validate(replay.options)
    except ValidationError as error:
        raise Tampered("options", _first_fault(error)) from None
    content = {}
    for each in replay.content:
        try:
            pack = _CONTENT.validate_python(each.pack)
        except ValidationError as error:
            raise Tampered("content", _first_fault(error)) from None
        content[PackRef(pack.kind, each.pack_id).key] = pack
    for ref in game.packs(options):
        if ref.key not in content:
            raise Tampered("content", f"the pack of {ref.kind} that the options name is missing")
    return Rules(game, options, replay.seed, content, version=replay.rules_version)


def _called(move: Json) -> str:
    action = move.get("action")
    kind = action.get("type") if isinstance(action, dict) else move["type"]
    return f"{kind!r} by {move['player_id']}" if move.get("player_id") else repr(kind)


def _check_link(seq: int, move: Json, previous: str) -> str:
    if move["seq"] != seq:
        raise Tampered(f"move {seq}", f"move {move['seq']} stands in its place")
    if checks.next_check(previous, move) != move["check"]:
        raise Tampered(f"move {seq}", f"{_called(move)} is not as it was played: it does not match its check value")
    return str(move["check"])


def _play(seq: int, move: Json, table: Table) -> Table:
    try:
        moment = datetime.fromisoformat(move["at"])
        if moment.tzinfo is None or ((at := milliseconds(moment)) < table.head.at and move["type"] != "rewind"):
            raise LogMismatch("its time is before that of the move before, or has no zone")
        judge = LoggedJudge(move["verdicts"])
        after = machine.apply(table, msgspec.convert(move, Command), at, judge).table
        if not judge.spent:
            raise LogMismatch("there are more verdicts than the judge was asked for")
    except Exception as error:  # a forged move can be one that the server never lets the rules see
        why = _first_fault(error) if isinstance(error, ValidationError) else str(error)
        if not isinstance(error, Refusal | LogMismatch | ValueError | msgspec.ValidationError):
            why = "it names a player, a pack or an object that the game does not have"
        raise Tampered(f"move {seq}", f"{_called(move)} breaks the rules: {why}") from error
    return after


def _check_end(replay: Replay, table: Table) -> None:
    if not table.over:
        raise Tampered(f"move {len(replay.moves) + 1}", "it is missing: the moves stop before the game is over")
    if (table.head.status, table.head.end_reason) != (replay.status, replay.end_reason):
        raise Tampered("session", f"the moves leave it {table.head.status} ({table.head.end_reason})")
    seats = [table.roster.seats[player] for player in table.roster.players]
    if [(s.id, s.bot, s.left) for s in seats] != [(p.player_id, p.bot, p.left) for p in replay.players]:
        raise Tampered("players", "they are not those whom the moves seat")


def _check_scores(replay: Replay, table: Table) -> None:
    try:
        earned = sight.scores(table, HOST, {each.player_id: each.name for each in replay.players})
    except LookupError:
        raise Tampered("scores", "they cannot be worked out from these verdicts and this content") from None
    for difference in _differences(replay.scores, earned.model_dump(mode="json"), ""):
        raise Tampered("scores", difference)
    # A later release may add a figure, so one that is absent is caught by the digest alone.
    if checks.digest(replay.scores) != replay.checks.scores:
        raise Tampered("scores", _PARTS["scores"])


def _differences(claimed: Any, earned: Any, path: str) -> Iterator[str]:
    if isinstance(claimed, dict) and isinstance(earned, dict):
        for key, value in claimed.items():
            yield from _differences(value, earned.get(key), f"{path}.{key}".removeprefix("."))
    elif isinstance(claimed, list) and isinstance(earned, list):
        if len(claimed) != len(earned):
            yield f"{path} has {len(claimed)} items, and the moves give {len(earned)}"
        for index, pair in enumerate(zip(claimed, earned, strict=False)):
            yield from _differences(*pair, f"{path}[{index}]")
    elif claimed != earned:
        yield f"{path} is {claimed!r:.80}, and the moves give {earned!r:.80}"
