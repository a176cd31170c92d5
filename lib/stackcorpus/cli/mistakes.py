"""A wrong option gets one line in our words, whichever library found it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import click
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from stackcorpus.errors import UsageError

# By the start of pydantic's name for the problem.
_WORDS = {
    ("missing", "too_short"): "is required",
    ("greater_than_equal",): "must be at least {ge:,.12g}",
    ("greater_than",): "must be more than {gt:,.12g}",
    ("less_than_equal",): "must be at most {le:,.12g}",
    ("less_than",): "must be less than {lt:,.12g}",
    ("extra_",): "is no option of this command",
    ("list_", "tuple_"): "must be a list",
    ("int_",): "must be a whole number",
    ("float_", "finite_"): "must be a number",
    ("byte_size",): "must be a size, such as 128MB",
    ("literal_",): "must be {expected}",
    ("",): "cannot take that value",
}


@contextmanager
def one_line_mistakes(program: str, positional: Collection[str] = ()) -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        cause = " ".join(error.format_message().split())
        raise UsageError(f"{cause}{'' if cause[-1] in '.?' else '.'} See `{program} --help`.") from None
    except ValidationError as error:
        # A list of wrong values is also reported as too short, which says nothing new.
        first = {problem["loc"][:1]: problem for problem in reversed(error.errors())}
        cause = "; ".join(_explain(problem, positional) for problem in reversed(first.values()))
        raise UsageError(f"{cause}. See `{program} --help`.") from None


def _explain(problem: ErrorDetails, positional: Collection[str]) -> str:
    key, details = str(next(iter(problem["loc"]), "")), problem.get("ctx", {})
    name = key.upper() if key in positional else f"--{key.replace('_', '-')}"
    if problem["type"] == "value_error":  # One of our own validators wrote it, perhaps about several options.
        return f"{name}: " * bool(key) + str(details["error"]).rstrip(".")
    words = next(words for starts, words in _WORDS.items() if problem["type"].startswith(starts))
    return f"{name} {words.format_map(details)}"
