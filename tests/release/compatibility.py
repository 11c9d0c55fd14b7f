"""What would break a program that was written against an older OpenAPI document.

A request may come to accept more, and a reply to hold more: new fields, union members and enum values.
"""

_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")

# Where the document differs from a release's so that clients can be generated from it. The wire is the same: a client
# that was generated before keeps working, and one that is generated again has another type in these places.
_TWIN = "Requests hold this shape too, and keep it exact under its old name. Replies hold its open twin."
_MIXTURE = "Generators cannot build it, so they are given any value. Validators still check it."
EXCEPTIONS = {
    "v1": {
        "Submission is no longer a union": "It has no tag. Its `action` is the union, and each game's own shape stays.",
        "GET /v1/sessions/{session_id}/events.query.after can no longer be integer": "In a URL both are text.",
        "GET /v1/sessions/{session_id}/turn/stream 200 is of another type": "It names what each event holds: a Turn.",
        "ReplayContent.pack is now named ReplayContentPack": "A union needs a name to have a tag and a fallback.",
        "POST /v1/packs/import body is now named ImportPackForm": "Generators import a model for the form.",
        "Phrases.topics[] is of another type": _MIXTURE,
        **{
            f"SuitQuiz{shape}.options is now named SuitQuizOptionsOutput": _TWIN
            for shape in ("Session", "Match", "Replay")
        },
        **{
            f"{game}ReplayMove.{change}": reason
            for game in ("BowlMemory", "OneWord", "SuitQuiz")
            for change, reason in (
                (f"action is now named {game}ActionOutput", _TWIN),
                ("verdicts[] is no longer a union", _MIXTURE),
            )
        },
    }
}


def breaking_changes(old, new):
    return sorted(set(_Comparison(old, new).document()))


