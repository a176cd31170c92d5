"""Changing stored rows in place, and noticing that someone has."""

import re
import uuid
from collections.abc import Iterator, Mapping, Sequence

from pyspark.sql import DataFrame

from stackcorpus.lake import Lake
from stackcorpus.tables import Table

_CHANGES_ROWS = re.compile(
    "WRITE|DELETE|UPDATE|MERGE|RESTORE|TRUNCATE|CLONE|COPY INTO|STREAMING|(CREATE OR )?REPLACE"
)


def last_edit(lake: Lake, table: Table) -> str | None:
    """Names the table's last change of rows, unless `append` or `overwrite` made it."""
    return next(_changes(lake, table), None)


def last_edit_ever(lake: Lake, table: Table) -> str | None:
    """The same, even if `append` or `overwrite` has written since."""
    return next(filter(None, _changes(lake, table)), None)


def _changes(lake: Lake, table: Table) -> Iterator[str | None]:
    """Newest first, with None for our own."""
    if not lake.exists(table) or lake.is_of_an_older_format(table):
        return
    for commit in lake.history(table):
        if commit.version > 0 and _CHANGES_ROWS.match(commit.operation):
            yield None if commit.is_ours else f"{commit.operation} in version {commit.version}"


def update_where(lake: Lake, table: Table, values: Mapping[str, str], where: str) -> None:
    """`values` and `where` are SQL."""
    if lake.exists(table):
        lake.upgrade(table)
        assignments = ", ".join(f"{name} = {sql}" for name, sql in values.items())
        lake.spark.sql(f"UPDATE {lake.sql_name(table)} SET {assignments} WHERE {where}").collect()


def delete_matching(lake: Lake, table: Table, doomed: DataFrame) -> int:
    """Delete the rows that equal one of `doomed` in all its columns. `doomed` is broadcast."""
    same = " AND ".join(f"stored.{column} = given.{column}" for column in doomed.columns)
    return _merge(lake, table, doomed, same, "THEN DELETE")


def update_matching(lake: Lake, table: Table, rows: DataFrame, keys: Sequence[str]) -> int:
    """Give the stored rows with these keys the other columns of `rows`. Returns how many changed."""
    values = [column for column in rows.columns if column not in keys]
    same_keys, same_values = (
        " AND ".join(f"stored.{c} <=> given.{c}" for c in some) for some in (keys, values)
    )
    assignments = ", ".join(f"{column} = given.{column}" for column in values)
    return _merge(lake, table, rows, same_keys, f"AND NOT ({same_values}) THEN UPDATE SET {assignments}")


def _merge(lake: Lake, table: Table, rows: DataFrame, on: str, action: str) -> int:
    lake.upgrade(table)
    view = f"given_{uuid.uuid4().hex}"
    rows.hint("broadcast").createTempView(view)
    try:
        merge = f"MERGE INTO {lake.sql_name(table)} AS stored USING {view} AS given ON {on}"
        return int(lake.spark.sql(f"{merge} WHEN MATCHED {action}").collect()[0].num_affected_rows)
    finally:
        lake.spark.catalog.dropTempView(view)
