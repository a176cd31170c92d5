"""Top-level columns that a user's own step adds to the record, as a manifest describes them."""

import re
from collections.abc import Sequence
from types import new_class
from typing import Annotated, Any, TypedDict, get_type_hints

import pyarrow as pa

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.model.record import AnyText, Thread

_SCALARS = {"boolean": bool, "integer": int, "number": float, "string": AnyText}
_ARROW_TESTS = {
    "boolean": [pa.types.is_boolean],
    "integer": [pa.types.is_integer],
    "number": [pa.types.is_floating, pa.types.is_decimal],
    "string": [pa.types.is_string, pa.types.is_large_string],
}
_NAME = re.compile(r"[^\W\d]\w*")


class AddedColumn(TypedDict):
    name: str
    type: Any  # A key of _SCALARS, a list of one type, or a dict of types by name.
    description: str


def describe(added: pa.Schema) -> list[AddedColumn]:
    """A field's metadata `comment` is its description."""
    _check_names(added.names, Thread.__annotations__)
    return [
        AddedColumn(
            name=field.name,
            type=_described(field.type, field.name),
            description=" ".join((field.metadata or {}).get(b"comment", b"").decode().split()),
        )
        for field in added
    ]


def _check_names(names: Sequence[str], taken: Any = ()) -> None:
    folded = [name.lower() for name in (*taken, *names)]
    for name in names:
        if not _NAME.fullmatch(name) or folded.count(name.lower()) > 1:
            raise UsageError(
                f"The added column {name!r} needs a name of its own, of letters, digits and `_`. Rename it."
            )


def _described(kind: pa.DataType, column: str) -> Any:
    for name, tests in _ARROW_TESTS.items():
        if any(test(kind) for test in tests):
            return name
    if pa.types.is_list(kind) and not pa.types.is_list(kind.value_type):
        return [_described(kind.value_type, column)]
    if pa.types.is_struct(kind) and kind.num_fields:
        _check_names([field.name for field in kind])
        return {field.name: _described(field.type, column) for field in kind}
    raise UsageError(
        f"The added column `{column}` holds {kind}, which a release cannot. "
        "Cast it to a string, a number or a boolean, or to a struct or a list of those."
    )


def thread_shape(added: Sequence[AddedColumn]) -> type:
    """The record with these columns after its own. Any value in them may be null."""
    try:
        hints = {
            column["name"]: Annotated[
                _hint(column["type"], column["name"]),
                column["description"] or "Added by the release's maker.",
            ]
            for column in added
        }
    except (KeyError, IndexError, TypeError) as error:
        raise StackcorpusError(
            "The manifest's `added_columns` are damaged. Get the release again."
        ) from error
    return _typed_dict("Thread", get_type_hints(Thread, include_extras=True) | hints)


def _typed_dict(name: str, hints: dict[str, Any]) -> type:
    """Made as a class statement would, because the result of calling TypedDict cannot reach executors."""
    shape = new_class(name, (TypedDict,), exec_body=lambda body: body.update(__annotations__=hints))
    shape.__annotations__ = hints  # Python 3.14 keeps them in a function, which is not sent to executors.
    return shape


def _hint(kind: Any, path: str) -> Any:
    if isinstance(kind, list):
        return list[_hint(kind[0], path)] | None  # type: ignore[misc]
    if isinstance(kind, dict):
        return (
            _typed_dict(path, {name: _hint(inner, f"{path}_{name}") for name, inner in kind.items()}) | None
        )
    return _SCALARS[kind] | None