class _Comparison:
    def __init__(self, old, new):
        self.old, self.new = old, new
        self.seen = {}

    def document(self):
        # Generated clients name their types after the shapes.
        for name in self.old["components"]["schemas"].keys() - self.new["components"]["schemas"].keys():
            yield f"the shape {name} is gone"
        for section in ("paths", "webhooks"):
            for path, operations in self.old.get(section, {}).items():
                for method, old in operations.items():
                    where = f"{method.upper()} {path}"
                    if new := self.new.get(section, {}).get(path, {}).get(method):
                        yield from self.operation(where, old, new, we_send=section == "webhooks")
                    else:
                        yield f"{where} is gone"

    def operation(self, where, old, new, we_send):
        if old["operationId"] != new["operationId"]:
            yield f"{where} has another operation id"
        if any(way not in (new.get("security") or [{}]) for way in old.get("security") or [{}]):
            yield f"{where} asks for other credentials"
        was, now = (_parameters(each) for each in (old, new))
        yield from self.schema(where, was, now, is_request=not we_send)
        bodies = [each.get("requestBody", {}) for each in (old, new)]
        if bodies[1].get("required") and not bodies[0].get("required"):
            yield f"{where} now needs a body"
        yield from self.content(f"{where} body", *bodies, is_request=not we_send)
        for status, response in old["responses"].items():
            if status in new["responses"]:
                pair = _resolve(self.old, response), _resolve(self.new, new["responses"][status])
                yield from self.content(f"{where} {status}", *pair, is_request=False)
            else:
                yield f"{where} no longer answers {status}"

    def content(self, where, old, new, is_request):
        for media_type, described in old.get("content", {}).items():
            if media_type in new.get("content", {}):
                pair = described.get("schema", {}), new["content"][media_type].get("schema", {})
                yield from self.schema(where, *pair, is_request)
            else:
                yield f"{where} is no longer {media_type}"

    def schema(self, where, old, new, is_request):
        if "$ref" in new and new["$ref"] != old.get("$ref") and _is_shape(old):
            yield f"{where} is now named {_kind(new)}"
        if "$ref" in old:
            key = (old["$ref"], str(new), is_request)
            if key not in self.seen:
                self.seen[key] = []
                pair = _resolve(self.old, old), _resolve(self.new, new)
                self.seen[key] = list(self.schema(old["$ref"].rpartition("/")[2], *pair, is_request))
            yield from self.seen[key]
            return
        new = _resolve(self.new, new)
        if _is_union(old) and "then" in new:
            yield f"{where} is no longer a union"
            yield from self.schema(where, old, new["then"], is_request)
        elif _is_union(old) or _is_union(new):
            yield from self.union(where, _members(old), _members(new), is_request)
        else:
            yield from self.plain(where, old, new, is_request)

    def union(self, where, old, new, is_request):
        if len(old) == 1 and "type" in old[0] and _kind(old[0]) not in map(_kind, new):
            yield f"{where} is of another type"
            return
        for member in old:
            same = [each for each in new if _kind(each) == _kind(member)]
            if same:
                yield from min((list(self.schema(where, member, each, is_request)) for each in same), key=len)
            elif is_request or "$ref" in member:
                yield f"{where} can no longer be {_kind(member)}"
        for member in new:
            if not is_request and "$ref" not in member and _kind(member) not in map(_kind, old):
                yield f"{where} can now be {_kind(member)}"

    def plain(self, where, old, new, is_request):
        if old.get("type") != new.get("type") and (is_request or "type" in old):
            yield f"{where} is of another type"
        values = [_values(each) for each in (old, new)]
        if values[1] is not None and (set(values[0]) - set(values[1]) if values[0] else is_request):
            yield f"{where} has fewer values"
        if is_request:
            yield from _tightened(where, old, new)
        required = set(old.get("required", ())), set(new.get("required", ()))
        for field in required[1] - required[0] if is_request else required[0] - required[1]:
            yield f"{where}.{field} {'is now required' if is_request else 'may now be missing'}"
        for field, shape in old.get("properties", {}).items():
            if field in new.get("properties", {}):
                yield from self.schema(f"{where}.{field}", shape, new["properties"][field], is_request)
            else:
                yield f"{where}.{field} is gone"
        if "then" in old:
            yield from self.schema(where, old["then"], new.get("then", new), is_request)
        for part in ("items", "additionalProperties"):
            if isinstance(old.get(part), dict) and isinstance(new.get(part), dict):
                yield from self.schema(f"{where}[]", old[part], new[part], is_request)


def _tightened(where, old, new):
    tighter = [bound for bound in _UPPER if new.get(bound, float("inf")) < old.get(bound, float("inf"))]
    tighter += [bound for bound in _LOWER if new.get(bound, float("-inf")) > old.get(bound, float("-inf"))]
    tighter += ["pattern"] if new.get("pattern") not in (None, old.get("pattern")) else []
    for bound in tighter:
        yield f"{where} has a stricter {bound}"


def _parameters(operation):
    """An operation's parameters, as the fields of one object."""
    named = {f"{each['in']}.{each['name']}": each for each in operation.get("parameters", ())}
    return {
        "properties": {name: each["schema"] for name, each in named.items()},
        "required": [name for name, each in named.items() if each.get("required")],
    }


def _values(schema):
    return schema.get("enum") or schema.get("x-extensible-enum") or ([schema["const"]] if "const" in schema else None)


def _members(schema):
    return schema.get("oneOf") or schema.get("anyOf") or schema.get("allOf") or [schema]


def _is_union(schema):
    return _members(schema) != [schema]


def _is_shape(schema):
    """Whether generated clients have a type for it."""
    return "$ref" in schema or "properties" in schema or _is_union(schema)


def _kind(schema):
    return schema["$ref"].rpartition("/")[2] if "$ref" in schema else schema.get("type")


def _resolve(document, part):
    if "$ref" not in part:
        return part
    _, _, section, name = part["$ref"].split("/")
    return document["components"][section].get(name, {})
