"""Put messages into a reader's language, from the server's `reasons.toml` or from a game's own text."""

import gettext
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from string import Formatter
from typing import Any, NamedTuple

from app.content.languages import DEFAULT_LANGUAGE, accepted_language
from app.content.wording import wording
from app.engine.messages import Explanation, Message, is_list
from app.plugins.files import package_text

GENERAL_WARNING = "warning"
"""The reason of a warning that is a plain sentence."""


class Translator(NamedTuple):
    language: str = DEFAULT_LANGUAGE
    package: str | None = None
    """That of the game whose reasons are looked up before the server's."""

    @classmethod
    def accepting(cls, accept_language: str) -> "Translator":
        return cls(accepted_language(accept_language))

    def for_game(self, package: str | None) -> "Translator":
        return self._replace(package=package)

    def explain(self, message: Message) -> Explanation:
        """Translate a message. It stays English if it has no translation, or one that its parameters do not fit."""
        detail, language = str(message), DEFAULT_LANGUAGE
        if self.language != DEFAULT_LANGUAGE and (template := self._template(message.reason)):
            with suppress(LookupError, ValueError, TypeError, AttributeError):
                filled = _TemplateFormatter(self).vformat(template, (), message.params)
                detail, language = "".join((*map(self.text, message.lead), filled)), self.language
        return Explanation(reason=message.reason, params=message.flat_params(), detail=detail, language=language)

    def explain_warning(self, sentence: str) -> Explanation:
        return self.explain(Message.of(sentence, GENERAL_WARNING))

    def text(self, sentence: str) -> str:
        return self.explain(sentence).detail if isinstance(sentence, Message) else sentence

    def _template(self, reason: str) -> str | None:
        own, english = (
            package_text(self.package, each).reasons.get(reason) for each in (self.language, DEFAULT_LANGUAGE)
        )
        if own != english:  # which fills any gap in a game's text
            return own
        servers: dict[str, str] = wording("reasons", self.language).get("reasons", {})
        return servers.get(reason)


ENGLISH = Translator()


class _TemplateFormatter(Formatter):
    """Fills a translation. `{count:pista|pistas}` picks a plural form, and `{kind:term}` translates a value."""

    def __init__(self, translator: Translator) -> None:
        self._translator = translator
        self._terms: dict[str, str] = wording("reasons", translator.language).get("terms", {})

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            forms = format_spec.split("|")
            count = len(value) if is_list(value) else int(value)
            return forms[min(_plural_rule(self._translator.language)(count), len(forms) - 1)]
        if is_list(value):
            return ", ".join(self.format_field(each, format_spec) for each in value) or self._terms.get("none", "-")
        if format_spec == "term":
            return self._terms.get(value, str(value))
        return format(self._translator.text(value) if isinstance(value, Message) else value, format_spec)


@cache
def _plural_rule(language: str) -> Callable[[int], int]:
    """Return the function from a count to the index of its form, which the language's file gives as gettext does."""
    return gettext.c2py(wording("reasons", language).get("plural", "n != 1"))
