"""Decodes whole columns of attribute values. A value that cannot be read becomes null."""

from collections.abc import Callable
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from stackcorpus.archives.dumps.xml_references import bytes_of, unescape

_MOST_DIGITS = 18
_INTEGER = rf"^-?[0-9]{{1,{_MOST_DIGITS}}}$"
_TIME = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(Z|\+00:00)?$"
_WHOLE_SECONDS = len("2012-06-27T13:51:36")


def text(raw: pa.BinaryArray) -> pa.StringArray:
    values = _cast(raw, pa.string())
    if bytes_of(values).min(initial=ord(" ")) < ord(" "):
        values = pc.replace_substring_regex(values, r"\r\n|[\t\r\n]", " ")  # As XML reads an attribute.
    return unescape(values)


def integer(raw: pa.BinaryArray) -> pa.Int64Array:
    # Arrow's cast is much quicker than the pattern, but would also take a plus sign or hexadecimal.
    is_plain = (bytes_of(raw) - ord("-")).max(initial=0) <= ord("9") - ord("-")
    if is_plain and (pc.max(pc.binary_length(raw)).as_py() or 0) <= _MOST_DIGITS:
        with suppress(pa.ArrowInvalid):
            return raw.cast(pa.int64())
    return _fitting(pc.ascii_trim_whitespace(text(raw)), _INTEGER).cast(pa.int64())


def time(raw: pa.BinaryArray) -> pa.StringArray:
    values = _fitting(pc.ascii_trim_whitespace(text(raw)), _TIME)
    values = pc.binary_replace_slice(values, _WHOLE_SECONDS, 2**30, "Z")
    values = pc.binary_replace_slice(values, len("2012-06-27"), len("2012-06-27T"), "T")
    dates = _cast(values, pa.timestamp("s", "UTC"))
    return values if dates.null_count == values.null_count else pc.if_else(dates.is_valid(), values, None)


def part(pattern: str) -> Callable[[pa.BinaryArray], pa.StringArray]:
    """Reads only what the pattern's one named group matches."""
    return lambda raw: pc.struct_field(pc.extract_regex(text(raw), pattern), 0)


def _fitting(values: pa.StringArray, pattern: str) -> pa.StringArray:
    fits = pc.match_substring_regex(values, pattern)
    return pc.if_else(fits, values, None) if fits.false_count else values


def _cast(values: pa.Array, to: pa.DataType) -> pa.Array:
    """Arrow refuses a whole array for one bad value, so such an array is halved until it stands alone."""
    with suppress(pa.ArrowInvalid):
        return values.cast(to)
    if len(values) == 1:
        return pa.nulls(1, to)
    middle = len(values) // 2
    return pa.concat_arrays([_cast(values[:middle], to), _cast(values[middle:], to)])
