"""Whatever pydantic view a game writes, its turn holds what the contract says."""

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal

import pytest
from pydantic import BaseModel, Field, PlainSerializer, computed_field, create_model, field_serializer

from app.api.app import create_app
from app.engine.model import Model
from app.games.registry import GAMES
from app.server.sessions.listening.turns import encode_view
from tests.fourth_game import BiddingView, LowestNumber
from tests.server.site.test_contract import validator
from tests.support.servers import ThreadServer
from tests.support.table import Table, ok


class Card(Model):
    back: str = "red"


class FaceUp(Card):
    face: str = "secret"


class Computed(Model):
    number: int = 2

    @computed_field
    def double(self) -> int:
        return self.number * 2


class Masked(Model):
    word: str = "secret"

    @field_serializer("word")
    def mask(self, word):
        return "*" * len(word)


class Remembering(Model):
    @cached_property
    def answer(self):
        return "secret"


class Counter(BaseModel):
    count: int = 0


def view(kind, value):
    return create_model("View", __base__=Model, value=(kind, ...))(value=value)


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (view(Annotated[int, Field(serialization_alias="from")], 1), {"from": 1}),
        (view(Annotated[str, Field(exclude=True)], "secret"), {}),
        (view(Annotated[int, PlainSerializer(hex)], 17), {"value": "0x11"}),
        (view(Decimal, Decimal("1.50")), {"value": "1.50"}),
        (view(bytes, b"abc"), {"value": "abc"}),
        (view(timedelta, timedelta(seconds=90)), {"value": "PT1M30S"}),
        (view(Any, datetime(2030, 1, 31, tzinfo=UTC)), {"value": "2030-01-31T00:00:00Z"}),
        (view(dict[tuple[int, int], str], {(1, 2): "x"}), {"value": {"1,2": "x"}}),
        (view(Card | None, FaceUp()), {"value": {"back": "red"}}),
        (view(list[Card], [Card(), FaceUp()]), {"value": [{"back": "red"}] * 2}),
        (view(dict[str, list[Card]], {"p1": [FaceUp()]}), {"value": {"p1": [{"back": "red"}]}}),
        (view(list[Computed], [Computed()]), {"value": [{"number": 2, "double": 4}]}),
        (Computed(), {"number": 2, "double": 4}),
        (Masked(), {"word": "******"}),
    ],
)
def test_a_view_is_written_as_pydantic_writes_it(given, written):
    assert json.loads(encode_view(given)) == written


def test_a_subclass_that_is_defined_after_the_first_turn_keeps_its_secret():
    class Tile(Model):
        back: str = "red"

    class Board(Model):
        tile: Tile

    assert encode_view(Board(tile=Tile())) == b'{"tile":{"back":"red"}}'

    class Turned(Tile):
        face: str = "secret"

    assert encode_view(Board(tile=Turned())) == b'{"tile":{"back":"red"}}'


def test_what_a_view_has_worked_out_for_itself_is_not_shown():
    shown = Remembering()
    assert (shown.answer, encode_view(shown)) == ("secret", b"{}")


def test_a_part_that_can_change_is_written_anew():
    shown = view(Counter, Counter())
    encode_view(shown)
    shown.value.count = 1
    assert json.loads(encode_view(shown)) == {"value": {"count": 1}}


class Player(Model):
    """Named as a shape of the routes is."""

    stake: Decimal = Field(serialization_alias="bet")


class ShowView(BiddingView):
    """Named as another game's view is."""

    kind: Literal["showing"] = "showing"
    card: Card = Card()
    leader: Player = Player(stake=Decimal("1.50"))


class Namesakes(LowestNumber):
    view_types = (ShowView,)

    def view(self, state, viewer, scene):
        return ShowView(past=state.past, own_bid=None)


def test_a_game_may_use_names_that_are_taken(tmp_path):
    with ThreadServer(f"sqlite:///{tmp_path}/parlour.db", games=(*GAMES, Namesakes())) as server:
        turn = Table(server, "lowest-number", [{"name": "Ana"}, {"name": "Ben"}]).turn("p1")
        document = ok(server.http.get("/openapi.json"))
    assert turn["view"]["leader"] == {"bet": "1.50"}
    validator("Turn", document).validate(turn)
    before, after = create_app().openapi()["components"]["schemas"], document["components"]["schemas"]
    for name in ("Player", "ShowView", "Card"):
        assert after[name] == before[name] != after[f"LowestNumber{name}"]
