"""Shares the reading of dumps out among tasks, which give the rows of `raw_dumps`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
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
from stackcorpus.model.dump_row import Note
from stackcorpus.tables import RAW_DUMPS

TASK_BYTES = 128 * 2**20
# What a byte of XML costs when it is unpacked, or hashed while still packed, if to read it plain costs 1.
_COST_OF_UNPACKING, _COST_OF_HASHING = 4, 0.05


class Job(NamedTuple):
    cost: float
    run: Part


@dataclass(frozen=True)
class Labels:
    """What all the rows of one dump have in common."""

    site: str
    batch_id: str
    sequence: int


def jobs_of(dump: Dump, labels: Labels, piece_bytes: int, on_bytes: OnBytes) -> Iterator[Job]:
    for piece in pieces_of(dump.files.values(), piece_bytes):
        cost = piece.size * (_COST_OF_UNPACKING if piece.is_packed else 1)
        yield Job(cost, partial(_read, piece, labels, on_bytes))
    for archive in sorted({file.location for file in dump.files.values() if file.member}):
        files = [file for file in dump.files.values() if file.location == archive]
        yield Job(sum(file.size for file in files) * _COST_OF_HASHING, partial(_hash, files, labels))


def in_tasks(jobs: Iterable[Job], task_bytes: int) -> list[Part]:
    """The largest go first, and small ones share a task, so that 360 sites make few tasks and files."""
    tasks: list[list[Job]] = []
    room = 0.0
    for job in sorted(jobs, key=lambda job: -job.cost):
        if job.cost > room or not tasks:
            tasks.append([])
            room = task_bytes
        tasks[-1].append(job)
        room -= job.cost
    return [partial(_run_all, task) for task in tasks]


def _run_all(jobs: list[Job]) -> Iterator[pa.RecordBatch]:
    return chain.from_iterable(job.run() for job in jobs)


def _read(piece: Piece, labels: Labels, on_bytes: OnBytes) -> Iterator[pa.RecordBatch]:
    for file, blocks in groupby(_decoded(piece, on_bytes), itemgetter(0)):
        note = _empty_note(file, labels)
        for decoded in filter(None, map(itemgetter(1), blocks)):
            problems = decoded.columns["problem"]
            note["rows"] += decoded.rows
            note["posts"] += decoded.posts
            note["bad_rows"] += len(problems) - problems.null_count
            note["newest"] = max(filter(None, [note["newest"], decoded.newest]), default=None)
            yield _labelled(decoded.columns, file, labels)
        yield _labelled({"note": pa.array([json.dumps(note)])}, file, labels)


def _decoded(piece: Piece, on_bytes: OnBytes) -> Iterator[tuple[TableFile, Decoded | None]]:
    """XML is cut into pieces for many tasks. A block cannot be, so its task takes several threads."""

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
    return Note(
        rows=0,
        posts=0,
        bad_rows=0,
        newest=None,
        fingerprint=file.fingerprint,
        sequence=labels.sequence,
        file=file.name,
    )


def _labelled(columns: dict[str, pa.Array], file: TableFile, labels: Labels) -> pa.RecordBatch:
    count = len(next(iter(columns.values())))
    constants = {"site": labels.site, "batch_id": labels.batch_id, "dump_table": file.table}
    columns = columns | {name: pa.repeat(value, count) for name, value in constants.items()}
    arrays = [columns[f.name] if f.name in columns else pa.nulls(count, f.type) for f in RAW_DUMPS.schema]
    return pa.RecordBatch.from_arrays(arrays, schema=RAW_DUMPS.schema)
