"""Every check on a login and its launch."""

import re
import tomllib

import jwt
import pytest

from app.content.languages import DATA, LANGUAGES
from app.server.access import queries as keys
from app.server.access.tokens import hash_token
from app.server.lti.claims import role_of
from tests.server.lti.school import School, browser, fields_of, refusal
from tests.server.lti.strict_platform import LTI, ROLE, StrictPlatform

LIS = "http://purl.imsglobal.org/vocab/lis/v2/"


@pytest.fixture(scope="module")
def course(sqlite_server):
    with StrictPlatform(sqlite_server) as platform:
        school = School(platform)
        school.enrol("Ana")
        school.add()
        yield school


@pytest.mark.parametrize(
    ("change", "code", "shown"),
    [
        ({"exp": 1}, "expired", "seconds_late"),
        ({"iat": 2**33}, "expired", "seconds_early"),
        ({"nbf": 2**33}, "expired", "seconds_early"),
        ({"exp": None}, "bad_claim", "exp"),
        ({"iss": "https://other.example"}, "other_issuer", "https://other.example"),
        ({"aud": "<b>other</b>"}, "other_client", "&lt;b&gt;other"),
        ({"aud": []}, "other_client", "parlour lti list"),
        ({"azp": "other"}, "other_client", "azp"),
        ({"nonce": "of another login"}, "launch_spent", "nonce"),
        ({"nonce": None}, "bad_claim", "nonce"),
        ({LTI + "deployment_id": "8"}, "unknown_deployment", "parlour lti add-deployment lms_"),
        ({LTI + "deployment_id": None}, "bad_claim", "deployment_id"),
        ({LTI + "version": "1.1"}, "bad_claim", "version"),
        ({LTI + "message_type": "LtiStartProctoring"}, "bad_claim", "LtiStartProctoring"),
        ({LTI + "target_link_uri": "https://other.example/lti/launch"}, "bad_claim", "target_link_uri"),
        ({LTI + "resource_link": {"title": "No id"}}, "bad_claim", "resource_link"),
        ({LTI + "roles": None}, "bad_claim", "roles"),
        ({"sub": None}, "bad_claim", "sub"),
        ({"sub": "a\0b"}, "bad_claim", "sub"),
    ],
)
def test_a_wrong_claim_is_refused_with_what_to_mend(course, change, code, shown):
    page = course.launch("user-Ana", change=change)
    assert refusal(page) == code
    assert shown in page.text


def test_a_click_in_moodles_gradebook_opens_the_link_as_whoever_clicked(course):
    review = {LTI + "message_type": "LtiSubmissionReviewRequest", LTI + "for_user": {"user_id": "user-Ana"}}
    host, ana = course.seat_from(course.launch("teacher", change=review)), course.pupil("Ana", change=review)
    assert (host.role, ana.role, ana.id) == ("host", "player", host.id)
    assert course.pupil("Bo", change=review).player_id != ana.player_id


def test_several_audiences_need_us_as_the_authorised_party(course):
    ours = course.platform.client_id
    assert course.pupil("Ana", change={"aud": [ours]}).role == "player"
    assert course.pupil("Ana", change={"aud": ["other", ours], "azp": ours}).role == "player"
    assert refusal(course.launch("user-Ana", change={"aud": ["other", ours]})) == "other_client"


def test_only_the_platforms_own_signature_counts(course):
    signers = [
        lambda claims: course.platform.sign(claims, key="second"),
        lambda claims: jwt.encode(claims, None, "none"),
        lambda claims: jwt.encode(claims, "a shared secret of thirty-two bytes", "HS256", {"kid": "first"}),
    ]
    assert [refusal(course.launch("user-Ana", sign=sign)) for sign in signers] == ["bad_signature"] * 3
    assert refusal(course.launch("user-Ana", sign=lambda _: "no.token")) == "bad_claim"


def test_keys_are_fetched_once_and_again_for_an_unknown_kid(school):
    school.add()
    school.pupil("Ana")
    assert school.platform.calls["jwks"] == 1
    school.platform.kid = "second"
    assert school.pupil("Ana").role == "player"
    assert school.platform.calls["jwks"] == 2
    school.platform.kid, school.platform.on_jwks = "first", lambda call: (503, "", {})
    assert refusal(school.launch("user-Ana")) == "keys_unreachable"


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(any_school):
    any_school.add()
    url = f"{any_school.server.url}/lti/launch"
    with browser() as own, browser() as other:
        form = any_school.begin(own, "teacher")
        cookies = "; ".join(f"{cookie.name}={cookie.value}" for cookie in own.cookies.jar)
        second = any_school.begin(other, "teacher")
        assert refusal(other.post(url, data=form)) == "other_browser"
        assert own.post(url, data=form).status_code == 303
        assert refusal(own.post(url, data=form, headers={"Cookie": cookies})) == "launch_spent"
        assert refusal(other.post(url, data=second | {"id_token": form["id_token"]})) == "launch_spent"


