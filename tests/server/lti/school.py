"""A course on a platform, as people meet it, with HTTP in place of a browser."""

import re
from datetime import UTC, datetime
from html import unescape

from sqlalchemy import text

from app.server.access.service import create_key
from app.server.lti import tickets
from tests.support.servers import eventually
from tests.support.table import Table, bearer, ok
from tests.support.transport import Client

QUESTIONS = "".join(f"Question {n}?\nA) right {n}\nB) no {n}a\nC) no {n}b\nD) no {n}c\nANSWER: A\n\n" for n in range(5))
HOMEWORK = {"suit-quiz.mode": "homework"}
ONE_WORD = {"game": "one-word"}
DAY = 86_400


def browser():
    return Client()


def fields_of(page):
    """What a browser would post from a page's inputs and lists."""
    fields = {}
    for tag in re.findall(r"<input[^>]*>", page.text):
        given = dict(re.findall(r'([\w-]+)(?:="([^"]*)")?', tag))
        ticked = given["type"] in ("checkbox", "radio")
        if given["type"] != "file" and (not ticked or "checked" in given):
            fields[given["name"]] = unescape(given.get("value", "on" if ticked else ""))
    for name, options in re.findall(r'<select name="([^"]*)"(.*?)</select>', page.text, re.DOTALL):
        if selected := re.search(r'value="([^"]*)"[^>]* selected', options):
            fields[name] = selected[1]
    return fields


def earlier_choices(form):
    return {title: key for key, title in re.findall(r'name="show" value="(\w+)">([^<]*)', form.text)}


def refusal(page):
    assert page.status_code >= 400, page.text
    assert page.headers["content-type"].startswith("text/html")
    assert page.headers["content-security-policy"].startswith("default-src 'none'")
    return re.search(r'id="code"[^>]*>(\w+)<', page.text)[1]


def invitation(server):
    """A new API key, and a registration link for it."""

    def make(connection):
        key_id, key = create_key(connection, "school", 0)
        return (
            key,
            f"{server.url}/lti/register/{tickets.issue(connection, tickets.Invitation(key_id), server.clock.now())}",
        )

    return server.transaction(make, writing=True)


def everything_in(server, *tables):
    return server.transaction(lambda c: repr([c.execute(text(f"SELECT * FROM {each}")).all() for each in tables]))


class Seat(Table):
    """One token's view of the session that it is in. It is the `host` of `Table`'s methods, whatever its role."""

    def __init__(self, server, token):
        self.server, self.token, self.tokens = server, token, {"host": token}
        self.follow()

    def follow(self):
        """Go to where the lesson has put this token."""
        me = ok(self.server.http.get("/v1/me", headers=bearer(self.token)))
        self.id, self.player_id, self.role = me["session_id"], me["player_id"], me["role"]
        self.lesson_id = me.get("lesson_id")
        return self

    def to_lesson(self, method, path="", **body):
        url = f"/v1/lessons/{self.lesson_id}/{path}".rstrip("/")
        return self.server.http.request(method, url, headers=bearer(self.token), json=body or None)

    def command(self, name, **body):
        reply = self.to_lesson("POST", name, **body)
        assert reply.is_success, reply.text

    @property
    def lesson(self):
        return ok(self.to_lesson("GET"))

    @property
    def session(self):
        return ok(self.get())

    @property
    def names(self):
        return [player["name"] for player in self.session["players"] if not player["left"]]

    def take_quiz(self, right, questions=5):
        """With fewer than five `questions` it is left unfinished."""
        self.follow().move("host", "ready")
        for number in range(questions):
            options = self.turn()["view"]["question"]["options"]
            marks = [option.startswith("right") for option in options]
            self.move("host", "answer", option=marks.index(number < right))
        while actions := [each for each in self.turn()["actions"] if each in ("stand", "ready")]:
            self.move("host", actions[0])
        return self

    def retake_quiz(self, right):
        self.command(f"players/{self.player_id}/attempts")
        self.take_quiz(right)

    def deliveries(self):
        return {each["name"]: each for each in ok(self.get("grade-deliveries"))["items"]}

    def delivery(self, name, status, attempts=1, grade=None):
        """Waits for a try to end that way."""

        def settled():
            found = self.deliveries().get(name)
            found = found if found and grade in (None, found["grade"]) else None
            return found and found["detail"] and found["attempts"] >= attempts and found["status"] == status and found

        return eventually(settled)


class School:
    def __init__(self, platform, *, register=True):
        self.platform = platform
        platform.enrol("teacher", "Ms Reed", "Instructor")
        if register:
            self.key, link = invitation(self.server)
            assert self.server.http.get(platform.registration_url(link)).status_code == 200

    @property
    def server(self):
        return self.platform.server

    def enrol(self, *names):
        for name in names:
            self.platform.enrol(f"user-{name}", name)

    def begin(self, client, user, link="1", **tampering):
        """The form that the platform has the browser post to Parlour."""
        login = client.post(f"{self.server.url}/lti/login", data=self.platform.login_fields(user, link, **tampering))
        assert login.status_code == 302, login.text
        return fields_of(client.get(login.headers["location"]))

    def launch(self, user, link="1", **tampering):
        with browser() as client:
            return client.post(f"{self.server.url}/lti/launch", data=self.begin(client, user, link, **tampering))

    def seat_from(self, response):
        assert response.status_code == 303, response.text.partition("<main>")[2][:600]
        page, _, token = response.headers["location"].partition("#token=")
        assert page == f"{self.server.url}/play"
        return Seat(self.server, token)

    def pupil(self, name, link="1", **tampering):
        if f"user-{name}" not in self.platform.members:
            self.enrol(name)
        return self.seat_from(self.launch(f"user-{name}", link, **tampering))

    def teacher(self, link="1", user="teacher"):
        return self.seat_from(self.launch(user, link))

    def submit(self, form_page, changes=None, file=None):
        """A change to None unticks a box."""
        fields = {name: value for name, value in (fields_of(form_page) | (changes or {})).items() if value is not None}
        files = {f"{fields['game']}.file": ("Planets.txt", file.encode())} if file else None
        return self.server.http.post("/lti/choice", data=fields, files=files)

    def hand_back(self, page):
        assert page.status_code == 200, page.text
        action = unescape(re.search(r'action="([^"]*)"', page.text)[1])
        assert self.server.http.post(action, data=fields_of(page)).status_code == 200

    def add(self, changes=None, file=None):
        """Add a link by Deep Linking, and give its id."""
        self.hand_back(self.submit(self.launch("teacher", None), changes, file))
        return str(len(self.platform.links))

    def reselect(self, link="1"):
        """The form that a teacher gets by selecting a link's content again."""
        self.platform.editing = link
        self.server.clock.advance(1)  # choices are told apart by their times
        form = self.launch("teacher", None)
        if self.platform.family == "canvas":  # which does not say what is being changed
            return self.submit(form, {"show": earlier_choices(form)[self.platform.links[link]["title"]]})
        return form

    def change(self, changes, link="1", file=None):
        self.hand_back(self.submit(self.reselect(link), changes, file))

    def closing_in(self, seconds):
        moment = datetime.fromtimestamp(self.platform.now + seconds, UTC)
        return HOMEWORK | {"suit-quiz.closes": moment.strftime("%Y-%m-%dT%H:%M")}

    def lessons(self):
        return ok(self.server.http.get("/v1/lessons", headers=bearer(self.key)))["items"]

    def add_quiz(self, changes=HOMEWORK):
        return self.add(changes, QUESTIONS)
