"""One pass over two releases. Tasks write the changed threads, and only links are shuffled."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any, TypedDict

import orjson
import pyarrow as pa
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

from stackcorpus.model.arrow_rows import Row, batches_of
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.release.collection import Collection
from stackcorpus.release.diff.changes import COUNTERS, kinds_of_change, posts_by_link
from stackcorpus.release.diff.pairing import IdRange, paired_lines
from stackcorpus.release.diff.removals import REMOVED, count_removal, removals
from stackcorpus.release.manifest import Shard, StoredFile
from stackcorpus.release.reader import map_shards
from stackcorpus.release.shard_files import stored_file
from stackcorpus.release.shard_writer import ShardWriter
from stackcorpus.spark.boundary import map_rows

FATES = ("added", "changed", "removed", "unchanged")


class _Finding(TypedDict):
    """A post that left a thread or came into one, or else a task's `result`."""

    link: str
    has_left: bool
    kind: str
    parent: str
    site: str
    question_id: int
    order: int
    result: str


_FINDINGS = arrow_schema(_Finding)
_RESULTS = pa.schema([("result", pa.string())])


@dataclass
class Comparison:
    threads: defaultdict[str, Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )  # Site, fate.
    kinds: Counter[str] = field(default_factory=Counter)  # How many changed threads have each kind of change.
    counters_only: int = 0
    removed: Counter[str] = field(default_factory=Counter)
    shards: list[Shard] = field(default_factory=list)
    files: list[StoredFile] = field(default_factory=list)

    def add(self, result: dict[str, Any]) -> None:
        for site, fates in result["threads"].items():
            self.threads[site].update(fates)
        self.kinds.update(result["kinds"])
        self.counters_only += result["counters_only"]
        self.removed.update(result["removed"])
        self.shards += result["shards"]
        self.files += result["files"]


@dataclass(frozen=True)
class Comparer:
    with_counters: bool
    collection: Collection
    writer: ShardWriter | None  # None when no delivery is wanted.

    def compare(self, spark: SparkSession, ranges: list[IdRange]) -> Comparison:
        """One chain without a branch, because Spark would run the tasks again for each branch."""
        # A merge moves posts to another thread, and they are still there.
        is_gone = F.min("has_left").over(Window.partitionBy("link"))
        findings = (
            map_shards(spark, ranges, lambda ids: batches_of(self._compare_range(ids), _FINDINGS), _FINDINGS)
            .withColumn("is_gone", is_gone)
            .where("is_gone OR result IS NOT NULL")
            .repartition(1)
            .sortWithinPartitions("result", "site", "question_id", "order")
        )
        comparison = Comparison()
        for row in map_rows(findings, self._list_removals, _RESULTS).collect():
            comparison.add(json.loads(row.result))
        comparison.shards.sort(key=itemgetter("path"))
        return comparison

    def _compare_range(self, ids: IdRange) -> Iterator[Row]:
        site, found = ids["site"], Comparison()
        stem = f"{self.collection.name}/site={site}/part-{ids['number']:05d}-{{:03d}}"
        with self.writer.open(self.collection, stem.format) if self.writer else nullcontext() as series:
            for number, old_line, new_line in paired_lines(ids):
                if old_line == new_line:
                    found.threads[site]["unchanged"] += 1
                    continue
                old, new = (
                    posts_by_link(orjson.loads(line)) if line else {} for line in (old_line, new_line)
                )
                if old and new:
                    fate = self._judge(kinds_of_change(old, new), found)
                else:
                    fate = "added" if new else "removed"
                found.threads[site][fate] += 1
                if series and new_line and fate != "unchanged":
                    series.add(new_line)
                for order, (link, post) in enumerate(old.items()):
                    if link not in new:
                        where = {"site": site, "question_id": number, "order": order, "parent": post.parent}
                        yield {"link": link, "has_left": True, "kind": post.kind, **where}
                yield from ({"link": link, "has_left": False} for link in new if link not in old)
        found.shards = series.shards if series else []
        yield {"result": json.dumps(vars(found))}

    def _judge(self, kinds: set[str], found: Comparison) -> str:
        found.counters_only += kinds == {COUNTERS}
        if not self.with_counters:
            kinds.discard(COUNTERS)
        found.kinds.update(kinds)
        return "changed" if kinds else "unchanged"

    def _list_removals(self, findings: Iterator[Row]) -> Iterator[Row]:
        """The posts that are gone come first, and then the results, which are passed on."""
        found = Comparison()
        with self.writer.draft.create(REMOVED) if self.writer else nullcontext() as file:
            for are_results, rows in groupby(findings, lambda row: row["result"] is not None):
                if are_results:
                    yield from rows
                    continue
                for removal in removals(rows):
                    count_removal(removal, found.removed)
                    if file is not None:
                        file.write(orjson.dumps(removal, option=orjson.OPT_APPEND_NEWLINE))
        found.files = [stored_file(self.writer.draft.place, REMOVED)] if self.writer else []
        yield {"result": json.dumps(vars(found))}
