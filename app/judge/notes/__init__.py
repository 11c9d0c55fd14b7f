"""The note marker, which finds the things and traits that a note names."""

from app.judge.notes.marker import NoteMarker

__all__ = ["NoteMarker"]
