"""Plans each folder's shards from estimated sizes, as ranges of `position`."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

# A bucket is a position rounded down to its 8 leading bits, so that no task has to sort a whole site.
# Buckets keep the order, and there are only a few thousand, whether positions are ids or hashes.
_DROPPED_BITS = "greatest(16, length(bin(position)) - 8)"
BUCKET = f"shiftleft(shiftright(position, {_DROPPED_BITS}), {_DROPPED_BITS})"
_PIECES_IN_A_SHARD = 16
_TASK_BYTES = 32 << 20


@dataclass
class PlannedShard:
    folder: str
    number: int
    lines: int = 0
    size: int = 0
    ranges: dict[int, tuple[int, int]] = field(default_factory=dict)  # First and last position, by bucket.


def plan_shards(sizes: DataFrame, shard_size: int) -> list[PlannedShard]:
    """`sizes` has `folder`, `position` and `line_bytes`. The driver packs small pieces into shards."""
    so_far = F.sum("line_bytes").over(Window.partitionBy("folder", "bucket").orderBy("position"))
    pieces = (
        sizes.select("folder", "position", "line_bytes", F.expr(BUCKET).alias("bucket"))
        .withColumn("piece", F.floor(so_far / (shard_size // _PIECES_IN_A_SHARD)))
        .groupBy("folder", "bucket", "piece")
        .agg(F.min("position"), F.max("position"), F.count("*"), F.sum("line_bytes"))
    )
    shards: list[PlannedShard] = []
    for folder, bucket, _, first, last, lines, size in sorted(pieces.collect()):
        if not shards or shards[-1].folder != folder:
            shards.append(PlannedShard(folder, 0))
        elif shards[-1].size + size > shard_size:
            shards.append(PlannedShard(folder, shards[-1].number + 1))
        shard = shards[-1]
        shard.lines += lines
        shard.size += size
        shard.ranges[bucket] = (shard.ranges.get(bucket, (first,))[0], last)
    return shards


def task_numbers(sizes: Iterable[int]) -> list[int]:
    """Which task takes each shard. Small ones share a task, so that many small sites cost little."""
    numbers, task, taken = [], 0, 0
    for size in sizes:
        if taken and taken + size > _TASK_BYTES:
            task, taken = task + 1, 0
        numbers.append(task)
        taken += size
    return numbers
