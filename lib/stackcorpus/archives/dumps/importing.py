"""Dumps -> raw_dumps. One commit adds them all; a second drops what they replace."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from operator import itemgetter

import pyarrow as pa
from pyspark.sql import functions as F

from stackcorpus.archives.dumps.files import Dump, Piece, pieces_of, read_piece
from stackcorpus.archives.dumps.holdings import (
    Holding,
    StoredTable,
    Tables,
    batch_id_of,
    batches_of,
    holdings_of,
)
from stackcorpus.archives.dumps.rows import decode
from stackcorpus.archives.dumps.summary import stored_tables
from stackcorpus.lake import Appendable, sql_text
from stackcorpus.model.dump_row import Note
from stackcorpus.tables import RAW_DUMPS

TASK_BYTES = 128 * 2**20
_COST_OF_UNPACKING = 4  # A packed byte takes about as long as this many plain ones.


@dataclass(frozen=True)
class Work:
    site: str
    batch_id: str
    sequence: int
    piece: Piece

    @property
    def cost(self) -> int:
        return self.piece.size * (_COST_OF_UNPACKING if self.piece.files[0].member else 1)


@dataclass
class DumpsImported:
    holdings: dict[str, Holding]
    added: list[StoredTable]  # What this import read, whether it was kept or not.


def import_dumps(lake: Appendable, dumps: Sequence[Dump], task_bytes: int = TASK_BYTES) -> DumpsImported:
    stored = stored_tables(lake)
    work = list(_work_to_do(dumps, stored, task_bytes))
    if work:
        lake.append_parts(
            RAW_DUMPS, [partial(_batches_of_task, task) for task in _in_tasks(work, task_bytes)]
        )
        stored = stored_tables(lake)
    holdings = holdings_of(stored)
    _settle(lake, stored, [tables for h in holdings.values() for tables in (h.current, h.waiting) if tables])
    read = {item.batch_id for item in work}
    return DumpsImported(holdings, [table for table in stored if table.batch_id in read])


def _work_to_do(dumps: Sequence[Dump], stored: list[StoredTable], piece_bytes: int) -> Iterator[Work]:
    # A batch whose id no longer follows from its files was read by an earlier stackcorpus.
    current = (
        tables for tables in batches_of(stored) if next(iter(tables.values())).batch_id == _batch_id(tables)
    )
    held: dict[str, list[set[tuple[str, str]]]] = defaultdict(list)
    for tables in current:
        held[next(iter(tables.values())).site].append({(t.table, t.fingerprint) for t in tables.values()})
    distinct = {batch_id_of(dump.site, dump.fingerprints): dump for dump in dumps}
    missing = {
        batch_id: dump
        for batch_id, dump in distinct.items()
        # Tables that are held apart are read again, since naming them together makes them one dump.
        if not any(batch.issuperset(dump.fingerprints.items()) for batch in held[dump.site])
    }
    sequences = [0, *(table.sequence for table in stored)]
    # Of two dumps that are equally new the later import wins, unless this command also names the other.
    named_and_held = {dump.site for batch_id, dump in distinct.items() if batch_id not in missing}
    for number, (batch_id, dump) in enumerate(missing.items(), 1):
        sequence = min(sequences) - number if dump.site in named_and_held else max(sequences) + number
        for piece in pieces_of(dump.files.values(), piece_bytes):
            yield Work(dump.site, batch_id, sequence, piece)


def _batch_id(tables: Tables) -> str:
    site = next(iter(tables.values())).site
    return batch_id_of(site, {name: table.fingerprint for name, table in tables.items()})


def _in_tasks(work: list[Work], task_bytes: int) -> list[list[Work]]:
    """The largest go first, and small ones share a task, so that 360 sites make few tasks and files."""
    tasks: list[list[Work]] = []
    room = 0
    for item in sorted(work, key=lambda item: -item.cost):
        if item.cost > room or not tasks:
            tasks.append([])
            room = task_bytes
        tasks[-1].append(item)
        room -= item.cost
    return tasks


def _batches_of_task(task: list[Work]) -> Iterator[pa.RecordBatch]:
    return chain.from_iterable(map(raw_batches, task))


def raw_batches(work: Work) -> Iterator[pa.RecordBatch]:
    for file, blocks in groupby(read_piece(work.piece), itemgetter(0)):
        labels = {"site": work.site, "batch_id": work.batch_id, "dump_table": file.table}
        note = Note(
            rows=0, posts=0, bad_rows=0, newest=None, fingerprint=file.fingerprint, sequence=work.sequence
        )
        for rows in (rows for _, rows in blocks if len(rows)):
            decoded = decode(file.table, rows)
            problems = decoded.columns["problem"]
            note["rows"] += len(rows)
            note["posts"] += decoded.posts
            note["bad_rows"] += len(problems) - problems.null_count
            note["newest"] = max(filter(None, [note["newest"], decoded.newest]), default=None)
            yield _batch(labels, decoded.columns, len(problems))
        yield _batch(labels | {"note": json.dumps(note)}, {}, 1)


def _batch(labels: dict[str, str], columns: dict[str, pa.Array], count: int) -> pa.RecordBatch:
    columns = columns | {name: pa.repeat(label, count) for name, label in labels.items()}
    arrays = [columns[f.name] if f.name in columns else pa.nulls(count, f.type) for f in RAW_DUMPS.schema]
    return pa.RecordBatch.from_arrays(arrays, schema=RAW_DUMPS.schema)


def _settle(lake: Appendable, stored: list[StoredTable], dumps: list[Tables]) -> None:
    """Leave one batch for each dump that stands. Tables that came in several imports get one id."""
    untouched: set[str] = set()
    new_ids: dict[str, str] = {}
    sizes = Counter(table.batch_id for table in stored)
    for tables in dumps:
        batch_ids = {table.batch_id for table in tables.values()}
        if len(batch_ids) == 1 and sizes[min(batch_ids)] == len(tables):
            untouched |= batch_ids
        else:
            new_ids |= {f"{table.batch_id} {name}": _batch_id(tables) for name, table in tables.items()}
    replaced = {table.batch_id for table in stored} - untouched
    if not replaced:
        return
    where = f"batch_id IN ({', '.join(map(sql_text, sorted(replaced | set(new_ids.values()))))})"
    in_spark = lake.with_spark()
    if not new_ids:
        in_spark.delete(RAW_DUMPS, where)
        return
    lookup = F.create_map(*(F.lit(text) for pair in new_ids.items() for text in pair))
    new_id = F.try_element_at(lookup, F.concat_ws(" ", "batch_id", "dump_table"))
    rows = in_spark.read(RAW_DUMPS).where(where).withColumn("batch_id", new_id)
    in_spark.overwrite(RAW_DUMPS, rows.where(F.col("batch_id").isNotNull()), where)
