"""The one way to call an outside system, whose address somebody else chose.

    outgoing = Outgoing(allow_private=settings.allow_private_targets)
    reply = await outgoing.request("POST", url, headers={...}, data={...})

`request` gives an `httpx.Response` that has been read, whatever its status, or raises `CallFailed` with a sentence
that is fit to show. It follows no redirect, keeps no cookie, uses no proxy, and bounds the time and the reply's size.
Unless private targets are allowed, every address of the host must be public, and the call goes to the very address
that was checked. An `Outgoing` holds no open connection, so it needs no closing.
"""

import asyncio
import re
import socket
import ssl
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache, partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx

from app import __version__
from app.engine.messages import Message

Resolver = Callable[[str, int], Awaitable[Sequence[str]]]
TIMEOUT_SECONDS = 10
MAX_REPLY_BYTES = 4 * 1024 * 1024
_CONNECT_SECONDS = 4
_HOST = re.compile(rb"[\w.:-]{1,253}")
_NAT64 = ip_network("64:ff9b::/96")
_first_transport = threading.Lock()
_HEADERS = {"User-Agent": f"Parlour/{__version__}", "Accept-Encoding": "identity"}
# A DNS look-up cannot be cancelled, and keeps its thread until it ends, so these threads do nothing else.
# The delivery queue bounds each key's calls. Nothing bounds its checks, so they are kept apart.
_CALL_LOOKUPS = ThreadPoolExecutor(512, thread_name_prefix="dns-call")
_CHECK_LOOKUPS = ThreadPoolExecutor(16, thread_name_prefix="dns-check")


class CallFailed(Exception):
    """The call gave nothing usable. The message says why, and `reply` is the refusal if one came."""

    def __init__(self, message: str, reply: httpx.Response | None = None) -> None:
        super().__init__(message)
        self.reply = reply


class TargetRefused(CallFailed):
    """The address is malformed, or not allowed."""


async def _resolve(threads: ThreadPoolExecutor, host: str, port: int) -> list[str]:
    look_up = partial(socket.getaddrinfo, host, port, type=socket.SOCK_STREAM)
    found = await asyncio.get_running_loop().run_in_executor(threads, look_up)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def retry_after_seconds(reply: httpx.Response, now: int) -> float:
    """The wait that `Retry-After` asks for, in seconds or as a date. It is 0 if there is none that can be read."""
    asked = reply.headers.get("retry-after", "")
    if asked.isdecimal():
        return float(asked)
    try:
        date = parsedate_to_datetime(asked)
    except (ValueError, OverflowError):
        return 0
    return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now / 1000)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def parse_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
        named = url.host and _HOST.fullmatch(url.raw_host)
        usable = url.scheme in ("http", "https") and named and (url.port is None or 0 < url.port < 65536)
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise TargetRefused(
            Message("The address must be a URL that starts with https:// or http://.", reason="url_malformed")
        )
    if url.userinfo:
        raise TargetRefused(
            Message("The address must not hold a user name or a password.", reason="url_has_credentials")
        )
    return url


@cache
def _trusted_certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # SSL_CERT_FILE can name a school's own authority


def _new_transport() -> httpx.AsyncBaseTransport:
    """Make a transport. Call it in a thread: the first takes a fifth of a second, to read the certificates."""
    with _first_transport:
        return httpx.AsyncHTTPTransport(verify=_trusted_certificates())


