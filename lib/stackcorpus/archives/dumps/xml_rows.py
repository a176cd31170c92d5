"""Finds the rows and attributes in a dump's XML, without decoding any value.

An XML parser would stop at the first damaged row or illegal reference, and would spend most of its
time on text that we never keep. The tests hold this reader to such a parser's results.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from stackcorpus.errors import StackcorpusError
from stackcorpus.model.dump_row import DUMP_TABLES

ROW_START = b"<row"
MAX_ROW_BYTES = 32 * 2**20

_NAME = rb"[A-Za-z_][\w.:-]*"
_ATTRIBUTE = re.compile(rb"""\s(%s)\s*=\s*("[^"<]*"|'[^'<]*')""" % _NAME)
_ROW = re.compile(rb"""<row(?:\s+%s\s*=\s*(?:"[^"<]*"|'[^'<]*'))*+\s*(?:/>|>\s*</row\s*>)""" % _NAME)
_BETWEEN_VALUES = re.compile(rb"(\s*/>\s*<row)?\s+(%s)\s*=\s*" % _NAME)
_IGNORED = rb"(?:\s|<!--(?s:.*?)-->|<\?[^<]*?\?>)*+"
_PROLOG = re.compile(rb"(?:\xef\xbb\xbf)*%s(?:<!DOCTYPE[^>\[]*>%s)?<(%s)[^>]*>" % (_IGNORED, _IGNORED, _NAME))
_BLANK = re.compile(_IGNORED)
# An XML comment whose end is still to come, or the end of the table.
_NO_ROW_YET = re.compile(rb"<!--|</(?:%s)\s*>" % "|".join(DUMP_TABLES).encode(), re.IGNORECASE)

Mask = NDArray[np.bool_]


class DumpError(StackcorpusError):
    """A file cannot be read to its end. The message goes on from the file's name."""


@dataclass
class Rows:
    values: pa.BinaryArray  # As they stand between the quotes.
    places: dict[str, NDArray[np.int64]]  # For each attribute and row, the index in `values`, or -1.
    damaged: Mask

    def __len__(self) -> int:
        return len(self.damaged)

    def raw(self, name: str, only: Mask | None = None) -> pa.BinaryArray:
        places = self.places[name]
        is_given = places >= 0 if only is None else (places >= 0) & only
        # From buffers, because `pa.array` takes longer over a mask than `take` does over the values.
        buffers = [pa.py_buffer(np.packbits(is_given, bitorder="little")), pa.py_buffer(places)]
        return self.values.take(pa.Array.from_buffers(pa.int64(), len(places), buffers))


def after_prolog(head: bytes, root: str) -> bytes:
    """What follows the opening tag. An empty table, `<posts />`, goes on with a closing tag."""
    prolog = _PROLOG.match(head)
    if prolog is None:
        raise DumpError("is empty" if not head.strip() else "does not start as a dump's XML does")
    if prolog[1].lower() != root.lower().encode():
        raise DumpError(f"holds <{prolog[1].decode()[:40]}> where <{root.lower()}> belongs")
    closing = b"</%s>" % prolog[1] if prolog[0].endswith(b"/>") else b""
    return closing + head[prolog.end() :]


def before_end(tail: bytes, root: str) -> bytes:
    end = re.search(rb"</%s\s*>%s[\0\x1a\s]*\Z" % (root.encode(), _IGNORED), tail, re.IGNORECASE)
    if end is None:
        raise DumpError(f"is cut off: it does not end with </{root.lower()}>")
    return tail[: end.start()]


def read_rows(
    chunks: Iterable[bytes], root: str, names: Sequence[str], *, is_first: bool = True, is_last: bool = True
) -> Iterator[Rows]:
    """`chunks` are UTF-8, cut anywhere after the prolog. A piece of a file starts and ends between rows."""
    chunks = iter(chunks)
    rest = after_prolog(next(chunks, b""), root) if is_first else b""
    for chunk in chunks:
        # The last row waits for the next chunk, which may hold its end.
        cut = max(rest.rfind(ROW_START), 0)
        rows, used = _scan(rest, cut, names)
        yield rows
        if len(rest) - used > MAX_ROW_BYTES:
            raise DumpError(f"has a row or a comment of more than {MAX_ROW_BYTES >> 20} MB")
        rest = rest[used:] + chunk
    if is_last:
        rest = before_end(rest, root)
    rows, used = _scan(rest, len(rest), names)
    if used < len(rest):
        raise DumpError("has rows after its closing tag, or inside a very long or unclosed XML comment")
    yield rows


