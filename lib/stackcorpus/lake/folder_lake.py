"""A lake on this machine's disk, appended to without Spark, which takes longer to start than the work."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event

import pyarrow as pa

from stackcorpus.lake import Lake, Part, open_lake
from stackcorpus.lake.folder_table import FolderTable
from stackcorpus.lake.parquet_files import DataFile, write_file
from stackcorpus.model.arrow_rows import Row
from stackcorpus.settings import LakeSettings
from stackcorpus.spark.properties import CORES
from stackcorpus.tables import Table


@dataclass(frozen=True)
class FolderLake:
    settings: LakeSettings

    def with_spark(self) -> Lake:
        return open_lake(self.settings, create=True)

    def can_write(self, table: Table) -> bool:
        return FolderTable(self.settings.lake, table).is_plain()

    def rows_having(self, table: Table, column: str, others: Sequence[str]) -> list[Row]:
        return FolderTable(self.settings.lake, table).rows_having(column, others)

    def append_parts(self, table: Table, parts: Sequence[Part]) -> None:
        FolderTable(self.settings.lake, table).write(partial(_write_in_threads, table, parts), "append")


def _write_in_threads(table: Table, parts: Sequence[Part], prefix: Path) -> list[DataFile]:
    """Threads will do, since Arrow and the codecs work outside Python's lock."""
    abandoned = Event()

    def batches(part: Part) -> Iterator[pa.RecordBatch]:
        for batch in part():
            if abandoned.is_set():
                raise InterruptedError
            yield batch

    with ThreadPoolExecutor(CORES) as pool:
        try:
            writing = [pool.submit(list, write_file(table, prefix, batches(part))) for part in parts]
            return [file for done in as_completed(writing) for file in done.result()]
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)
