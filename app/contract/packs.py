"""Packs: your own words, questions or objects."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, RootModel, field_validator

from app.content.languages import DEFAULT_LANGUAGE
from app.content.packs import MAX_ITEMS, MIN_WORDS, Objects, PackObject, Question, Questions, Words
from app.contract import samples
from app.contract.common import AnyLanguage, GivenLanguage, Page, Sparse
from app.contract.times import Timestamp
from app.engine.examples import example
from app.engine.messages import Message
from app.engine.model import Input, Model
from app.engine.text import Title, Word, refuse_blank

PackKind = Literal["words", "questions", "objects"]


def _refuse_blank_in(place: int, *texts: str) -> None:
    try:
        for text in texts:
            refuse_blank(text)
    except ValueError:
        raise ValueError(
            Message("item {index} (counting from 0) has text that is blank", reason="blank_item", index=place)
        ) from None


class _Labelled(Input):
    language: GivenLanguage = DEFAULT_LANGUAGE
    title: Title = "Untitled"


class WordsPackCreate(_Labelled, Words):
    """A new pack of 13 or more words."""

    words: list[Word] = Field(min_length=MIN_WORDS, max_length=MAX_ITEMS)  # one table's share of it may be shorter

    @field_validator("words")
    @classmethod
    def _words_show(cls, words: list[str]) -> list[str]:
        for place, word in enumerate(words):
            _refuse_blank_in(place, word)
        return words


class QuestionsPackCreate(_Labelled, Questions):
    """A new pack of questions. By default a session needs five or more."""

    language: AnyLanguage = DEFAULT_LANGUAGE
    """Any language, as a tag such as `fr` or `pt-BR`. A session in any of the server's languages can use it."""


class ObjectsPackCreate(_Labelled, Objects):
    """A new pack of objects. By default a session needs twelve for each player."""

    @field_validator("objects")
    @classmethod
    def _objects_show(cls, objects: list[PackObject]) -> list[PackObject]:
        for place, each in enumerate(objects):
            _refuse_blank_in(place, each.name, *each.traits, *each.aliases)
        return objects


class PackCreate(
    RootModel[Annotated[WordsPackCreate | QuestionsPackCreate | ObjectsPackCreate, Field(discriminator="kind")]]
):
    """A new pack."""


class _Edit(Input):
    model_config = example(version=1)

    version: int = Field(ge=0)
    """The `version` of the pack as you read it. If it has been edited since, the reply is 409 `version_conflict`."""
    id: str | None = None
    """Ignored, so that a pack can be sent back as it was read."""
    size: int | None = None
    """Ignored, as `id` is."""
    created_at: str | None = None
    """Ignored, as `id` is."""


class WordsPackUpdate(_Edit, WordsPackCreate):
    """All the words that a pack is to have."""


class QuestionsPackUpdate(_Edit, QuestionsPackCreate):
    """All the questions that a pack is to have."""


class ObjectsPackUpdate(_Edit, ObjectsPackCreate):
    """All the objects that a pack is to have."""


class PackUpdate(
    RootModel[Annotated[WordsPackUpdate | QuestionsPackUpdate | ObjectsPackUpdate, Field(discriminator="kind")]]
):
    """A pack's new content. Its `kind` cannot change. A `title` or a `language` that is left out stays as it is."""

    as_large_as_a_file: ClassVar[bool] = True  # whatever was imported can be edited


class PackSummary(Sparse):
    """A pack, without its content."""

    model_config = example(id=samples.PACK_ID, kind="questions", language="en", title="The solar system", version=1)

    id: str
    """Whoever knows it can deal from the pack, unless the pack is a key's. Keep it from players."""
    kind: PackKind
    language: str
    title: str
    size: int
    """The number of its words, questions or objects."""
    created_at: Timestamp
    version: int = 1
    """It rises with each edit. Send it back when you edit the pack."""


class Pack(PackSummary):
    """A pack. Its content is in the field that `kind` names."""

    model_config = example(questions=[Question])

    words: list[str] | None = None
    questions: list[Question] | None = None
    objects: list[PackObject] | None = None


class PackCreated(Pack):
    """A new pack, with the token that reads, edits and deletes it. The token is shown only here."""

    model_config = example(pack_token="pack_EXAMPLE")

    pack_token: str


class PackPage(Page[PackSummary]):
    """A key's packs, oldest first."""


class Media(Model):
    """A picture that has been stored. It is purged once nothing has used it for a day."""

    model_config = example(url=samples.MEDIA_URL)

    url: str
    """Its path on this server, for the `image` of a question or an object."""
