"""The one place where rows cross between Spark and plain Python."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from stackcorpus.model.arrow_rows import Row, batches_of, rows_of, with_columns
from stackcorpus.spark.garbage_collection import collect_rarely, spare_imports
from stackcorpus.spark.same_code import only_with_this_code

_LONGEST_BATCH_BYTES = 20 << 20
_PIECE_BYTES = 4 << 20

Transform = Callable[[Iterator[pa.RecordBatch]], Iterable[pa.RecordBatch]]
RowTransform = Callable[[Iterator[Row]], Iterable[Mapping[str, Any]]]
spark_schema = from_arrow_schema  # pyspark does not document it, so only this module imports it.


@dataclass(frozen=True)
class Mapped:
    """Rows that Python is yet to make from a frame's. A lake can write them where they are made."""

    source: DataFrame
    transform: Transform
    schema: pa.Schema

    @classmethod
    def by_rows(
        cls, source: DataFrame, transform: RowTransform, schema: pa.Schema, batch_rows: int = 1000
    ) -> "Mapped":
        """On dicts. A key that a result leaves out is null."""
        return cls(
            source, lambda batches: batches_of(transform(rows_of(batches)), schema, batch_rows), schema
        )

    def frame(self) -> DataFrame:
        return map_batches(self.source, self.transform, self.schema)

    def then(self, following: Transform, schema: pa.Schema) -> "Mapped":
        first = self.transform  # Not `self`, whose frame cannot be sent to a worker.
        return Mapped(self.source, lambda batches: following(iter(first(batches))), schema)

    def shaped_as(self, schema: pa.Schema, **constants: str | None) -> "Mapped":
        """With the columns of `schema`. One that neither the rows nor `constants` have is null."""
        return self.then(partial(map, partial(with_columns, schema=schema, constants=constants)), schema)


def union_of(parts: Iterable[Mapped]) -> DataFrame:
    """At least one part, and all of one schema."""
    return reduce(lambda left, right: left.union(right), (part.frame() for part in parts))


def map_batches(frame: DataFrame, transform: Transform, schema: pa.Schema) -> DataFrame:
    """Run `transform` once for each partition. Write the result once: each use of it runs it again."""

    def in_worker(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        collect_rarely()
        spare_imports()
        return iter(transform(_short(batches)))

    return frame.mapInArrow(only_with_this_code(in_worker), spark_schema(schema))


def _short(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Serverless compute chooses the size of a batch, and rows grow manifold as Python objects."""
    for batch in batches:
        if batch.nbytes <= _LONGEST_BATCH_BYTES:
            yield batch
            continue
        rows = max(1, len(batch) * _PIECE_BYTES // batch.nbytes)
        # Copies, since a slice would count and keep all of the batch's memory.
        yield from (
            batch.take(pa.array(range(len(batch))[at : at + rows])) for at in range(0, len(batch), rows)
        )


def map_rows(
    frame: DataFrame, transform: RowTransform, schema: pa.Schema, batch_rows: int = 1000
) -> DataFrame:
    return Mapped.by_rows(frame, transform, schema, batch_rows).frame()


def frame_of(spark: SparkSession, rows: Iterable[Mapping[str, Any]], schema: pa.Schema) -> DataFrame:
    """A small table from the driver's memory."""
    table = pa.Table.from_pylist(list(rows), schema)
    if table.num_rows:
        return spark.createDataFrame(table)
    return spark.range(0).select(*(F.lit(None).cast(f.dataType).alias(f.name) for f in spark_schema(schema)))
