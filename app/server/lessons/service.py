"""What other features may use of lessons.

A lesson's class is seated in its waiting room: an ordinary session that stays in its lobby, and holds the join code,
the names and the tokens. Each table is another session, with the same seats.
"""

from app.server.lessons.creating import LessonFactory, NewLesson
from app.server.lessons.edit import LessonEdit
from app.server.lessons.gradebook import Gradebook, LessonNotice
from app.server.lessons.grading import has_been_played
from app.server.lessons.hosting import HostingService, move_closing
from app.server.lessons.pupils import PupilService, enrol, readmit, remove, set_groups, spread_seat
from app.server.lessons.rounds import Rounds
from app.server.lessons.runner import LessonRunner
from app.server.lessons.schedule import finish
from app.server.lessons.seating import seat_bots
from app.server.lessons.state import LessonHead, LessonState

__all__ = [
    "Gradebook",
    "HostingService",
    "LessonEdit",
    "LessonFactory",
    "LessonHead",
    "LessonNotice",
    "LessonRunner",
    "LessonState",
    "NewLesson",
    "PupilService",
    "Rounds",
    "enrol",
    "finish",
    "has_been_played",
    "move_closing",
    "readmit",
    "remove",
    "seat_bots",
    "set_groups",
    "spread_seat",
]
