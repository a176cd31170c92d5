"""Takes what `forget` covers out of the lake's tables. A second run completes one that was cut short."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
from pyspark.sql import functions as F

from stackcorpus.captures import compress_page
from stackcorpus.lake import Lake
from stackcorpus.lake.editing import delete_matching, update_matching, update_where
from stackcorpus.lake.forgotten import (
    covered_dump_rows,
    pages_with_forgotten,
    store_requests,
    stored_requests,
)
from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.posts import Post, utc_text
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.progress import counted
from stackcorpus.spark.boundary import map_rows
from stackcorpus.stages.conversion_settings import conversion_settings
from stackcorpus.stages.matching import renew_requests, threads_touching
from stackcorpus.tables import POSTS, RAW_DUMPS, RAW_PAGES
from stackcorpus.threads.erasing import erased_posts
from stackcorpus.threads.forgetting import Requests

_OF_A_REPEAT = ("last_edit_date", "score")  # They tell apart the rows of a dump that repeats an id.
_POST_KEY = ("batch_id", "capture_id", "kind", "post_id", "comment_id", "problem", *_OF_A_REPEAT)
_ERASED = (
    "erasure",
    "author_name",
    "reputation",
    "title",
    "tags",
    "body",
    "body_markdown",
    "conversion_fault",
)
_REDUCED = pa.schema(map(RAW_PAGES.schema.field, ("capture_id", "body", "is_reduced")))


def erase(lake: Lake) -> str:
    """`posts` must be current. Returns what was changed. The tables' earlier versions still have the data."""
    renew_requests(lake)
    requests = Requests.of_rows(stored_requests(lake), conversion_settings(lake).math_sites)
    # Python decides once, for `posts`. The raw tables are then made to agree with it.
    posts = _erase_posts(lake, requests) if lake.exists(POSTS) else 0
    if lake.exists(RAW_DUMPS):
        _erase_dump_rows(lake, requests)
    pages = _reduce_pages(lake, requests) if lake.exists(RAW_PAGES) else 0
    return f"{counted(posts, 'post')} and {counted(pages, 'stored page')} changed"


def mark_erased(lake: Lake) -> None:
    now = utc_text(datetime.now(UTC))
    store_requests(lake, [row | {"erased_at": row["erased_at"] or now} for row in stored_requests(lake)])


def _erase_posts(lake: Lake, requests: Requests) -> int:
    # The posts of a replaced page are only waiting for their batch to be redone, and no release has them.
    captures = threads_touching(lake.read(POSTS), requests, with_links=True).select("capture_id").dropna()
    replaced = captures.distinct().join(lake.read(RAW_PAGES).select("capture_id"), "capture_id", "anti")
    if lake.exists(RAW_PAGES) and not replaced.isEmpty():
        delete_matching(lake, POSTS, replaced)
    threads = threads_touching(lake.read(POSTS), requests, with_links=True)
    ordered = threads.repartition("site", "thread").sortWithinPartitions("site", "thread")
    erased = map_rows(ordered, partial(_erased_posts, requests), POSTS.schema)
    once = erased.select(*_POST_KEY, *_ERASED).dropDuplicates(list(_POST_KEY))
    return update_matching(lake, POSTS, once, _POST_KEY)


def _erased_posts(requests: Requests, ordered: Iterator[Row]) -> Iterator[Row]:
    for _, thread in groupby(ordered, itemgetter("site", "thread")):
        yield from erased_posts(list(thread), requests)


def _erase_dump_rows(lake: Lake, requests: Requests) -> None:
    erased = lake.read(POSTS).where(F.col("erasure").isNotNull() & (F.col("source") == "dump"))
    rows = erased.select(
        *("batch_id", "erasure", "body", "title", *_OF_A_REPEAT),
        F.when(F.col("kind") == "comment", "Comments").otherwise("Posts").alias("dump_table"),
        F.coalesce("comment_id", "post_id").alias("id"),
        F.concat_ws("|", "tags").alias("tags"),
        F.col("author_name").alias("user_name"),
    )
    key = ["batch_id", "dump_table", "id", *_OF_A_REPEAT]
    update_matching(lake, RAW_DUMPS, rows.where(F.col("id").isNotNull()).dropDuplicates(key), key)
    # What is in no thread: users, tag wikis, and tables that wait for their Posts.
    has_text, has_name = covered_dump_rows(requests)
    update_where(
        lake, RAW_DUMPS, {"body": "''", "title": "NULL", "tags": "NULL", "erasure": "'post'"}, has_text
    )
    update_where(
        lake, RAW_DUMPS, {"user_name": "NULL", "score": "IF(dump_table = 'Users', NULL, score)"}, has_name
    )


def _reduce_pages(lake: Lake, requests: Requests) -> int:
    """A page repeats a name or a text in many places, so only its posts are kept. A listing keeps nothing."""
    posts = lake.read(POSTS).where(F.col("capture_id").isNotNull())
    with_erased = posts.where(F.col("erasure").isNotNull()).select("capture_id")
    touched = pages_with_forgotten(lake.read(RAW_PAGES), requests).union(with_erased).distinct()
    post = F.struct("source", "problem", *arrow_schema(Post).names)
    kept = posts.join(touched, "capture_id", "right").groupBy("capture_id")
    as_json = kept.agg(F.to_json(F.sort_array(F.collect_list(post))).alias("posts"))
    count = update_matching(
        lake, RAW_PAGES, map_rows(as_json, _reduced, _REDUCED, batch_rows=50), ["capture_id"]
    )
    # The row of a response that could not be read has its address, and so the title or the name.
    slug = "'(/(?:questions|users)/[0-9]+)/[^ ]*'"
    update_where(
        lake,
        RAW_PAGES,
        {"url": f"regexp_replace(url, {slug}, '$1')"},
        f"outcome = 'unreadable' AND url RLIKE {slug}",
    )
    return count


def _reduced(pages: Iterator[Row]) -> Iterator[Row]:
    return (page | {"body": compress_page(page["posts"].encode()), "is_reduced": True} for page in pages)
