"""Writing, importing and using packs again, and changing a lobby's options."""

from playwright.sync_api import expect

from tests.support.browser import PHONE, PROJECTOR
from tests.support.lesson import Lesson
from tests.support.pictures import drawing
from tests.support.table import Table, bearer, new_pack, ok, questions
from tests.web.screens import MARKUP


def at_both_sizes(screen):
    for size in (PHONE, PROJECTOR):
        screen.page.set_viewport_size(size)
        assert screen("dialog").evaluate_all("all => all.every((each) => each.scrollWidth <= each.clientWidth)")
        screen.audit()
    return screen


def send(screen, name, content):
    screen("[type=file]").last.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def write(editor, text, *options):
    editor.field("editor.text").fill(text)
    for index, option in enumerate(options):
        editor(".option-line > input").nth(index).fill(option)


def kept_packs(screen):
    return screen.page.evaluate("JSON.parse(localStorage['parlour.packs'])")


def test_questions_are_written_kept_through_a_refresh_and_a_rival_edit_and_played(room):
    host = room.set_up("suit-quiz")
    host.press("packs.write")
    host.field("editor.title").fill("Fractions")
    write(host, f"{MARKUP} What is ", "", "a half", "a third")
    host.field("editor.text").focus()
    host.press("editor.formula")
    send(host, "square.png", drawing())
    host.field("editor.alt").fill("A red square")
    host.field("editor.explanation").fill(r"Since \(x^2\) says so")
    host.field("editor.tags").fill("halves, easy")
    expect(host(".question-preview :is(mfrac, msup, img[alt='A red square'])")).to_have_count(3)
    host.page.reload()
    host("[value=suit-quiz]").check()
    host.press("packs.write")
    host.says("editor.restored")
    host.press("editor.add")
    write(host, "Second?", "yes", "no")
    host("[name=answer]").first.check()
    host.press("save")
    host.says("Question 1: Mark the right option.")
    host("[name=answer]").nth(1).check()
    at_both_sizes(host).press("save")
    expect(host(".pack-forecast")).to_contain_text("The pack has 2, and these options need 5.")
    expect(host(".settings .mark")).to_have_count(0)

    host.press("packs.edit")
    host(".question-list button").last.click()
    write(host, "Second, mine?")
    [kept] = kept_packs(host)
    path, token = f"/v1/packs/{kept['id']}", bearer(kept["pack_token"])
    theirs = ok(room.server.http.get(path, headers=token))
    first, second = theirs["questions"]
    assert (first["options"], first["answer"], first["tags"]) == (["a half", "a third"], 0, ["halves", "easy"])
    theirs["questions"] = [first, second | {"text": "Second, theirs?"}, *questions(2)]
    ok(room.server.http.put(path, json=theirs, headers=token))
    host.press("save")
    host.says("Questions changed in both places: 1.")
    host.press("save")
    expect(host(".pack-forecast")).to_contain_text("fewer than four options")
    saved = ok(room.server.http.get(path, headers=token))["questions"]
    assert (saved[0], saved[1]["text"], saved[4]["text"]) == (first, "Second, theirs?", "Second, mine?")

    host.page.reload()
    host("[value=suit-quiz]").check()
    host.press("packs.earlier")
    at_both_sizes(host)(".shelf .grow", has_text="Fractions").click()
    room.open_table(host)
    phone = room.join("Ana")
    host.press("players")
    host(".roster button").click()
    host.press("own_questions")
    send(host, "easier.csv", "\n".join(["question,a,b,answer", *(f"Easier {n}?,yes,no,a" for n in range(5))]).encode())
    host.says("5 questions")
    at_both_sizes(host).press("save")
    expect(host("dialog")).to_have_count(1)
    host.press("close")
    host.press("host.start")
    phone.at("briefing")("button.primary").click()
    phone.says("Easier")


