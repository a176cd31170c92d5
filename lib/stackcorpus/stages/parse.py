"""Reads the posts out of raw pages. A page that cannot be read becomes one row with a `problem`."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import UTC
from operator import attrgetter

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from stackcorpus.arrow_rows import Row, batches_of, rows_of
from stackcorpus.captures import page_bytes
from stackcorpus.pages import PageError, parse_page
from stackcorpus.posts import Post
from stackcorpus.spark.boundary import map_batches
from stackcorpus.stages.convert import CONVERTED_SCHEMA, Converter
from stackcorpus.tables import POST_SCHEMA

_POST_COLUMNS = [field.name for field in fields(Post)]
_post_values = attrgetter(*_POST_COLUMNS)


def holds_posts() -> Column:
    return (F.col("outcome") == "ok") & F.col("kind").isin("question", "answers", "comments")


def parse(raw_pages: DataFrame, converter: Converter | None = None) -> DataFrame:
    """With a `converter`, posts get their Markdown before they go back to Spark, which saves a crossing."""

    def read(pages: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        posts = batches_of((post for page in rows_of(pages) for post in posts_of(page)), POST_SCHEMA)
        return map(converter, posts) if converter else posts

    columns = ("url", "site", "question_id", "fetched_at", "batch_id", "capture_id", "body")
    pages = raw_pages.where(holds_posts()).select(*columns)
    return map_batches(pages, read, CONVERTED_SCHEMA if converter else POST_SCHEMA)


def posts_of(capture: Row) -> Iterator[Row]:
    time = capture["fetched_at"]
    origin = {name: capture[name] for name in ("site", "question_id", "batch_id", "capture_id")} | {
        "source": "pages",
        "snapshot_date": time and time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
    }
    try:
        posts = _read(capture)
    except PageError as error:
        yield origin | {"problem": str(error)}
    except Exception as error:  # One page must never stop the job.
        yield origin | {"problem": f"unreadable: {type(error).__name__} while parsing"}
    else:
        for post in posts:
            yield dict(zip(_POST_COLUMNS, _post_values(post), strict=True), **origin)


def _read(capture: Row) -> list[Post]:
    page = parse_page(page_bytes(capture["body"]), capture["url"])
    if page.url != capture["url"]:
        raise PageError("unknown-address", f"the stored page says that it is {page.url}")
    # A further page repeats the question and its comments.
    return [post for post in page.posts if page.kind != "answers" or post.post_id != page.question_id]
