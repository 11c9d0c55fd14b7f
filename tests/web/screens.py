"""The web client as a person meets it: by the words on the screen."""

import json
import re
from functools import cache
from importlib.resources import files
from urllib.parse import urlsplit

from playwright.sync_api import expect

from app.games.registry import BUILT_IN
from app.server.site.web_files import web_files
from tests.support.browser import PHONE, PROJECTOR

MARKUP = "<img src=x onerror=alert(1)>"
_AXE_OPTIONS = {"resultTypes": ["violations"], "preload": False}


@cache
def phrases(language, games):
    """The page's phrases as they are served, with each game's under its plain key."""
    served = json.loads(web_files(games)[f"text/{language}.json"].content)
    return {key.rpartition("/")[2]: phrase for key, phrase in served.items()}


@cache
def _axe():
    return (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")


class Screen:
    """A page or a frame. Buttons and fields are named by the keys of their phrases."""

    def __init__(self, page, language="en", games=BUILT_IN):
        self.page = page
        self.words = phrases(language, games)

    def __call__(self, selector, **filters):
        return self.page.locator(selector, **filters)

    def button(self, key):
        """In the dialog that is on top, if there is one."""
        label = self.words[key]
        named = self("button", has_text=re.compile(f"^{re.escape(label)}$")).or_(self(f'button[aria-label="{label}"]'))
        return named.last

    def press(self, key):
        self.button(key).click()

    def field(self, key):
        return self.page.get_by_label(self.words[key]).last

    def at(self, view):
        expect(self("main")).to_have_attribute("data-view", view)
        expect(self("main")).not_to_contain_text(self.words["generic.hint"])
        return self

    def says(self, text):
        expect(self("body")).to_contain_text(self.words.get(text, text))

    def audit(self):
        """No finding of axe, of any weight, and nothing wider than the screen."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(f"() => {{ {_axe()} }}")
        found = self.page.evaluate("async (options) => (await axe.run(options)).violations", _AXE_OPTIONS)
        assert [(each["id"], [node["html"] for node in each["nodes"]]) for each in found] == []
        assert self.page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0
        return self

    def download(self, label):
        with self.page.expect_download() as started:
            self("button", has_text=self.words.get(label, label)).last.click()
        return started.value.suggested_filename, started.value.path().read_bytes()


class Room:
    """A host's projector and the players' phones. `requests` has all that they asked of anyone."""

    def __init__(self, devices, server, language="en", games=BUILT_IN):
        self.devices, self.server, self.language, self.games = devices, server, language, games
        self.requests = []

    def open(self, path="/", size=PHONE, **options):
        page = self.devices.new(size=size, **{"locale": self.language} | options)
        page.on("request", lambda request: self.requests.append((request.method, request.url)))
        page.goto(self.server.url + path)
        return Screen(page, self.language, self.games)

    def seat(self, table, who, **options):
        return self.open(f"/play#token={table.tokens[who]}", PROJECTOR if who == "host" else PHONE, **options)

    def set_up(self, game):
        host = self.open(size=PROJECTOR)
        host.press("setup.title")
        host(f"[value={game}]").check()
        return host

    def open_table(self, host):
        """With a seed, for which the page has no field, so that every run is dealt the same."""

        def seeded(route):
            route.continue_(post_data=route.request.post_data_json | {"seed": "web"})

        host.page.route("**/v1/sessions", seeded)
        host.press("setup.create")
        self.code = host(".code").inner_text()
        host.page.unroute("**/v1/sessions")

    def join(self, name):
        phone = self.open(f"/play#code={self.code}")
        phone.field("join.name").fill(name)
        phone.field("join.name").press("Enter")
        return phone.at("lobby")

    def outside_the_contract(self):
        """The requests that are neither for the client's own files nor in the OpenAPI document."""
        public = [
            (method.upper(), re.sub(r"{\w+}", "[^/]+", path))
            for path, operations in self.server.app.openapi()["paths"].items()
            for method in operations
        ] + [("GET", "/(play(/.+)?)?")]
        return [
            (method, url)
            for method, url in self.requests
            if not url.startswith(f"{self.server.url}/")
            or not any(method == verb and re.fullmatch(pattern, urlsplit(url).path) for verb, pattern in public)
        ]
