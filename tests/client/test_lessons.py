"""A lesson through the Python clients."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import app.client
import parlour_client
from parlour_client import ApiError, AsyncClient, AsyncLesson, Lesson
from tests.support.table import questions


def agent(turn):
    if "answer" in turn.actions:
        return {"type": "answer", "option": [each[:5] for each in turn.view.question.options].index("right")}
    return {"type": "stand" if "stand" in turn.actions else "ready"}


def quiz(client):
    pack = {"kind": "questions", "language": "en", "title": "Bank", "questions": questions(20)}
    return {"questions": client.request("POST", "/v1/packs", json=pack)["id"]}


@pytest.mark.parametrize("module", [parlour_client, app.client], ids=lambda module: module.__name__)
def test_a_teacher_and_pupils_go_from_a_roster_to_a_gradebook(sqlite_server, module):
    with module.Client(sqlite_server.url) as client, ThreadPoolExecutor(1) as pool:
        lesson = module.Lesson.create(client, "suit-quiz", ["Ana"], options=quiz(client), attempts=2)
        bo = lesson.add_player("Bo", external_id="17")
        ana = client.seat(lesson.tokens["p1"])
        waiting = pool.submit(ana.play, agent)
        assert [table.players for table in lesson.start().tables] == [["p1"]]
        assert waiting.result(30).rows[0].correct == 5
        assert (lesson.pause().status, lesson.resume().status) == ("paused", "playing")

        own = Lesson(client, lesson.id, ana.token)
        assert own.start_attempt("p1").id == client.seat(ana.token).session_id
        with pytest.raises(ApiError, match="host"):
            own.finish()
        assert lesson.update_player(bo, percent_override=50).percent == 50
        assert lesson.update(title="Tuesday").title == "Tuesday"
        lesson.finish()
        assert [each.status for each in lesson.progress()] == ["finished"]
        assert [(row.external_id, row.percent) for row in lesson.results().rows] == [(None, 100), ("17", 50)]
        assert b"Bo" in lesson.download("csv")
        assert client.seat(lesson.replace_token(bo)).player_id == bo
        lesson.remove_player(bo)
        assert lesson.next_round(seat="all").tables[-1].players == ["p1"]
        lesson.delete()
        with pytest.raises(ApiError):
            lesson.describe()


def test_a_seat_that_is_to_be_claimed_has_no_token_until_the_host_makes_one(sqlite_server):
    with parlour_client.Client(sqlite_server.url) as client:
        lesson = Lesson.create(client, "suit-quiz", ["Ana"], claiming=True)
        bo = lesson.add_player("Bo")
        assert lesson.tokens == {}
        assert client.seat(lesson.replace_token(bo)).player_id == bo


def test_the_async_twin_has_the_same_methods_and_plays(sqlite_server):
    assert {*dir(AsyncLesson)} == {*dir(Lesson)}
    with parlour_client.Client(sqlite_server.url) as blocking:
        options = quiz(blocking)

    async def teach():
        async with AsyncClient(sqlite_server.url) as client:
            lesson = await AsyncLesson.create(client, "suit-quiz", ["Ana", "Bo"], options=options)
            seats = [await client.seat(token) for token in lesson.tokens.values()]
            await asyncio.gather(lesson.start(), *(seat.play(agent) for seat in seats))
            return [each.status async for each in lesson.progress()], await lesson.results()

    statuses, results = asyncio.run(teach())
    assert (statuses, [row.percent for row in results.rows]) == (["finished"], [100, 100])
