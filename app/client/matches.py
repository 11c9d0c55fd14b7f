"""Matches, with the contract's models for replies."""

from app.client.reading import MODELS, Turn
from app.contract import matches as contract
from parlour_client.matches import BaseMatch, BaseMatchAgent, Fault, NotAnAction, OutOfTime, log, sendable

__all__ = ["Fault", "Match", "MatchAgent", "NotAnAction", "OutOfTime", "log", "sendable"]


class MatchAgent(BaseMatchAgent[Turn]):
    """An outside agent's place in a match. The match's id and the agent's token are all that it needs."""

    _readers = MODELS


class Match(BaseMatch[MatchAgent, contract.Match, contract.MatchStandings]):
    """A match, for its owner. Without `token`, the client's key is sent."""

    _readers = MODELS
    _agent_type = MatchAgent
