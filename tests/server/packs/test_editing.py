"""Editing a pack: versions, the ids of questions, and what sessions keep."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from app.content.packs import MAX_ITEMS
from tests.support.pictures import upload
from tests.support.table import Table, bearer, fresh_key, new_pack, ok, questions, refused


def read(server, pack):
    return ok(server.http.get(f"/v1/packs/{pack['id']}", headers=bearer(pack["pack_token"])))


def put(server, pack, headers=None, **fields):
    body = {"kind": pack["kind"], "version": pack["version"], **fields}
    return server.http.put(f"/v1/packs/{pack['id']}", json=body, headers=bearer(pack["pack_token"]) | (headers or {}))


def ids(pack):
    return [each["id"] for each in pack["questions"]]


def test_a_pack_is_sent_back_as_it_was_read_and_a_stale_edit_changes_nothing(server):
    pack = new_pack(server, "questions", questions())
    body = read(server, pack) | {"title": "Les planètes", "language": "fr"}
    body["questions"][0] |= {"text": "Où ?", "explanation": "Ici.", "image": upload(server), "tags": ["ciel"]}
    edited = ok(put(server, pack, **body))
    assert edited == read(server, pack) == body | {"version": 2}
    problem = refused(put(server, pack, questions=questions(9)), 409, "version_conflict")
    assert (problem["params"], read(server, pack)) == ({"version": 2}, edited)
    longer = ok(put(server, pack, version=2, questions=questions(9)))
    assert (longer["version"], longer["size"], longer["title"], longer["language"]) == (3, 9, "Les planètes", "fr")


def test_of_racing_edits_one_wins_and_its_retry_succeeds(server):
    pack, keys = new_pack(server, "questions", questions()), [fresh_key() for _ in range(4)]

    def edit(number):
        return put(server, pack, keys[number], questions=questions(1 + number))

    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(edit, range(4)))
    statuses = [each.status_code for each in replies]
    assert sorted(statuses) == [200, 409, 409, 409]
    winner = statuses.index(200)
    assert ok(edit(winner)) == replies[winner].json() == read(server, pack)


def test_a_question_keeps_its_id_through_edits(sqlite_server):
    given = [*questions(4), questions(1)[0]]
    given[1]["id"] = "mine"
    pack = new_pack(sqlite_server, "questions", given)
    first, mine, third, fourth, twin = ids(pack)
    assert (mine, len({*ids(pack)})) == ("mine", 5)
    reworded = pack["questions"][2] | {"text": "Reworded?"}
    without_ids = [questions(2)[1], questions(4)[3] | {"options": ["a", "b"]}, questions(3)[2], questions(9)[8]]
    *kept, old_wording, new = ids(ok(put(sqlite_server, pack, questions=[reworded, *without_ids])))
    assert kept == [third, mine, fourth]
    assert len({old_wording, new} - {first, mine, third, fourth, twin}) == 2


@pytest.mark.parametrize(
    ("change", "field", "reason"),
    [
        ({"questions": [each | {"id": "same"} for each in questions()]}, "questions", "items_repeated"),
        ({"questions": [questions()[0] | {"image": "/v1/media/gone"}]}, "questions.0.image", "unknown_picture"),
        ({"questions": [questions()[0] | {"image": "https://a.example/a.png"}]}, "questions.0.image", None),
        ({"questions": questions(), "language": "French"}, "language", "not_a_language_tag"),
        ({"kind": "objects", "objects": [{"name": "key"}]}, "kind", "pack_kind_fixed"),
        ({"questions": questions(), "version": None}, "version", None),
    ],
)
def test_a_bad_edit_names_its_field(sqlite_server, change, field, reason):
    pack = new_pack(sqlite_server, "questions", questions())
    problem = refused(put(sqlite_server, pack, **change), 422, "invalid_request")
    assert (problem["errors"][0]["field"], problem["reason"]) == (field, reason or problem["reason"])
    assert read(sqlite_server, pack)["version"] == 1


def test_words_and_objects_are_edited_too_but_only_in_the_judge_s_languages(sqlite_server):
    things = new_pack(sqlite_server, "objects", [{"name": "key", "image": "/elsewhere/key.png"}])
    pictured = [{"name": "key", "traits": [], "aliases": [], "image": upload(sqlite_server)}]
    assert ok(put(sqlite_server, things, objects=pictured))["objects"] == pictured
    words = new_pack(sqlite_server, "words", [f"word{n}" for n in range(65)])
    refused(put(sqlite_server, words, words=words["words"], language="fr"), 422, "invalid_request")
    assert ok(put(sqlite_server, words, words=[*words["words"], "more"]))["size"] == 66


def test_a_session_keeps_what_it_was_dealt_and_the_next_has_the_edit(server):
    pack = new_pack(server, "questions", questions())
    before = Table(server, "suit-quiz", 1, options={"questions": pack["id"]})
    ok(put(server, pack, questions=[each | {"text": "Edited?"} for each in pack["questions"]]))
    after = Table(server, "suit-quiz", 1, options={"questions": pack["id"]})
    assert before.move("p1", "ready")["view"]["question"]["text"].startswith("Question")
    assert after.move("p1", "ready")["view"]["question"]["text"] == "Edited?"


def test_the_largest_pack_with_every_field_can_be_edited(sqlite_server):
    pack = new_pack(sqlite_server, "questions", questions())
    extras = {"keep_order": True, "explanation": "So. " * 40, "image": upload(sqlite_server), "image_alt": "A square"}
    full = [each | extras | {"id": str(n), "tags": ["a", "b"]} for n, each in enumerate(questions(MAX_ITEMS))]
    assert ok(put(sqlite_server, pack, questions=full))["size"] == MAX_ITEMS


def test_a_page_on_another_origin_may_edit(sqlite_server):
    asked = {"Origin": "https://school.example", "Access-Control-Request-Method": "PUT"}
    assert sqlite_server.http.options("/v1/packs/any", headers=asked).status_code == 200


def test_a_file_of_questions_may_be_in_any_language_and_one_of_words_may_not(sqlite_server):
    def preview(file, **params):
        return sqlite_server.http.post("/v1/packs/import", content=file, params={"dry_run": True, **params})

    assert ok(preview("Où ?\nA. Ici\nB. Là\nANSWER: A\n", language="fr"))["language"] == "fr"
    assert ok(preview("El sol es una estrella. {T}", language="es-MX"))["questions"][0]["options"][0] == "Verdadero"
    words = "\n".join(f"mot{n}" for n in range(13))
    assert refused(preview(words, kind="words", language="fr"), 422, "invalid_request")["reason"] == "not_one_of"
