"""What would break a program that was written against an older OpenAPI document.

A request may come to accept more, and a reply to hold more: new fields, union members and enum values.
"""

_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")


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
        if any(way not in new.get("security", [{}]) for way in old.get("security", [{}])):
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
        if "$ref" in old:
            key = (old["$ref"], str(new), is_request)
            if key not in self.seen:
                self.seen[key] = []
                pair = _resolve(self.old, old), _resolve(self.new, new)
                self.seen[key] = list(self.schema(old["$ref"].rpartition("/")[2], *pair, is_request))
            yield from self.seen[key]
        elif len(_members(old)) > 1 or len(_members(_resolve(self.new, new))) > 1:
            yield from self.union(where, _members(old), _members(_resolve(self.new, new)), is_request)
        else:
            yield from self.plain(where, old, _resolve(self.new, new), is_request)

    def union(self, where, old, new, is_request):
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
        values = [each.get("enum") or ([each["const"]] if "const" in each else None) for each in (old, new)]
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


def _members(schema):
    return schema.get("oneOf") or schema.get("anyOf") or [schema]


def _kind(schema):
    return schema["$ref"].rpartition("/")[2] if "$ref" in schema else schema.get("type")


def _resolve(document, part):
    if "$ref" not in part:
        return part
    _, _, section, name = part["$ref"].split("/")
    return document["components"][section].get(name, {})
