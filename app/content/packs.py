"""The content that a game can be dealt: words, questions and objects."""

import re
from collections.abc import Iterable, Sequence
from operator import not_
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from app.content.question_ids import question_ids
from app.engine.examples import example
from app.engine.messages import Message
from app.engine.model import Input, Model
from app.engine.text import Id, Line, Prose, Title, Word, clean, cleaned, fold

MIN_WORDS = 13
MAX_ITEMS = 5000
MAX_TAGS = 20
MAX_ALT = 500
MEDIA_PATH = "/v1/media/"
_MEDIA_ID = re.compile(rf"{MEDIA_PATH}(med_[0-9a-f]{{32}})$")
_EXAMPLE_WORDS = """\
anchor apple arrow badge bakery balloon barrel beach bell bicycle blanket bread bridge broom button cactus
camel candle castle cave cherry clock cloud compass crown desert drum eagle feather forest fountain garden glove hammer
harbour honey island kettle kite ladder lemon lighthouse magnet mirror moon needle ocean otter pencil piano pillow
pirate rainbow river rocket saddle shadow snail spoon tent tiger tower umbrella violin whistle"""


def _filled(text: str) -> str:
    if not (text := clean(text)):
        raise ValueError(Message("must not be blank", reason="blank"))
    return text


def _none_if_empty(text: str) -> str | None:
    return text or None


