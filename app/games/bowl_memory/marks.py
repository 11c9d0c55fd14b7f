"""What notes and guesses are worth."""

from app.engine import PlayerId
from app.games.bowl_memory.state import Note, Place

POINTS_A_GUESS = 10


def entry_points(note: Note) -> list[int]:
    """Score each entry: 1 for an object and 1 for each of its traits. An object, or a trait of it, counts once."""
    counted: set[tuple[int, str | None]] = set()
    points = []
    for entry in note.entries:
        before = len(counted)
        if entry.thing is not None:
            counted.update((entry.thing, part) for part in (None, *entry.traits))
        points.append(len(counted) - before)
    return points


def round1(place: Place) -> int:
    return sum(sum(entry_points(note)) for note in place.notes)


def round2(place: Place) -> int:
    return POINTS_A_GUESS * sum(guess.right for guess in place.guesses)


def best_note(bowl_owner: Place) -> int:
    return sum(1 + len(item.thing.traits) for item in bowl_owner.bowl)


def best_possible(bowl_owner: Place) -> int:
    """Return the points that one bowl offers each of the others, over both rounds."""
    return best_note(bowl_owner) + POINTS_A_GUESS


def leaders(points: dict[PlayerId, int]) -> list[PlayerId]:
    return [player for player, own in points.items() if own == max(points.values())]


def note_id(writer: PlayerId, owner: PlayerId) -> str:
    return f"{writer}.{owner}"


def entry_id(writer: PlayerId, owner: PlayerId, index: int) -> str:
    return f"{note_id(writer, owner)}.{index + 1}"


def guess_id(writer: PlayerId, owner: PlayerId) -> str:
    return f"{writer}.{owner}"
