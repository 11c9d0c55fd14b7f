"""Write the JavaScript SDK's types of turns, actions and sessions from the contract. `make openapi` runs it.

A general generator will not do. The contract's unions and enums are open, and TypeScript narrows only those that are
closed, so here each has its known members alone.
"""

import json
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

ROOT = Path(__file__).parents[1]
TARGET = ROOT / "clients" / "javascript" / "contract.d.ts"
_WANTED = (
    *("Session", "SessionCreate", "SessionCreated", "Scores", "JoinPreview", "JoinRequest", "Seat", "Me", "Problem"),
    *("LessonCreate", "LessonCreated", "LessonUpdate", "LessonStart", "RoundCreate", "LessonResults"),
    *("LessonPlayerCreate", "LessonPlayerUpdate", "AttemptCreate", "LessonCheck", "Roster", "GameInfo"),
    *("Pack", "PackCreate", "PackCreated"),
)
_RENAMED = {"Seat": "SeatGrant", "Lesson": "LessonDescription"}  # the SDK has classes of those names
_PRIMITIVES = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}
_HEAD = """\
// Written by `make openapi`, from openapi/openapi.json.

/** The games, by id. To add a plug-in's, merge it into this interface. */
export interface Games {{
{games}
}}

/** A caller's turn. Tell turns apart by `game`, and then by `view.kind`. */
export type Turn<Game extends keyof Games = keyof Games> = Games[Game]["turn"];

/** A move. Tell actions apart by `type`. */
export type Action<Game extends keyof Games = keyof Games> = Games[Game]["action"];
"""


def _name(reference: str) -> str:
    return reference.rpartition("/")[2]


def _known_members(union: Schema) -> dict[str, str]:
    """Give each member's name by its tag, without the fallback."""
    mapping = union["discriminator"]["mapping"]
    fallback = _name(union.get("x-fallback", ""))
    return {tag: _name(reference) for tag, reference in mapping.items() if _name(reference) != fallback}


def _comment(schema: Schema, indent: str = "") -> str:
    words = " ".join(schema.get("description", "").replace("*/", "* /").split())
    return f"{indent}/** {words} */\n" if words else ""


class Declarations:
    """Declares a schema when it is first named, so that only what the SDK hands over is written."""

    def __init__(self, schemas: dict[str, Schema]) -> None:
        self._schemas = schemas
        self.by_name: dict[str, str] = {}

    def named(self, name: str) -> str:
        shown, schema = _RENAMED.get(name, name), self._schemas[name]
        if shown not in self.by_name:
            self.by_name[shown] = ""  # a schema may name itself
            self.by_name[shown] = f"{_comment(schema)}export type {shown} = {self._type(schema)};\n"
        return shown

    def _type(self, schema: Schema) -> str:
        if "$ref" in schema:
            return self.named(_name(schema["$ref"]))
        if "discriminator" in schema:
            return " | ".join(map(self.named, _known_members(schema).values()))
        if "const" in schema:
            return json.dumps(schema["const"])
        if values := schema.get("enum") or schema.get("x-extensible-enum"):
            return " | ".join(map(json.dumps, values))
        if members := schema.get("oneOf") or schema.get("anyOf"):
            return self._union(members)
        if schema.get("type") == "array":
            return f"Array<{self._union(schema.get('prefixItems') or [schema.get('items', {})])}>"
        if schema.get("type") == "object":
            return self._object(schema)
        return _PRIMITIVES[schema["type"]] if "type" in schema else "unknown"

    def _union(self, members: list[Schema]) -> str:
        return " | ".join(dict.fromkeys(map(self._type, members)))

    def _object(self, schema: Schema) -> str:
        properties, required = schema.get("properties"), schema.get("required", ())
        if not properties:
            values = schema.get("additionalProperties")
            return f"Record<string, {self._type(values if isinstance(values, dict) else {})}>"
        lines = [
            f"{_comment(field, '  ')}  {name}{'' if name in required else '?'}: {self._type(field)};\n"
            for name, field in properties.items()
        ]
        return f"{{\n{''.join(lines)}}}"


def sdk_types(document: Schema) -> str:
    schemas = document["components"]["schemas"]
    declarations = Declarations(schemas)
    games = []
    for game, name in _known_members(schemas["Turn"]).items():
        turn = declarations.named(name)
        action = declarations.named(f"{turn.removesuffix('Turn')}Action")
        games.append(f'  "{game}": {{ turn: {turn}; action: {action} }};')
    for name in _WANTED:
        declarations.named(name)
    declared = [text for _, text in sorted(declarations.by_name.items())]
    return "\n".join([_HEAD.format(games="\n".join(games)), *declared])


if __name__ == "__main__":
    contract = json.loads((ROOT / "openapi" / "openapi.json").read_text("utf-8"))
    TARGET.write_text(sdk_types(contract), "utf-8", newline="\n")
