"""Records: JSON objects whose fields are attributes, and how replies are read into them."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, NoReturn, TypeVar, get_args, get_origin, get_type_hints

from parlour_client.errors import BadReply

RecordT = TypeVar("RecordT", bound="Record")


class Record(Mapping[str, Any]):
    """A read-only JSON object, read as `record.name` or `record["name"]`.

    A subclass declares the fields that it expects, with a default for each that a reply may leave out. All other
    fields are kept too, so a later server's additions can be read at once.
    """

    def __init__(self, /, **fields: Any) -> None:
        vars(self).update(fields)

    def to_dict(self) -> dict[str, Any]:
        """The JSON that this was read from."""
        return {name: _plain(value) for name, value in vars(self).items()}

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    def __eq__(self, other: object) -> bool:
        # Mapping's own calls `items`, which a field of that name hides.
        return vars(self) == (vars(other) if isinstance(other, Record) else other)

    def __hash__(self) -> int:
        return hash(frozenset(field for field in vars(self).items() if isinstance(field[1], Hashable)))

    def __setattr__(self, name: str, value: NoReturn) -> None:
        raise AttributeError(f"A {type(self).__name__} is read-only. `to_dict()` gives a copy to change.")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class OpenRecord(Record):
    """A record whose fields depend on the game, so a type checker allows any attribute."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"This {type(self).__name__} has no {name!r}. It has: {', '.join(vars(self))}.")


class _Mismatch(Exception):
    """A value is not of the declared type. Its arguments are the path to it, and then what is wrong."""


def read(record_type: type[RecordT], data: Any) -> RecordT:
    """Read JSON as a record, and check the fields that the record declares."""
    try:
        record: RecordT = _read(record_type, data)
    except _Mismatch as mismatch:
        *path, fault = mismatch.args
        where = ".".join(map(str, path)) or "its body"
        raise BadReply(f"The reply is not a {record_type.__name__}: {where}: {fault}") from None
    return record


@cache
def _declared(record_type: type[Record]) -> dict[str, Any]:
    return get_type_hints(record_type)


def _read(annotation: Any, value: Any) -> Any:
    if annotation is Any:
        return _undeclared(value)
    origin, members = get_origin(annotation) or annotation, get_args(annotation)
    if origin is UnionType:
        (present,) = set(members) - {NoneType}
        return None if value is None else _read(present, value)
    is_record = issubclass(origin, Record)
    _check(dict if is_record else origin, value)
    if is_record:
        return _record(origin, value)
    if origin is list:
        return [_inside(index, members[0], item) for index, item in enumerate(value)]
    return value


def _check(json_type: type, value: object) -> None:
    if not isinstance(value, (int, float) if json_type is float else json_type):
        raise _Mismatch(f"expected {json_type.__name__}, and got {value!r:.40}")


def _record(record_type: type[Record], data: dict[str, Any]) -> Record:
    declared = _declared(record_type)
    for name in declared:
        if name not in data and not hasattr(record_type, name):
            raise _Mismatch(name, "it is missing")
    return record_type(**{name: _inside(name, declared.get(name, Any), value) for name, value in data.items()})


def _inside(key: str | int, annotation: Any, value: Any) -> Any:
    try:
        return _read(annotation, value)
    except _Mismatch as mismatch:
        raise _Mismatch(key, *mismatch.args) from None


def _undeclared(value: Any) -> Any:
    if isinstance(value, dict):
        return OpenRecord(**{name: _undeclared(inner) for name, inner in value.items()})
    return [_undeclared(item) for item in value] if isinstance(value, list) else value


def _plain(value: Any) -> Any:
    if isinstance(value, Record | dict):
        return {name: _plain(value[name]) for name in value}
    return [_plain(item) for item in value] if isinstance(value, list) else value
