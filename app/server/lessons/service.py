"""What other features may use of lessons.

A lesson's class is seated in its waiting room: an ordinary session that stays in its lobby, and holds the join code,
the names and the tokens. Each table is another session, with the same seats.
"""

from app.server.lessons.creating import LessonFactory, NewLesson
from app.server.lessons.edit import LessonEdit
from app.server.lessons.gradebook import Gradebook, LessonNotice
from app.server.lessons.hosting import HostingService
from app.server.lessons.pupils import PupilService
from app.server.lessons.rounds import Rounds
from app.server.lessons.runner import LessonRunner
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
]
