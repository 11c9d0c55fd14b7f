"""Reading a request's headers."""

from starlette.types import Scope

_HEADERS = "parlour.headers"


def header(scope: Scope, name: bytes) -> str | None:
    """Give the first header of a lower-case name. Starlette's own look-up would go through them all each time."""
    if (headers := scope.get(_HEADERS)) is None:
        headers = scope[_HEADERS] = dict(reversed(scope["headers"]))
    value: bytes | None = headers.get(name)
    return None if value is None else value.decode("latin-1")
