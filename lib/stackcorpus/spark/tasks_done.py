"""Tells `progress` how many tasks of each running Spark stage are done."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any, cast

from pyspark.sql import SparkSession

from stackcorpus.progress import Amount, follow

_sent_by_server: dict[str | None, list[Amount]] = {}  # For each running query.


def is_connect(spark: SparkSession) -> bool:
    return type(spark).__module__.startswith("pyspark.sql.connect")


def follow_tasks(spark: SparkSession) -> None:
    if is_connect(spark):
        spark.registerProgressHandler(cast(Any, _receive))  # It calls any function.
        follow(lambda: [amount for query in list(_sent_by_server.values()) for amount in query])
    else:
        follow(partial(_ask, spark))


def _receive(stages: Iterable[Any] | None, operation_id: str | None, done: bool, **_: object) -> None:
    running = (stage for stage in stages or () if not stage.done)
    _sent_by_server[operation_id] = [
        Amount(stage.num_completed_tasks, stage.num_tasks, "tasks", stage.stage_id) for stage in running
    ]
    if done:
        del _sent_by_server[operation_id]


def _ask(spark: SparkSession) -> list[Amount]:
    """The one use of `sparkContext`. Where a platform bars it, a step shows only how long it has run."""
    with suppress(Exception):
        tracker = spark.sparkContext.statusTracker()
        running = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
        return [Amount(stage.numCompletedTasks, stage.numTasks, "tasks", stage.stageId) for stage in running]
    return []
