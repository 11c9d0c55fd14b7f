"""The replies that the client unpacks for itself. Each declares only the fields that it uses."""

from typing import Any

from parlour_client.records import Record


class Me(Record):
    session_id: str
    player_id: str | None


class Seat(Record):
    session_id: str
    player_id: str
    token: str | None


class SessionCreated(Record):
    session: dict[str, Any]
    host_token: str
    seats: list[Seat]


class EventPage(Record):
    items: list[dict[str, Any]]  # type: ignore[assignment]  # it hides the method, as any field does
    next: str | None


class MatchAgentToken(Record):
    name: str
    token: str


class MatchCreated(Record):
    match: dict[str, Any]
    match_token: str
    agents: list[MatchAgentToken]


class LessonCreated(Record):
    lesson: dict[str, Any]
    host_token: str
    seats: list[Seat]


class Media(Record):
    url: str
