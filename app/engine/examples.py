"""Values for a model's example in the OpenAPI document. `app.contract.fill_examples` fills in the other fields."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelSchema

EXAMPLE_VALUES = "x-example-values"  # the keyword that carries them in a model's JSON Schema
EXAMPLE_OF = "x-example-of"


@dataclass(frozen=True, eq=False)
class _Values:
    fields: dict[str, Any]

    def __call__(self, schema: JsonSchemaValue, model: type[BaseModel]) -> None:
        """Write the values of the model and its bases as JSON text, since generators sort keys and drop nulls."""
        extras = (getattr(base, "model_config", {}).get("json_schema_extra") for base in reversed(model.__mro__))
        fields = {name: value for each in extras if isinstance(each, _Values) for name, value in each.fields.items()}
        schema[EXAMPLE_VALUES] = json.dumps(fields, default=lambda other: {EXAMPLE_OF: other.__name__})


def example(**fields: Any) -> ConfigDict:
    """Return a `model_config` that gives these fields' values in the model's example.

    A value is JSON, in which a model class stands for that model's example. Subclasses inherit the values, and may
    override some. `Field(examples=...)` works too, and is also shown on its field.
    """
    return ConfigDict(json_schema_extra=_Values(fields))


class WithoutExampleValues(GenerateJsonSchema):
    """Generates a JSON Schema with no trace of `example`, for use outside the OpenAPI document."""

    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        generated = super().model_schema(schema)
        generated.pop(EXAMPLE_VALUES, None)
        return generated
