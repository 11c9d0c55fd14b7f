"""Making and editing packs from the Python clients."""

import asyncio

import pytest

from parlour_client import ApiError, AsyncClient, Client
from tests.support.pictures import drawing
from tests.support.table import questions


@pytest.mark.spawns
def test_a_pack_gains_a_picture_and_a_stale_copy_is_refused(sqlite_server):
    with Client(sqlite_server.url) as client:
        made = client.create_pack("questions", questions(1), title="Sums", language="fr")
        draft = client.pack(made.id, made.pack_token).to_dict()
        draft["questions"][0]["image"] = image = client.upload_picture(drawing())
        edited = client.update_pack(draft, made.pack_token)
        assert (edited.version, edited.title, edited.questions[0].id) == (2, "Sums", made.questions[0].id)
        with pytest.raises(ApiError, check=lambda error: error.code == "version_conflict"):
            client.update_pack(made)
        table = client.create_session("suit-quiz", ["Ana"], options={"questions": made.id, "questions_per_turn": 1})
        table.host.start()
        assert (seat := table.seats[0]).submit(seat.turn(), {"type": "ready"}).view.question.image == image


def test_a_key_edits_its_pack_from_the_async_client(sqlite_server):
    async def edit():
        async with AsyncClient(sqlite_server.url, key=sqlite_server.new_key()) as client:
            made = await client.create_pack("objects", [{"name": "key"}])
            return await client.update_pack({**await client.pack(made.id), "title": "Keys"})

    assert asyncio.run(edit()).title == "Keys"
