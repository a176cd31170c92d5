"""A release's records as a DataFrame. Tasks open the shards themselves, so any store and codec will do."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.release.collection import THREADS, threads_of
from stackcorpus.release.folder import is_unfinished
from stackcorpus.release.manifest import MANIFEST, Manifest, Shard, collection_of, read_manifest
from stackcorpus.release.shard_files import open_lines
from stackcorpus.release.sharding import task_numbers
from stackcorpus.spark.boundary import map_batches, spark_schema
from stackcorpus.storage import Place

_LINES = pa.schema([("line", pa.string())])
_BATCH_BYTES = 8 << 20


def open_release(location: str) -> Manifest:
    """The manifest of a finished release. It needs no Spark."""
    root = Place(location)
    if root.is_file() or not root.exists():
        raise UsageError(f"{root} is not a folder. Give the folder that holds {MANIFEST}.")
    if is_unfinished(root):
        raise StackcorpusError(f"{root} is unfinished. Run the command that was writing it again.")
    return read_manifest(root)


def read_records(spark: SparkSession, location: str) -> DataFrame:
    """One row for each thread, in the record's columns. Each action on it reads the files again."""
    manifest = open_release(location)

    def lines_of(shard: Shard) -> Iterator[pa.RecordBatch]:
        with open_lines(Place(location) / shard["path"]) as file:
            while lines := file.readlines(_BATCH_BYTES):
                yield pa.record_batch([pa.array(lines, pa.string())], _LINES)

    shards = [shard for shard in manifest["shards"] if collection_of(shard["path"]) == THREADS.name]
    record = F.from_json("line", spark_schema(arrow_schema(threads_of(manifest).shape)))
    return map_shards(spark, shards, lines_of, _LINES).select(F.inline(F.array(record)))


def map_shards[Sized: Mapping[str, Any]](
    spark: SparkSession,
    shards: Sequence[Sized],
    read: Callable[[Sized], Iterator[pa.RecordBatch]],
    schema: pa.Schema,
) -> DataFrame:
    """Call `read` on executors, once for each shard, or for anything else that has `uncompressed_bytes`."""
    tasks = task_numbers(shard["uncompressed_bytes"] for shard in shards)

    def read_task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        wanted = {task for batch in batches for task in batch["id"].to_pylist()}
        for shard, task in zip(shards, tasks, strict=True):
            if task in wanted:
                yield from read(shard)

    count = max(tasks, default=0) + 1
    return map_batches(spark.range(0, count, 1, count), read_task, schema)
