"""Of two captures of one URL the newer stays, unless only the older may give a whole thread."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import TypedDict, cast

from pyspark.sql import Window
from pyspark.sql import functions as F

from stackcorpus.captures import page_bytes
from stackcorpus.lake import Lake
from stackcorpus.lake.editing import delete_matching
from stackcorpus.model.arrow_rows import Row
from stackcorpus.model.schemas import arrow_schema
from stackcorpus.pages import Page, PageError, parse_page
from stackcorpus.spark.boundary import map_rows
from stackcorpus.tables import RAW_PAGES

_RIVALS_AT_ONCE = 2_000_000  # Few enough to broadcast, so that no page is shuffled.
_UNDATED = -(2**62)


class CaptureId(TypedDict):
    capture_id: str


class Rival(CaptureId):
    url: str
    origin: str
    time: int
    edited: str  # At equal times the capture with the later edit wins, and then the one with more posts.
    posts: int
    is_readable: bool
    is_partial: bool  # A question's page that does not hold the whole thread by itself.


def superseded_among(rivals: Iterable[Rival], has_parts: bool = False) -> list[str]:
    """Among the captures of one URL. Only one that can be read replaces another, and what was fetched is the
    crawl's to delete. With `has_parts`, further pages or lists of comments may complete a partial one."""
    captures = sorted(rivals, key=itemgetter("time", "is_readable", "edited", "posts", "capture_id"))
    return [
        old["capture_id"]
        for rank, old in enumerate(captures)
        if old["origin"] == "import" and any(_replaces(new, old, has_parts) for new in captures[:rank:-1])
    ]


def _replaces(new: Rival, old: Rival, has_parts: bool) -> bool:
    may_be_whole = not old["is_partial"] or (old["is_readable"] and has_parts and old["time"] < new["time"])
    # Rows are deleted by their id, so a second copy of a capture must stay.
    is_other = new["capture_id"] != old["capture_id"]
    return new["is_readable"] and is_other and not (new["is_partial"] and may_be_whole)


def delete_superseded(lake: Lake) -> int:
    """Looks at the whole table, so that it also finishes the work of an import that was interrupted."""
    captures = lake.read(RAW_PAGES, lake.version(RAW_PAGES)).where(F.col("outcome") == "ok")
    by_url = Window.partitionBy("url")
    is_contested = (F.count("*").over(by_url) > 1) & F.bool_or(F.col("origin") == "import").over(by_url)
    contested = captures.select("url", "capture_id", is_contested.alias("contested")).where("contested")
    time = F.coalesce(F.unix_micros("fetched_at"), F.lit(_UNDATED)).alias("time")
    rounds = -(-contested.count() // _RIVALS_AT_ONCE)
    is_part = F.col("kind").isin("answers", "comments") & (F.col("origin") == "import")
    losers = partial(_losers, has_parts=rounds > 0 and not captures.where(is_part).isEmpty())
    deleted = 0
    for number in range(rounds):
        ids = contested.where(F.pmod(F.xxhash64("url"), F.lit(rounds)) == number).select("capture_id")
        pages = captures.select("url", "capture_id", "origin", time, "body", "is_reduced")
        rivals = map_rows(pages.join(F.broadcast(ids), "capture_id", "semi"), _rivals, arrow_schema(Rival))
        ordered = rivals.repartition("url").sortWithinPartitions("url")
        deleted += delete_matching(lake, RAW_PAGES, map_rows(ordered, losers, arrow_schema(CaptureId)))
    return deleted


def _rivals(captures: Iterator[Row]) -> Iterator[Row]:
    for capture in captures:
        try:
            page = parse_page(page_bytes(capture.pop("body")), capture["url"])
        except PageError:
            # A page that an erasure has reduced replaces nothing, but may well be whole.
            is_partial = not capture["is_reduced"]
            yield capture | {"edited": "", "posts": 0, "is_readable": False, "is_partial": is_partial}
        else:
            edited = max((post.last_edit_date or "" for post in page.posts), default="")
            shown = {"edited": edited, "posts": len(page.posts)}
            yield capture | shown | {"is_readable": True, "is_partial": _is_partial(page)}


def _is_partial(page: Page) -> bool:
    posts = [post for post in page.posts if post.kind != "comment"]
    return page.kind == "question" and (
        bool(page.posts_with_hidden_comments)
        or any(post.comments_total is None for post in posts)
        or any((post.answers_total or 0) >= len(posts) for post in posts)
    )


def _losers(ordered: Iterator[Row], has_parts: bool) -> Iterator[CaptureId]:
    for _, rivals in groupby(cast(Iterator[Rival], ordered), itemgetter("url")):
        yield from (CaptureId(capture_id=loser) for loser in superseded_among(rivals, has_parts))
