"""Arrow batches as one data file of a Delta table."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypedDict
from uuid import uuid4

import pyarrow as pa
from pyarrow import parquet

from stackcorpus.tables import Table

_ROW_GROUP_BYTES = 16 << 20


class DataFile(TypedDict):
    """As Delta's log lists it."""

    path: str
    size: int
    modification_time: int
    stats: str


def write_file(table: Table, prefix: Path, batches: Iterable[pa.RecordBatch]) -> Iterator[DataFile]:
    """Gives one file whose path starts with `prefix`, or none if there are no rows."""
    groups = _row_groups(batches)
    if (first := next(groups, None)) is None:
        return
    path, keys = Path(f"{prefix}-{uuid4().hex}.snappy.parquet"), list(table.keys)
    # Nearly all the bytes are distinct texts, for which a dictionary would be built only to be dropped.
    with parquet.ParquetWriter(path, table.schema, use_dictionary=False, write_statistics=keys) as writer:
        for group in chain([first], groups):
            writer.write_table(pa.Table.from_batches(group))
    written = path.stat()
    yield DataFile(
        path=path.name,
        size=written.st_size,
        modification_time=int(written.st_mtime * 1000),
        stats=_statistics(table, path),
    )


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    group, size = [], 0
    for batch in filter(len, batches):
        group.append(batch)
        if (size := size + batch.get_total_buffer_size()) >= _ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _statistics(table: Table, path: Path) -> str:
    """What Delta skips files by, from the file's own footer."""
    footer = parquet.read_metadata(path)
    leaves = [column.path for column in footer.schema]
    lowest, highest, nulls = {}, {}, {}
    for key in table.keys:
        column = leaves.index(key)
        groups = [footer.row_group(n).column(column).statistics for n in range(footer.num_row_groups)]
        nulls[key] = sum(group.null_count for group in groups)
        if (filled := [group for group in groups if group.num_values]) and all(g.has_min_max for g in filled):
            lowest[key], highest[key] = min(g.min for g in filled), max(g.max for g in filled)
    return json.dumps(
        {"numRecords": footer.num_rows, "minValues": lowest, "maxValues": highest, "nullCount": nulls}
    )
