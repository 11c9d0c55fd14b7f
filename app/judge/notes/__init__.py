"""What does this note name?"""

from app.judge.notes.marker import NoteMarker

__all__ = ["NoteMarker"]
