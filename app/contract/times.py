"""Convert times to and from their form on the wire: RFC 3339 in UTC, to the millisecond."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Strict, WithJsonSchema

from app.engine.messages import Message

Timestamp = Annotated[str, WithJsonSchema({"type": "string", "format": "date-time"})]


@lru_cache(maxsize=256)
def _to_the_second(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S")


@lru_cache(maxsize=256)  # a move's turns all carry one deadline, and mostly one server time
def timestamp(milliseconds: int) -> str:
    return f"{_to_the_second(milliseconds // 1000)}.{milliseconds % 1000:03}Z"


def optional_timestamp(milliseconds: int | None) -> str | None:
    return None if milliseconds is None else timestamp(milliseconds)


def milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)


def _written_out(value: Any) -> Any:
    if isinstance(value, datetime) or (isinstance(value, str) and value[4:5] == "-"):
        return value
    raise ValueError(Message("must be an RFC 3339 time, such as 2030-01-31T17:00:00Z", reason="not_a_time"))


def _within_range(moment: datetime) -> datetime:
    if not 1970 < moment.year < 3000:
        raise ValueError(Message("must be between the years 1971 and 2999", reason="time_out_of_range"))
    return moment


GivenTime = Annotated[AwareDatetime, Strict(False), BeforeValidator(_written_out), AfterValidator(_within_range)]
