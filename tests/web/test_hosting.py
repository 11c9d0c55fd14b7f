"""The host's controls."""

import re

from playwright.sync_api import expect

from tests.server.lti.school import School
from tests.server.lti.strict_platform import StrictPlatform
from tests.support.servers import ThreadServer
from tests.support.table import Table, ok
from tests.web.screens import Room


def test_in_keys_mode_the_host_is_asked_for_a_key_and_players_are_not(devices, tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", access="keys") as server:
        room = Room(devices, server)
        host = room.set_up("suit-quiz")
        host.press("setup.create")
        host("[name=key]").fill("key_mistyped")
        host.press("continue")
        host.says("key.refused")
        host.audit()("[name=key]").fill(server.new_key())
        host.press("continue")
        room.code = host(".code").inner_text()
        room.join("Ana")
        host.press("bot.skilled")
        expect(host(".chips bdi")).to_have_text(["Ana", "Pip"])


def test_the_host_gives_time_replaces_a_link_delegates_and_removes(room):
    table = Table(room.server, "bowl-memory", 3)
    host, lost = room.seat(table, "host"), room.seat(table, "p1").at("pick")
    host.press("players")
    host.field("referee").select_option("p2")
    host.audit()(".roster button", has_text="Player 1").click()
    host("[name=time_factor]").select_option("1.5")
    host.audit().press("save")
    expect(host("dialog")).to_have_count(1)
    session = ok(table.get())
    assert (session["referee"], session["players"][0]["time_factor"]) == ("p2", 1.5)

    host(".roster button", has_text="Player 1").click()
    host.press("person.new_link")
    host.press("person.new_link")
    lost.says("gone.title")
    expect(host("input[readonly]")).to_be_hidden()  # the screen may be on a projector
    host("dialog summary").click()
    expect(host("dialog .qr")).to_be_visible()
    lost.page.goto(host("input[readonly]").input_value())
    expect(lost.at("pick")(".you")).to_contain_text("Player 1")

    host.press("close")
    host(".roster button", has_text="Player 1").click()
    host.press("person.remove")
    host.press("person.remove")
    lost.says("gone.title")
    expect(host(".roster button")).to_have_count(2)
    host.page.keyboard.press("Escape")
    expect(host.button("players")).to_be_focused()


def test_the_qr_code_gets_in_past_a_guesser_and_the_host_can_replace_the_code(devices, tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", wrong_codes_per_hour=1) as server:
        room, table = Room(devices, server), Table(server, "suit-quiz")
        host = room.seat(table, "host")
        host.press("players")
        host.field("players.spectating").uncheck()
        host.field("players.naming").check()
        host.audit().press("players.new_code")
        host.press("players.new_code")
        expect(host(".code")).not_to_have_text(table.code)
        expect(host(".qr")).to_have_attribute("src", re.compile("^data:image/svg"))
        session = ok(table.get())
        assert (session["spectating"], session["naming"]) == ("closed", "host")
        assert session["join_url"] == host("a.address").get_attribute("href")

        guesses = [server.http.post("/v1/join", json={"code": table.code, "name": "Eve"}) for _ in range(2)]
        assert [guess.status_code for guess in guesses] == [404, 429]
        room.code = session["join_url"].partition("#code=")[2]
        room.join("Something rude")
        expect(host(".chips bdi")).to_have_text(["Pupil 1"])


def test_the_host_pauses_prints_ends_and_deletes(room):
    table = Table(room.server, "bowl-memory", 2, options={"pick": False})
    host = room.seat(table, "host").at("show")
    host.press("host.pause")
    expect(host.at("paused")(".object, count-down")).to_have_count(0)
    host.press("host.resume")
    host.at("show").press("host.end")
    host.press("host.abort")
    host.says("end.aborted")
    host.press("records.results")
    assert b"Player 2" in host.download("records.sheets")[1]
    assert b"Player 2" in host.download("records.page")[1]
    assert host.download("Excel")[1].startswith(b"PK")
    host.press("records.delete")
    host.press("records.delete")
    host.says("join.title")
    assert table.get().status_code in (401, 404)


def test_a_file_that_cannot_be_used_is_explained_and_opens_no_table(room):
    host = room.set_up("suit-quiz")
    name, template = host.download("CSV template")
    assert name == "questions-en.csv"
    header = template.splitlines()[0]
    host("[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": header + b"\nWhy?,a,b,c,d,"})
    host.says("Line 2: The answer is missing")
    host.press("setup.create")
    host.says("upload.unusable")
    host.press("upload.remove")
    room.open_table(host)


def test_a_private_scoreboard_stays_off_the_projector(room):
    table = Table(room.server, "suit-quiz", 2, options={"pace": "together", "scoreboard": "private"})
    host, phone = room.seat(table, "host"), room.seat(table, "p1")
    phone.press("quiz.ready")
    phone.at("question")
    while table.turn("p1")["actions"]:
        table.skip("p1")
    phone.at("done")
    expect(host(".progress strong")).to_have_text(["1", "0", "1"])
    expect(host.audit()("table")).to_have_count(0)
    ok(table.post("finish"))
    expect(phone(".answer-key li")).to_have_count(5)
    expect(host("summary")).to_be_visible()
    expect(host("table")).to_be_hidden()


def test_the_teacher_sees_what_became_of_each_grade(devices, tmp_path):
    database = f"sqlite:///{tmp_path}/parlour.db"
    with ThreadServer(database, allow_private_targets=True) as server, StrictPlatform(server) as platform:
        school = School(platform)
        school.add_quiz()
        school.pupil("Ana").take_quiz(right=4)
        teacher = school.teacher()
        teacher.delivery("Ana", "delivered")
        host = Room(devices, server).seat(teacher, "host")
        expect(host(".deliveries tr")).to_contain_text(["AnaSent"])


def test_a_game_of_the_hosts_own_words_with_a_spectator_who_leaves(room):
    host = room.set_up("one-word")
    words = [f"pebble{n}" for n in range(65)]
    file = {"name": "words.txt", "mimeType": "text/plain", "buffer": "\n".join(words).encode()}
    host("[type=file]").set_input_files(file)
    expect(host(".preview li")).to_have_text(words)
    room.open_table(host)
    for count in (1, 2, 3):
        host.press("bot.skilled")
        expect(host("main:not(.busy) .chips li")).to_have_count(count)
    watcher = room.open(f"/play#code={room.code}")
    watcher.field("join.name").fill("Gran")
    watcher.press("join.watch")
    expect(watcher.at("lobby")(".chips li")).to_have_count(3)
    for key in ("menu", "leave", "leave"):
        watcher.press(key)
    watcher.says("join.title")
    host.press("host.start")
    expect(host(".history li").first).to_contain_text("pebble")
