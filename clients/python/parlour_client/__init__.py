"""The Python client of Parlour. An agent is one function from a turn to an action, and `Seat.play` runs it."""

from parlour_client.actions import Agent, Move, action_json
from parlour_client.asynchronous import AsyncAgent, AsyncClient, AsyncSeat
from parlour_client.blocking import Client, Seat
from parlour_client.errors import AgentError, ApiError, BadReply, ParlourError, Unreachable
from parlour_client.flows import NewSession
from parlour_client.lessons import AsyncLesson, Lesson
from parlour_client.matches import Fault, Match, MatchAgent, NotAnAction, OutOfTime
from parlour_client.records import OpenRecord, Record, read
from parlour_client.replies import (
    Event,
    JoinPreview,
    LessonDescription,
    LessonResults,
    MatchDescription,
    MatchStandings,
    Pack,
    Scores,
    Session,
    Turn,
    View,
    read_turn,
)
from parlour_client.version import __version__ as __version__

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
    "Event",
    "Fault",
    "JoinPreview",
    "Lesson",
    "LessonDescription",
    "LessonResults",
    "Match",
    "MatchAgent",
    "MatchDescription",
    "MatchStandings",
    "Move",
    "NewSession",
    "NotAnAction",
    "OpenRecord",
    "OutOfTime",
    "Pack",
    "ParlourError",
    "Record",
    "Scores",
    "Seat",
    "Session",
    "Turn",
    "Unreachable",
    "View",
    "action_json",
    "read",
    "read_turn",
]
