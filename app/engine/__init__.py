"""The game author's API: everything that a game needs to import. `app.engine.testing` is the conformance suite.

The modules behind it are pure. They say what a game is, and run one: lobby, steps, timers and pause.
"""

from app.engine.bot import Bot, BotTurn
from app.engine.context import Context, Event, PackRef, Scene
from app.engine.errors import Conflict, InvalidMove, InvalidRequest
from app.engine.examples import example
from app.engine.game import ERASED, AnyGame, Game, Share, Step
from app.engine.judge import ClueFault, ClueVerdict, Entry, Judge, Thing, Verdict
from app.engine.measures import Count, RoleMeasure
from app.engine.messages import Message
from app.engine.model import Input, Model, PhaseRecord, Record
from app.engine.narration import Json, Narrator, Sentence
from app.engine.random import Stream
from app.engine.seats import HOST, PlayerId, Roster, Seat
from app.engine.shapes import (
    Action,
    Answer,
    Column,
    Options,
    PausedView,
    Ready,
    Results,
    ScoreRow,
    Scores,
    SeatResult,
    Seconds,
    ranked,
)
from app.engine.text import MAX_LINE, MAX_PROSE, DraftProse, Id, Line, Prose, Word, fold
from app.engine.turn_text import TextTurn, TurnWriter, one_among, quoted
from app.engine.vocabulary import Vocabulary, WordFacts

__all__ = [
    "ERASED",
    "HOST",
    "MAX_LINE",
    "MAX_PROSE",
    "Action",
    "Answer",
    "AnyGame",
    "Bot",
    "BotTurn",
    "ClueFault",
    "ClueVerdict",
    "Column",
    "Conflict",
    "Context",
    "Count",
    "DraftProse",
    "Entry",
    "Event",
    "Game",
    "Id",
    "Input",
    "InvalidMove",
    "InvalidRequest",
    "Json",
    "Judge",
    "Line",
    "Message",
    "Model",
    "Narrator",
    "Options",
    "PackRef",
    "PausedView",
    "PhaseRecord",
    "PlayerId",
    "Prose",
    "Ready",
    "Record",
    "Results",
    "RoleMeasure",
    "Roster",
    "Scene",
    "ScoreRow",
    "Scores",
    "Seat",
    "SeatResult",
    "Seconds",
    "Sentence",
    "Share",
    "Step",
    "Stream",
    "TextTurn",
    "Thing",
    "TurnWriter",
    "Verdict",
    "Vocabulary",
    "Word",
    "WordFacts",
    "example",
    "fold",
    "one_among",
    "quoted",
    "ranked",
]
