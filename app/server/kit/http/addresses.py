"""The address that a request came from, and the one at which it reached the service."""

from functools import lru_cache
from ipaddress import IPv6Address, ip_address

from fastapi import Request
from starlette.types import Scope

from app.server.kit.http.services import get_service
from app.settings import Settings


@lru_cache(maxsize=4096)
def _network(host: str) -> str:
    """Reduce an IPv6 address to its /64, since one subscriber has all of it to choose from."""
    try:
        address = ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or address.packed[:8].hex())
    return host


def address_of(scope: Scope) -> str:
    client = scope.get("client")
    return _network(client[0][:64] if client else "")


def base_url(request: Request) -> str:
    return (get_service(request, Settings).public_url or str(request.base_url)).rstrip("/")
