"""How much room a table takes, and freeing the files that only its earlier versions need."""

from datetime import UTC, datetime
from typing import NamedTuple

from stackcorpus.lake import Lake
from stackcorpus.model.posts import utc_text
from stackcorpus.tables import TABLES, Table

_RETENTION = "delta.deletedFileRetentionDuration"
_DELTAS_RETENTION, _NO_RETENTION = "interval 1 week", "interval 0 seconds"


class Size(NamedTuple):
    stored: int
    unneeded: int | None  # None where only Spark reaches the files, as in a catalogue.


def stored_tables(lake: Lake) -> list[Table]:
    return [table for table in TABLES if lake.exists(table)]


def lake_size(lake: Lake) -> Size:
    sizes = [size_of(lake, table) for table in stored_tables(lake)]
    unneeded = None if lake.folder is None else sum(size.unneeded or 0 for size in sizes)
    return Size(sum(size.stored for size in sizes), unneeded)


def size_of(lake: Lake, table: Table) -> Size:
    needed = lake.detail(table).size
    if lake.folder is None:
        return Size(needed, None)
    files = (lake.folder / table.name).files()
    data = sum(
        size for name, size in files.items() if name.endswith(".parquet") and "_delta_log/" not in name
    )
    return Size(sum(files.values()), data - needed)


def free_earlier_versions(lake: Lake, table: Table) -> None:
    """Only the holder of the lake may do this: it also removes the files of a write that is under way."""
    if not lake.exists(table):
        return
    usual = lake.detail(table).properties.get(_RETENTION, _DELTAS_RETENTION)
    if usual == _NO_RETENTION:  # An earlier run was killed below.
        usual = _DELTAS_RETENTION
    elif size_of(lake, table).unneeded == 0:
        return
    # `RETAIN 0 HOURS` needs a session property that serverless compute does not allow.
    lake.set_properties(table, {_RETENTION: _NO_RETENTION})
    try:
        lake.spark.sql(f"VACUUM {lake.sql_name(table)}").collect()
    finally:
        lake.set_properties(table, {_RETENTION: usual})


def purge_deleted_rows(lake: Lake, table: Table) -> None:
    """With deletion vectors, a deleted or changed row stays in its file until that is rewritten."""
    if "deletionVectors" in lake.detail(table).features:
        lake.spark.sql(f"REORG TABLE {lake.sql_name(table)} APPLY (PURGE)").collect()


def bookmark(lake: Lake, table: Table) -> int | None:
    """A new version with the same rows. Delta refuses to go back to one that is over a week old."""
    if lake.exists(table):
        lake.set_properties(table, {"stackcorpus.bookmark": utc_text(datetime.now(UTC))})
    return lake.version(table)
