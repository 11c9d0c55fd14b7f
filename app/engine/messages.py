"""Sentences that name their rule, so that a program can branch on them and the server can translate them."""

from collections.abc import Mapping
from typing import Any

from app.engine.examples import example
from app.engine.model import Model

Params = dict[str, Any]


class Message(str):
    """An English sentence, with the stable `reason` that names it and the `params` that filled its braces.

    It is a string, so it goes wherever a sentence does: among a game's warnings, or in a validator's `ValueError`.
    Whoever is shown the sentence is shown its parameters, so they must hold no secret.
    """

    reason: str
    params: Params
    lead: tuple[str, ...] = ()
    """What it starts with, where `led_by` made it."""

    def __new__(cls, template: str, /, *, reason: str, **params: Any) -> "Message":
        listed = {name: ", ".join(map(str, each)) or "none" for name, each in params.items() if is_list(each)}
        return cls.verbatim(template.format_map(params | listed), reason, params)

    @classmethod
    def verbatim(cls, text: str, reason: str, params: Mapping[str, Any] | None = None) -> "Message":
        """Make a message of a sentence that is already written, whose braces are only text."""
        message = str.__new__(cls, text)
        message.reason, message.params = reason, dict(params or {})
        return message

    @classmethod
    def of(cls, sentence: str, general_reason: str) -> "Message":
        """Return a message as it is, and give a plain sentence the general reason."""
        return sentence if isinstance(sentence, Message) else cls.verbatim(sentence, general_reason)

    def led_by(self, *lead: str) -> "Message":
        """Put words in front, such as a place in a file. The reason stays, and each piece is translated apart."""
        message = Message.verbatim("".join((*lead, self)), self.reason, self.params)
        message.lead = (*lead, *self.lead)
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message.verbatim, (str(self), self.reason), vars(self)

    def flat_params(self) -> Params:
        """Return the parameters as strings, numbers and lists. A message among them gives its reason and its own."""
        inner = [each.flat_params() for each in (*self.lead, *self.params.values()) if isinstance(each, Message)]
        inherited = {name: value for params in inner for name, value in params.items()}
        return inherited | {
            name: [*map(_scalar, each)] if is_list(each) else _scalar(each) for name, each in self.params.items()
        }


class Explanation(Model):
    """A sentence in the reader's language, with the reason that names it."""

    model_config = example(
        reason="short_questions",
        params={"count": 2},
        detail="Questions with fewer than four options are played as they are. There are 2.",
        language="en",
    )

    reason: str
    """The stable name of the rule or the warning. Expect new ones."""
    params: dict[str, Any]
    """The values in the sentence, by name: strings, numbers and lists of them."""
    detail: str
    """In the language of `Accept-Language`, or in English where there is no translation."""
    language: str
    """The language that `detail` is in."""


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def _scalar(value: Any) -> Any:
    if isinstance(value, Message):
        return value.reason
    return value if type(value) in (int, float) else str(value)
