"""The lines of a shard: compact JSON, with the separators escaped that some readers end a line at."""

import json

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Sizes = NDArray[np.int64]

_ESCAPES = [(character.encode(), b"\\u%04x" % ord(character)) for character in "\x85\u2028\u2029"]
_GROWTH = np.array([len(json.dumps(chr(code), ensure_ascii=False)) - len('"x"') for code in range(256)])
_POWERS_OF_TEN = 10 ** np.arange(1, 19)


def with_line_ends_escaped(text: bytes) -> bytes:
    for raw, escape in _ESCAPES:
        if raw[-1] in text:  # One byte is found far faster than two.
            text = text.replace(raw, escape)
    return text


def line_sizes(records: pa.StructArray) -> Sizes:
    """How many bytes each record would take as a line, without writing it."""
    return _sizes(records) + len("\n")


def _sizes(values: pa.Array) -> Sizes:
    if values.null_count == len(values):
        return np.full(len(values), len("null"))
    if pa.types.is_struct(values.type):
        keys = sum(len(f'"{name}":,') for name in values.type.names) + len("{}") - len(",")
        sizes = keys + sum(map(_sizes, values.flatten()))
    elif pa.types.is_list(values.type):
        ends = np.concatenate([[0], np.cumsum(_sizes(values.values) + len(","))])
        sizes = np.maximum(np.diff(ends[values.offsets.to_numpy()]), 1) + len("[]") - len(",")
    elif pa.types.is_string(values.type):
        sizes = _text_sizes(values)
    elif pa.types.is_boolean(values.type):
        sizes = len("false") - values.to_numpy(zero_copy_only=False).astype(bool)
    else:
        numbers = np.frombuffer(values.buffers()[1], np.int64, len(values), 8 * values.offset)
        sizes = 1 + np.searchsorted(_POWERS_OF_TEN, np.abs(numbers), "right") + (numbers < 0)
    if values.null_count:
        sizes = np.where(values.is_null().to_numpy(zero_copy_only=False), len("null"), sizes)
    return np.asarray(sizes, np.int64)


def _text_sizes(values: pa.StringArray) -> Sizes:
    offsets = np.frombuffer(values.buffers()[1], np.int32, len(values) + 1, 4 * values.offset)
    data = np.frombuffer(values.buffers()[2] or b"", np.uint8, offsets[-1])
    may_grow = (data < ord(" ")) | (data == ord('"')) | (data == ord("\\"))
    for raw, _ in _ESCAPES if data.max(initial=0) > 127 else ():
        may_grow |= data == raw[-1]
    if len(places := np.flatnonzero(may_grow)):
        growth = _GROWTH[data[places]]
        for raw, escape in _ESCAPES:
            fitting = np.arange(len(places))
            for back, byte in enumerate(reversed(raw)):
                fitting = fitting[data[places[fitting] - back] == byte]
            growth[fitting] = len(escape) - len(raw)
        offsets = offsets + np.concatenate([[0], np.cumsum(growth)])[np.searchsorted(places, offsets)]
    return np.diff(offsets).astype(np.int64) + len('""')
