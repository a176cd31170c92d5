"""posts -> threads. One shuffle brings a question's posts and captures together for `threads.assembly`."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from stackcorpus.spark.boundary import Mapped
from stackcorpus.stages.parse import holds_posts, is_an_input
from stackcorpus.threads.arrow_assembly import SCHEMA, assemble_batches
from stackcorpus.threads.forgetting import Requests

_NOT_IN_THE_RECORD = (
    *("body", "batch_id", "parser_version", "converter_version", "stated_license", "last_content_edit_date"),
)


def assemble(
    posts: DataFrame,
    raw_pages: DataFrame | None = None,
    forgotten: DataFrame | None = None,
    math_sites: Collection[str] = (),
) -> DataFrame:
    """`posts` have their Markdown and licence. Those from pages count only while `raw_pages` has the page."""
    requests = [] if forgotten is None else [row.asDict() for row in forgotten.collect()]
    return assembling(posts, raw_pages, Requests.of_rows(requests, math_sites)).frame()


def is_assembled() -> Column:
    """The rows of `raw_pages` that assembly reads."""
    is_tombstone = (F.col("outcome") == "gone") & (F.col("kind") == "question")
    return holds_posts() | is_tombstone | (F.col("outcome") == "unreadable")


def assembling(posts: DataFrame, raw_pages: DataFrame | None, requests: Requests) -> Mapped:
    rows = posts.where(is_an_input()).drop(*_NOT_IN_THE_RECORD)
    if raw_pages is not None:
        rows = _with_captures(rows, raw_pages)
    # Rows of no known question would all meet in one task, so each page or post forms a group of its own.
    stray = F.xxhash64(F.coalesce("capture_id", F.concat_ws(" ", "post_id", "problem")))
    rows = rows.withColumn("group", F.coalesce("question_id", stray))
    grouped = rows.repartition("site", "group").sortWithinPartitions("group", "site")
    return Mapped(grouped, partial(assemble_batches, requests=requests), SCHEMA)


def _with_captures(posts: DataFrame, raw_pages: DataFrame) -> DataFrame:
    captures = raw_pages.where(is_assembled()).select(
        *("url", "site", "question_id", "post_id", "capture_id", "generation", "outcome"),
        F.when(F.col("outcome") == "unreadable", F.col("problem")).alias("problem"),
        F.col("kind").alias("page_kind"),
        F.unix_micros("fetched_at").alias("captured_at"),
    )
    rows = posts.unionByName(captures, allowMissingColumns=True)
    seen = _sightings(posts)
    contested = _under_two_questions(seen)
    lists = captures.where((F.col("page_kind") == "comments") & F.col("question_id").isNull())
    # Moved posts and unplaced comment lists are rare, so join only when there are some.
    with ThreadPoolExecutor() as pool:
        no_moves, no_lists = pool.map(lambda found: not found.count(), (contested, lists))
    if not no_moves:
        moves = _tombstones_of_moves(seen.join(contested, "key", "semi"), captures)
        rows = rows.unionByName(moves, allowMissingColumns=True)
    return rows if no_lists else with_questions(rows)


def _sightings(posts: DataFrame) -> DataFrame:
    own_id = F.coalesce(-F.col("comment_id"), "post_id")
    is_placed = F.col("problem").isNull() & F.col("question_id").isNotNull() & F.col("post_id").isNotNull()
    moves_with_its_answer = F.col("comment_id").isNotNull() & (F.col("post_id") != F.col("question_id"))
    return posts.where(is_placed & ~moves_with_its_answer).select(
        *("site", "question_id", "capture_id", "snapshot_date"),
        *(own_id.alias("id"), F.xxhash64("site", own_id).alias("key")),
    )


def _under_two_questions(seen: DataFrame) -> DataFrame:
    """By a hash, which is quick to group by. Posts that only share it are told apart later."""
    is_contested = F.min("question_id") < F.max("question_id")
    by_key = seen.select("key", "question_id").repartition("key").groupBy("key")
    return by_key.agg(is_contested.alias("is_contested")).where("is_contested").select("key")


def _tombstones_of_moves(contested: DataFrame, captures: DataFrame) -> DataFrame:
    """A merge moves posts to another question. What still shows them in their old place is out of date."""
    stored = captures.select("capture_id", F.lit(True).alias("is_stored"))
    live = contested.join(stored, "capture_id", "left").where(
        F.col("is_stored") | F.col("capture_id").isNull()
    )
    same_post = Window.partitionBy("id", "site")
    latest = live.withColumn("latest", F.max(F.struct("snapshot_date", "question_id")).over(same_post))
    end_of_second = F.unix_micros(F.try_to_timestamp("latest.snapshot_date")) + 999_999
    return latest.where(F.col("question_id") != F.col("latest.question_id")).select(
        *("site", "question_id", end_of_second.alias("captured_at")),
        *(F.lit("gone").alias("outcome"), F.lit("post-moved").alias("problem")),
        *(F.concat_ws(" ", F.lit("moved"), "id").alias(name) for name in ("url", "capture_id")),
    )


def with_questions(rows: DataFrame) -> DataFrame:
    """An archived list of comments names its post, but not the question that the post belongs to."""
    is_placed = F.col("question_id").isNotNull()
    parents = rows.where(F.col("kind") != "comment").groupBy("site", "post_id")
    questions = parents.agg(F.max("question_id").alias("question_id"))
    found = rows.where(~is_placed).drop("question_id").join(questions, ["site", "post_id"], "left")
    return rows.where(is_placed).unionByName(found)
