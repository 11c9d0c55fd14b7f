"""Faults on the way between a client and a real server."""

import json

import httpx


class Wire(httpx.HTTPTransport):
    """The way to a real server. Each fault takes over one request, and may pass it on."""

    def __init__(self):
        super().__init__(verify=False)
        self.faults, self.sent, self.conflicts = [], [], []

    def handle_request(self, request):
        self.sent.append(request)
        forward = super().handle_request
        response = self.faults.pop(0)(lambda: forward(request)) if self.faults else forward(request)
        if response.status_code == 409:
            self.conflicts.append(json.loads(response.read())["code"])
        return response


def lose_the_reply(forward):
    forward().read()
    raise httpx.ReadError("dropped")


def answer(status, **options):
    return lambda forward: httpx.Response(status, **options)
