"""A lesson in the browser, for its teacher and its pupils."""

import re

from playwright.sync_api import expect

from tests.support.browser import PROJECTOR
from tests.support.lesson import DAY, Lesson, in_seconds
from tests.support.table import ok
from tests.web.screens import MARKUP


def lesson_form(room, game):
    host = room.open(size=PROJECTOR)
    host.press("lesson.new")
    host(f"[value={game}]").check()
    return host


def pupil(host, name):
    return host("button.pupil", has_text=name)


def arrive(room, name):
    phone = room.open(f"/play#code={room.code}")
    phone.field("join.name").fill(name)
    phone.field("join.name").press("Enter")
    return phone


def choose_objects(host, count):
    objects = "\n".join(f"pebble{n}" for n in range(count)).encode()
    host("[type=file]").last.set_input_files({"name": "things.txt", "mimeType": "text/plain", "buffer": objects})


def test_from_a_class_list_to_the_gradebook(room):
    host = lesson_form(room, "one-word")
    rows = "Surname;First name;Group\nGarcía;José;\nPop;Ana;\n" + "".join(f"Kid;No {n};\n" for n in range(5))
    host("[name=roster_file]").set_input_files(
        {"name": "5b.csv", "mimeType": "text/csv", "buffer": rows.encode("utf-16")}
    )
    host.field("lesson.table_size").fill("4")
    expect(host(".forecast")).to_contain_text(re.compile("2 tables of (3 or 4|4 or 3)"))
    host.audit().press("lesson.create")
    room.code = host.at("lesson-lobby")(".code").inner_text()

    jose = arrive(room, "Nobody")
    jose.says("not on the class list")
    jose.field("join.name").fill("garcia jose")
    jose.press("join.play")
    jose.says("Hello, José García!")
    jose.audit().says("me.wait_start")
    host.audit().says("Here: 1 of 7")
    host.press("host.start")
    host.audit().says("Not here: Ana Pop, No 0 Kid")
    host("dialog button", has_text="those who are here").click()
    expect(host.at("lesson-playing")(".table-card")).to_contain_text(["2 bots"])
    expect(jose("main")).to_have_attribute("data-status", "playing")

    ana = arrive(room, "Ana Pop")
    ana.says("me.wait_round")
    pupil(host, "Ana Pop").click()
    host.audit()("dialog button", has_text="Table 1").click()
    ana.says("me.watching")

    host.press("lesson.again")
    host.press("lesson.seat_all")
    expect(host(".table-card")).to_have_count(2)
    expect(ana(".placement")).to_have_count(0)
    expect(host.audit()(".table-card [data-standing=awaited]")).to_have_count(2)  # each table's guesser chooses
    host(".table-card button", has_text="Open").last.click()
    host.at("choose").audit().page.reload()
    host.press("lesson.all_tables")
    host.at("lesson-playing").press("host.pause")
    ana.at("paused")
    host.press("lesson.bell")
    host.press("lesson.bell")
    ana.says("me.round_over")

    host.at("lesson-finished").press("gradebook")
    host.press("gradebook.show")
    host("[aria-label='The grade of Ana Pop']").click()
    host.field("gradebook.correct").fill("72.5")
    host.audit().press("save")
    expect(host(".gradebook tr", has_text="Ana Pop")).to_contain_text("72.5%corrected")
    assert "Ana Pop" in host.audit().download("CSV")[1].decode()


