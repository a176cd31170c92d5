"""The one place where rows cross between Spark and plain Python."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from stackcorpus.arrow_rows import Row, batches_of, rows_of
from stackcorpus.collector import collect_rarely


def spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(schema)


def map_batches(
    frame: DataFrame,
    transform: Callable[[Iterator[pa.RecordBatch]], Iterable[pa.RecordBatch]],
    schema: pa.Schema,
) -> DataFrame:
    """Run `transform` once for each partition. Write the result once: each use of it runs it again."""

    def in_worker(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        collect_rarely()
        return iter(transform(iter(batches)))

    return frame.mapInArrow(in_worker, spark_schema(schema))


def map_rows(
    frame: DataFrame,
    transform: Callable[[Iterator[Row]], Iterable[Mapping[str, Any]]],
    schema: pa.Schema,
    batch_rows: int = 1000,
) -> DataFrame:
    """`map_batches` on dicts. A key that a result leaves out is null."""

    return map_batches(
        frame, lambda batches: batches_of(transform(rows_of(batches)), schema, batch_rows), schema
    )


def frame_of(spark: SparkSession, rows: Iterable[Mapping[str, Any]], schema: pa.Schema) -> DataFrame:
    """A small table from the driver's memory."""
    table = pa.Table.from_pylist(list(rows), schema)
    if table.num_rows:
        return spark.createDataFrame(table)
    return spark.range(0).select(*(F.lit(None).cast(f.dataType).alias(f.name) for f in spark_schema(schema)))
