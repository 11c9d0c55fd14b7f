"""The language of a reply, chosen by `Accept-Language`."""

from collections.abc import Iterable, Mapping
from typing import Any

from fastapi import Request, Response

from app.plugins.translations import Translator

_LANGUAGE = "parlour.language"


def translator_for(scope: Mapping[str, Any]) -> Translator:
    wishes = b",".join(value for name, value in scope.get("headers", ()) if name == b"accept-language")
    return Translator.accepting(wishes.decode("latin-1"))


def reply_translator(request: Request) -> Translator:
    """Give the translator of a route's reply, and note its language for `declare_noted_language`."""
    translator = translator_for(request.scope)
    request.scope[_LANGUAGE] = translator.language
    return translator


def declare_languages(response: Response, languages: Iterable[str]) -> Response:
    response.headers["Content-Language"] = ", ".join(dict.fromkeys(languages))
    response.headers.add_vary_header("Accept-Language")
    return response


def declare_noted_language(request: Request, response: Response) -> Response:
    if _LANGUAGE in request.scope and "Content-Language" not in response.headers:
        declare_languages(response, [request.scope[_LANGUAGE]])
    return response