def test_homework_with_two_attempts_a_moved_date_and_a_retake(room):
    lesson = Lesson.quiz(room.server, 2, attempts=2, closes_at=in_seconds(room.server, DAY))
    host, phone = room.seat(lesson, "host", timezone_id="Europe/Bucharest"), room.seat(lesson, "p1")
    phone.at("briefing").says("It closes on")
    lesson.answer("p1", right=2)
    expect(phone.at("done")(".standing")).to_contain_text(re.compile("40%.*You have 1 try left"))
    assert phone("main").inner_text().count("It closes on") == 1
    expect(host(".pupil small")).to_have_text(["done", "not begun"])
    expect(host.audit()("body")).not_to_contain_text("40")  # it is on the projector
    phone.audit().press("me.try_again")
    phone.at("briefing")
    lesson.answer("p1", right=4)
    expect(phone(".standing")).to_contain_text(re.compile("80%.*0 tries left"))
    expect(phone.button("me.try_again")).to_have_count(0)

    host.press("lesson.settings")
    host.field("lesson.closes_at").fill("2099-07-01T18:00")
    host.audit().press("save")
    host.says("2099")
    assert (lesson.read()["closes_at"], lesson.percents()) == ("2099-07-01T15:00:00.000Z", [80, None])
    pupil(host, "Pupil 1").click()
    host.press("pupil.retake")
    host.audit().press("pupil.retake.give")
    phone.at("briefing")


def test_the_form_says_beforehand_what_will_not_do(room):
    host = lesson_form(room, "one-word")
    host.field("roster").fill("name\tid\nAna\t7\nBo\t7")
    expect(host(".forecast")).to_contain_text("Two pupils have the id 7")
    host.field("roster").fill("\n".join([MARKUP, *(f"Kid {n}" for n in range(9))]))
    words = "\n".join(f"pebble{n}" for n in range(70)).encode()
    host("[type=file]").last.set_input_files({"name": "words.txt", "mimeType": "text/plain", "buffer": words})
    expect(host(".forecast")).to_contain_text("too small for every table")
    host.field("roster.entry").select_option("link")
    host.press("lesson.create")
    host.at("lesson-lobby").says("too small for every table")

    host.page.evaluate("window.print = () => {}")
    host.press("lesson.class")
    host.audit().press("links")
    host.audit().press("links.print")
    expect(host(".print-only img")).to_have_count(10)
    host("dialog summary").click()
    _, link = host("textarea").input_value().splitlines()[0].split("\t")
    room.open(link.removeprefix(room.server.url)).says(f"Hello, {MARKUP}!")
    host.says("Here: 1 of 10")  # drawing the others' QR codes did not count as their coming


def test_a_lessons_refusals_are_in_the_words_of_its_form(room):
    host = lesson_form(room, "bowl-memory")
    for field, wrong, right, said in [
        ("lesson.closes_at", "2020-01-01T10:00", "", "That closing time has passed. Choose a later one."),
        ("lesson.table_size", "1", "4", "A table of this game seats from 2 to 12."),
    ]:
        host.field(field).fill(wrong)
        expect(host(".forecast")).to_have_text(said)
        host.field(field).fill(right)
    choose_objects(host, 20)
    expect(host(".forecast")).to_have_text(re.compile("^A table of 4 needs 48, and the pack has 20"))
    host.press("upload.remove")
    host.press("lesson.create")
    host.at("lesson-lobby").press("host.options")
    choose_objects(host, 48)  # enough for every table of four, however large the class
    host.says("Ready to play: 48")

    host.press("close")
    host.press("menu")
    host.press("home")
    host.press("lesson.new")
    host("[value=suit-quiz]").check()
    host.field("lesson.attempts").fill("0")
    expect(host(".forecast")).to_have_text(re.compile("^Attempts for each pupil: "))


def test_a_removed_pupils_name_leaves_the_projector_and_the_phones(room):
    names = [{"name": name} for name in ("Rude", "Ana", "Bo")]
    lesson = Lesson.quiz(room.server, names, options={"scoreboard": "public"})
    lesson.answer("p1", right=5)
    lesson.answer("p2", right=1)
    host, phone = room.seat(lesson, "host"), room.seat(lesson, "p2")
    pupil(host, "Rude").click()
    host.press("pupil.remove")
    host.press("pupil.remove")
    expect(host("body")).not_to_contain_text("Rude")
    ok(lesson.post("finish"))
    expect(phone(".scores")).to_contain_text("Ana")
    expect(phone("body")).not_to_contain_text("Rude")
    assert lesson.results()["rows"][0]["name"] == "Rude"
