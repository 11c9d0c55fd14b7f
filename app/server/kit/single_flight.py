"""Single flight: callers who ask for the same thing at once share one load."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class SingleFlight(Generic[T]):
    def __init__(self) -> None:
        self._under_way: dict[str, asyncio.Task[T]] = {}

    def run(self, key: str, load: Callable[[], Coroutine[Any, Any, T]]) -> Awaitable[T]:
        """Start `load`, or join the one under way. Nothing is cached, and a caller who gives up cancels no other."""

        async def load_once() -> T:
            try:
                return await load()
            finally:
                del self._under_way[key]

        if key not in self._under_way:
            self._under_way[key] = task = asyncio.create_task(load_once())
            task.add_done_callback(lambda done: done.cancelled() or done.exception())  # all may have given up
        return asyncio.shield(self._under_way[key])
