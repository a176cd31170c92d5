"""`--redact`: the masks of the views, applied to a release, and no reputation."""

from collections import Counter
from collections.abc import Iterator
from typing import TypedDict, cast

import pyarrow as pa
from pyspark.sql import DataFrame

from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.record import Thread
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.spark.boundary import Mapped, map_rows
from stackcorpus.tables import RECORD_SCHEMA, THREADS
from stackcorpus.views.masks import mask_thread

_LINKS_SHOWN = 3
_REPUTATION = "reputation"


class _Masked(TypedDict):
    masked: list[str]  # The kind of each mask.


class _Unredacted(TypedDict):
    link: str
    kinds: list[str]


def redact(thread: Row) -> Counter[str]:
    """Change the thread in place, and count the changes by kind."""
    changes = mask_thread(cast(Thread, thread))
    for _, post in posts_of_thread(thread):
        if post["owner"]["reputation"] is not None:
            post["owner"]["reputation"] = None
            changes[_REPUTATION] += 1
    return changes


def redacted(threads: DataFrame) -> Mapped:
    """`threads` are rows of the `threads` table that have a record. Each gains the column `masked`."""

    def redact_all(rows: Iterator[Row]) -> Iterator[Row]:
        for row in rows:
            row["masked"] = [kind for kind in redact(row).elements() if kind != _REPUTATION]
            yield row

    schema = pa.schema([*THREADS.schema, *arrow_schema(_Masked)])
    return Mapped.by_rows(threads.select(*THREADS.schema.names), redact_all, schema)


def mask_counts(threads: DataFrame) -> dict[str, int]:
    """By kind, in rows that came from `redacted`."""
    return dict(sorted(threads.selectExpr("explode(masked) AS kind").groupBy("kind").count().collect()))


def unredacted(records: DataFrame) -> list[str]:
    """Names the first few threads that `redact` would still change."""

    def changed(rows: Iterator[Row]) -> Iterator[_Unredacted]:
        for row in rows:
            if changes := redact(row):
                yield {"link": row["link"], "kinds": sorted(changes)}

    found = map_rows(records.select(*RECORD_SCHEMA.names), changed, arrow_schema(_Unredacted))
    first = found.orderBy("link").limit(_LINKS_SHOWN).collect()
    return [f"{link} is not redacted ({', '.join(kinds)})." for link, kinds in first]
