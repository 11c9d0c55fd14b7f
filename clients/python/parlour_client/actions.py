"""Actions: what an agent may return, and its JSON."""

import json
from collections.abc import Callable, Mapping
from typing import Any, Protocol, cast

from parlour_client.errors import AgentError
from parlour_client.replies import Turn


class ActionModel(Protocol):
    """An action that is a pydantic model."""

    def model_dump(self, *, mode: str) -> dict[str, Any]: ...


Move = ActionModel | Mapping[str, Any]
Agent = Callable[[Turn], Move | None]
"""A function from a turn to an action. None means: not now, ask again when the turn has changed."""


def action_json(action: object) -> dict[str, Any]:
    """What an agent returned, as the JSON of an action."""
    if hasattr(type(action), "model_dump"):
        return cast(ActionModel, action).model_dump(mode="json")
    if isinstance(action, Mapping):
        try:
            plain: dict[str, Any] = json.loads(json.dumps(dict(action), allow_nan=False, ensure_ascii=False).encode())
        except (TypeError, ValueError, RecursionError) as error:
            raise AgentError(f"The agent's action is not JSON: {error}") from None
        return plain
    raise AgentError(f"An action is a model or a dict with a `type`, and the agent returned {action!r:.80}.")
