"""Reads the posts out of raw pages. A page that cannot be read becomes one row with a `problem`."""

import json
from collections.abc import Iterator
from operator import attrgetter

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from stackcorpus.captures import page_bytes
from stackcorpus.model.arrow_rows import Row, rows_of
from stackcorpus.model.posts import Origin, Post, utc_text
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.pages import Page, PageError, parse_page
from stackcorpus.spark.boundary import Mapped
from stackcorpus.stages.convert import CONVERTED_SCHEMA, Converter
from stackcorpus.tables import POST_SCHEMA

_ORIGIN, _POST = pa.struct(arrow_schema(Origin)), arrow_schema(Post)
_post_values = attrgetter(*_POST.names)
_NO_POST = (None,) * len(_POST)


def holds_posts() -> Column:
    return (F.col("outcome") == "ok") & F.col("kind").isin("question", "answers", "comments")


def is_an_input() -> Column:
    """A page without posts leaves one empty row, which only shows that it has been parsed."""
    return F.col("kind").isNotNull() | F.col("problem").isNotNull()


def parse(raw_pages: DataFrame, converter: Converter | None = None) -> DataFrame:
    """With a `converter`, posts get their Markdown before they go back to Spark, which saves a crossing."""
    return parsing(raw_pages, converter).frame()


def parsing(raw_pages: DataFrame, converter: Converter | None) -> Mapped:
    def read(pages: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        posts = (parsed_posts(batch) for batch in pages if len(batch))
        return map(converter, posts) if converter else posts

    columns = ("url", "site", "question_id", "fetched_at", "batch_id", "capture_id", "body", "is_reduced")
    pages = raw_pages.where(holds_posts()).select(*columns)
    return Mapped(pages, read, CONVERTED_SCHEMA if converter else POST_SCHEMA)


def parsed_posts(captures: pa.RecordBatch) -> pa.RecordBatch:
    origins, posts = zip(*map(_origin_and_posts, rows_of([captures])), strict=True)
    page_numbers = np.repeat(np.arange(len(origins)), list(map(len, posts)))
    own = pa.array([post for of_page in posts for post in of_page], pa.struct(_POST))
    return pa.record_batch(
        [*pa.array(origins, _ORIGIN).take(page_numbers).flatten(), *own.flatten()], POST_SCHEMA
    )


def _origin_and_posts(capture: Row) -> tuple[Row, list[tuple[object, ...]]]:
    time = capture["fetched_at"]
    origin = {name: capture[name] for name in ("site", "question_id", "batch_id", "capture_id")}
    origin |= {"source": "pages", "snapshot_date": time and utc_text(time)}
    try:
        if capture["is_reduced"]:
            kept = json.loads(page_bytes(capture["body"]))
            origin |= {name: kept[0].get(name) for name in ("source", "problem")}
            return origin, [tuple(map(post.get, _POST.names)) for post in kept]
        page = _read(capture)
        # A further page repeats the question and its comments.
        own = (post for post in page.posts if page.kind != "answers" or post.post_id != page.question_id)
        return origin | {"source": page.source}, list(map(_post_values, own)) or [_NO_POST]
    except PageError as error:
        return origin | {"problem": str(error)}, [_NO_POST]
    except Exception as error:  # One page must never stop the job.
        return origin | {"problem": f"unreadable: {type(error).__name__} while parsing"}, [_NO_POST]


def _read(capture: Row) -> Page:
    page = parse_page(page_bytes(capture["body"]), capture["url"])
    if page.url != capture["url"]:
        raise PageError("unknown-address", f"the stored page says that it is {page.url}")
    return page