def _scan(text: bytes, end: int, names: Sequence[str]) -> tuple[Rows, int]:
    """The rows before `end`, and how many bytes they take."""
    rows = _scan_regular(text, end, names)
    return _scan_any(text, end, names) if rows is None else (rows, end)


def _scan_regular(text: bytes, end: int, names: Sequence[str]) -> Rows | None:
    """The fast way, for rows written as the site writes them: each pair of double quotes holds one value."""
    data = np.frombuffer(text, np.uint8, end)
    quotes = np.flatnonzero(data == ord('"'))
    if not len(quotes) or len(quotes) % 2 or text[quotes[-1] + 1 : end].strip() != b"/>":
        return None
    # Cut at both sides of each value, so that the text itself serves as the array's buffer.
    quotes[::2] += 1
    offsets = np.concatenate([[0], quotes]).astype(np.int32)
    parts = pa.Array.from_buffers(pa.binary(), len(quotes), [None, pa.py_buffer(offsets), pa.py_buffer(text)])
    gaps = parts.take(np.arange(0, len(quotes), 2)).dictionary_encode()

    spellings = [gap.removeprefix(b'"')[:-1] for gap in gaps.dictionary.to_pylist()]
    spellings[0] = b"/>" + text[: quotes[0] - 1]
    matches = [found for gap in spellings if (found := _BETWEEN_VALUES.fullmatch(gap))]
    if len(matches) < len(spellings) or not matches[0][1] or text.startswith(b'"'):
        return None
    codes = gaps.indices.to_numpy()
    row_numbers = np.cumsum(np.array([bool(found[1]) for found in matches])[codes]) - 1
    count = int(row_numbers[-1]) + 1
    if np.count_nonzero(data == ord("<")) != count:
        return None
    columns = _columns([found[2] for found in matches], names)[codes]
    return _arranged(parts, np.arange(1, len(quotes), 2), row_numbers, columns, names, np.zeros(count, bool))


def _scan_any(text: bytes, end: int, names: Sequence[str]) -> tuple[Rows, int]:
    """Row by row. What is neither a row nor a comment counts as a damaged row."""
    attributes: list[tuple[int, bytes, bytes]] = []
    damaged: list[bool] = []
    at = 0
    while (blank := _BLANK.match(text, at, end)) and (at := blank.end()) < end:
        if _NO_ROW_YET.match(text, at, end):
            break
        row = _ROW.match(text, at, end)
        following = row.end() if row else text.find(ROW_START, at + 1, end)
        following = end if following < 0 else following
        attributes += [(len(damaged), n, v[1:-1]) for n, v in _ATTRIBUTE.findall(text, at, following)]
        damaged.append(row is None)
        at = following
    rows = _arranged(
        pa.array([value for _, _, value in attributes], pa.binary()),
        np.arange(len(attributes)),
        np.array([number for number, _, _ in attributes], np.int64),
        _columns([name for _, name, _ in attributes], names),
        names,
        np.array(damaged, bool),
    )
    return rows, at


def _columns(found: list[bytes], names: Sequence[str]) -> NDArray[np.int64]:
    known = {name.encode(): number for number, name in enumerate(names)}
    return np.array([known.get(name, -1) for name in found], np.int64)


def _arranged(
    values: pa.BinaryArray,
    indices: NDArray[np.int64],
    row_numbers: NDArray[np.int64],
    columns: NDArray[np.int64],
    names: Sequence[str],
    damaged: Mask,
) -> Rows:
    wanted = columns >= 0
    indices, row_numbers, columns = indices[wanted], row_numbers[wanted], columns[wanted]
    places = np.full((len(names), len(damaged)), -1, np.int64)
    places[columns, row_numbers] = indices
    said_twice = places[columns, row_numbers] != indices
    damaged[row_numbers[said_twice]] = True
    return Rows(values, dict(zip(names, places, strict=True)), damaged)
