"""`parlour_client` with the server's own pydantic models for replies, and so with a class for each view."""

from app.client.asynchronous import AsyncAgent, AsyncClient, AsyncSeat
from app.client.blocking import Client, Seat
from app.client.errors import AgentError, ApiError, BadReply, ParlourError, Unreachable
from app.client.flows import Agent, NewSession, action_json
from app.client.matches import Fault, Match, MatchAgent, NotAnAction, OutOfTime
from app.client.reading import Turn, UnknownScores, UnknownView, read, read_turn
from parlour_client.lessons import AsyncLesson, Lesson

__all__ = [
    "Agent",
    "AgentError",
    "ApiError",
    "AsyncAgent",
    "AsyncClient",
    "AsyncLesson",
    "AsyncSeat",
    "BadReply",
    "Client",
    "Fault",
    "Lesson",
    "Match",
    "MatchAgent",
    "NewSession",
    "NotAnAction",
    "OutOfTime",
    "ParlourError",
    "Seat",
    "Turn",
    "UnknownScores",
    "UnknownView",
    "Unreachable",
    "action_json",
    "read",
    "read_turn",
]
