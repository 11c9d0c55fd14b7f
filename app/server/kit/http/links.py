"""Addresses that the service gives out."""

from fastapi import Request

from app.contract.sessions import Seat
from app.engine.seats import PlayerId
from app.server.kit.http.bodies import runtime_of
from app.server.sessions.state import SessionState


def base_url(request: Request) -> str:
    return (runtime_of(request).settings.public_url or str(request.base_url)).rstrip("/")


def play_url(base: str, token: str) -> str:
    """A fragment is never sent to a server, so the token stays out of logs."""
    return f"{base}/play#token={token}"


def seat_with_token(base: str, session: SessionState, player: PlayerId, token: str | None) -> Seat:
    link = None if token is None else play_url(base, token)
    return Seat(session_id=session.id, player_id=player, name=session.people.names[player], token=token, play_url=link)
