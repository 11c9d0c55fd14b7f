"""The guard on outside calls. The resolver and the transport are stubs, so nothing is looked up or sent."""

import asyncio
import gzip
import socket
import threading

import httpx
import pytest

from app.server.kit.outgoing import CallFailed, Outgoing, TargetRefused, retry_after_seconds

PUBLIC, OTHER_PUBLIC = "93.184.216.34", "2606:2800:220:1::1"
NOT_PUBLIC = [
    *("127.0.0.1", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.7.7", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
    *("::1", "::", "fe80::7", "fc00::7", "fec0::7", "ff0e::1"),
    *("::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::1"),
]


class Stubs:
    def __init__(self, *answers, reply=lambda request: httpx.Response(200, text="ok"), allow_private=False):
        self.sent, answers = [], list(answers)

        async def resolver(host, port):
            if isinstance(answer := answers.pop(0), Exception):
                raise answer
            return answer

        def handle(request):
            self.sent.append(request)
            return reply(request)

        self.outgoing = Outgoing(allow_private=allow_private, resolver=resolver, transport=httpx.MockTransport(handle))

    def post(self, url="https://school.example/hook", **options):
        return asyncio.run(self.outgoing.request("POST", url, **options))


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_an_address_that_is_not_public_is_refused_however_it_is_reached(address):
    stubs = Stubs([address], [PUBLIC, address])
    literal = f"http://[{address}]/" if ":" in address else f"http://{address}/"
    for url in ("https://school.example/", "https://school.example/", literal):
        with pytest.raises(TargetRefused, match="not a public address"):
            stubs.post(url)
    with pytest.raises(TargetRefused):
        asyncio.run(stubs.outgoing.check(literal))
    assert stubs.sent == []


def test_the_setting_allows_a_private_address():
    assert Stubs(["10.1.2.3"], allow_private=True).post().text == "ok"


def test_the_call_goes_to_the_address_that_was_checked_and_each_call_checks_again():
    stubs = Stubs([PUBLIC], ["10.1.2.3"])
    stubs.post("https://school.example:8443/hook?a=%2F", data={"b": "é"})
    with pytest.raises(TargetRefused):
        stubs.post()
    (sent,) = stubs.sent
    assert (str(sent.url), sent.content) == (f"https://{PUBLIC}:8443/hook?a=%2F", b"b=%C3%A9")
    assert (sent.headers["host"], sent.extensions["sni_hostname"]) == ("school.example:8443", "school.example")


def test_the_next_address_is_tried_when_one_takes_no_connection():
    def reply(request):
        if request.url.host == OTHER_PUBLIC:
            raise httpx.ConnectError("unreachable")
        return httpx.Response(201)

    assert Stubs([OTHER_PUBLIC, PUBLIC], reply=reply).post().status_code == 201


def test_a_redirect_is_not_followed():
    stubs = Stubs([PUBLIC], reply=lambda request: httpx.Response(307, headers={"location": "https://b.example/"}))
    assert (stubs.post().status_code, len(stubs.sent)) == (307, 1)


@pytest.mark.parametrize(
    "url", ["ftp://a.example/", "a.example", "http://", "http://a.example:99999/", "http://[", "https://u:p@a.example/"]
)
def test_a_malformed_address_is_refused(url):
    with pytest.raises(TargetRefused, match="The address must"):
        Stubs().post(url)


def raising(error):
    def reply(request):
        raise error

    return reply


async def endless():
    while True:
        yield b"x" * 100


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (lambda request: httpx.Response(200, content=endless()), "over 1000 bytes"),
        (
            lambda request: httpx.Response(200, content=gzip.compress(b""), headers={"content-encoding": "gzip"}),
            "compr",
        ),
        (raising(httpx.RemoteProtocolError("junk")), "whole HTTP reply"),
        (raising(httpx.ConnectError("certificate has expired")), "certificate has expired"),
        (raising(httpx.ReadError("")), "ReadError"),
    ],
)
def test_any_reply_ends_in_a_clear_message(reply, message):
    with pytest.raises(CallFailed, match=message):
        Stubs([PUBLIC], reply=reply).post(max_bytes=1000)


def test_silence_and_an_unknown_host_end_in_a_clear_message():
    with pytest.raises(CallFailed, match="did not answer in time"):
        Stubs([PUBLIC], reply=lambda request: asyncio.Event().wait()).post(timeout_seconds=0.01)
    with pytest.raises(CallFailed, match="was not found"):
        Stubs(OSError()).post()


def test_slow_look_ups_leave_threads_for_other_work_and_other_calls(monkeypatch):
    answer_now = threading.Event()

    def getaddrinfo(host, port, *others, **named):
        if host.startswith("slow"):
            answer_now.wait(30)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (PUBLIC, port))]

    async def meanwhile():
        outgoing = Outgoing(allow_private=False, transport=httpx.MockTransport(lambda request: httpx.Response(204)))
        checks = [asyncio.create_task(outgoing.check(f"https://slow{n}.example/")) for n in range(600)]
        calls = [asyncio.create_task(outgoing.request("GET", f"https://slow{n}.example/")) for n in range(64)]
        await asyncio.sleep(0)
        try:
            async with asyncio.timeout(10):
                return await asyncio.to_thread(int), (await outgoing.request("GET", "https://a.example/")).status_code
        finally:
            answer_now.set()
            await asyncio.gather(*checks, *calls, return_exceptions=True)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    assert asyncio.run(meanwhile()) == (0, 204)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("120", 120),
        ("Thu, 01 Jan 1970 00:02:00 GMT", 110),
        ("Thursday, 01-Jan-70 00:02:00 GMT", 110),
        ("Thu Jan  1 00:02:00 1970", 110),
        ("Thu, 01 Jan 1970 00:00:01 GMT", 0),
        *((junk, 0) for junk in ("", "-5", "soon", "Thu, 41 Jan 1970 00:02:00 GMT", f"1 Jan {'9' * 30} 00:00 GMT")),
    ],
)
def test_retry_after_is_read_as_seconds_or_as_any_http_date(header, seconds):
    assert retry_after_seconds(httpx.Response(503, headers={"Retry-After": header}), now=10_000) == seconds
