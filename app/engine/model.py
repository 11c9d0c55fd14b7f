"""Base classes: `Record` for what is stored, `Model` for what is shown, `Input` for what callers send."""

from functools import cache

import msgspec
from pydantic import BaseModel, ConfigDict


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    """Immutable, typed state. A stored field keeps its name and its default for ever."""


class PhaseRecord(Record, frozen=True):
    """The state of one phase. Its tag is the phase's name."""

    @property
    def name(self) -> str:
        return _tag(type(self))


@cache
def _tag(kind: type[Record]) -> str:
    return str(kind.__struct_config__.tag)


class Model(BaseModel):
    """A reply. Unknown fields are ignored, so that an older client reads a newer server."""

    model_config = ConfigDict(
        frozen=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
        serialize_by_alias=True,
    )


class Input(BaseModel):
    """A request. Unknown fields are refused, and `"3"` or `true` is not a number."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True
    )
