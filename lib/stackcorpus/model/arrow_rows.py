"""Arrow batches as dicts, and back."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import batched, repeat
from typing import Any

import pyarrow as pa

Row = dict[str, Any]


def rows_of(batches: Iterable[pa.RecordBatch]) -> Iterator[Row]:
    for batch in batches:
        # Whole columns convert several times faster than rows do.
        values = zip(*(column.to_pylist() for column in batch.columns), strict=True)
        yield from map(dict, map(zip, repeat(batch.schema.names), values))


def batches_of(
    rows: Iterable[Mapping[str, Any]], schema: pa.Schema, size: int = 1000
) -> Iterator[pa.RecordBatch]:
    for some in batched(rows, size):
        yield pa.RecordBatch.from_struct_array(pa.array(some, pa.struct(schema)))


def with_columns(batch: pa.RecordBatch, schema: pa.Schema, constants: Mapping[str, Any]) -> pa.RecordBatch:
    own = dict(zip(batch.schema.names, batch.columns, strict=True))
    for name, value in constants.items():
        own[name] = pa.repeat(pa.scalar(value, schema.field(name).type), len(batch))
    nulls = cache(lambda of_type: pa.nulls(len(batch), of_type))
    return pa.record_batch([own[f.name] if f.name in own else nulls(f.type) for f in schema], schema)
