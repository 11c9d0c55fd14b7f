"""Logs: a JSON object a line on stderr, with nothing in them that a user wrote or that would let a reader in."""

import json
import logging
import re
import sys
import traceback
from collections.abc import Mapping
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from app.engine.errors import Unavailable
from app.server.kit.database.faults import reason

REQUEST_ID = "parlour.request_id"
current_request: ContextVar[Mapping[str, Any]] = ContextVar("current_request")
"""The ASGI scope of the request being served."""

_SECRET = re.compile(
    r"""
    (?:key|pack|seat|match|agent)_(?![0-9a-f]{35}(?![\w-]))[\w-]{32,}  # a token, but not an id with the same prefix
    | whsec_[\w+/=]+
    | [0-9a-f]{48,}  # a stream's ticket, a token's hash, and LTI's tickets, nonces and seeds
    | eyJ[\w-]+\.[\w-]+\.[\w-]*  # a signed LTI message
    | -----BEGIN[ ][A-Z ]*PRIVATE[ ]KEY-----[^"]*
    """,
    re.VERBOSE,
)
_SEED = re.compile(r"\b[0-9a-f]{32}\b")  # in messages alone: many a caller's request id looks the same
_PASSWORD = re.compile(r"(://[^:/\s]*:).*(?=@)|(password=).*")
_QUOTED_VALUE = re.compile(r"""[\n(<'"].*""", re.DOTALL)
_MAX_CAUSES = 5
_REPEAT_SECONDS = 10


def _causes(error: BaseException | None) -> list[dict[str, Any]]:
    """Describe an error by types and places alone, since its message can quote a name, a note or a row."""
    causes: list[dict[str, Any]] = []
    while error is not None and len(causes) < _MAX_CAUSES:
        frames = traceback.walk_tb(error.__traceback__)
        places = [f"{frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}" for frame, line in frames]
        causes.append({"type": type(error).__qualname__, "traceback": places})
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
    return causes


def _message_and_error(record: logging.LogRecord) -> tuple[str, BaseException | None]:
    message, error = record.getMessage(), record.exc_info[1] if record.exc_info else None
    if record.name.startswith("parlour"):
        return message, error
    # uvicorn logs a failure to start or stop as a traceback's text, while its exception is still being handled.
    if message.startswith(("Traceback", "  + Exception Group")) and (error := error or sys.exception()):
        if isinstance(error, Unavailable):
            return f"cannot use the database: {reason(error)}", error
        message = f"{type(error).__qualname__}: {error}"
    return _QUOTED_VALUE.sub("", message).strip(), error  # libraries quote the values that they were given


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message, error = _message_and_error(record)
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")[:-6] + "Z",
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _PASSWORD.sub(r"\1\2[password]", _SEED.sub("[token]", message)),
            **getattr(record, "fields", {}),
        }
        if (request := current_request.get(None)) is not None:
            line["request_id"] = request[REQUEST_ID].decode()
        if error is not None:
            line["errors"] = _causes(error)
        return _SECRET.sub("[token]", json.dumps(line))


class _WithoutRepeats(logging.Filter):
    """Drops a repeated line. In an outage every background task fails several times a second, in the same words."""

    _said, _at = "", 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if (message := record.getMessage()) == self._said and abs(record.created - self._at) < _REPEAT_SECONDS:
            return False
        self._said, self._at = message, record.created
        return True


def log_to_stderr(level: str) -> None:
    """Set up the JSON log. Libraries speak only from `warning` up: below it, httpx prints the addresses it calls."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    number = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(handlers=[handler], level=max(number, logging.WARNING), force=True)
    logging.getLogger("parlour").setLevel(number)
    logging.getLogger("parlour.store").addFilter(_WithoutRepeats())
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # or a record that cannot be formatted is printed with its arguments
