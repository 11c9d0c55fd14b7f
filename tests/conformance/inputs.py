"""Inputs for any game, drawn from its JSON Schemas, and content in which every text is a marker."""

import hashlib
import re
from functools import cache

from app.content import builtin, packs

MARKER = re.compile(r"zq[a-p]{10}")
ECHO = "echo"  # a text that several players may write


def marker(*purpose):
    digest = hashlib.sha256(repr(purpose).encode()).digest()
    return "zq" + "".join(chr(ord("a") + byte % 16) for byte in digest[:10])


def markers_in(value):
    return set(MARKER.findall(value if isinstance(value, str) else repr(value)))


PACK_IDS = (marker("pack", 1), marker("pack", 2))


@cache
def marked_content(kind, pack_id):
    """The named question packs are small, so that questions repeat, and have two to six options."""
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
def _schema(model):
    return model.model_json_schema()


def draw(model, random, ids):
    """A valid instance of the model. Free text is a fresh marker, and an id is one of `ids`."""
    definitions = _schema(model).get("$defs", {})

    def value(schema, description=""):
        description = schema.get("description", description)
        match schema:
            case {"$ref": reference}:
                return value(definitions[reference.rpartition("/")[2]])
            case {"const": constant}:
                return constant
            case {"enum": choices}:
                return random.choice(choices)
            case {"anyOf": choices}:
                return value(random.choice(choices), description)
            case {"type": "object"}:
                fields, required = schema["properties"].items(), schema.get("required", ())
                return {name: value(each) for name, each in fields if name in required or random.random() < 0.6}
            case {"type": "array"}:
                return [value(schema["items"]) for _ in range(schema.get("minItems", 0) + random.randint(0, 1))]
            case {"type": "boolean"}:
                return random.random() < 0.5
            case {"type": "integer" | "number"}:
                lowest = int(schema.get("minimum", 0))
                return random.randint(lowest, int(min(schema.get("maximum", 100), lowest + 100)))
            case {"type": "string", "pattern": pattern}:  # the description may name special values
                known = [*ids, *re.findall(r"`(\w+)`", description), "/picture"]
                return random.choice([each for each in known if re.search(pattern, each)] or ["none"])
            case {"type": "string"}:
                return ECHO if random.random() < 0.3 else marker(random.random())
        return None

    while True:
        try:
            return model.model_validate(value(_schema(model)))
        except ValueError:  # a rule that the schema does not state, such as that two traits differ
            continue
