"""Turns the `&...;` references of a whole column into their characters."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_USUAL = {b"&lt;": "<", b"&gt;": ">", b"&#xA;": "\n", b"&quot;": '"', b"&amp;": "&", b"&#xD;": "\r"}
_NAMED = {"lt": "<", "gt": ">", "quot": '"', "amp": "&", "apos": "'"}
_REFERENCE = re.compile(rf"&(?:({'|'.join(_NAMED)});|#0*([0-9]{{1,7}});|#x0*([0-9A-Fa-f]{{1,6}});)?")
_WORD = np.dtype("<u8")  # Holds any usual reference, so that one comparison finds it.


def bytes_of(values: pa.Array) -> NDArray[np.uint8]:
    """The array must not be a slice of a longer one."""
    return np.frombuffer(values.buffers()[2] or b"", np.uint8)


def unescape(values: pa.StringArray) -> pa.StringArray:
    """A value with an ampersand that starts no reference becomes null."""
    starts = np.flatnonzero(bytes_of(values) == ord("&"))
    if not len(starts):
        return values
    text = np.concatenate([bytes_of(values), np.zeros(_WORD.itemsize, np.uint8)])
    ends = starts + _replace_usual(text, starts)
    offsets = np.frombuffer(values.buffers()[1], np.int32, len(values) + 1)
    before = np.searchsorted(starts, offsets)  # How many references start before each value.
    runs_over = (np.diff(before) > 0) & (np.concatenate([[0], ends])[before[1:]] > offsets[1:])
    has_others = runs_over | (np.diff(_running_sum(ends == starts)[before]) > 0)
    ends[before[1:][runs_over] - 1] = 0
    ends = np.maximum(ends, starts + 1)

    new_offsets = (offsets - _running_sum(ends - starts - 1)[before]).astype(np.int32)
    buffers = [values.buffers()[0], pa.py_buffer(new_offsets), _without(text, starts + 1, ends)]
    plain = pa.Array.from_buffers(pa.string(), len(values), buffers)
    if not has_others.any():
        return plain
    others = [_unescape_one(value) for value in values.filter(has_others).to_pylist()]
    return pc.replace_with_mask(plain, pa.array(has_others), pa.array(others, pa.string()))


def _replace_usual(text: NDArray[np.uint8], starts: NDArray[np.intp]) -> NDArray[np.uint8]:
    """Writes each character over its ampersand. Returns the references' lengths; 0 for an unusual one."""
    words = np.ndarray(len(text) - _WORD.itemsize, _WORD, text, strides=1)[starts]
    lengths, characters = np.zeros((2, len(starts)), np.uint8)
    for reference, character in _USUAL.items():
        fits = (words & (256 ** len(reference) - 1)) == int.from_bytes(reference, "little")
        lengths += fits * np.uint8(len(reference))
        characters += fits * np.uint8(ord(character))
    text[starts] = characters
    return lengths


def _running_sum(counts: NDArray[np.generic]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def _without(text: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp]) -> pa.Buffer:
    cuts = np.zeros(2 * len(starts) + 2, np.int32)
    cuts[1:-1:2], cuts[2:-1:2], cuts[-1] = starts, ends, len(text) - _WORD.itemsize
    parts = pa.Array.from_buffers(pa.binary(), len(cuts) - 1, [None, pa.py_buffer(cuts), pa.py_buffer(text)])
    return parts.take(np.arange(0, len(parts), 2)).buffers()[2]


def _unescape_one(value: str) -> str | None:
    try:
        decoded = _REFERENCE.sub(_character, value)
    except ValueError:
        return None
    # An exporter that thinks in UTF-16 may write one character as two references.
    return decoded.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(found: re.Match[str]) -> str:
    """XML forbids references to control characters, but one release has them, and authors typed them."""
    name, decimal, hexadecimal = found.groups()
    if name:
        return _NAMED[name]
    if not decimal and not hexadecimal:
        raise ValueError("an ampersand that starts no reference")
    return chr((int(decimal) if decimal else int(hexadecimal, 16)) or ord("\N{REPLACEMENT CHARACTER}"))
