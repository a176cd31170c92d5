"""Queries on the narrow columns of the crawl's rows. What they collect is bounded by a limit or the sites."""

from collections.abc import Collection, Mapping
from typing import cast

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from stackcorpus.captures import Capture
from stackcorpus.crawl.frontier.walks import Walk
from stackcorpus.lake import Lake
from stackcorpus.model.arrow_rows import Row
from stackcorpus.tables import RAW_DUMPS, RAW_PAGES, RETIRED

THREAD = ["site", "question_id"]
_ID_BLOCK = 10_000


def is_fetched() -> Column:
    return F.col("origin") == "fetch"


def is_question() -> Column:
    """A question's own page, or the site's word that it has none."""
    return (F.col("kind") == "question") & F.col("outcome").isin("ok", "missing", "gone")


def generation() -> Column:
    return F.coalesce("generation", "capture_id")


def attempts(lake: Lake) -> DataFrame:
    """Every attempt. While pruning is under way, a row may be here twice."""
    rows = lake.read(RAW_PAGES).where(is_fetched()).drop("body")
    return rows.unionByName(lake.read(RETIRED).where(is_fetched())) if lake.exists(RETIRED) else rows


def collected(frame: DataFrame) -> list[Row]:
    return cast(list[Row], frame.toArrow().to_pylist())


def last_walks(lake: Lake) -> list[Walk]:
    """Where each walk stands. Finished walks of tags are left out, since there may be thousands."""
    if not lake.exists(RAW_PAGES):
        return []
    rows = attempts(lake).where(F.col("walk").isNotNull()).select("site", "walk", "fetched_at")
    rows = rows.select("*", F.json_tuple("walk", "role", "tag", "end").alias("role", "tag", "end"))
    last = rows.groupBy("site", "role", "tag").agg(
        F.max_by(F.struct("walk", "end"), "fetched_at").alias("last")
    )
    is_wanted = F.col("tag").isNull() | F.col("last.end").isNull()
    return [Walk.from_json(row.walk) for row in last.where(is_wanted).select("last.walk").collect()]


def dump_times(lake: Lake) -> dict[str, float]:
    """The date of each site's dump, if that has the tables for whole threads with their authors."""
    if not lake.exists(RAW_DUMPS):
        return {}
    notes = lake.read(RAW_DUMPS).where(F.col("note").isNotNull())
    newest = F.unix_seconds(F.try_to_timestamp(F.max(F.get_json_object("note", "$.newest"))))
    dumps = notes.groupBy("site", "batch_id").agg(newest, F.collect_set("dump_table")).collect()
    # Newest first, so that the oldest counts while a newer dump is only partly imported.
    return {
        site: float(time)
        for site, _, time, tables in sorted(dumps, key=lambda dump: -(dump[2] or 0))
        if time and {"Posts", "Comments", "Users"} <= set(tables)
    }


def end_of_backoff(lake: Lake) -> float:
    """Until when the API has asked to be left alone."""
    if not lake.exists(RAW_PAGES):
        return 0
    rows = lake.read(RAW_PAGES).where(F.col("kind").isin("api", "api-filter"))
    return (rows.agg(F.max(F.unix_micros("rest_until"))).collect()[0][0] or 0) / 1e6


def rows_of_generations(lake: Lake, generations: Collection[str]) -> list[Capture]:
    rows = attempts(lake).where(generation().isin(list(generations)) & (F.col("outcome") != "failed"))
    return cast(list[Capture], sorted(collected(rows), key=lambda row: row["kind"] != "question"))


def unwalked_tags(lake: Lake, sites: Collection[str], limit: int) -> list[Walk]:
    """The commonest first, as they reach the most questions."""
    listings = attempts(lake).where((F.col("kind") == "listing") & F.col("site").isin(list(sites)))
    seen = listings.select("site", F.explode("tags").alias("tag")).groupBy("site", "tag").count()
    walked = listings.select("site", F.get_json_object("walk", "$.tag").alias("tag")).distinct()
    tags = seen.join(walked, ["site", "tag"], "left_anti").orderBy(F.desc("count"), "tag").limit(limit)
    return [Walk(row.site, "tag", row.tag) for row in tags.collect()]


def untried_ids(lake: Lake, below: Mapping[str, int], run_id: str, limit: int) -> DataFrame:
    """The highest ids that belong to no known post. Questions and answers share one range."""
    tops = lake.spark.createDataFrame(list(below.items()), "site string, top long")
    blocks = tops.select("site", "top", F.explode(F.sequence(F.lit(1), "top", F.lit(_ID_BLOCK))).alias("low"))
    in_block = F.sequence("low", F.least("top", F.col("low") + (_ID_BLOCK - 1)))
    ids = blocks.repartition("low").select("site", F.explode(in_block).alias("question_id"))
    rows = attempts(lake)
    is_tried = (F.col("outcome") != "failed") | F.col("batch_id").startswith(run_id)
    answers = F.when(F.col("kind") != "comments", F.col("found_ids"))
    named = F.array(F.array(F.when(is_tried, F.col("question_id"))), answers, F.col("listed.question_id"))
    known = rows.select("site", F.explode(F.flatten(F.array_compact(named))).alias("question_id"))
    untried = ids.join(known, THREAD, "left_anti").orderBy(F.desc("question_id")).limit(limit)
    return untried.withColumn("doubt", F.lit("unlisted"))
