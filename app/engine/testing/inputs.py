"""Draw inputs for any game from its JSON Schemas, and make content in which every text is a marker."""

import hashlib
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from random import Random
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import astuple
from pydantic import BaseModel
from pydantic_core import to_json

from app.content import builtin, packs

ModelT = TypeVar("ModelT", bound=BaseModel)
_TRIES = 1000
MARKER = re.compile(r"zq[a-p]{10}")
ECHO = "echo"  # a text that several players may write


def marker(*purpose: object) -> str:
    """Return a word that no game would write, so that it can be traced to wherever it leaks."""
    digest = hashlib.sha256(repr(purpose).encode()).digest()
    return "zq" + "".join(chr(ord("a") + byte % 16) for byte in digest[:10])


def _opened(value: object) -> object:
    return astuple(value) if isinstance(value, Struct) else repr(value)


def markers_in(value: object) -> set[str]:
    """Find the texts of packs and of players that a value holds. In random play, each is a marker."""
    return set(MARKER.findall(to_json(value, fallback=_opened).decode()))


PACK_IDS = (marker("pack", 1), marker("pack", 2))


@cache
def marked_content(kind: str, pack_id: str | None) -> packs.Content:
    """Return a pack of markers. Named question packs are small, so that questions repeat."""
    texts = [marker(kind, pack_id, number) for number in range(150)]
    match kind:
        case "words":
            return packs.Words(words=texts)
        case "objects":
            return packs.Objects(objects=[packs.PackObject(name=text, traits=["red"]) for text in texts])
        case "catalogue":
            colours = [[packs.CatalogueTrait(key=each, text=each) for each in ("red", "blue")]]
            return packs.Catalogue(objects=[packs.CatalogueObject(key=t, name=t, choices=colours) for t in texts])
        case "questions":
            questions = [
                packs.Question(text=text, options=[marker(text, n) for n in range(2 + place % 5)], answer=place % 2)
                for place, text in enumerate(texts[:8] if pack_id else texts)
            ]
            return packs.Questions(questions=questions)
    return builtin.content(kind, "en")


@cache
def _schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def draw(model: type[ModelT], random: Random, ids: Sequence[str]) -> ModelT:
    """Draw a valid instance of the model. Free text is a fresh marker, and an id is one of `ids`."""
    definitions = _schema(model).get("$defs", {})

    def value(schema: dict[str, Any], description: str = "") -> Any:
        description = schema.get("description", description)
        match schema:
            case {"$ref": reference}:
                return value(definitions[reference.rpartition("/")[2]])
            case {"const": constant}:
                return constant
            case {"enum": choices}:
                return random.choice(choices)
            case {"anyOf": choices} | {"oneOf": choices}:
                return value(random.choice(choices), description)
            case {"type": "object"}:
                fields, required = schema.get("properties", {}).items(), schema.get("required", ())
                return {name: value(each) for name, each in fields if name in required or random.random() < 0.6}
            case {"prefixItems": items}:
                return [value(each) for each in items]
            case {"type": "array"}:
                return [value(schema["items"]) for _ in range(schema.get("minItems", 0) + random.randint(0, 1))]
            case {"type": "boolean"}:
                return random.random() < 0.5
            case {"type": "integer" | "number"}:
                lowest = math.ceil(schema.get("minimum", schema.get("exclusiveMinimum", -1) + 1))
                return random.randint(lowest, int(min(schema.get("maximum", math.inf), lowest + 100)))
            case {"type": "string", "pattern": pattern}:  # the description may name special values
                known = [*ids, *re.findall(r"`(\w+)`", description), *schema.get("examples", ()), "/picture"]
                return random.choice([each for each in known if re.search(pattern, each)] or ["none"])
            case {"type": "string", "examples": examples} if random.random() < 0.5:
                return random.choice(examples)
            case {"type": "string"}:
                return ECHO if random.random() < 0.3 else marker(random.random())
        return None

    for _ in range(_TRIES):
        with suppress(ValueError):  # a rule that the schema does not state, such as that two traits differ
            return model.model_validate(value(_schema(model)))
    raise AssertionError(f"no valid {model.__name__} could be drawn; give its text fields `Field(examples=...)`")
