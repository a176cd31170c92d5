"""A round: the executors fetch, and what they bring is one append to raw_pages."""

import time
from collections.abc import Iterator
from functools import partial
from typing import cast

from pyspark import TaskContext
from pyspark.sql import functions as F

from stackcorpus.captures import Capture
from stackcorpus.crawl.task import Share, Task, longest_round
from stackcorpus.crawl.transport.attempts import new_row
from stackcorpus.crawl.transport.judge import failed
from stackcorpus.lake import Lake
from stackcorpus.model.arrow_rows import Row
from stackcorpus.spark.boundary import map_rows
from stackcorpus.tables import RAW_PAGES

_ROWS_PER_BATCH = 50
_WRITE_SECONDS = 30


def run_round(lake: Lake, shares: list[Share]) -> list[Capture]:
    """Returns the committed rows in their order, without the bodies of pages."""
    tasks = lake.spark.range(len(shares), numPartitions=len(shares))
    lake.append(RAW_PAGES, map_rows(tasks, partial(_fetch, shares), RAW_PAGES.schema, _ROWS_PER_BATCH))
    rows = lake.read(RAW_PAGES).where(F.col("batch_id") == shares[0].batch_id)
    if any(work.comes_first for work in shares[0].works):
        rows = rows.withColumn("body", F.when(F.col("kind").isin("robots", "api-filter"), F.col("body")))
    else:
        rows = rows.drop("body")
    return cast(list[Capture], rows.toArrow().sort_by("fetched_at").to_pylist())


def tasks_at_once(lake: Lake) -> int:
    """Spark splits a range into one partition for each core that it has."""
    return int(lake.spark.range(10_000).select(F.spark_partition_id()).distinct().count())


def _fetch(shares: list[Share], tasks: Iterator[Row]) -> Iterator[Capture]:
    context = TaskContext.get()
    for task in tasks:
        yield from rows_of_share(shares[task["id"]], is_repeat=bool(context and context.attemptNumber()))


def rows_of_share(share: Share, *, is_repeat: bool) -> Iterator[Capture]:
    """Never raises. A repeat requests nothing, since the first attempt may have spent the whole allowance."""
    if is_repeat:
        # If a speculative copy finished first, Spark would throw away the original task's pages.
        time.sleep(longest_round(share.settings) + min(_WRITE_SECONDS, share.settings.round_seconds))
        yield _loss(share, "task-lost: an executor failed, with the pages of its round", share.allowance)
        return
    unaccounted = share.allowance
    try:
        for row in Task(share).rows():
            unaccounted -= row["requests"] or 0
            yield row
    except Exception as error:
        name = type(error).__name__
        stop = f"A fetch task failed with {name}. What it had fetched is saved; run the same command again."
        yield _loss(share, f"unexpected: {name}", unaccounted) | {"stop": stop}


def _loss(share: Share, problem: str, requests: int) -> Capture:
    return new_row(share.batch_id) | failed(problem) | {"requests": requests}
