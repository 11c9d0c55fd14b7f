"""The example is really installed, beside a game written for 1.0 and two faulty ones, and a real server plays them."""

import io
import json
import os
import re
import subprocess
import sys

import lowest_number
import openpyxl
import pytest
from playwright.sync_api import expect

from app.client import Client
from app.server.kit.clock import Clock
from tests.plugins.distributions import EXAMPLE, old_style_game, write_distribution
from tests.server.lti.school import School
from tests.server.lti.strict_platform import StrictPlatform
from tests.server.site.test_contract import validator
from tests.support.browser import browser, devices  # noqa: F401
from tests.support.paths import ROOT
from tests.support.servers import ProcessServer
from tests.support.table import Table, ok, refused
from tests.web.screens import Room

BROKEN = "The game plug-in broken (broken_game:GAME) of broken 0.1 did not load: RuntimeError: the dice are 'lost'"
PLUGINS = ["lowest-number", "old-style"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder of installed distributions, which child processes have on their path. This process has not."""
    site = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--disable-pip-version-check", "--target", site, EXAMPLE], check=True)
    write_distribution(site, "old-style", "old_style:GAME", {"old_style.py": old_style_game("old-style")})
    write_distribution(
        site, "broken", "broken_game:GAME", {"broken_game.py": """raise RuntimeError("the dice are 'lost'")"""}
    )
    bad_script = {
        "bad_script/__init__.py": old_style_game("bad-script") + "LowestNumber.package = __package__",
        "bad_script/web/table.js": "export default {",
    }
    write_distribution(site, "bad-script", "bad_script:GAME", bad_script)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(map(str, (site, ROOT))))
        yield site


@pytest.fixture(scope="module")
def server(site):
    with ProcessServer(f"sqlite:///{site}/parlour.db", rate_limits="off", allow_private_targets=True) as running:
        running.clock = Clock()  # the real one, by which the mock platform signs
        yield running


@pytest.fixture
def python(site, tmp_path):
    def run(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True, timeout=300)

    return run


def test_the_broken_one_is_named_in_the_log_and_the_rest_are_served(server):
    log = [json.loads(line) for line in server.output().splitlines() if line.startswith("{")]
    assert [line["message"] for line in log if line["level"] == "error"] == [BROKEN]
    served = [game["id"] for game in ok(server.http.get("/v1/games"))["items"]]
    assert served == ["bad-script", "bowl-memory", "lowest-number", "old-style", "one-word", "suit-quiz"]


def test_the_command_lists_the_games_and_names_the_broken_one(python):
    listed = python("-m", "app", "games")
    assert [line.split()[0] for line in listed.stdout.splitlines()][2:] == ["suit-quiz", "bad-script", *PLUGINS]
    assert (listed.returncode, listed.stderr) == (1, f"parlour: {BROKEN}\n")


def test_the_committed_contract_does_not_depend_on_what_is_installed(python):
    assert python(ROOT / "scripts/print_openapi.py").stdout == (ROOT / "openapi/openapi.json").read_text()


@pytest.mark.parametrize(("game", "figure"), [("lowest-number", "rounds_won"), ("old-style", "points")])
def test_it_is_played_by_the_served_contract_graded_and_verified(server, python, tmp_path, game, figure):
    contract = ok(server.http.get("/openapi.json"))
    table = Table(server, game, 2, options={"rounds": 2})
    for player, number in (("p1", 1), ("p2", 5), ("p1", 2), ("p2", 6)):
        validator("Turn", contract).validate(table.move(player, "bid", number=number))
    rows = ok(table.get("results"))["rows"]
    assert [(row["grade"], row["out_of"], row[figure]) for row in rows] == [(2, 2, 2), (0, 2, 0)]

    (tmp_path / "replay.json").write_bytes(table.get("replay").content)
    verified = python("-m", "app", "verify", "replay.json")
    assert (verified.returncode, verified.stderr) == (0, f"parlour: {BROKEN}\n")
    assert verified.stdout.startswith(f"Verified {game}, finished")


def test_its_error_code_and_examples_are_in_the_served_contract(server):
    components = ok(server.http.get("/openapi.json"))["components"]
    assert "- Lowest Number: `number_repeated`." in components["responses"]["Conflict"]["description"]
    assert components["schemas"]["LowestNumberTurn"]["examples"][0]["view"]["past"] == [{"p1": 2, "p2": 5}]
    assert components["schemas"]["LowestNumberSubmission"]["examples"][0]["action"] == {"type": "bid", "number": 4}
    for path, name in (("sessions", "SessionCreate"), ("matches", "MatchCreate")):
        ok(server.http.post(f"/v1/{path}", json=components["schemas"][f"LowestNumber{name}"]["examples"][0]), 201)

    table = Table(server, "lowest-number", 2)
    for player in table.players:
        table.move(player, "bid", number=3)
    refused(table.submit("p1", "bid", number=3), 409, "number_repeated")


def test_its_forms_are_in_its_own_words(server):
    own, plain = (Table(server, game, 2, language="es", options={"rounds": 4}) for game in PLUGINS)
    sheets = own.get("answer-sheets").text
    assert (sheets.count("<h2>Hoja de números"), sheets.count("<li>")) == (2, 8)
    assert plain.get("answer-sheets").text.count("<h2>Hoja de respuestas") == 2
    assert "Rondas ganadas" in own.get("results", format="html").text
    workbook = openpyxl.load_workbook(io.BytesIO(own.get("results", format="xlsx").content))
    assert "Rondas ganadas" in next(workbook.active.values)


def test_a_teacher_chooses_it_in_a_course_and_its_grades_go_back(server):
    with StrictPlatform(server) as platform:
        school = School(platform)
        form = school.launch("teacher", None).text
        assert "The grade is the rounds won." in form and 'value="old-style"' in form
        link = school.add({"game": "lowest-number", "lowest-number.rounds": "1", "seat_class": None})
        teacher, pupils = school.teacher(link), [school.pupil(name, link) for name in ("Ana", "Bo")]
        teacher.command("start")
        for pupil, number in zip(pupils, (1, 2), strict=True):
            pupil.follow().move("host", "bid", number=number)
        assert [teacher.delivery(name, "delivered")["grade"] for name in ("Ana", "Bo")] == [100, 0]


@pytest.mark.parametrize("game", PLUGINS)
def test_an_agent_plays_a_match_of_it_with_typed_views(python, tmp_path, game):
    (tmp_path / "agent.py").write_text(
        "def play(turn):\n"
        "    assert type(turn.view).__name__ == 'BiddingView'\n"
        "    return {'type': 'bid', 'number': 1 + len(turn.view.past)}\n"
    )
    players = ["--player", "mine=agent:play", "--player", "random"]
    match = python("-m", "app", "match", game, "--games", "4", "--seed", "a", *players, "--json")
    mine, bot = json.loads(match.stdout)["players"]
    assert (mine["name"], mine["played"], mine["skipped_moves"], mine["invalid_moves"]) == ("mine", 4, 0, 0)
    assert mine["score"]["mean"] > bot["score"]["mean"]
    assert BROKEN in match.stderr


def test_a_client_that_lacks_it_plays_it(server):
    with Client(server.url) as client:
        new = client.create_session("old-style", ["Ana", "Bo"], options={"rounds": 1})
        new.host.start()
        views = [seat.submit(seat.turn(), {"type": "bid", "number": 1 + n}).view for n, seat in enumerate(new.seats)]
        assert (views[0].own_bid, new.host.scores().rows[0]["name"]) == (1, "Ana")


def test_the_demo_plays_it(python):
    demo = python("-m", "app", "demo")
    assert demo.returncode == 0, demo.stderr
    assert demo.stdout.count("The replay verifies") == 6
    assert "rounds won" in demo.stdout


def test_its_own_tests_pass_against_the_installed_copy(python, tmp_path):
    (tmp_path / "test_copy.py").write_bytes((EXAMPLE / "tests/test_conformance.py").read_bytes())
    tested = python("-m", "pytest", "-q", "--disable-plugin-autoload")
    assert tested.returncode == 0 and re.search(r"^\d+ passed in", tested.stdout, re.MULTILINE), tested.stdout


def test_it_is_played_in_chromium_with_its_own_module_and_phrases(server, devices):  # noqa: F811
    room = Room(devices, server, "es", games=(lowest_number.GAME,))
    host = room.set_up("lowest-number")
    host.says("Apunta bajo, pero sin compañía.")
    host("summary").click()
    host.page.get_by_label("Rondas").fill("2")
    room.open_table(host)
    ana, bo = room.join("Ana"), room.join("Bo")
    host.press("host.start")

    def bid(phone, number):
        phone.at("bidding")(".lowest-number-pad button", has_text=str(number)).click()

    expect(ana(".lowest-number-pad")).to_have_css("display", "grid")
    bid(ana.audit(), 1)
    ana.says("Has escrito 1")
    bid(bo, 5)
    bid(ana, 1)
    ana.says("Ya escribiste ese número la última vez.")
    bid(ana, 2)
    bo.says("Ronda 2")
    bid(bo, 6)
    host.says("Rondas ganadas")
    expect(host("h1")).to_contain_text("Ana")


@pytest.mark.parametrize("game", ["old-style", "bad-script"])
def test_without_a_module_that_loads_it_is_played_on_the_generic_screen(server, devices, game):  # noqa: F811
    room, table = Room(devices, server), Table(server, game, 2, options={"rounds": 1})
    table.move("p2", "bid", number=7)
    phone = room.seat(table, "p1")
    phone.says("generic.hint")
    phone("[name=number]").fill("2")
    phone("[name=number]").press("Enter")
    phone.says("Player 1 wins!")
