"""Shares the reading of dumps out among tasks, which give the rows of `raw_dumps`."""

import json
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

import pyarrow as pa

from stackcorpus.archives.dumps.files import Dump, OnBytes, Piece, TableFile, pieces_of, read_piece, sha256_of
from stackcorpus.archives.dumps.parallel import parallel_map, read_ahead
from stackcorpus.archives.dumps.rows import Decoded, decode
from stackcorpus.archives.dumps.xml_rows import Rows
from stackcorpus.lake import Part
from stackcorpus.model.arrow_rows import with_columns
from stackcorpus.model.dump_row import Note
from stackcorpus.tables import RAW_DUMPS

TASK_BYTES = 128 * 2**20
# The time that a byte of XML takes, where a byte of an unpacked file takes 1.
_COST_OF_UNPACKING, _COST_OF_HASHING = 4, 0.05


class Reading(NamedTuple):
    cost: float
    run: Part


class Labels(NamedTuple):
    """What all the rows of one dump have in common."""

    site: str
    batch_id: str
    sequence: int


def readings_of(dump: Dump, labels: Labels, piece_bytes: int, on_bytes: OnBytes) -> Iterator[Reading]:
    for piece in pieces_of(dump.files.values(), piece_bytes):
        cost = piece.size * (_COST_OF_UNPACKING if piece.is_packed else 1)
        yield Reading(cost, partial(_read, piece, labels, on_bytes))
    for archive in sorted({file.location for file in dump.files.values() if file.member}):
        files = [file for file in dump.files.values() if file.location == archive]
        yield Reading(sum(file.size for file in files) * _COST_OF_HASHING, partial(_hash, files, labels))


def in_tasks(readings: Iterable[Reading], task_bytes: int) -> list[Part]:
    """The largest go first, and small ones share a task, so that 360 sites make few tasks and files."""
    tasks: list[list[Reading]] = []
    room = 0.0
    for reading in sorted(readings, key=lambda reading: -reading.cost):
        if reading.cost > room or not tasks:
            tasks.append([])
            room = task_bytes
        tasks[-1].append(reading)
        room -= reading.cost
    return [partial(_run_all, task) for task in tasks]


def _run_all(readings: list[Reading]) -> Iterator[pa.RecordBatch]:
    return chain.from_iterable(reading.run() for reading in readings)


def _read(piece: Piece, labels: Labels, on_bytes: OnBytes) -> Iterator[pa.RecordBatch]:
    for file, chunks in groupby(_decoded(piece, on_bytes), itemgetter(0)):
        note = _empty_note(file, labels)
        for decoded in filter(None, map(itemgetter(1), chunks)):
            problems = decoded.columns["problem"]
            note["rows"] += decoded.rows
            note["posts"] += decoded.posts
            note["bad_rows"] += len(problems) - problems.null_count
            note["newest"] = max(filter(None, [note["newest"], decoded.newest]), default=None)
            yield _labelled(decoded.columns, file, labels)
        yield _labelled({"note": pa.array([json.dumps(note)])}, file, labels)


def _decoded(piece: Piece, on_bytes: OnBytes) -> Iterator[tuple[TableFile, Decoded | None]]:
    """An XML file is shared among many tasks. An archive's block has only one, which uses several threads."""

    def decoded(found: tuple[TableFile, Rows]) -> tuple[TableFile, Decoded | None]:
        file, rows = found
        return file, decode(file.table, rows) if len(rows) else None

    if not piece.is_packed:
        yield from map(decoded, read_piece(piece, on_bytes))
        return
    with closing(read_ahead(read_piece(piece, on_bytes))) as found:
        yield from parallel_map(decoded, found)


def _hash(files: list[TableFile], labels: Labels) -> Iterator[pa.RecordBatch]:
    sha256 = sha256_of(files[0].location)
    for file in files:
        note = json.dumps({**_empty_note(file, labels), "sha256": sha256})
        yield _labelled({"note": pa.array([note])}, file, labels)


def _empty_note(file: TableFile, labels: Labels) -> Note:
    name, order = posixpath.basename(file.location), labels.sequence
    return Note(
        rows=0, posts=0, bad_rows=0, newest=None, fingerprint=file.fingerprint, sequence=order, file=name
    )


def _labelled(columns: dict[str, pa.Array], file: TableFile, labels: Labels) -> pa.RecordBatch:
    constants = {"site": labels.site, "batch_id": labels.batch_id, "dump_table": file.table}
    return with_columns(pa.record_batch(columns), RAW_DUMPS.schema, constants)