class Outgoing:
    def __init__(
        self,
        *,
        allow_private: bool,
        resolver: Resolver | None = None,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._allow_private = allow_private
        self._call_resolver = resolver or partial(_resolve, _CALL_LOOKUPS)
        self._check_resolver = resolver or partial(_resolve, _CHECK_LOOKUPS)
        self._transport = transport

    async def prepare(self) -> None:
        """Load the certificates and the HTTP library's lazy imports, for which the first call would hold up moves."""
        with suppress(OSError):  # each call reports it
            await (await asyncio.to_thread(_new_transport)).aclose()

    async def check(self, url: str) -> None:
        """Raise `TargetRefused` if a call would be refused now. A host that has no address yet passes."""
        parsed = parse_url(url)
        if self._allow_private:
            return
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                await self._addresses(parsed, self._check_resolver)
        except TargetRefused:
            raise
        except (CallFailed, TimeoutError):
            return

    async def request(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        data: Mapping[str, str] | None = None,
        json: Any = None,
        max_bytes: int = MAX_REPLY_BYTES,
        timeout_seconds: float = TIMEOUT_SECONDS,
    ) -> httpx.Response:
        """Make a call, and give its reply. With `max_bytes=0` the reply's body is not read at all."""
        parsed = parse_url(url)
        try:
            sent = httpx.Headers(_HEADERS)
            sent.update(headers)
            request = httpx.Request(method, parsed, headers=sent, content=content, data=data, json=json)
            async with asyncio.timeout(timeout_seconds):
                return await self._send(request, max_bytes)
        except (TimeoutError, httpx.TimeoutException):
            raise CallFailed(f"{parsed.host} did not answer in time.") from None
        except (httpx.LocalProtocolError, UnicodeError):  # the message would quote the header, which may be a token
            raise CallFailed(f"The call to {parsed.host} has a header that cannot be sent.") from None
        except httpx.RemoteProtocolError:
            raise CallFailed(f"{parsed.host} did not give a whole HTTP reply.") from None
        except (httpx.HTTPError, OSError) as error:
            raise CallFailed(f"The connection to {parsed.host} failed: {str(error) or type(error).__name__}.") from None

    async def _addresses(self, url: httpx.URL, resolver: Resolver) -> Sequence[str]:
        host = url.raw_host.decode()
        try:
            addresses: Sequence[str] = [str(ip_address(host))]
        except ValueError:
            try:
                addresses = await resolver(host, url.port or (443 if url.scheme == "https" else 80))
            except (OSError, UnicodeError):
                addresses = []
        if not addresses:
            raise CallFailed(f"The host {url.host} was not found.")
        if not self._allow_private and not all(is_public(ip_address(address)) for address in addresses):
            raise TargetRefused(
                Message(
                    "{host} is not a public address. PARLOUR_ALLOW_PRIVATE_TARGETS=true allows it.",
                    reason="url_not_public",
                    host=url.host,
                )
            )
        return addresses

    async def _send(self, request: httpx.Request, max_bytes: int) -> httpx.Response:
        *others, last = await self._addresses(request.url, self._call_resolver)
        for address in others:
            try:
                return await self._send_to(address, request, max_bytes)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return await self._send_to(last, request, max_bytes)

    async def _send_to(self, address: str, request: httpx.Request, max_bytes: int) -> httpx.Response:
        """Send to one checked address, keeping the host's name in the Host header and the certificate check."""
        host = request.url.host
        extensions = {"sni_hostname": request.url.raw_host.decode(), "timeout": {"connect": _CONNECT_SECONDS}}
        url = request.url.copy_with(host=address)
        pinned = httpx.Request(
            request.method, url, headers=request.headers, content=request.read(), extensions=extensions
        )
        async with self._transport or await asyncio.to_thread(_new_transport) as transport:
            reply = await transport.handle_async_request(pinned)
            try:
                body = await _read(reply, max_bytes, host) if max_bytes else b""
            finally:
                await reply.aclose()
        headers = [(name, value) for name, value in reply.headers.raw if name.lower() != b"content-encoding"]
        return httpx.Response(reply.status_code, headers=headers, content=body, request=request)


async def _read(reply: httpx.Response, max_bytes: int, host: str) -> bytes:
    # A few compressed bytes can unpack to any size, so none are asked for, and none are taken.
    if reply.headers.get("content-encoding", "identity").lower() not in ("identity", ""):
        raise CallFailed(f"{host} compressed its reply, though it was asked not to.")
    body = bytearray()
    async for chunk in reply.aiter_bytes():
        body += chunk
        if len(body) > max_bytes:
            raise CallFailed(f"The reply from {host} is over {max_bytes} bytes.")
    return bytes(body)
