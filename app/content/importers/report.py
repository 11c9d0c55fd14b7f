"""What one import has left out, and what it wants the teacher to check."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.content.importers.limits import MAX_MARKUP_TOKENS, Quota
from app.content.importers.result import Skipped, SkippedItem, excerpt
from app.content.packs import MAX_ITEMS

_LINES_NAMED = 10


class Report:
    """Collects one import's skipped items and warnings."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.skipped: list[Skipped] = []
        self.part = ""
        """The sheet or archive member being read, where the file has several."""
        self.markup_quota = Quota(MAX_MARKUP_TOKENS, "tags and special characters")
        self._warned: dict[tuple[str, str], set[int]] = {}
        self._pending: list[str] = []
        self._skips = Quota(MAX_ITEMS, "items that cannot be used")

    @contextmanager
    def item(self, line: int) -> Iterator[None]:
        """Read one item. `SkippedItem` ends it with a reason; its notes become warnings only if it is kept."""
        self._pending = []
        try:
            yield
        except SkippedItem as problem:
            self.skip(line, problem)
        else:
            for message in self._pending:
                self.warn(message, line)

    def note(self, message: str) -> None:
        """Warn about the item being read."""
        self._pending.append(message)

    def skip(self, line: int, problem: SkippedItem) -> None:
        self._skips.spend()
        place = f"In {excerpt(self.part)}: " if self.part else ""
        self.skipped.append(Skipped(line=line, reason=place + problem.reason, code=problem.code))

    def warn(self, message: str, line: int | None = None) -> None:
        lines = self._warned.setdefault((self.part, message), set())
        if line is not None:
            lines.add(line)

    def warnings(self) -> list[str]:
        """Return one sentence for each kind of warning, led by its lines."""
        return [_place(part, sorted(lines)) + message for (part, message), lines in self._warned.items()]


def _place(part: str, lines: list[int]) -> str:
    named = ", ".join(map(str, lines[:_LINES_NAMED]))
    if len(lines) > _LINES_NAMED:
        named += f" and {len(lines) - _LINES_NAMED:,} more"
    if not lines:
        return f"In {excerpt(part)}: " if part else ""
    return f"Line{'s' * (len(lines) > 1)} {named}{f' of {excerpt(part)}' if part else ''}: "
