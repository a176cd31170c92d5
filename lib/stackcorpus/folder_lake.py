"""A lake on this machine's disk, appended to without Spark.

Rows that Python has as Arrow batches need no shuffle. Spark would take longer to start, and to turn them
into rows and back into columns, than it takes to make them.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable, Schema
from deltalake.exceptions import DeltaError
from deltalake.transaction import AddAction
from pyarrow import fs, parquet

from stackcorpus.arrow_rows import Row
from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake, Part, Table, commits_in_log, open_lake
from stackcorpus.settings import LakeSettings
from stackcorpus.spark.properties import CORES

_ROW_GROUP_BYTES = 32 << 20
# Commit as Spark does on a disk. The default needs hard links, which exFAT and many mounts lack.
_BY_RENAMING = {"allow_unsafe_rename": "true"}
_DECORATION = re.compile(r"\x1b\[[0-9;]*m|↳")  # deltalake draws the chain of causes in colour.


@dataclass(frozen=True)
class FolderLake:
    settings: LakeSettings

    def with_spark(self) -> Lake:
        return open_lake(self.settings, create=True)

    def rows_having(self, table: Table, column: str, others: Sequence[str]) -> list[Row]:
        with self._naming(table, "read"):
            if (stored := self._open(table)) is None:
                return []
            disk = fs.SubTreeFileSystem(str(self._folder(table)), fs.LocalFileSystem())
            files = stored.to_pyarrow_dataset(filesystem=disk)
            rows: list[Row] = files.to_table([column, *others], pc.field(column).is_valid()).to_pylist()
            return rows

    def append_parts(self, table: Table, parts: Sequence[Part]) -> None:
        with self._naming(table, "written"):
            stored, folder = self._open(table), self._folder(table)
            folder.mkdir(parents=True, exist_ok=True)
            added = _write_files(table, {folder / f"part-{uuid4()}.snappy.parquet": part for part in parts})
            schema = Schema.from_arrow(table.schema)
            stored = stored or DeltaTable.create(
                folder.as_uri(),
                schema,
                "ignore",
                configuration=table.properties,
                storage_options=_BY_RENAMING,
                raise_if_key_not_exists=False,
            )
            stored.create_write_transaction([*added], "append", schema)

    @contextmanager
    def _naming(self, table: Table, verb: str) -> Iterator[None]:
        try:
            yield
        except (OSError, DeltaError) as error:
            cause = " ".join(_DECORATION.sub(" ", str(error)).split())
            raise StackcorpusError(f"{self._folder(table)} cannot be {verb}: {cause}") from error

    def _folder(self, table: Table) -> Path:
        return Path(self.settings.lake, table.name)

    def _open(self, table: Table) -> DeltaTable | None:
        if not commits_in_log(self.settings.lake, table):
            return None
        stored = DeltaTable(self._folder(table).as_uri(), storage_options=_BY_RENAMING)
        table.require_our_format(self.settings.lake, stored.metadata().configuration)
        return stored


def _write_files(table: Table, parts: dict[Path, Part]) -> list[AddAction]:
    """All of them or none. Threads will do, since Arrow and the codecs work outside Python's lock."""
    abandoned = Event()
    try:
        with ThreadPoolExecutor(CORES) as pool:
            try:
                writing = [pool.submit(_write_file, table, *pair, abandoned) for pair in parts.items()]
                return [done.result() for done in as_completed(writing)]
            finally:
                abandoned.set()
                pool.shutdown(cancel_futures=True)
    except BaseException:
        for path in parts:
            path.unlink(missing_ok=True)
        raise


def _write_file(table: Table, path: Path, part: Part, abandoned: Event) -> AddAction:
    keys = list(table.keys)
    with parquet.ParquetWriter(path, table.schema, use_dictionary=keys, write_statistics=keys) as writer:
        for group in _row_groups(part()):
            if abandoned.is_set():
                raise InterruptedError
            writer.write_table(pa.Table.from_batches(group))
    written = path.stat()
    return AddAction(
        path.name, written.st_size, {}, int(written.st_mtime * 1000), True, _statistics(table, path)
    )


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        if (size := size + batch.get_total_buffer_size()) >= _ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _statistics(table: Table, path: Path) -> str:
    """What Delta skips files by, from the file's own footer."""
    footer = parquet.read_metadata(path)
    lowest, highest, nulls = {}, {}, {}
    for key in table.keys:
        column = table.schema.get_field_index(key)
        groups = [footer.row_group(n).column(column).statistics for n in range(footer.num_row_groups)]
        nulls[key] = sum(group.null_count for group in groups)
        if (filled := [group for group in groups if group.num_values]) and all(g.has_min_max for g in filled):
            lowest[key], highest[key] = min(g.min for g in filled), max(g.max for g in filled)
    return json.dumps(
        {"numRecords": footer.num_rows, "minValues": lowest, "maxValues": highest, "nullCount": nulls}
    )
