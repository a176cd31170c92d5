"""Writes records of any shape as a release: shards first, read back, and the manifest last.

with ReleaseWriter(settings) as writer:
    manifest = start_manifest("views", settings) | writer.write({collection: rows}) | {"ledger": ledger}
    writer.publish(manifest, {"README.md": card, "schema.json": schema})
"""

import json
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property, partial, reduce
from itertools import chain, groupby
from operator import itemgetter
from typing import Self

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from stackcorpus.errors import StackcorpusError
from stackcorpus.model.shapes import fields_of
from stackcorpus.release.collection import Collection
from stackcorpus.release.folder import check_out, drafting
from stackcorpus.release.keeping import same_as_before, shards_of_sites
from stackcorpus.release.manifest import (
    Manifest,
    Shard,
    StoredFile,
    as_json,
    collection_of,
    count_collections,
    files_of,
    ledger_faults,
    listed_files,
)
from stackcorpus.release.settings import OutputSettings
from stackcorpus.release.shard_files import stored_file
from stackcorpus.release.shard_writer import ShardWriter
from stackcorpus.release.sharding import BUCKET, PlannedShard, plan_shards, task_numbers
from stackcorpus.spark.boundary import frame_of, map_batches

_RANGES = pa.schema(
    [("folder", pa.string()), *((name, pa.int64()) for name in ("bucket", "first", "last", "shard", "task"))]
)
_WRITTEN = pa.schema([("entry", pa.string())])


class ReleaseWriter:
    """It locks --out from the start of its `with` block, or from its first write, until it has published."""

    def __init__(self, settings: OutputSettings, command: str = "export") -> None:
        check_out(settings)
        self._settings = settings
        self._drafting = drafting(settings, command)
        self._held = ExitStack()
        self._in_place: dict[str, int] = {}  # The sizes of the old release's files that stay.

    def __enter__(self) -> Self:
        _ = self.shards
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    @cached_property
    def shards(self) -> ShardWriter:
        """Instead of `write`, for tasks that make their records in order."""
        return ShardWriter(self._held.enter_context(self._drafting), self._settings)

    def keepable(self, spark: SparkSession, sites: Container[str]) -> list[Shard]:
        """The old release's shards of those of these sites that `write` can keep."""
        return shards_of_sites(spark, self.shards.settings, sites)

    def write(self, collections: Mapping[Collection, DataFrame], kept: Sequence[Shard] = ()) -> Manifest:
        """Returns the manifest's `shards` and `counts`, and any `added_columns`.

        Each frame has `record`, a struct of the collection's shape; `folder`, a path under the
        collection's own, such as `site=HOST` or `train`; and `position`, a long to sort by.
        It is evaluated twice, first only for `folder`, `position` and `line_bytes`. That column may be
        an estimate, and is measured if it is absent. `kept` are further shards, from `keepable`.
        """
        lines = reduce(DataFrame.unionByName, (_lines(*pair) for pair in collections.items()))
        plan = plan_shards(lines, self._settings.shard_size)
        shards = _write_shards(lines, plan, list(collections), self.shards) if plan else []
        if sum(shard["lines"] for shard in shards) != sum(planned.lines for planned in plan):
            raise StackcorpusError(
                "The records changed while they were being written. Run the command again."
            )
        # A shard that came out the same keeps its file, so that a tool which syncs the folder skips it.
        same = same_as_before(lines.sparkSession, self.shards.draft.root, shards)
        for file in files_of(same):
            (self.shards.draft.place / file["path"]).delete()
        self._in_place |= {file["path"]: file["bytes"] for file in files_of([*same, *kept])}
        shards = sorted([*shards, *kept], key=itemgetter("path"))
        added = [column for collection in collections for column in collection.added_columns]
        return ({"added_columns": added} if added else {}) | {
            "counts": count_collections(shards),
            "shards": shards,
        }

    def publish(
        self,
        manifest: Manifest,
        files: Mapping[str, bytes | Iterable[bytes]],
        written: Iterable[StoredFile] = (),
    ) -> Manifest:
        """`manifest` has a `ledger` of LedgerEntry by name; `files` are by relative path.

        `written` are further files, which tasks have put into the draft.
        """
        if faults := ledger_faults(manifest["ledger"]):
            raise StackcorpusError(faults[0])
        draft = self.shards.draft
        for path, content in files.items():
            draft.write(path, content)
        manifest = manifest | {
            "files": [*(stored_file(draft.place, path) for path in sorted(files)), *written]
        }
        sizes = self._in_place | draft.place.files()
        for path, file in listed_files(manifest).items():
            if sizes.get(path) != file["bytes"]:
                raise StackcorpusError(
                    f"{draft.place / path} is not there as it was written. On a cluster, --out must be "
                    "a place that the driver and the executors share."
                )
        draft.publish(as_json(manifest))
        self._held.close()
        return manifest


def _lines(collection: Collection, rows: DataFrame) -> DataFrame:
    in_order = ", ".join(f"record.`{field.name}`" for field in fields_of(collection.shape))
    line = F.expr(f"concat(to_json(struct({in_order}), map('ignoreNullFields', 'false')), chr(10))")
    return rows.select(
        F.concat_ws("/", F.lit(collection.name), F.nullif("folder", F.lit(""))).alias("folder"),
        F.col("position").cast("long"),
        (F.col("line_bytes") if "line_bytes" in rows.columns else F.octet_length(line)).alias("line_bytes"),
        line.alias("line"),
    )


def _write_shards(
    lines: DataFrame, plan: list[PlannedShard], collections: list[Collection], writer: ShardWriter
) -> list[Shard]:
    by_name = {collection.name: collection for collection in collections}
    tasks = task_numbers(shard.size for shard in plan)
    ranges = (
        dict(zip(_RANGES.names, (shard.folder, bucket, *ends, index, tasks[index]), strict=True))
        for index, shard in enumerate(plan)
        for bucket, ends in shard.ranges.items()
    )
    ordered = (
        lines.withColumn("bucket", F.expr(BUCKET))
        .join(F.broadcast(frame_of(lines.sparkSession, ranges, _RANGES)), ["folder", "bucket"], "inner")
        .where("position BETWEEN first AND last")
        .select("task", "shard", "position", "line")
        # Spark picks a partition by hash. With spare ones, two tasks seldom get the same.
        .repartition(4 * tasks[-1] + 1, "task")
        .sortWithinPartitions("shard", "position", "line")
        .select("shard", F.col("line").cast("binary"))
    )

    def write(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        rows = (zip(batch["shard"].to_pylist(), batch["line"].to_pylist(), strict=True) for batch in batches)
        for index, numbered in groupby(chain.from_iterable(rows), itemgetter(0)):
            planned = plan[index]
            with writer.open(by_name[collection_of(planned.folder)], partial(_stem, planned)) as series:
                for _, line in numbered:
                    series.add(line)
            yield pa.record_batch([list(map(json.dumps, series.shards))], _WRITTEN)

    written = map_batches(ordered, write, _WRITTEN).collect()
    return [json.loads(row.entry) for row in written]


def _stem(planned: PlannedShard, overflow: int) -> str:
    """Where the estimate was too low, the rest goes into further shards, which sort right after the first."""
    return f"{planned.folder}/part-{planned.number:05d}" + (f"_{overflow:03d}" if overflow else "")
