"""The digests of a replay. They are of its JSON and never of game state, so later releases reach the same ones."""

import hashlib
import json
from typing import Any

from app.engine import Json

_SESSION = ("format", "session_id", "game", "rules_version", "language", "status", "end_reason", "seed_hash", "seeded")


def _canonical(value: Any) -> Any:
    """Turn whole floats into integers, since `jq` and JavaScript write 30.0 as 30."""
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def digest(value: Any) -> str:
    text = json.dumps(_canonical(value), sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


def part_checks(replay: Json) -> dict[str, str]:
    return {
        "deal": digest([replay["seed"], sorted(each["digest"] for each in replay["content"])]),
        "session": digest([[replay[field] for field in _SESSION], replay.get("metadata")]),
        "options": digest([replay["options"], [[each["pack_id"], each["digest"]] for each in replay["content"]]]),
        "players": digest(replay["players"]),
        "scores": digest(replay["scores"]),
    }


def first_check(replay: Json) -> str:
    """What the first move is chained to, so that the last move's check stands for the whole replay."""
    return digest(replay["checks"])


def next_check(previous: str, move: Json) -> str:
    return digest([previous, {field: value for field, value in move.items() if field != "check"}])
