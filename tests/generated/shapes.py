"""Find the shapes of an OpenAPI document that break a client generator, without running one."""

import re
from collections import Counter

import yaml

from app.server.site.openapi.schemas import (
    NULL,
    members_of,
    name_of,
    operations,
    reachable,
    reply_schemas,
    request_schemas,
    successes,
    walk,
)
from tests.support.paths import ROOT

JAVA = yaml.safe_load((ROOT / "openapi/generators/java.yaml").read_text())
# What generated code uses unqualified, and the generator does not rename.
TAKEN = {
    *("Any", "Arrays", "Duration", "Instant", "Level", "Locale", "Logger", "Objects", "Optional", "Type"),
    *("ApiClient", "ApiException", "ApiResponse", "Blob", "Configuration", "Field", "Pair", "Response"),
} - JAVA["modelNameMappings"].keys()


def faults(document):
    """Yield a sentence for each, which begins with its place."""
    yield from _in_schemas(document["components"]["schemas"])
    yield from _in_replies(document)
    for route in operations(document, "paths"):
        yield from (f"{route['operationId']} {fault}" for fault in _in_route(route, document))
    for schema in (*request_schemas(document), *reply_schemas(document)):
        yield from (f"{schema} {fault}" for _, part in walk(schema) for fault in _in_part(part, is_named=False))
    tags = [{tag for each in operations(document, part) for tag in each["tags"]} for part in ("paths", "webhooks")]
    yield from (f"{tag} is the tag of both routes and webhooks' calls" for tag in tags[0] & tags[1])


def _clashes(names):
    """The names that become one identifier, or one file where case is ignored."""
    spellings = {name: re.sub(r"[\W_]", "", str(name)).lower() for name in names}
    counts = Counter(spellings.values())
    return [name for name, spelling in spellings.items() if counts[spelling] > 1]


def _in_schemas(schemas):
    yield from (f"{name} is spelt too much like another shape" for name in _clashes(schemas))
    for name, schema in schemas.items():
        if name in TAKEN or not re.fullmatch(r"[A-Z][A-Za-z0-9]*", name):
            yield f"{name} cannot be a class's name"
        if any(members_of(schemas[name_of(each)]) for each in schema.get("oneOf", ()) if "$ref" in each):
            yield f"{name} is a union of unions"
        for place, part in walk(schema, name, conditions=False):
            yield from (f"{place} {fault}" for fault in _in_part(part, part is schema))


def _in_part(part, is_named):
    members = [each for each in members_of(part) if each != NULL]
    if len(members) > 1:
        if "anyOf" in part:
            yield "is a union whose members overlap: give each a tag, as a Literal"
        if not is_named or not all("$ref" in each for each in members):
            yield "is a union with no name, or with a member that has none"
    if "properties" in part and not is_named:
        yield "is an object with no name: make it a model"
    if "prefixItems" in part:
        yield "is a tuple: make it a model or a list"
    if alike := _clashes(part.get("properties", ())) + _clashes(part.get("enum", ())):
        yield f"has names that are spelt too much alike: {alike}"
    for inner, kind in ((part.get("items"), "list"), (part.get("additionalProperties"), "map")):
        if isinstance(inner, dict) and inner.get("additionalProperties"):
            yield f"is a {kind} of maps"


def _in_replies(document):
    schemas = document["components"]["schemas"]
    for name in reachable(reply_schemas(document), schemas):
        if members_of(schemas[name]) and "x-fallback" not in schemas[name]:
            yield f"{name} is a reply's union with no tag: give each member one, as a Literal"
        yield from (f"{place} is a closed enum" for place, part in walk(schemas[name], name) if "enum" in part)


def _in_route(route, document):
    fields = [document["components"]["schemas"][name_of(body)].get("properties", {}) for _, body in successes(route)]
    if any(each.keys() - fields[0].keys() for each in fields):
        yield "is read as its first success, which lacks fields of another"
    if len(route.get("tags", ())) != 1:
        yield "is written once for each tag: give it one"
    if next(iter(route.get("requestBody", {}).get("content", ())), None) == "multipart/form-data":
        yield "is sent as a form, which takes a library more in Java: list application/octet-stream first"
    for reply in route["responses"].values():
        for media_type, body in reply.get("content", {}).items():
            if body.get("schema") == {"type": "string"} and not re.match("text/|application/json$", media_type):
                yield f"is said to give {media_type} as text, which Python refuses: add `format: binary`"
