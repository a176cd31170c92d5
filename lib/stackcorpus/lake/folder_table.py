"""A Delta table on this machine's disk, whose files Python writes.

Spark would turn Arrow's columns into rows and back into columns, which takes longer than writing them.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import cast
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import CommitProperties, DeltaTable, Schema
from deltalake.exceptions import CommitFailedError, DeltaError
from deltalake.transaction import AddAction
from pyarrow import fs

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake.delta_log import SIGNATURE, Commit, Detail, Mode, commits_in_log
from stackcorpus.lake.parquet_files import DataFile, write_file
from stackcorpus.model.arrow_rows import Row, batches_of
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.spark.boundary import Mapped, union_of
from stackcorpus.tables import FORMAT_VERSION, Table

# Commit as Spark does on a disk. The default needs hard links, which exFAT and many mounts lack.
_BY_RENAMING = {"allow_unsafe_rename": "true"}
_DECORATION = re.compile(r"\x1b\[[0-9;]*m|↳")  # deltalake draws the chain of causes in colour.
_RETRIES = 100
_PLAIN_WRITER_VERSION = 2
_WITH_DELETION_VECTORS = {"appendOnly", "invariants", "deletionVectors"}
_FILES = arrow_schema(DataFile)


class FolderTable:
    def __init__(self, lake: str, table: Table) -> None:
        self._table, self._folder = table, Path(lake, table.name)
        self._stored: DeltaTable | None = None
        with self._naming("read"):
            if commits_in_log(lake, table):
                self._stored = DeltaTable(self._folder.as_uri(), storage_options=_BY_RENAMING)
                self._format = table.stored_format(lake, self._stored.metadata().configuration)

    def is_plain(self) -> bool:
        """False if Spark must upgrade it first, or if it has partitions or a further Delta feature."""
        if self._stored is None:
            return True
        protocol = self._stored.protocol()
        features = protocol.writer_features or ()
        only_marks_rows = self._table.has_deletion_vectors and set(features) == _WITH_DELETION_VECTORS
        return (
            self._format == FORMAT_VERSION
            and {column.name for column in self._stored.schema().fields} >= set(self._table.schema.names)
            and (protocol.min_writer_version <= _PLAIN_WRITER_VERSION or only_marks_rows)
            and not self._stored.metadata().partition_columns
        )

    def rows_having(self, column: str, others: Sequence[str]) -> list[Row]:
        if self._stored is None or column not in (field.name for field in self._stored.schema().fields):
            return []
        with self._naming("read"):
            disk = fs.SubTreeFileSystem(str(self._folder), fs.LocalFileSystem())
            files = self._stored.to_pyarrow_dataset(filesystem=disk)
            rows: list[Row] = files.to_table([column, *others], pc.field(column).is_valid()).to_pylist()
            return rows

    def history(self) -> list[Commit]:
        with self._naming("read"):
            return list(map(Commit.of, self._stored.history())) if self._stored else []

    def detail(self) -> Detail:
        if (stored := self._stored) is None:
            return Detail(0, 0, {}, ())
        with self._naming("read"):
            sizes = stored.get_add_actions()["size_bytes"].to_pylist()
        features = stored.protocol().writer_features or ()
        return Detail(len(sizes), sum(sizes), stored.metadata().configuration, features)

    def write(self, make_files: Callable[[Path], Iterable[DataFile]], mode: Mode, retries: int = 0) -> None:
        """Adds all the files in one commit. `make_files` gets the prefix of their paths.

        Most writes depend on what the table lacked, so without `retries` any commit since then is a conflict.
        """
        prefix = self._folder / f"part-{uuid4().hex}"
        with self._naming("written"):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                files = list(make_files(prefix))
            except BaseException:
                _delete_all(prefix)
                raise
            try:
                self._commit(files, mode, retries)
            except CommitFailedError as error:
                _delete_all(prefix)
                raise StackcorpusError(
                    f"Another command wrote to {self._folder} meanwhile. Run this one again after it."
                ) from error

    def write_here(self, rows: pa.Table, mode: Mode) -> None:
        """Several commands may append their few rows side by side."""
        make_files = partial(write_file, self._table, batches=rows.to_batches())
        self.write(make_files, mode, _RETRIES if mode == "append" else 0)

    def write_in_workers(self, rows: Sequence[Mapped], mode: Mode) -> None:
        """Each task writes a file. Spark reports one attempt of each task, and only its file is added."""

        table = self._table  # Not `self`, which cannot be sent to a worker.

        def make_files(prefix: Path) -> list[DataFile]:
            def write(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
                return batches_of(write_file(table, prefix, batches), _FILES)

            files = union_of(mapped.then(write, _FILES) for mapped in rows).collect()
            return [cast(DataFile, file.asDict()) for file in files]

        self.write(make_files, mode)

    def _commit(self, files: Sequence[DataFile], mode: Mode, retries: int) -> None:
        if self._stored and mode == "append" and not files:
            return
        schema = Schema.from_arrow(self._table.schema)
        if (stored := self._stored) is None:
            stored = DeltaTable.create(
                self._folder.as_uri(),
                schema,
                "ignore",
                configuration=self._table.properties,
                storage_options=_BY_RENAMING,
                raise_if_key_not_exists=False,
            )
            stored.load_as_version(0)  # Another command may have got there first.
        stored.create_write_transaction(
            [AddAction(**file, partition_values={}, data_change=True) for file in files],
            mode,
            schema,
            commit_properties=CommitProperties(custom_metadata=SIGNATURE, max_commit_retries=retries),
        )
        # deltalake may have written a checkpoint, and Spark would hold Hadoop's old checksum against it.
        (self._folder / "_delta_log" / "._last_checkpoint.crc").unlink(missing_ok=True)

    @contextmanager
    def _naming(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (OSError, DeltaError) as error:
            cause = " ".join(_DECORATION.sub(" ", str(error)).split())
            raise StackcorpusError(f"{self._folder} cannot be {verb}: {cause}") from error


def _delete_all(prefix: Path) -> None:
    for path in prefix.parent.glob(f"{prefix.name}-*"):
        path.unlink(missing_ok=True)