def test_a_login_lasts_ten_minutes(course):
    with browser() as client:
        form = course.begin(client, "teacher", change={"exp": 2**33})
        course.server.clock.advance(601)
        assert refusal(client.post(f"{course.server.url}/lti/launch", data=form)) == "launch_spent"


@pytest.mark.parametrize("school", ["canvas"], indirect=True)
def test_a_secret_from_platform_storage_counts_only_from_our_own_page(school):
    school.add()
    http, login = school.server.http, school.platform.login_fields("teacher", "1") | {"probed": "1"}
    page = http.get("/lti/login", params=login, headers={"Sec-Fetch-Dest": "iframe", "Cookie": ""}).text
    secret, auth_url = (page.split(f'data-{name}="')[1].split('"')[0] for name in ("value", "next"))
    form = fields_of(http.get(auth_url.replace("&amp;", "&")))
    for origin, given in ((school.platform.url, secret), (school.server.url, "a guess")):
        posted = http.post("/lti/launch", data=form | {"browser_secret": given}, headers={"Origin": origin})
        assert refusal(posted) == "other_browser"
    posted = http.post("/lti/launch", data=form | {"browser_secret": secret}, headers={"Origin": school.server.url})
    assert school.seat_from(posted).role == "host"


def test_a_login_must_name_a_registration(course):
    http, fields = course.server.http, course.platform.login_fields("teacher", "1")
    for wrong in ({"iss": fields["iss"] + "/"}, {"client_id": "other"}):
        assert refusal(http.post("/lti/login", data=fields | wrong)) == "unknown_platform"
    for wrong in ({"login_hint": ""}, {"iss": "a\0b"}):
        assert refusal(http.post("/lti/login", data=fields | wrong)) == "not_a_launch"
    assert http.get("/lti/login", params=fields | {"client_id": ""}).status_code == 302


def test_what_is_no_launch_gets_a_page(course):
    http = course.server.http
    assert refusal(http.get("/lti/launch")) == "not_a_launch"
    assert "LTI 1.1" in http.post("/lti/launch", data={"oauth_consumer_key": "k"}).text
    assert refusal(http.post("/lti/launch", data={"error": "login_required", "state": "s"})) == "platform_refused"
    assert refusal(http.post("/lti/launch", data={"state": "s" * 200_000})) == "too_large"
    broken = {"content": b"--x\r\nnonsense", "headers": {"Content-Type": "multipart/form-data"}}
    assert refusal(http.post("/lti/choice", **broken)) == "not_a_launch"
    assert not [path for path in http.get("/openapi.json").json()["paths"] if path.startswith("/lti")]


def test_a_revoked_key_stops_launches(school):
    school.add()
    with browser() as client:
        form = school.begin(client, "teacher")
        school.server.transaction(lambda c: keys.revoke(c, _key_id(c, school.key), 1), writing=True)
        assert refusal(client.post(f"{school.server.url}/lti/launch", data=form)) == "key_revoked"
    assert (
        refusal(school.server.http.post("/lti/login", data=school.platform.login_fields("teacher", "1")))
        == "key_revoked"
    )


def _key_id(connection, key):
    return keys.active_key_id(connection, hash_token(key), now=0)


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        (["Learner"], "pupil"),
        ([ROLE + "Learner", LIS + "institution/person#Instructor"], "pupil"),
        ([ROLE + "Learner", LIS + "institution/person#Administrator"], "pupil"),
        ([LIS + "membership/Learner#Instructor"], "pupil"),
        ([ROLE + "Instructor", ROLE + "Learner"], "teacher"),
        ([LIS + "membership/Instructor#TeachingAssistant"], "teacher"),
        ([LIS + "system/person#Administrator"], "teacher"),
        ([ROLE + "Mentor", LIS + "institution/person#Instructor"], "visitor"),
        (["https://other.example/roles#Instructor"], "visitor"),
        ([], "visitor"),
    ],
)
def test_the_role_is_the_one_in_this_course(roles, role):
    assert role_of(roles) == role


def test_pages_speak_the_platforms_language_or_else_the_browsers(course):
    page = course.launch("user-Ana", "unchosen", change={LTI + "launch_presentation": {"locale": "es_mx"}})
    assert "Aquí aún no hay ningún juego" in page.text
    assert 'lang="ro"' in course.server.http.get("/lti/launch", headers={"Accept-Language": "de, ro-RO;q=0.8"}).text


def _shape(words):
    """Its keys, and each sentence's placeholders."""
    if isinstance(words, dict):
        return {key: _shape(value) for key, value in words.items()}
    return sorted(re.findall(r"{\w*}", words))


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_every_sentence(language):
    own, english = (tomllib.loads((DATA / each / "lti.toml").read_text("utf-8")) for each in (language, "en"))
    assert _shape(own) == _shape(english)
