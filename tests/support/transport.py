"""httpx over the standard library's HTTP client. With its own, a test's request costs more to send than to serve."""

import http.client
import select
import time
from contextlib import contextmanager, suppress
from functools import lru_cache

import httpx

_IDLE_SECONDS = 5


@contextmanager
def _closed_on_failure(connection):
    try:
        yield
    except BaseException as error:
        connection.close()
        if isinstance(error, TimeoutError):
            raise httpx.ReadTimeout(str(error)) from error
        if isinstance(error, http.client.HTTPException):
            raise httpx.RemoteProtocolError(repr(error)) from error
        if isinstance(error, OSError):
            raise httpx.NetworkError(str(error)) from error
        raise


class _Body(httpx.SyncByteStream):
    def __init__(self, connection, response, idle):
        self._connection, self._response, self._idle = connection, response, idle
        self._whole = False

    def __iter__(self):
        with _closed_on_failure(self._connection):
            while chunk := self._response.read1(1 << 16):
                yield chunk
            if self._response.length:
                raise http.client.IncompleteRead(b"", self._response.length)
        self._whole = True

    def close(self):
        self._response.close()
        if self._whole and not self._response.will_close:
            self._idle.append((self._connection, time.monotonic()))
        else:
            self._connection.close()


class Transport(httpx.BaseTransport):
    """Plain HTTP, with as many connections as there are requests at once."""

    def __init__(self):
        self._idle = {}

    def _connection(self, address, idle):
        with suppress(IndexError):
            while True:
                connection, since = idle.pop()
                (hung_up := select.poll()).register(connection.sock, select.POLLIN)
                if time.monotonic() - since < _IDLE_SECONDS and not hung_up.poll(0):
                    return connection
                connection.close()
        return http.client.HTTPConnection(*address)

    def handle_request(self, request):
        address = (request.url.host, request.url.port)
        idle = self._idle.setdefault(address, [])
        connection = self._connection(address, idle)
        with _closed_on_failure(connection):
            if connection.sock is None:
                connection.connect()
            connection.sock.settimeout(request.extensions["timeout"]["read"])
            connection.putrequest(request.method, request.url.raw_path.decode(), True, True)
            for name, value in request.headers.raw:
                connection.putheader(name, value)
            chunked = "transfer-encoding" in request.headers
            with suppress(BrokenPipeError, ConnectionResetError):  # the server may answer before it has read it all
                connection.endheaders(request.stream, encode_chunked=chunked)
            response = connection.getresponse()
        headers = [(name.encode(), value.encode("latin-1")) for name, value in response.headers.raw_items()]
        return httpx.Response(response.status, headers=headers, stream=_Body(connection, response, idle))

    def close(self):
        for idle in self._idle.values():
            while idle:
                idle.pop()[0].close()


_parsed = lru_cache(maxsize=1024)(httpx.URL)


class _Cookies(httpx.Cookies):
    def extract_cookies(self, response):
        if "set-cookie" in response.headers:
            super().extract_cookies(response)


class Client(httpx.Client):
    """Spares httpx parsing each URL three times, and searching each reply for cookies: half of a request's cost."""

    def __init__(self, base_url=""):
        super().__init__(base_url=base_url, timeout=60, transport=Transport())
        self._origin, self._jar = base_url, _Cookies()

    @property
    def cookies(self):
        return self._jar

    def build_request(self, method, url, *, params=None, **options):
        if isinstance(url, str) and url.startswith("/v1/"):
            url = _parsed(self._origin + url)
        return super().build_request(method, url, params=params or None, **options)
