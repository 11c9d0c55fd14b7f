"""The whole way in Chromium, with Parlour in a frame of another site and third-party cookies blocked."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from app.server.access.service import create_key
from app.server.kit.clock import Clock
from app.server.lti import registration
from tests.server.lti.conftest import ON_LOOPBACK
from tests.server.lti.independent_platform import IndependentPlatform
from tests.server.lti.school import QUESTIONS, School, invitation
from tests.server.lti.strict_platform import StrictPlatform
from tests.support import browser as browsers
from tests.support.browser import PROJECTOR, devices  # noqa: F401
from tests.support.servers import ThreadServer, eventually

# Chromium trusts loopback as it does https. Under this name it does not, so a frame gets no cookie at all.
COOKIELESS_HOST = "parlour.test"


@pytest.fixture(scope="module")
def browser():
    if browsers.executable() is None:
        pytest.skip(browsers.MISSING)
    flags = "--test-third-party-cookie-phaseout", f"--host-resolver-rules=MAP {COOKIELESS_HOST} 127.0.0.1"
    with browsers.chromium(*flags) as running:
        yield running


@pytest.fixture(scope="module")
def parlour(tmp_path_factory):
    """On the real clock, which the independent platform reads."""
    url = f"sqlite:///{tmp_path_factory.mktemp('database')}/parlour.db"
    with ThreadServer(url, clock=Clock(), **ON_LOOPBACK) as running:
        yield running


@pytest.fixture
def open_tool(devices):  # noqa: F811
    """Opens a course page on a new device, and gives the page and the tool's frame."""

    def opened(url, **options):
        page = devices.new(url, PROJECTOR, **options)
        return page, page.frame_locator("#tool")

    return opened


def choose_homework(tool):
    tool.get_by_label("Homework").check()
    file = {"name": "Planets.txt", "mimeType": "text/plain", "buffer": QUESTIONS.encode()}
    tool.get_by_label("Your own questions").set_input_files(file)
    tool.get_by_role("button", name="Add to the course").click()


def test_from_choice_to_gradebook_with_an_independent_platform(parlour, open_tool):
    with IndependentPlatform(parlour.url) as platform:
        urls = {f"{name}_url": f"{platform.url}/{name}" for name in ("auth", "token", "jwks")}
        details = registration.Details(issuer=platform.url, client_id="parlour", deployments=["1"], **urls)
        parlour.transaction(lambda c: registration.register(c, create_key(c, "school", 0)[0], details, 0), writing=True)

        page, teacher = open_tool(f"{platform.url}/course?user=t1")
        choose_homework(teacher)
        expect(teacher.get_by_text("Back in the course")).to_be_visible()
        page.reload()
        teacher.get_by_role("button", name="Class", exact=True).click()
        expect(teacher.get_by_role("dialog").get_by_text("Bo", exact=True)).to_be_visible()  # from the roster
        page.keyboard.press("Escape")

        _, ana = open_tool(f"{platform.url}/course?user=u1")
        ana.get_by_role("button", name="ready").click()
        for number, option in enumerate(("right", "right", "right", "no", "no"), start=1):
            expect(ana.get_by_text(f"Question {number} of 5").first).to_be_visible()
            ana.get_by_role("button", name=re.compile(rf"{option} \d")).first.click()
        keep, done = ana.get_by_role("button", name="Keep this hand"), ana.get_by_text("You are done")
        expect(keep.or_(done).first).to_be_visible()  # a hand that is dealt five matches needs no move
        if keep.is_visible():
            keep.click()
        eventually(lambda: platform.scores == {"u1": (60, 100)})
        expect(teacher.get_by_role("row", name="Ana Sent")).to_be_visible()


def test_a_platform_registers_in_a_frame_and_the_date_is_the_teachers_own(parlour, open_tool):
    with StrictPlatform(parlour) as platform:
        school, link = School(platform, register=False), platform.registration_url(invitation(parlour)[1])
        page, _ = open_tool(f"{platform.url}/course?{urlencode({'frame': link})}", timezone_id="Europe/Bucharest")
        page.wait_for_function("heard.some((message) => message.subject === 'org.imsglobal.lti.close')")
        page.goto(platform.course_url("teacher"))
        tool = page.frame_locator("#tool")
        tool.get_by_label("Homework").check()
        tool.get_by_label("Closes at").fill("2099-07-01T18:00")
        tool.get_by_role("button", name="Add to the course").click()
        expect(tool.get_by_text("Back in the course")).to_be_visible()
        assert school.teacher().lesson["closes_at"] == "2099-07-01T15:00:00.000Z"
        platform.editing = "1"
        page.reload()
        expect(tool.get_by_label("Closes at")).to_have_value("2099-07-01T18:00")
        tool.get_by_label("Closes at").fill("2099-01-01T10:00")
        tool.get_by_text("Change a game").click()
        tool.get_by_role("button", name="Suit Quiz").click()  # the same choice again, from the course's list
        expect(tool.get_by_label("Closes at")).to_have_value("2099-07-01T18:00")
        tool.get_by_label("Title").fill("Moons")
        tool.get_by_role("button", name="Add to the course").click()
        expect(tool.get_by_text("Back in the course")).to_be_visible()
        assert [school.teacher().lesson[name] for name in ("title", "closes_at")] == [
            "Moons",
            "2099-07-01T15:00:00.000Z",
        ]
        assert {cookie.get("partitionKey") for cookie in page.context.cookies()} == {"http://localhost"}


def test_without_cookies_canvas_keeps_the_secret(parlour, open_tool):
    with StrictPlatform(parlour, "canvas") as platform:
        school = School(platform)
        school.add()
        school.enrol("Ana")
        platform.tool_url = parlour.url.replace("127.0.0.1", COOKIELESS_HOST)
        page, tool = open_tool(platform.course_url("user-Ana", "1"))
        expect(tool.get_by_text("Ana").first).to_be_visible()
        assert (len(page.context.pages), page.context.cookies()) == (1, [])


def test_without_cookies_moodle_gets_a_new_window_and_the_choice_comes_back_to_its_frame(parlour, open_tool):
    with StrictPlatform(parlour) as platform:
        School(platform).enrol("Ana")
        platform.tool_url = parlour.url.replace("127.0.0.1", COOKIELESS_HOST)

        def in_new_window(user, link=None):
            page, tool = open_tool(platform.course_url(user, link))
            with page.context.expect_page() as window:
                tool.get_by_role("link", name="Open in a new window").click()
            return tool, window.value

        frame, window = in_new_window("teacher")
        window.get_by_role("button", name="Add to the course").click(no_wait_after=True)
        expect(frame.get_by_text("Back in the course")).to_be_visible()
        assert list(platform.links) == ["1"]
        expect(in_new_window("user-Ana", "1")[1].get_by_text("Ana").first).to_be_visible()