def _each_once(tags: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for tag in tags:
        first.setdefault(fold(tag), tag)
    return list(first.values())


def _refuse_repeats(keys: Iterable[object], what: str) -> None:
    first_seen: dict[object, int] = {}
    for index, key in enumerate(keys):
        if first_seen.setdefault(key, index) != index:
            raise ValueError(
                Message(
                    "{items} {first} and {second} (counting from 0) are the same; remove one",
                    reason="items_repeated",
                    items=what,
                    first=first_seen[key],
                    second=index,
                )
            )


QuestionText = Annotated[str, StringConstraints(min_length=1, max_length=2000), cleaned(_filled, 2000)]
OptionText = Annotated[str, StringConstraints(min_length=1, max_length=500), cleaned(_filled, 500)]
ImageAddress = Annotated[
    str,
    StringConstraints(max_length=2000, pattern=r"^(https?://|/|data:image/)[^\x00-\x20\x7f]+$"),
]
MediaAddress = Annotated[str, StringConstraints(max_length=100, pattern=rf"^{MEDIA_PATH}[A-Za-z0-9_-]+$")]
ExplanationText = Annotated[Prose, AfterValidator(_none_if_empty)]
AltText = Annotated[str, StringConstraints(max_length=MAX_ALT), cleaned(clean, MAX_ALT), AfterValidator(_none_if_empty)]
Tags = Annotated[list[Title], Field(max_length=MAX_TAGS), AfterValidator(_each_once)]


class Question(Input):
    """A multiple-choice question with one right option. Formulas are LaTeX, between `\\(` and `\\)` or two `$$`."""

    model_config = example(
        text="Which planet is the largest?", options=["Venus", "Mars", "Jupiter", "Saturn"], answer=2
    )

    text: QuestionText
    options: list[OptionText] = Field(min_length=2, max_length=6)
    """Four is the rule. With more, the right one and three others are dealt."""
    answer: int = Field(ge=0, le=5)
    """The index of the right option, from 0."""
    keep_order: bool = False
    """Never shuffle the options, as for "all of the above"."""
    # These are left out of the JSON where they are empty, so a pack without them keeps its digest.
    id: Id | None = Field(default=None, exclude_if=not_)
    """Names the question in results. The server gives one where there is none. Send it back with an edit."""
    explanation: ExplanationText | None = Field(default=None, exclude_if=not_)
    """Why the answer is right. It is shown only where the answer is."""
    image: MediaAddress | None = Field(default=None, exclude_if=not_)
    """The `url` that `POST /v1/media` gave."""
    image_alt: AltText | None = Field(default=None, exclude_if=not_)
    """What the picture shows, for those who cannot see it. It must not give the answer away."""
    tags: Tags = Field(default_factory=list, exclude_if=not_)
    """Topics, by which the option `tags` picks questions. Case does not count. No turn shows them."""

    @model_validator(mode="after")
    def _has_one_right_option(self) -> Self:
        if self.answer >= len(self.options):
            raise ValueError(
                Message(
                    "answer must be an index into options, from 0 to {last}",
                    reason="answer_out_of_range",
                    last=len(self.options) - 1,
                )
            )
        if self.options.count(self.options[self.answer]) > 1:
            raise ValueError(Message("the right option is listed twice; remove one", reason="right_option_repeated"))
        return self


class PackObject(Input):
    """An object for the memory game."""

    model_config = example(name="button", traits=["green", "small"])

    name: Line
    traits: list[Word] = Field(default_factory=list, max_length=6)
    """Each is worth a point when it is written with the object."""
    aliases: list[Line] = Field(default_factory=list, max_length=12)
    """Other names that count."""
    image: ImageAddress | None = None
    """The `url` that `POST /v1/media` gave, or the address of a picture that is kept elsewhere."""

    @field_validator("traits")
    @classmethod
    def _traits_differ(cls, traits: list[str]) -> list[str]:
        _refuse_repeats(map(fold, traits), "traits")
        return traits


def identity(name: str, traits: Iterable[str]) -> tuple[str, frozenset[str]]:
    """Return the key by which two objects are the same: their folded name and traits."""
    return fold(name), frozenset(map(fold, traits))


class Words(Input):
    """Words for the cards of the word game."""

    model_config = example(words=_EXAMPLE_WORDS.split())

    kind: Literal["words"] = "words"
    words: list[Word] = Field(min_length=1, max_length=MAX_ITEMS)

    @field_validator("words")
    @classmethod
    def _words_differ(cls, words: list[str]) -> list[str]:
        _refuse_repeats(map(fold, words), "words")
        return words

    def outline(self) -> dict[str, int]:
        return {"size": len(self.words)}


class Questions(Input):
    """Questions for the quiz."""

    kind: Literal["questions"] = "questions"
    questions: list[Question] = Field(min_length=1, max_length=MAX_ITEMS)

    @field_validator("questions")
    @classmethod
    def _ids_differ(cls, questions: list[Question]) -> list[Question]:
        _refuse_repeats((each.id or place for place, each in enumerate(questions)), "ids")
        return questions

    def with_ids(self, earlier: Sequence[Question] = ()) -> "Questions":
        """Give every question an id. One that has none takes that of its like among the `earlier` ones."""
        if all(each.id for each in self.questions):
            return self
        pairs = zip(self.questions, question_ids(self.questions, earlier), strict=True)
        return Questions.model_construct(questions=[each.model_copy(update={"id": id_}) for each, id_ in pairs])

    def tagged(self, tags: Iterable[str]) -> "Questions":
        """Keep the questions that have any of these tags. There may be none."""
        wanted = set(map(fold, tags))
        found = [each for each in self.questions if not wanted.isdisjoint(map(fold, each.tags))]
        return Questions.model_construct(questions=found)

    def outline(self) -> dict[str, int]:
        """Count the questions, and as `short` those with fewer than four options."""
        return {"size": len(self.questions), "short": sum(len(each.options) < 4 for each in self.questions)}


class Objects(Input):
    """Objects for the table of the memory game."""

    kind: Literal["objects"] = "objects"
    objects: list[PackObject] = Field(min_length=1, max_length=MAX_ITEMS)

    @field_validator("objects")
    @classmethod
    def _objects_differ(cls, objects: list[PackObject]) -> list[PackObject]:
        _refuse_repeats((identity(each.name, each.traits) for each in objects), "objects")
        return objects

    def outline(self) -> dict[str, int]:
        return {"size": len(self.objects)}


class CatalogueTrait(Model):
    """A trait, written to agree with the name of its object."""

    model_config = example(key="green", text="green")

    key: str
    text: str


class CatalogueObject(Model):
    """A built-in object. It is dealt with one trait from each of its two or three lists of `choices`."""

    model_config = example(key="button", name="button")

    key: str
    name: str
    choices: list[list[CatalogueTrait]]


class Catalogue(Model):
    """The built-in objects of one language."""

    kind: Literal["catalogue"] = "catalogue"
    objects: list[CatalogueObject]

    def outline(self) -> dict[str, int]:
        return {"size": len(self.objects)}


class Phrases(Model):
    """The names and sentences that the games show, in one language, by topic and then by key."""

    model_config = example(topics={"suits": {"oros": "coins"}})

    kind: Literal["phrases"] = "phrases"
    topics: dict[str, dict[str, str]]

    def outline(self) -> dict[str, int]:
        return {"size": len(self.topics)}


Content = Annotated[Words | Questions | Objects | Catalogue | Phrases, Field(discriminator="kind")]


def with_ids(content: Content, earlier: Content | None = None) -> Content:
    """Give questions their ids, in keeping with an `earlier` version of their pack. Other content has none."""
    if not isinstance(content, Questions):
        return content
    return content.with_ids(earlier.with_ids().questions if isinstance(earlier, Questions) else ())


def media_id(image: str | None) -> str | None:
    """Return the id of the uploaded picture that an address names, if it names one."""
    return found[1] if image and (found := _MEDIA_ID.search(image)) else None


def pictures_of(action: object) -> Objects | None:
    """Return content that shows just the uploaded pictures of the `objects` that a move brings, if it has any."""
    if not isinstance(brought := vars(action).get("objects"), list):  # a model is slow to say that it lacks a field
        return None
    objects = [each for each in brought if isinstance(each, PackObject)]
    ids = sorted({found for each in objects if (found := media_id(each.image))})
    return Objects(objects=[PackObject(name=each, image=MEDIA_PATH + each) for each in ids]) if ids else None


def media_ids(content: Content) -> frozenset[str]:
    """Return the ids of the uploaded pictures that content shows."""
    items = getattr(content, content.kind) if isinstance(content, Questions | Objects) else ()
    return frozenset(filter(None, (media_id(each.image) for each in items)))
