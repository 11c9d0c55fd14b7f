"""The errors that refuse a request, and change nothing. Each has a stable code, and a detail that says what to do."""

from typing import Any, ClassVar

from app.engine.messages import Message, Params


class Refusal(Exception):
    """With a `reason`, which names the broken rule, `detail` is a template and `params` fill its braces.

    Without one, `detail` is a `Message`, or a plain sentence, which gets a general reason.
    """

    status: ClassVar[int]
    code: str
    package: str | None = None
    """That of the game whose rules were being applied. Its text translates the reasons that are its own."""

    def __init__(self, detail: str, *, field: str | None = None, reason: str | None = None, **params: Any) -> None:
        self._sentence = Message(detail, reason=reason, **params) if reason else detail
        self.detail = str(self._sentence)
        super().__init__(self.detail)
        self.field = field

    @property
    def message(self) -> Message:
        return Message.of(self._sentence, self._general_reason())

    @property
    def reason(self) -> str:
        return self.message.reason

    @property
    def params(self) -> Params:
        return self.message.flat_params()

    def _general_reason(self) -> str:
        return self.code


class Unauthenticated(Refusal):
    """The token is missing, unknown or dead."""

    status = 401
    code = "unauthenticated"


class Forbidden(Refusal):
    """The caller's role may not do this."""

    status = 403
    code = "forbidden"


class NotFound(Refusal):
    """There is no such thing, or it is somebody else's."""

    status = 404
    code = "not_found"


class Conflict(Refusal):
    """The request does not fit the present state; `code` says why."""

    status = 409

    def __init__(self, code: str, detail: str, **more: Any) -> None:
        super().__init__(detail, **more)
        self.code = code

    def _general_reason(self) -> str:
        return "conflict"  # and not its code, which may also be the reason of a rule that it is not about


class TooLarge(Refusal):
    """The body is over the size limit."""

    status = 413
    code = "too_large"


class InvalidRequest(Refusal):
    """A field or a move is not valid; `detail` names the field or the rule."""

    status = 422
    code = "invalid_request"


class InvalidMove(InvalidRequest):
    """A move breaks a rule of the game. The step stays open."""

    code = "invalid_move"


class KeyReused(InvalidRequest):
    code = "idempotency_key_reused"


class TryLater(Refusal):
    def __init__(self, detail: str, *, retry_after: int = 1, **more: Any) -> None:
        super().__init__(detail, **more)
        self.retry_after = retry_after


class RateLimited(TryLater):
    """Too many requests. Wait for `Retry-After` seconds."""

    status = 429
    code = "rate_limited"


class Unavailable(TryLater):
    """The database is away or the queue is full. Retry with the same `Idempotency-Key`."""

    status = 503
    code = "unavailable"


class Unsupported(Unavailable):
    """This node lacks the session's game, rules or language, as in a rolling upgrade. Another may have them."""


class ReplyFailed(Refusal):
    """The change was stored, and then its reply could not be made. No other refusal follows a change."""

    status = 500
    code = "internal_error"


class Damaged(Refusal):
    """The session's stored state cannot be read."""

    status = 500
    code = "session_damaged"
