"""A record's TypedDict as JSON Schema, as Hugging Face features and as a table of fields."""

from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from stackcorpus.model.record import TIME_PATTERN, AnyText

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", AnyText: "string"}
_DTYPES = {bool: "bool", int: "int64", float: "float64", str: "string", AnyText: "string"}


@dataclass(frozen=True)
class Field:
    name: str
    description: str
    nullable: bool
    is_list: bool
    type: Any  # Of the value, or of a list's items: a scalar type or a TypedDict.
    choices: tuple[str, ...]
    has_null_items: bool

    @property
    def fields(self) -> tuple["Field", ...]:
        return fields_of(self.type) if is_typeddict(self.type) else ()

    @property
    def is_time(self) -> bool:
        return self.type is str and self.name.endswith("_date")


@cache
def fields_of(shape: type) -> tuple[Field, ...]:
    return tuple(_field(name, hint) for name, hint in get_type_hints(shape, include_extras=True).items())


def _field(name: str, hint: Any) -> Field:
    hint, description = get_args(hint)[:2] if get_origin(hint) is Annotated else (hint, "")
    hint, nullable = _without_null(hint)
    is_list = get_origin(hint) is list
    hint, has_null_items = _without_null(get_args(hint)[0]) if is_list else (hint, False)
    choices = get_args(hint) if get_origin(hint) is Literal else ()
    return Field(name, description, nullable, is_list, str if choices else hint, choices, has_null_items)


def _without_null(hint: Any) -> tuple[Any, bool]:
    if get_origin(hint) in (Union, UnionType):
        return next(argument for argument in get_args(hint) if argument is not NoneType), True
    return hint, False


def json_schema(shape: type) -> dict[str, Any]:
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": shape.__name__}
    return header | _object_schema(fields_of(shape))


def _object_schema(fields: tuple[Field, ...]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {field.name: _field_schema(field) for field in fields},
        "required": [field.name for field in fields],
        "additionalProperties": False,
    }


def _field_schema(field: Field) -> dict[str, Any]:
    schema: dict[str, Any] = (
        _object_schema(field.fields) if field.fields else {"type": _JSON_TYPES[field.type]}
    )
    if field.choices:
        schema["enum"] = [*field.choices, *([None] if field.nullable and not field.is_list else [])]
    if field.is_time:
        schema["pattern"] = TIME_PATTERN
    if field.has_null_items:
        schema["type"] = [schema["type"], "null"]
    if field.is_list:
        schema = {"type": "array", "items": schema}
    if field.nullable:
        schema["type"] = [schema["type"], "null"]
    return ({"description": field.description} if field.description else {}) | schema


def features(shape: type) -> list[dict[str, Any]]:
    return [_feature(field) for field in fields_of(shape)]


def _feature(field: Field) -> dict[str, Any]:
    if field.fields:
        return {"name": field.name, "list" if field.is_list else "struct": features(field.type)}
    # `datasets` parses any text that looks like a time. Cast back to a string, it would lose its zone.
    dtype = "timestamp[s, tz=UTC]" if field.is_time else _DTYPES[field.type]
    return {"name": field.name, "list" if field.is_list else "dtype": dtype}


def field_tables(shape: type, heading: str = "##") -> str:
    """Markdown: a table for the shape, and one for each shape inside it."""
    shapes = [shape]
    for known in shapes:
        inner = dict.fromkeys(field.type for field in fields_of(known) if field.fields)
        shapes.extend([found for found in inner if found not in shapes])
    return "\n".join(
        f"{heading} {known.__name__}\n\n| Field | Type | Meaning |\n|---|---|---|\n"
        + "".join(map(_table_row, fields_of(known)))
        for known in shapes
    )


def _table_row(field: Field) -> str:
    meaning = field.description.replace("|", r"\|")
    return f"| `{field.name}` | {_type_text(field)} | {meaning} |\n"


def _type_text(field: Field) -> str:
    if field.fields:
        text = f"[{field.type.__name__}](#{field.type.__name__.lower()})"
    else:
        choices = ", ".join(f"`{choice}`" for choice in field.choices)
        text = choices or ("time" if field.is_time else _JSON_TYPES[field.type])
    return ("list of " if field.is_list else "") + text + (" or null" if field.nullable else "")
