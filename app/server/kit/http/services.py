"""How a route gets the services that `main.py` has built."""

from typing import Any, TypeVar

from fastapi import Depends, Request

T = TypeVar("T")


def get_service(request: Request, kind: type[T]) -> T:
    """Give this application's one instance of a class."""
    found: T = request.scope["app"].services[kind]
    return found


def provided(kind: type) -> Any:
    """Make a dependency of a service: `Packs = Annotated[PackService, provided(PackService)]`."""

    async def provide(request: Request) -> object:
        return get_service(request, kind)

    return Depends(provide)
