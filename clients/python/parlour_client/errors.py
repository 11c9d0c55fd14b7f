"""What the client raises."""

from typing import Any

import httpx


class ParlourError(Exception):
    """The base of the client's errors."""


class ApiError(ParlourError):
    """The server refused a request, and changed nothing.

    Branch on `code`, or on `reason`, which names the rule that was broken. `params` are the values in `detail`.
    """

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        errors: list[dict[str, Any]] | None = None,
        retry_after: float | None = None,
        *,
        reason: str | None = None,
        params: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(status, code, detail)
        self.status = status
        self.code = code
        self.detail = detail
        self.errors = errors or []
        self.retry_after = retry_after
        self.reason = reason
        self.params = params or {}

    def __str__(self) -> str:
        return f"{self.status} {self.code}: {self.detail}"

    @classmethod
    def of(cls, response: httpx.Response) -> "ApiError":
        """Build the error for a reply. One that is no problem document gets the code `http_error`."""
        header = response.headers.get("retry-after", "")
        wait = float(header) if header.isdecimal() else None
        try:
            problem = response.json()
            code, detail, errors = problem["code"], problem["detail"], problem.get("errors")
            reason, params = problem.get("reason"), problem.get("params")
            return cls(response.status_code, code, detail, errors, wait, reason=reason, params=params)
        except (ValueError, LookupError, TypeError):
            detail = f"{response.reason_phrase} from {response.url.copy_with(query=None)}"
            return cls(response.status_code, "http_error", detail, retry_after=wait)


class Unreachable(ParlourError):
    """No reply came, even after retries. The request may have had its effect."""


class BadReply(ParlourError):
    """A reply is not what a Parlour server sends."""


class AgentError(ParlourError):
    """An agent returned something that is not an action."""
