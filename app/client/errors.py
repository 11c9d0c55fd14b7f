"""What the client raises. These are the classes of `parlour_client`, so one `except` serves both."""

from parlour_client.errors import AgentError, ApiError, BadReply, ParlourError, Unreachable

__all__ = ["AgentError", "ApiError", "BadReply", "ParlourError", "Unreachable"]
