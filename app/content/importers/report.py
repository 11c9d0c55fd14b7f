"""What one import has left out, and what it wants the teacher to check."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.content.importers.limits import MAX_MARKUP_TOKENS, Quota
from app.content.importers.pictures import InlinePictures
from app.content.importers.result import Column, Skipped, SkippedItem, excerpt
from app.content.packs import MAX_ITEMS
from app.engine.messages import Message

_LINES_NAMED = 10


class Report:
    """Collects one import's skipped items and warnings."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.skipped: list[Skipped] = []
        self.line = 1
        """Where the item being read starts."""
        self.part = ""
        """The sheet or archive member being read, where the file has several."""
        self.columns: list[Column] = []
        self.inline_pictures = InlinePictures()
        self.markup_quota = Quota(MAX_MARKUP_TOKENS, Message("tags and special characters", reason="counted_markup"))
        self._warned: dict[tuple[str, Message], set[int]] = {}
        self._pending: list[Message] = []
        self._skips = Quota(MAX_ITEMS, Message("items that cannot be used", reason="counted_unusable_items"))

    @contextmanager
    def item(self, line: int) -> Iterator[None]:
        """Read one item. `SkippedItem` ends it with a reason; its notes become warnings only if it is kept."""
        self.line, self._pending = line, []
        try:
            yield
        except SkippedItem as problem:
            self.skip(line, problem)
        else:
            for message in self._pending:
                self.warn(message, line)

    def note(self, message: Message) -> None:
        """Warn about the item being read."""
        self._pending.append(message)

    def skip(self, line: int, problem: SkippedItem) -> None:
        self._skips.spend()
        self.skipped.append(Skipped(line=line, reason=problem.reason.led_by(*_place(self.part, [])), code=problem.code))

    def warn(self, message: Message, line: int | None = None) -> None:
        lines = self._warned.setdefault((self.part, message), set())
        if line is not None:
            lines.add(line)

    def warnings(self) -> list[Message]:
        """Return one sentence for each kind of warning, led by its lines."""
        return [message.led_by(*_place(part, sorted(lines))) for (part, message), lines in self._warned.items()]


def _place(part: str, lines: list[int]) -> list[str]:
    """Return the pieces of a lead such as `Lines 2, 5 of "Sheet 1": `."""
    if not lines:
        return [Message('In "{part}"', reason="in_part", part=excerpt(part)), ": "] if part else []
    if len(lines) == 1:
        place = [Message("Line {lines}", reason="at_line", lines=lines)]
    else:
        place = [Message("Lines {lines}", reason="at_lines", lines=lines[:_LINES_NAMED])]
    if len(lines) > _LINES_NAMED:
        place.append(Message(" and {more_lines:,} more", reason="at_more_lines", more_lines=len(lines) - _LINES_NAMED))
    if part:
        place.append(Message(' of "{part}"', reason="of_part", part=excerpt(part)))
    return [*place, ": "]
