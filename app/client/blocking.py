"""The client for ordinary code, with the contract's models for replies."""

from app.client.flows import NewSession, Server
from app.client.reading import Turn
from app.contract.sessions import Event, JoinPreview, Session
from app.engine.shapes import Scores
from parlour_client.blocking import BaseClient, BaseSeat


class Seat(BaseSeat[Turn, Scores, Session, Event]):
    """A player's, a spectator's or the host's place in a session."""


class Client(BaseClient[Seat, NewSession[Seat], JoinPreview]):
    """A connection to a server. `key` is an API key, or any token to send where no other is given."""

    _server_type = Server
    _seat_type = Seat
    _new_session_type = NewSession
