"""The log keeps secrets out, and says why a server did not start."""

import json
import logging
import secrets
from contextlib import suppress

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from app.api.app import create_app
from app.server.access import tokens
from app.server.kit.clock import Clock
from app.server.kit.ids import new_id
from app.server.kit.logs import JsonFormatter
from app.server.kit.serving.server import Server
from app.server.webhooks.service import new_secret
from app.settings import Settings
from tests.support.postgres import free_port
from tests.support.table import Table, ok


def logged(message, **fields):
    return JsonFormatter().format(logging.makeLogRecord({"name": "parlour.api", "msg": message, "fields": fields}))


def test_every_kind_of_token_and_secret_is_scrubbed_and_ids_are_kept(sqlite_server):
    key, post = sqlite_server.new_key(), sqlite_server.http.post
    table = Table(sqlite_server, "suit-quiz", 1, key=key)
    match = ok(post("/v1/matches", json={"game": "suit-quiz", "games": 1, "players": [{"name": "A"}]}), 201)
    private_key = ed25519.Ed25519PrivateKey.generate()
    pem = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    made = [
        key,
        *table.tokens.values(),
        ok(table.post("stream-tickets"), 201)["ticket"],
        match["match_token"],
        match["agents"][0]["token"],
        tokens.new_token(tokens.PACK_PREFIX),
        tokens.SEAT_PREFIX + secrets.token_hex(20),  # as an LTI host's is
        new_secret(),
        secrets.token_hex(24),  # as LTI's tickets, nonces and seeds are
        jwt.encode({"sub": "pupil"}, private_key, "EdDSA"),
        private_key.private_bytes(*pem).decode(),
    ]
    for secret in made:
        for text in (secret, f"try-{secret}-2", f"a\n{secret}"):
            line = json.loads(logged(text, given=text))
            assert "[token]" in line["message"] and line["given"] == line["message"]
            assert len(line["message"]) <= len("try-[token]-2")

    ids = " ".join([table.id, *(new_id(prefix, 2**40) for prefix in ("key", "pack", "match"))])
    trace = secrets.token_hex(16)
    line = json.loads(logged(f"{ids} with seed {trace}", trace=trace))
    assert (line["message"], line["trace"]) == (f"{ids} with seed [token]", trace)


@pytest.mark.parametrize("url", ["postgresql://u:s3cret @s3cret@h/d", "postgresql://h/d?password=a s3cret"])
def test_a_password_in_a_url_is_scrubbed(url):
    assert "s3cret" not in logged(f"cannot open {url}")


class BrokenClock(Clock):
    async def follow(self, fast_store):
        raise ValueError("no time in 'a private note'")


@pytest.mark.parametrize(
    ("clock", "cause", "kind"),
    [(Clock, "Connection refused", "Unavailable"), (BrokenClock, "no time in", "ValueError")],
)
def test_a_failure_at_start_is_logged_with_its_cause(caplog, clock, cause, kind):
    settings = Settings(database_url=f"postgresql://u:s3cret@127.0.0.1:{free_port()}/d", port=0)
    server = Server(create_app(settings, clock=clock()), settings)
    caplog.handler.setFormatter(JsonFormatter())
    with suppress(SystemExit):
        server.run()

    (failure,) = [line for line in map(json.loads, caplog.text.splitlines()) if "errors" in line]
    assert cause in failure["message"] and failure["errors"][0]["type"] == kind
    assert not server.started and "s3cret" not in caplog.text and "private note" not in caplog.text
