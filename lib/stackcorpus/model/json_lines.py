"""The lines of a shard: compact JSON, with the separators escaped that some readers end a line at."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_ESCAPES = [(character.encode(), b"\\u%04x" % ord(character)) for character in "\x85\u2028\u2029"]
_USUAL_SCALAR_BYTES = 5
_TEXT_GROWTH = 1.1  # Escapes seldom add as much, so a planned shard seldom overflows.


def with_line_ends_escaped(text: bytes) -> bytes:
    for raw, escape in _ESCAPES:
        if raw[-1] in text:  # One byte is found far faster than two.
            text = text.replace(raw, escape)
    return text


def line_sizes(values: pa.Array) -> NDArray[np.int64]:
    """About how many bytes each record takes as a line. It is far quicker than writing them."""
    if pa.types.is_struct(values.type):
        sizes = sum(map(line_sizes, values.flatten()), sum(len(f'"{name}":,') for name in values.type.names))
    elif pa.types.is_list(values.type):
        ends = np.concatenate([[0], np.cumsum(line_sizes(values.values) + len(","))])
        sizes = np.diff(ends[values.offsets.to_numpy()]) + len("[]")
    elif pa.types.is_string(values.type):
        sizes = pc.binary_length(values).fill_null(2).to_numpy() * _TEXT_GROWTH + len('""')
    else:
        sizes = np.full(len(values), _USUAL_SCALAR_BYTES)
    return np.asarray(sizes, np.int64)
