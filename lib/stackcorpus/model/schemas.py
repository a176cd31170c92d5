"""Arrow schemas derived from dataclasses and TypedDicts, so that each shape is declared once."""

from datetime import datetime
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pyarrow as pa

from stackcorpus.model.record import AnyText

_SCALARS: dict[type, pa.DataType] = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    AnyText: pa.string(),
    bytes: pa.binary(),
    datetime: pa.timestamp("us", "UTC"),
}


def arrow_type(hint: Any) -> pa.DataType:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return arrow_type(next(argument for argument in arguments if argument is not NoneType))
    if origin is Literal:
        return _SCALARS[type(arguments[0])]
    if origin is list:
        return pa.list_(arrow_type(arguments[0]))
    return _SCALARS[hint] if hint in _SCALARS else pa.struct(arrow_schema(hint))


def arrow_schema(*shapes: type) -> pa.Schema:
    """The columns of the shapes, side by side. Every column may be null."""
    return pa.schema(
        (name, arrow_type(hint)) for shape in shapes for name, hint in get_type_hints(shape).items()
    )
