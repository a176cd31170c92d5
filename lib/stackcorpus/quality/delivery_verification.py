"""What `verify` checks in a delivery, once its files are known to be intact."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import jsonschema_rs
import orjson
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from stackcorpus.model.arrow_rows import Row, batches_of
from stackcorpus.model.shapes import json_schema
from stackcorpus.quality.verification import broken_promises
from stackcorpus.quality.verification import collections as collections
from stackcorpus.release.collection import THREADS, posts_of_thread
from stackcorpus.release.diff.removals import REMOVED, Removal, count_removal
from stackcorpus.release.manifest import Manifest, listed_files
from stackcorpus.release.reader import map_shards
from stackcorpus.release.shard_files import open_lines
from stackcorpus.storage import Place

_LINKS = pa.schema([("link", pa.string()), ("is_removed", pa.bool_()), ("fault", pa.string())])


def check(spark: SparkSession, location: str, manifest: Manifest, expectations: Path | None) -> list[str]:
    if REMOVED not in listed_files(manifest):
        return [f"{REMOVED} is missing."]
    try:
        faults = list(_count_faults(manifest))
    except (KeyError, TypeError, AttributeError):
        return ["The manifest does not say which releases were compared, and what changed."]
    if manifest["shards"]:
        faults += broken_promises(spark, location, manifest["new"], expectations)
    return faults + _removal_faults(spark, Place(location), manifest)


def _count_faults(manifest: Manifest) -> Iterator[str]:
    changes, in_shards = manifest["changes"], manifest["counts"].get(THREADS.name, {}).get("sites", {})
    total = sum(map(Counter[str], changes["sites"].values()), Counter[str]())
    delivered = Counter({site: fates["added"] + fates["changed"] for site, fates in changes["sites"].items()})
    if delivered != Counter({site: counts["records"] for site, counts in in_shards.items()}):
        yield "The shards do not hold the threads that the manifest counts as added and changed."
    if (
        total != Counter(changes["threads"])
        or manifest["old"]["threads"] != total.total() - total["added"]
        or manifest["new"]["threads"] != total.total() - total["removed"]
        or changes["removed"]["threads"] != total["removed"]
    ):
        yield "The manifest's changes do not lead from the old release's threads to the new one's."


def _removal_faults(spark: SparkSession, root: Place, manifest: Manifest) -> list[str]:
    def links_in(file: Row) -> Iterator[pa.RecordBatch]:
        rows = (
            _removed(root, manifest["changes"]["removed"])
            if file["path"] == REMOVED
            else _delivered(root, file)
        )
        return batches_of(rows, _LINKS)

    removed = {"path": REMOVED, "uncompressed_bytes": listed_files(manifest)[REMOVED]["bytes"]}
    is_both = F.min("is_removed") != F.max("is_removed")
    faults = (
        map_shards(spark, [removed, *manifest["shards"]], links_in, _LINKS)
        .groupBy("link", "fault")
        .agg(F.when(is_both, F.concat("link", F.lit(" is both delivered and removed."))).alias("clash"))
        .select(F.coalesce("fault", "clash").alias("fault"))
        .dropna()
    )
    return [row.fault for row in faults.orderBy("fault").limit(20).collect()]


def _removed(root: Place, stated: dict[str, int]) -> Iterator[Row]:
    validator, counts = jsonschema_rs.validator_for(json_schema(Removal)), Counter[str]()
    with open_lines(root / REMOVED) as lines:
        for number, line in enumerate(lines, 1):
            try:
                validator.validate(removal := orjson.loads(line))
            except ValueError:
                yield {"fault": f"{REMOVED}, line {number}: it is no removal."}
                return
            count_removal(removal, counts)
            yield from (
                {"link": link, "is_removed": True} for link in (removal["link"], *removal["includes"])
            )
    if counts != Counter(stated):
        yield {"fault": f"{REMOVED} does not hold the removals that the manifest counts."}


def _delivered(root: Place, shard: Row) -> Iterator[Row]:
    with open_lines(root / shard["path"]) as lines:
        for thread in map(orjson.loads, lines):
            yield from ({"link": post["link"], "is_removed": False} for _, post in posts_of_thread(thread))
