"""Registering platforms, by a link and by the command, and our own keys."""

import json

import jwt
import pytest
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from jwt.algorithms import RSAAlgorithm
from typer.testing import CliRunner

from app.cli.errors import CommandError
from app.cli.main import cli
from tests.server.lti.conftest import ON_LOOPBACK
from tests.server.lti.school import HOMEWORK, School, everything_in, fields_of, invitation, refusal
from tests.server.lti.strict_platform import LTI, StrictPlatform, rsa_key
from tests.support.servers import ThreadServer, eventually
from tests.support.table import ok

PEM = rsa_key("first").public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


@pytest.fixture(scope="module")
def fresh_server(tmp_path_factory):
    """Its clock is left at the real time, which the command goes by."""
    with ThreadServer(f"sqlite:///{tmp_path_factory.mktemp('database')}/parlour.db", **ON_LOOPBACK) as running:
        yield running


@pytest.fixture
def unregistered(fresh_server):
    with StrictPlatform(fresh_server) as platform:
        school = School(platform, register=False)
        school.key = fresh_server.new_key()
        yield school


def lti(server, *arguments, private="true"):
    settings = {"DATABASE_URL": server.database_url, "PUBLIC_URL": server.url, "ALLOW_PRIVATE_TARGETS": private}
    environment = {f"PARLOUR_{name}": value for name, value in settings.items()}
    result = CliRunner().invoke(cli, ["lti", *arguments], env=environment, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout.strip()


def register(school, private="true", **changes):
    platform = school.platform
    options = {"key": school.key, "issuer": platform.url, "client_id": platform.client_id, "deployment_id": "7"}
    options |= {"auth_url": f"{platform.url}/auth?site=1", "token_url": f"{platform.url}/token"}
    options |= {"jwks_url": f"{platform.url}/jwks"} | changes
    given = [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value]
    return lti(school.server, "register", *given, private=private)


def test_a_link_registers_one_platform_and_a_failure_does_not_use_it_up(unregistered):
    school, platform, http = unregistered, unregistered.platform, unregistered.server.http
    link = lti(school.server, "invite", "--key", school.key)
    assert refusal(http.get(link)) == "paste_invitation"
    platform.registration_token = "another"
    page = http.get(platform.registration_url(link))
    assert (refusal(page), "token_already_used" in page.text) == ("registration_failed", True)
    platform.registration_token = "once"
    elsewhere = platform.registration_url(link).replace("localhost", "127.0.0.1")
    assert "not at the host of the issuer" in http.get(elsewhere).text
    assert platform.client_id in http.get(platform.registration_url(link)).text
    assert refusal(http.get(platform.registration_url(link))) == "invitation_spent"
    assert school.teacher(school.add()).role == "host"


def test_the_reason_that_canvas_gives_for_a_refusal_is_shown(sqlite_server):
    with StrictPlatform(sqlite_server, "canvas") as platform:
        platform.registration_token = "another"
        page = sqlite_server.http.get(platform.registration_url(invitation(sqlite_server)[1]))
    assert (refusal(page), "JWT did not include expected contents" in page.text) == ("registration_failed", True)


def test_a_private_platform_is_not_called_unless_that_is_allowed(tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db") as server, StrictPlatform(server) as platform:
        platform.on_configuration = lambda call: platform.faults.append("it was called")
        page = server.http.get(platform.registration_url(invitation(server)[1]))
    assert (refusal(page), "PARLOUR_ALLOW_PRIVATE_TARGETS" in page.text) == ("registration_failed", True)


@pytest.mark.parametrize("school", ["canvas"], indirect=True)
def test_where_no_deployment_is_named_the_first_is_taken(school):
    school.add()
    assert refusal(school.launch("teacher", change={LTI + "deployment_id": "8"})) == "unknown_deployment"


@pytest.mark.parametrize("form", ["url", "pem", "jwk file"])
def test_by_hand_with_a_key_set_or_a_pasted_key(unregistered, form, tmp_path):
    school = unregistered
    (file := tmp_path / "key.json").write_text(RSAAlgorithm.to_jwk(rsa_key("first").public_key()))
    key = {"url": None, "pem": PEM, "jwk file": file}[form]
    register(
        school, **({"jwks_url": None, "public_key": key} if key else {}), token_url=f"{school.platform.url}/token/"
    )
    school.add(HOMEWORK)
    school.enrol("Ana")
    assert school.teacher().names == ["Ana"]  # so a token was had, with no slash after its audience
    assert school.platform.calls["jwks"] == (form == "url")
    assert refusal(school.launch("teacher", sign=lambda c: school.platform.sign(c, key="second"))) == "bad_signature"


def test_one_issuer_has_many_clients_and_deployments(unregistered):
    school, server = unregistered, unregistered.server
    register(school, client_id="another school", deployment_id="1", key=server.new_key())
    made = register(school)
    first = school.teacher(school.add()).id
    unnamed = school.platform.login_fields("teacher", "1") | {"client_id": ""}
    assert school.platform.client_id in server.http.post("/lti/login", data=unnamed).headers["location"]
    assert refusal(server.http.post("/lti/login", data=unnamed | {"lti_deployment_id": ""})) == "ambiguous_platform"
    assert (register(school), school.teacher().id) == (made, first)
    lti(server, "add-deployment", made, "8")
    school.platform.deployment = "8"
    assert school.teacher().id != first
    assert f"active\t{school.platform.url}\t{school.platform.client_id}\t7,8" in lti(server, "list")
    lti(server, "remove", made)
    assert (
        refusal(server.http.post("/lti/login", data=school.platform.login_fields("teacher", "1"))) == "unknown_platform"
    )


def test_the_command_names_each_mistake(unregistered):
    register(unregistered)
    mistakes = [
        ({"key": "nobody"}, "no such active key"),
        ({"key": unregistered.server.new_key()}, "another API key"),
        ({"public_key": PEM}, "not both"),
        ({"jwks_url": None, "public_key": "-----BEGIN PUBLIC KEY-----"}, "must be an RSA public key"),
        ({"jwks_url": None, "public_key": "missing.pem"}, "--public-key is neither"),
        ({"auth_url": "javascript:alert(1)"}, "--auth-url: The address must be a URL"),
        ({"private": "false"}, "is not https"),
    ]
    for changes, sentence in mistakes:
        with pytest.raises(CommandError, match=sentence):
            register(unregistered, **changes)


def test_the_printed_addresses_are_the_ones_served(fresh_server):
    canvas = json.loads(lti(fresh_server, "config", "--canvas"))
    printed = [line.split("\t")[1] for line in lti(fresh_server, "config").splitlines()]
    assert printed == [canvas[name] for name in ("target_link_uri", "oidc_initiation_url", "public_jwk_url")]
    assert [fresh_server.http.get(url).status_code for url in printed] == [400, 400, 200]


def kids(server):
    keys = ok(server.http.get("/lti/jwks"))["keys"]
    assert {tuple(sorted(key)) for key in keys} == {("alg", "e", "kid", "kty", "n", "use")}
    return [key["kid"] for key in keys]


def test_nodes_agree_on_the_keys_through_a_rotation_and_what_expires_is_purged(new_database):
    with (
        ThreadServer(url := new_database(), **ON_LOOPBACK) as one,
        ThreadServer(url, clock=one.clock, **ON_LOOPBACK) as two,
        StrictPlatform(one) as platform,
    ):
        (old,), school = kids(one), School(platform)
        new = lti(one, "rotate").split()[-1].rstrip(".")
        assert kids(one) == kids(two) == [new, old]
        signed = fields_of(school.submit(school.launch("teacher", None)))["JWT"]
        assert jwt.PyJWS().decode_complete(signed, lti(one, "public-key"), ["RS256"])["header"]["kid"] == new
        one.http.post("/lti/login", data=platform.login_fields("teacher", None))
        assert "nonce" in everything_in(one, "lti_tickets")
        one.clock.advance(8 * 86_400)
        assert kids(two) == [new]
        with ThreadServer(url, clock=one.clock):  # a node purges as it starts, and then every minute
            eventually(lambda: everything_in(one, "lti_tickets") == "[[]]")
        assert old not in everything_in(one, "lti_keys")
        newest = lti(one, "rotate", "--at-once").split()[-1].rstrip(".")
        assert kids(one) == [newest]