def test_a_large_pack_that_is_deleted_while_it_is_edited_is_saved_as_a_new_one(room):
    host = room.set_up("suit-quiz")
    send(host, "many.csv", "\n".join(["question,a,b,answer", *(f"Item {n}?,yes,no,a" for n in range(300))]).encode())
    host.press("packs.edit")
    host.field("editor.search").fill("item 250")
    host(".question-list button").click()
    host.press("editor.remove")
    host.press("editor.remove")
    expect(host.field("editor.text")).to_have_value("Item 251?")
    write(host, "Mine?")
    [kept] = kept_packs(host)
    room.server.http.delete(f"/v1/packs/{kept['id']}", headers=bearer(kept["pack_token"]))
    host.press("save")
    host.says("editor.deleted")
    host.page.reload()
    host("[value=suit-quiz]").check()
    host.press("packs.write")
    host.press("save")
    host.says("many · 299 questions")
    [kept] = kept_packs(host)
    saved = ok(room.server.http.get(f"/v1/packs/{kept['id']}", headers=bearer(kept["pack_token"])))["questions"]
    assert [each["text"] for each in saved[249:252]] == ["Item 249?", "Mine?", "Item 252?"]
    host.press("packs.earlier")
    host("[aria-label='Delete: many']").click()
    host.press("packs.delete")
    host.says("packs.none")
    host.press("close")
    host.says("forecast.unknown_pack")


def test_a_file_in_doubt_is_read_by_the_columns_and_the_encoding_that_are_chosen(room):
    room.language = "es"
    host = room.set_up("suit-quiz")
    rows = [f"¿Qué año es el {n}?;niño {n};cigüeña {n};león {n};ñu {n}" for n in range(5)]
    send(host, "dudas.csv", "\n".join(rows).encode("mac_roman"))
    host.says("reading.header_missing")
    roles = host(".reading li select")
    for index, role in enumerate(["question", "wrong"]):
        roles.nth(index).select_option(role)
    host.says("reading.column_roles_unusable")
    for index, role in ((2, "answer"), (3, "wrong"), (4, "wrong")):
        roles.nth(index).select_option(role)
    host("[name=encoding]").select_option("CP850")
    expect(host(".pack-forecast .mark")).to_be_visible()
    expect(host(".preview")).not_to_contain_text("¿Qué año")
    host("[name=encoding]").select_option("Macintosh")
    expect(host(".preview")).to_contain_text("¿Qué año")
    expect(host(".pack-forecast .mark")).to_be_visible()
    room.open_table(at_both_sizes(host))
    [kept] = kept_packs(host)  # and not the misreading too
    stored = ok(room.server.http.get(f"/v1/packs/{kept['id']}", headers=bearer(kept["pack_token"])))["questions"]
    assert [each["options"][each["answer"]] for each in stored] == [f"cigüeña {n}" for n in range(5)]


def test_a_lobby_is_told_that_its_pack_is_too_small_and_mends_it(room):
    table = Table(room.server, "bowl-memory", 8, start=False)
    host, phone = room.seat(table, "host"), room.seat(table, "p1")
    host.press("host.options")
    send(host, "things.txt", "\n".join(f"pebble{n}" for n in range(40)).encode())
    host.says("enough for 3 players at most")
    expect(at_both_sizes(host)("dialog .mark")).to_have_count(0)
    host.press("save")
    expect(host(".lobby .warning")).to_contain_text("A table of 8 needs 96 objects")
    at_both_sizes(host).press("host.options")
    host.field("option.objects_per_player").fill("5")
    host.says("enough for 8 players at most")
    host.press("save")
    expect(host(".warning")).to_have_count(0)
    host.press("host.start")
    phone.says("pebble")


def test_a_lesson_takes_the_packs_of_its_key_for_the_class_and_for_one_pupil(room):
    key = room.server.new_key()
    packs = {size: new_pack(room.server, "questions", questions(size), key)["id"] for size in (3, 6, 7)}
    lesson = Lesson(room.server, "suit-quiz", 2, key=key, start=False)
    host = room.seat(lesson, "host").at("lesson-lobby")

    def choose(size):
        host(".shelf .grow", has_text=f"{size} questions").click()
        host.press("save")

    host.press("host.options")
    host.press("packs.earlier")
    host.press("packs.of_key")
    host.field("key.label").fill(key)
    host.press("continue")
    choose(6)
    expect(host("dialog")).to_have_count(0)
    host.press("lesson.class")
    host("dialog li button").first.click()
    host.press("own_questions")
    for size, dialogs in ((3, 3), (7, 1)):
        host.press("packs.earlier")
        choose(size)
        expect(host("dialog .fault")).to_have_count(int(size == 3))
        expect(host("dialog")).to_have_count(dialogs)
    read = lesson.read()
    assert read["options"]["questions"] == packs[6]
    assert [each["settings"] for each in read["players"]] == [{"questions": packs[7]}, None]
    host.press("close")
    at_both_sizes(host)
