"""A question counts as deleted once the site has said twice, at different times, that it is not there."""

from pyspark.sql import Window
from pyspark.sql import functions as F

from stackcorpus.lake import Lake
from stackcorpus.tables import RAW_PAGES

_SECONDS_APART = 3600  # A crawler's immediate retry proves nothing new.


def confirm_missing(lake: Lake, batch_id: str) -> None:
    """Adds a tombstone for each such question. It counts only what came after the question's last page.

    A tombstone hides every older version, those that are imported later too. So it has the time of the newest
    answer that another confirms: a version after that has been contradicted only once.
    """
    rows = lake.read(RAW_PAGES).where(F.col("kind") == "question")
    missing = rows.where((F.col("outcome") == "missing") & (F.col("origin") == "import"))
    if missing.isEmpty():
        return
    known = rows.where(F.col("outcome").isin("ok", "gone")).groupBy("url")
    since = missing.join(known.agg(F.max("fetched_at").alias("known_at")), "url", "left").where(
        F.col("known_at").isNull() | (F.col("fetched_at") > F.col("known_at"))
    )
    confirmed = (
        since.withColumn("last_at", F.max("fetched_at").over(Window.partitionBy("url")))
        .where(F.unix_seconds("last_at") - F.unix_seconds("fetched_at") >= _SECONDS_APART)
        .groupBy("url", "site", "kind", "question_id", "page_number", "origin")
        .agg(F.max("fetched_at").alias("fetched_at"))
    )
    if confirmed.isEmpty():
        return
    tombstones = confirmed.withColumns(
        {
            "outcome": F.lit("gone"),
            "verdict": F.lit("gone"),
            "problem": F.lit("not-found: the site said twice that there is no such question"),
            "batch_id": F.lit(batch_id),
            "capture_id": F.md5(F.concat_ws(" ", "url", F.unix_micros("fetched_at"))),
        }
    )
    lake.append(RAW_PAGES, rows.limit(0).unionByName(tombstones, allowMissingColumns=True))
